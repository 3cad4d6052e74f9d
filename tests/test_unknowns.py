"""Random policies against brute force. Set POLICY_SEEDS=first:last to try others."""

import operator
import os
import random
from fractions import Fraction
from itertools import count, product

import pytest

import mlrules as ml

SEEDS = range(*map(int, os.environ.get("POLICY_SEEDS", "0:40").split(":")))
VALUES, ROWS = (0, 1, 2), ("k", "m", "n")
CELLS = [("a", "k"), ("b", "k"), ("c", "k"), *(("s", row) for row in ROWS)]
TESTS = {"<": operator.lt, ">=": operator.ge, "=:=": operator.eq, "=\\=": operator.ne}
AGGREGATES = {"sum": sum, "count": len, "min": min, "max": max}
AGGREGATES["mean"] = lambda xs: Fraction(sum(xs), len(xs))
TYPED = "@input a: 0..2, b: 0..2, c: 0..2, s: 0..2.\n@operational link/2.\n"
UNTYPED = "@operational a/2, b/2, c/2, s/2, link/2.\n"
REACH = """
reach(X, Y) if link(X, Y), s(Y, S), S > 0.
reach(X, Z) if reach(X, Y), link(Y, Z), not s(Z, 0).
"""


def reach(world):
    found = {"k"}
    for _ in ROWS:
        reached = {y for x, y in world["link"] if x in found and world["s", y] > 0}
        found |= reached
    return reached


class Maker:
    """A random policy. Each piece is its text, and a function that evaluates it in a full world."""

    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), count()
        self.truths, self.values, self.rules = {}, {}, []
        for i in range(2):
            self.values[f"v{i}"] = self.value(f"v{i}")
            self.truths[f"p{i}"] = self.truth(f"p{i}")
        tags = [(i % 2, *self.condition(1)) for i in range(3)]
        self.rules += [f"tag(K, t{i}) if {text}." for i, text, _ in tags]
        self.targets = self.truths | self.values
        self.targets["tag"] = lambda w: sorted({f"t{i}" for i, _, holds in tags if holds(w)})
        head = "@target p0/1, p1/1, v0/2, v1/2, all tag/2.\n" + (UNTYPED if seed % 2 else TYPED)
        self.theory = ml.parse(head + REACH + "\n".join(self.rules))

    def condition(self, depth):
        pick = self.random.choice
        if not depth or self.random.random() < 0.2:
            return self.leaf()
        (p, f), (q, g), (r, h) = (self.condition(depth - 1) for _ in range(3))
        return pick(
            [
                (f"not ({p})", lambda w: not f(w)),
                (f"({p}, {q})", lambda w: f(w) and g(w)),
                (f"(({p}) or ({q}))", lambda w: f(w) or g(w)),
                (f"(({p}) -> ({q}) ; ({r}))", lambda w: g(w) if f(w) else h(w)),
            ]
        )

    def leaf(self):
        pick = self.random.choice
        x, y, z = (f"X{next(self.numbers)}" for _ in range(3))
        c, d, n, m, row = pick("abc"), pick("abc"), pick(VALUES), pick(VALUES), pick(ROWS)
        (sign, test), (name, total) = pick([*TESTS.items()]), pick([*AGGREGATES.items()])

        def members(w):
            return [w["s", to] for start, to in w["link"] if start == "k"]

        def aggregate(w):
            xs = [s for s in members(w) if s >= m]
            return bool(xs or name in ("sum", "count")) and test(total(xs), n)

        def value_is(v):
            return f"{v}(K, {n})", lambda w: self.values[v](w) == n

        def value_test(v):
            f = self.values[v]
            return f"({v}(K, {x}), {x} {sign} {n})", lambda w: f(w) is not None and test(f(w), n)

        each = f"link(K, {x}), s({x}, {y})"
        return pick(
            [
                (f"{c}(K, {n})", lambda w: w[c, "k"] == n),
                (f"({c}(K, {x}), {x} {sign} {n})", lambda w: test(w[c, "k"], n)),
                (f"({c}(K, {x}), {x} \\= {n})", lambda w: w[c, "k"] != n),
                (f"({c}(K, {x}), {d}(K, {x}))", lambda w: w[c, "k"] == w[d, "k"]),
                (
                    f"({c}(K, {x}), {d}(K, {y}), {z} is {x} * 0.1 + {y} * 0.2, {z} {sign} 0.3)",
                    lambda w: test(w[c, "k"] + 2 * w[d, "k"], 3),
                ),
                (f"({each}, {y} {sign} {n})", lambda w: any(test(s, n) for s in members(w))),
                (
                    f"forall(({each}), {y} {sign} {n})",
                    lambda w: all(test(s, n) for s in members(w)),
                ),
                (f"({name}({y} for {each}, {y} >= {m}) {sign} {n})", aggregate),
                (f"reach(K, {row})", lambda w: row in reach(w)),
                (f"(count({x} for reach(K, {x})) {sign} {n})", lambda w: test(len(reach(w)), n)),
                *((f"{p}(K)", f) for p, f in self.truths.items()),
                *map(value_is, self.values),
                *map(value_test, self.values),
            ]
        )

    def truth(self, name):
        (p, f), (q, g), (r, h) = (self.condition(depth) for depth in (2, 1, 1))
        cut = self.random.random() < 0.3
        self.rules += [f"{name}(K) if {p}, {'!, ' * cut}{q}.", f"{name}(K) if {r}."]
        return lambda w: g(w) if cut and f(w) else (f(w) and g(w)) or h(w)

    def value(self, name):
        first = self.random.random() < 0.7
        rows = [(self.random.choice([*VALUES, "a", "b"]), *self.condition(1)) for _ in range(2)]
        rows += [(1, "true", lambda w: True)] * (self.random.random() < 0.7)
        self.rules += [f"@first {name}/2."] * first
        for result, text, _ in rows:
            binding = f"V = {result}" if result in VALUES else f"{result}(K, V)"
            self.rules.append(f"{name}(K, V) if {text}, {'!, ' * (not first)}{binding}.")
        return lambda w: next((w.get((r, "k"), r) for r, _, holds in rows if holds(w)), None)

    def world(self, empty=0):
        world = {cell: self.random.choice(VALUES) for cell in CELLS}
        world["link"] = [pair for pair in product(ROWS, ROWS) if self.random.random() < 0.4]
        return world | dict.fromkeys(self.random.sample(CELLS, empty))

    def reference(self, world):
        return {name: target(world) for name, target in self.targets.items()}


def fillings(world):
    empty = [cell for cell in CELLS if world[cell] is None]
    for values in product(VALUES, repeat=len(empty)):
        yield world | dict(zip(empty, values, strict=True))


def decide(policy, world):
    record = {"id": "k"} | {column: world[column, "k"] for column in "abc"}
    return policy.decide(record, {"link": world["link"], "s": [(r, world["s", r]) for r in ROWS]})


def given(decision):
    known = {k: v for k, v in decision.values.items() if v is not ml.UNKNOWN}
    return {k: sorted(v) if isinstance(v, list) else v for k, v in known.items()}


def facts(world):
    cells = [f"{c}({row}, {world[c, row]})." for c, row in CELLS]
    return " ".join(cells + [f"link({x}, {y})." for x, y in world["link"]])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_decision_that_is_given_holds_for_every_filling(seed):
    maker = Maker(seed)
    with ml.Policy(maker.theory, timeout=5) as policy:
        for empty in (0, 1, 2, 3) * 10:
            world = maker.world(empty)
            decision = decide(policy, world)
            holes = {
                c if row == "k" else f"{c}({row})" for c, row in CELLS if world[c, row] is None
            }
            assert set(decision.missing) <= holes, (maker.rules, world)
            for filled in fillings(world):
                wanted = {k: v for k, v in maker.reference(filled).items() if v is not None}
                assert given(decision).items() <= wanted.items(), (maker.rules, world)
                assert decision.missing or given(decision) == wanted, (maker.rules, world)


@pytest.mark.parametrize("seed", SEEDS)
def test_learned_rules_conclude_nothing_that_the_theory_does_not(seed):
    maker = Maker(seed)
    cases = []
    for i in range(6):
        world = maker.world()
        goals = "".join(f" @positive {p}(k)." for p, holds in maker.truths.items() if holds(world))
        cases.append(f"@case c{i} {{ {facts(world)}{goals} }}")
    theory = maker.theory + ml.parse("\n".join(cases))
    if not theory.examples:
        pytest.skip("no case is a positive example")
    learner = ml.EBG(theory, timeout=10).fit()
    assert learner.unproved_ == []
    assert all(learner.predict(theory.examples))
    inputs = ml.parse(UNTYPED if seed % 2 else TYPED)
    with (
        ml.Policy(learner.rules_ + inputs, timeout=5) as learned,
        ml.Policy(learner.theory_, timeout=5) as faster,
    ):
        for empty in (0, 0, 1, 2) * 8:
            world = maker.world(empty)
            concluded, kept = given(decide(learned, world)), given(decide(faster, world))
            for filled in fillings(world):
                wanted = maker.reference(filled)
                assert all(wanted[p] for p, holds in concluded.items() if holds), world
                assert kept.items() <= wanted.items(), world


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_exported_policy_agrees_on_complete_records(seed, swipl, tmp_path):
    maker = Maker(seed)
    for world in (maker.world() for _ in range(3)):
        program = (maker.theory + ml.parse(facts(world))).to_prolog()
        (tmp_path / "policy.pl").write_text(program, encoding="utf-8")
        goals = ["p0(k)", "p1(k)", "v0(k, V)", "v1(k, V)", "tag(k, V)"]
        p0, p1, v0, v1, tags = swipl(goals, "policy.pl")
        values = [rows[0][0] if rows else None for rows in (v0, v1)]
        found = [bool(p0), bool(p1), *values, sorted({tag for [tag] in tags})]
        assert found == list(maker.reference(world).values()), (maker.rules, world)


def formula(rng, depth):
    """Text, and a function to 0 for false, 1 for unknown or 2 for true."""
    if not depth:
        column, x = rng.choice("abc"), f"X{rng.getrandbits(40)}"
        text = rng.choice([f"{column}(K, 1)", f"({column}(K, {x}), {x} > 0)"])
        return text, lambda record: {0: 0, None: 1, 1: 2}[record[column]]
    (p, f), (q, g) = formula(rng, depth - 1), formula(rng, rng.randrange(depth))
    return rng.choice(
        [
            (f"(not {p})", lambda r: 2 - f(r)),
            (f"({p} and {q})", lambda r: min(f(r), g(r))),
            (f"({p} or {q})", lambda r: max(f(r), g(r))),
        ]
    )


@pytest.mark.parametrize("seed", SEEDS[::5])
def test_connectives_follow_kleenes_tables(seed):
    rng = random.Random(seed)
    formulas = [formula(rng, 1 + i % 4) for i in range(20)]
    rules = "".join(f"@target f{i}/1. f{i}(K) if {f[0]}.\n" for i, f in enumerate(formulas))
    with ml.Policy(ml.parse((UNTYPED if seed % 2 else TYPED) + rules), timeout=5) as policy:
        for cells in product((0, None, 1), repeat=3):
            record = dict(zip("abc", cells, strict=True))
            wanted = [(False, ml.UNKNOWN, True)[truth(record)] for _, truth in formulas]
            assert list(policy.decide(record).values.values()) == wanted, record


def test_a_certain_way_to_succeed_overrides_an_earlier_one_in_doubt():
    theory = ml.parse("""
        @target rate/2.  @input debt: number, score: number.  @first rate/2.
        rate(A, 0.03) if good(A).
        rate(A, 0.04) if (debt(A, D), D < 10 ; score(A, S), S > 600).
        rate(_, 0.05).
        good(A) if debt(A, 0).
        good(A) if score(A, S), S > 700.
    """)
    with ml.Policy(theory) as policy:
        assert policy.decide({"score": 800})["rate"] == 0.03
        assert policy.decide({"score": 650}).missing == ["debt"]
        assert policy.decide({"debt": 5}).missing == ["score"]


@pytest.mark.parametrize("route", ["sql", "prolog"])
def test_at_least_counts_each_condition_once(route):
    theory = ml.parse("""
        @target flu/1.
        flu(P) if at_least(2, [fever(P, yes), (age(P, A), (A > 60 or A > 65)), not fit(P, yes)]).
    """)
    table = {"fever": ["yes", "no", None, "Yes"], "age": [70, 70, 30, 20], "fit": [*"yynn"]}
    assert ml.decide(theory, table, route=route).to_list() == [True, False, None, True]

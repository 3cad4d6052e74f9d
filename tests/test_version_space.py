import itertools
import math
import random

import pytest

import mlrules as ml

SPORT = ml.parse("""
    @target enjoy/1.
    @input sky: one_of([sunny, cloudy, rainy]), air: one_of([warm, cold]),
        humidity: one_of([normal, high]), wind: one_of([strong, weak]),
        water: one_of([warm, cool]), forecast: one_of([same, change]).
""")
DAYS = [
    day.split()
    for day in (
        "sunny warm normal strong warm same",
        "sunny warm high strong warm same",
        "rainy cold high strong warm change",
        "sunny warm high strong cool change",
    )
]
ENJOYED = [True, True, False, True]


def texts(rules):
    return {" ".join(str(rule).split()) for rule in rules}


def test_mitchells_enjoy_sport():
    assert ml.VersionSpace(SPORT).fit().size_ == 973
    for order in itertools.permutations(range(4)):
        space = ml.VersionSpace(SPORT)
        for n in order:
            space.partial_fit([DAYS[n]], ENJOYED[n])
        assert texts(space.specific_) == {
            "enjoy(X) if sky(X, sunny), air(X, warm), wind(X, strong)."
        }
        assert texts(space.general_) == {"enjoy(X) if sky(X, sunny).", "enjoy(X) if air(X, warm)."}
        assert space.size_ == 6
    new = [
        "sunny warm normal strong cool change",
        "rainy cold normal weak warm same",
        "sunny warm normal weak warm same",
        "sunny cold normal strong warm same",
    ]
    verdicts = space.predict([day.split() for day in new])
    assert verdicts == [True, False, "undecided", "undecided"]
    assert sum(map(bool, verdicts)) == 1


def random_language(rng):
    """A theory whose classes may overlap, its instances, and each hypothesis as a set of them."""
    domains = [[f"v{a}{i}" for i in range(rng.randint(1, 4))] for a in range(3)]
    text, classes = "@target c/1.", []
    for a, values in enumerate(domains):
        groups = [rng.sample(values, rng.randint(1, len(values))) for _ in range(3)]
        text += f" @input a{a}: one_of([{', '.join(values)}])."
        text += "".join(f" isa({v}, k{a}{k})." for k, group in enumerate(groups) for v in group)
        classes.append([values, *groups, *([v] for v in values)])
    hypotheses = {frozenset(itertools.product(*h)) for h in itertools.product(*classes)}
    return ml.parse(text), list(itertools.product(*domains)), hypotheses | {frozenset()}


def extension(rule, theory, instances):
    links = {clause.head.args for clause in theory.clauses}
    goals = [] if rule.body == "true" else ml.language.terms.conjuncts(rule.body)
    wanted = {int(g.name[1]): g.args[1] for g in goals if g.name != "kind_of"}
    kinds = dict(g.args for g in goals if g.name == "kind_of")
    return frozenset(
        x
        for x in instances
        if all((x[a], kinds[v]) in links if v in kinds else x[a] == v for a, v in wanted.items())
    )


@pytest.mark.parametrize("seed", range(80))
def test_equals_enumeration(seed):
    rng = random.Random(seed)
    theory, instances, hypotheses = random_language(rng)
    target = rng.choice(sorted(hypotheses, key=lambda h: (len(h), sorted(h)))[-12:])
    X = rng.choices(instances, k=rng.randint(0, 8))
    y = [(x in target) ^ (rng.random() < 0.15) for x in X]

    def fitting(numbers):
        return [h for h in hypotheses if all((X[n] in h) == y[n] for n in numbers)]

    left, space = fitting(range(len(X))), ml.VersionSpace(theory).fit(X, y)
    assert space.size_ == len(left)
    assert ml.parse(str(space.rules_)) == space.rules_
    if not left:
        assert not fitting(space.conflict_)
        assert all(fitting(set(space.conflict_) - {n}) for n in space.conflict_)
        with pytest.raises(ml.Error, match="no hypothesis fits"):
            space.predict(X)
        return
    specific, general = (
        {extension(rule, theory, instances) for rule in rules}
        for rules in (space.specific_, space.general_)
    )
    assert specific == {h for h in left if h and not any(o < h for o in left)}
    assert general == {h for h in left if h and not any(o > h for o in left)}
    votes = {x: sum(x in h for h in left) for x in instances}
    verdicts = [{0: False, len(left): True}.get(votes[x], "undecided") for x in instances]
    assert space.predict(instances) == verdicts
    best = min(abs(len(left) - 2 * count) for count in votes.values())
    for proposal in (space.propose(), space.propose(instances)):
        assert (proposal is None) == (len(left) == 1)
        assert not proposal or abs(len(left) - 2 * votes[tuple(proposal.values())]) == best
    if seed < 20:
        rows = [dict(zip(("a0", "a1", "a2"), x, strict=True)) for x in instances]
        assert ml.decide(space.rules_, rows).to_list() == [v is True for v in verdicts]


@pytest.mark.parametrize("width", [2, 3, 12])
@pytest.mark.parametrize("seed", range(3))
def test_needs_about_log2_questions(width, seed):
    rng = random.Random(seed)
    values = [f"v{n:03b}" for n in range(8)]
    text = "".join(f"@input a{a}: one_of([{', '.join(values)}]). " for a in range(width))
    text += "".join(f"isa({v}, {v[:3]}). isa({v[:3]}, {v[:2]}). " for v in values)
    first = {f"a{a}": rng.choice(values) for a in range(width)}
    target = {name: value[: rng.randint(1, 4)] for name, value in first.items()}

    def oracle(row):
        return all(row[name].startswith(prefix) for name, prefix in target.items())

    space = ml.VersionSpace(ml.parse(text)).fit(first)
    assert space.size_ == 4**width
    assert len(space.experiment(oracle)) <= math.log2(4**width) + 1
    assert space.size_ == 1
    assert space.specific_ == space.general_
    rows = [first | {name: value} for name in first for value in values]
    assert space.predict(rows) == list(map(oracle, rows))


def test_asks_the_user(monkeypatch):
    answers = iter(["what", "y", "q"])
    monkeypatch.setattr("builtins.input", lambda _: next(answers))
    space = ml.VersionSpace(SPORT).fit(DAYS[:1])
    assert [answer for _, answer in space.experiment()] == [True]
    assert space.size_ == 32
    assert len(space.experiment(lambda _: False, max_questions=2)) == 2


def test_terms():
    space = ml.VersionSpace(ml.Theory()).fit(["p(f(a), a, [1])", "p(f(b), b, [1])"])
    space.partial_fit(["p(f(a), b, [1])", "p(g(a), a, [1])"], [False, False])
    assert texts(space.specific_) == {"p(f(A), A, [1])."}
    assert texts(space.general_) == {"p(f(A), A, _)."}
    goals = ["p(f(c), c, [1])", "p(f(c), c, 2)", "p(f(c), d, [1])"]
    assert space.predict(goals) == [True, "undecided", False]
    assert [str(goal) for goal, _ in space.experiment(lambda _: True, goals)] == [goals[1]]
    assert space.partial_fit("p(f(z), z, 0)", False).conflict_ == [0, 4, 5]


@pytest.mark.parametrize("seed", range(30))
def test_terms_equal_enumeration(seed):
    rng = random.Random(seed)
    instances = list(itertools.product("abc", repeat=3))

    def covered(pattern):
        bindings = itertools.product("abc", repeat=3)
        maps = [dict(zip("XYZ", values, strict=True)) for values in bindings]
        return frozenset(tuple(m.get(p, p) for p in pattern) for m in maps)

    def pattern(rule):
        keys = [n if str(a) == "_" else a for n, a in enumerate(rule.head.args)]
        return [k if isinstance(k, str) else "XYZ"[keys.index(k)] for k in keys]

    target = covered(rng.choices("aXY", k=3))
    X = [rng.choice(sorted(target)), *rng.sample(instances, 4)]
    hypotheses = set(map(covered, itertools.product("abcXYZ", repeat=3)))
    left = [h for h in hypotheses if all((x in h) == (x in target) for x in X)]
    space = ml.VersionSpace(ml.Theory())
    space.fit([ml.Term("p", *x) for x in X], [x in target for x in X])
    assert [covered(pattern(rule)) for rule in space.specific_] == [frozenset.intersection(*left)]
    general = {covered(pattern(rule)) for rule in space.general_}
    assert general == {h for h in left if not any(o > h for o in left)}
    votes = [sum(x in h for h in left) for x in instances]
    verdicts = [{0: False, len(left): True}.get(count, "undecided") for count in votes]
    assert space.predict([ml.Term("p", *x) for x in instances]) == verdicts


def test_clauses_over_shared_facts_run():
    theory = ml.parse("""
        parent(ann, mary). parent(ann, tom). parent(tom, eve).
        female(ann). female(mary). female(eve).
        @positive daughter(mary, ann). @positive daughter(eve, tom).
        @negative daughter(tom, ann). @negative daughter(eve, ann).
    """)
    space = ml.VersionSpace(theory).fit()
    assert space.score() == 1
    assert "daughter(A, B) if parent(B, A), female(A)." in texts(space.general_)
    with ml.Engine(space.theory_) as engine:
        assert len(engine.ask("daughter(X, Y)")) == 2


@pytest.mark.parametrize(
    ("theory", "X", "y", "words"),
    [
        (SPORT, [["suny", *DAYS[0][1:]]], None, "did you mean"),
        (SPORT, [{"sky": "sunny"}], None, "no value for air"),
        (SPORT, [["sunny"]], None, "a value for each"),
        (SPORT, DAYS[:1], ["yes"], "True or False"),
        (SPORT, "days.csv", None, "must be rows"),
        (ml.parse("@input age: number."), [[1]], None, "not listed"),
        (ml.Theory(), ["p(a)", "q(a)"], None, "one predicate"),
        (ml.Theory(), ["p(X)"], None, "variable"),
        ("text", [], None, "expected a Theory"),
    ],
)
def test_bad_input(theory, X, y, words):
    with pytest.raises(ml.InputError, match=words):
        ml.VersionSpace(theory).fit(X, y)


def test_rows_with_booleans_and_numbers_are_saved_and_run(tmp_path):
    theory = ml.parse("@target ok/1. @input paid: boolean, 等级: one_of([1, 2, 3]). isa(1, 低).")
    theory += ml.parse("isa(2, 低).")
    rows = [{"paid": paid, "等级": grade} for paid in (True, False) for grade in (1, 2, 3)]
    y = [True, True, False, False, False, False]
    ml.VersionSpace(theory).fit(rows, y).save(tmp_path / "model")
    space = ml.load_model(tmp_path / "model")
    assert space.predict(rows) == y
    assert ml.decide(space.rules_, rows).to_list() == ml.decide(space.theory_, rows).to_list() == y


def test_each_example_sees_its_own_case():
    theory = ml.parse("""
        @case one { on(a, b). cube(b). red(a). @positive stable(a). }
        @case two { on(c, d). cube(d). red(c). heavy(d). @positive stable(c). }
        @case three { on(a, b). ball(b). cube(a). red(a). @negative stable(a). }
        @case four { on(e, f). cube(f). }
    """)
    space = ml.VersionSpace(theory).fit()
    assert texts(space.specific_) == {"stable(A) if on(A, B), cube(B), red(A)."}
    assert space.predict([ml.Example("stable(e)", case="four")]) == ["undecided"]
    assert ml.verify(space.theory_) == []
    with pytest.raises(ml.InputError, match="no case"):
        space.predict([ml.Example("stable(e)", case="five")])

"""Calls whose right answers are known without mlrules. Each asserts its own."""

from random import Random

import mlrules as ml

GRAPH = ml.parse("""
    @operational edge/2, mark/1.
    path(X, Y) if edge(X, Y).
    path(X, Z) if path(X, Y), edge(Y, Z).
    edge(0, 1). edge(1, 2). edge(2, 3). edge(3, 4). edge(4, 5).
""")
CREDIT = ml.parse("""
    @target approve/1.
    @input score: 300..850, debt: number.
    approve(A) if score(A, S), S >= 600, debt(A, D), D < 50.
""")
CUPS = ml.parse("cup(X) if light(X), open(X). light(a). open(a). light(b). open(b). light(c).")
ROWS, SIDES = [[0, 0], [1, 2], [8, 9], [9, 8]], ["low", "low", "high", "high"]
GOALS, TRUTHS = ["cup(a)", "cup(b)", "cup(c)"], [True, True, False]


def ask(engine: ml.Engine, random: Random) -> None:
    start = random.randrange(6)
    assert engine.ask("path(X, Y)", X=start) == [{"X": start, "Y": y} for y in range(start + 1, 6)]


def ask_anew(engine: ml.Engine, random: Random) -> None:
    """A goal and an atom that were never seen, which no cache may keep for ever."""
    name = f"n{random.getrandbits(60)}"
    assert engine.ask(f"atom_length({name}, N)") == [{"N": len(name)}]


def holds(engine: ml.Engine, random: Random) -> None:
    x, y = random.randrange(6), random.randrange(6)
    assert engine.holds("path(X, Y)", X=x, Y=y) == (x < y)


def change(engine: ml.Engine, random: Random) -> None:
    fact = f"mark(m{random.getrandbits(60)})"
    engine.add(f"{fact}.")
    assert engine.holds(fact)
    assert engine.remove(random.choice([f"{fact}.", f" {fact} . "])) == 1


def explain(engine: ml.Engine, random: Random) -> None:
    x, y = random.randrange(6), random.randrange(6)
    assert engine.explain(f"path({x}, {y})").holds == (x < y)


def abandon_stream(engine: ml.Engine, random: Random) -> None:
    start = random.randrange(1000)
    assert next(engine.stream(f"between({start}, inf, N)")) == {"N": start}


def err(engine: ml.Engine, random: Random) -> None:
    try:
        engine.ask(random.choice(["X is 1 / 0", "pth(1, X)", "path(1,", "X > 1", "halt"]))
    except ml.Error:
        return
    raise AssertionError("a bad goal gave an answer")


def reopen(random: Random) -> None:
    with ml.Engine(GRAPH) as engine:
        assert not engine.holds("mark(_)")
        change(engine, random)
        engine.add("mark(left).")


def _record(random: Random) -> tuple[dict[str, int], bool]:
    score, debt = random.randrange(300, 851), random.randrange(100)
    return {"score": score, "debt": debt}, score >= 600 and debt < 50


def decide(policy: ml.Policy, random: Random) -> None:
    record, right = _record(random)
    assert policy.decide(record)["approve"] is right


def decide_table(random: Random, size: int = 20) -> None:
    records, right = zip(*(_record(random) for _ in range(size)), strict=True)
    route = random.choice(["sql", "prolog"])
    assert ml.decide(CREDIT, list(records), route=route, progress=False).to_list() == list(right)


def fitted(random: Random) -> ml.Learner:
    """A learner on rules or on rows, for `predict`."""
    if random.random() < 0.5:
        return random.choice([ml.EBG, ml.Rote, ml.VersionSpace])(CUPS).fit(GOALS, TRUTHS)
    return random.choice([ml.DecisionTree, ml.Perceptron, ml.Hopfield])().fit(ROWS, SIDES)


def predict(learner: ml.Learner, random: Random) -> None:
    is_on_rules = learner.get_params().get("theory") is not None
    given, right = (GOALS, TRUTHS) if is_on_rules else (ROWS, SIDES)
    at = random.randrange(len(given))
    assert list(learner.predict(given[at:])) == right[at:]


def fit(random: Random) -> None:
    predict(fitted(random), random)


def induce(random: Random) -> None:
    facts = ml.parse("light(a). open(a). light(b). open(b). light(c).")
    assert list(ml.Induction(facts).fit(GOALS, TRUTHS).predict(GOALS)) == TRUTHS

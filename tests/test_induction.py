import random
import time
from itertools import product

import pytest

import mlrules as ml
from mlrules import Term

PARENTS = [(f"p{(child - 1) // 2}", f"p{child}") for child in range(1, 31)]
PEOPLE = [f"p{i}" for i in range(31)]
FAMILY = ml.parse("".join(f"parent({a}, {b}).\n" for a, b in PARENTS))
GRANDPARENTS = {(a, d) for a, b in PARENTS for c, d in PARENTS if b == c}
COLOURS = ["red", "green", "blue"]


def pairs(name, true):
    every = list(product(PEOPLE, repeat=2))
    return [Term(name, *pair) for pair in every], [pair in true for pair in every]


def things(count, more=""):
    """A theory of things with a colour and a weight, and those as rows."""
    chance = random.Random(0)
    rows = [(f"t{i}", chance.choice(COLOURS), chance.randrange(100)) for i in range(count)]
    facts = "".join(f"colour({t}, {c}). weight({t}, {w}).\n" for t, c, w in rows)
    return ml.parse(facts + more), rows


def goals(rows):
    return [Term("good", row[0]) for row in rows]


def learned(learner):
    return [str(c) for c in learner.rules_.clauses]


def test_a_join_with_no_bias():
    learner = ml.Induction(FAMILY).fit(*pairs("grandparent", GRANDPARENTS))
    assert learner.report_.is_exact
    assert learner.report_.size == 3
    assert "parent(?thing, ?thing)" in str(learner.modes_)
    assert ml.parse(str(learner.modes_)) == learner.modes_
    with ml.Engine(learner.theory_) as engine:
        assert {(a["X"], a["Y"]) for a in engine.ask("grandparent(X, Y)")} == GRANDPARENTS


def test_recursion():
    ancestors = set(PARENTS)
    for _ in range(4):
        ancestors |= {(a, d) for a, b in PARENTS for c, d in ancestors if b == c}
    report = ml.Induction(FAMILY).fit(*pairs("ancestor", ancestors)).report_
    assert (report.is_exact, report.size) == (True, 5)


def test_modes_of_rules_are_probed():
    theory = ml.parse("head([H|_], H). tail([_|T], T). big(N) if N > 5.")
    chance = random.Random(0)
    lists = [[chance.randrange(10) for _ in range(3)] for _ in range(60)]
    learner = ml.Induction(theory, thresholds=False)
    learner.fit([Term("f", each) for each in lists], [each[1] > 5 for each in lists])
    assert learned(learner)[0] == "f(A) if tail(A, B), head(B, C), big(C)."
    assert "tail(+list, -list)" in str(learner.modes_)


def test_constants_and_thresholds():
    theory, rows = things(300)
    labels = [c == "red" and w >= 50 for _, c, w in rows]
    learner = ml.Induction(theory).fit(goals(rows), labels)
    assert (learner.report_.is_exact, learner.report_.size) == (True, 4)
    assert "colour(+thing, #(colour))" in str(learner.modes_)


def test_a_declared_mode_overrides_its_predicate_only():
    theory, rows = things(100, "@mode colour(?item, -hue).")
    learner = ml.Induction(theory).fit(goals(rows), [w > 50 for _, _, w in rows])
    assert (
        str(learner.modes_) == "@mode good(+item), colour(?item, -hue), weight(+item, -weight).\n"
    )


def test_counts_are_those_of_the_engine():
    theory, rows = things(400)
    labels = [(c == "red") != (i % 17 == 0) for i, (_, c, _) in enumerate(rows)]
    learner = ml.Induction(theory).fit(goals(rows), labels)
    assert learned(learner) == ["good(A) if colour(A, red)."]
    with ml.Engine(learner.theory_) as engine:
        outcomes = [(engine.holds(g), y) for g, y in zip(goals(rows), labels, strict=True)]
    assert learner.report_.false_positives == outcomes.count((True, False))
    assert learner.report_.false_negatives == outcomes.count((False, True))


def test_classes():
    theory, rows = things(200)
    labels = ["hot" if c == "red" else "heavy" if w > 60 else "plain" for _, c, w in rows]
    assert ml.Induction(theory).fit(goals(rows), labels).predict(goals(rows)) == labels
    stated = [Term("good", row[0], label) for row, label in zip(rows, labels, strict=True)]
    learner = ml.Induction(theory).fit(stated)
    assert (learner.report_.kind, learner.report_.is_exact) == ("classes", True)
    assert learner.predict([Term("good", rows[0][0], "other"), stated[0]]) == [False, True]


def test_positives_only():
    learner = ml.Induction(FAMILY).fit([Term("g", *pair) for pair in sorted(GRANDPARENTS)])
    assert learner.report_.kind == "guesses"
    assert learner.score(*pairs("g", GRANDPARENTS)) == 1


def test_the_window_takes_in_rare_exceptions():
    theory, rows = things(20_000, "".join(f"broken(t{i}).\n" for i in range(7, 20_000, 1500)))
    labels = [c == "red" and i % 1500 != 7 for i, (_, c, _) in enumerate(rows)]
    assert ml.Induction(theory).fit(goals(rows), labels).report_.is_exact


def test_cases_that_share_their_names():
    text = "".join(
        f"@case c{i} {{ colour(x, {c}). @{'positive' if c == 'red' else 'negative'} good(x). }}\n"
        for i, c in enumerate(COLOURS * 4)
    )
    learner = ml.Induction(ml.parse(text)).fit()
    assert (learned(learner), learner.score()) == (["good(A) if colour(A, red)."], 1)


def test_imported_tables(tmp_path):
    chance = random.Random(0)
    orders = [(i, chance.randrange(200), chance.choice(COLOURS)) for i in range(1000, 1400)]
    tables = {
        "customer": [("id", "age"), *((i, chance.randrange(18, 80)) for i in range(200))],
        "sale": [("id", "customer", "colour"), *orders],
        "keen": [("id",), *{(customer,) for _, customer, colour in orders if colour == "red"}],
    }
    text = "@target keen/1.\n"
    for name, rows in tables.items():
        (tmp_path / f"{name}.csv").write_text("".join(",".join(map(str, r)) + "\n" for r in rows))
        text += f'@import {name}({", ".join(rows[0])}) from "{name}.csv".\n'
    (tmp_path / "shop.rules").write_text(text)
    learner = ml.Induction(ml.load(tmp_path / "shop.rules")).fit()
    assert learned(learner) == ["keen(A) if sale(_, A, red)."]


def test_troubles_are_reported():
    more = "@mode spin(+thing), bad(+thing). spin(X) if spin(f(X)). bad(X) if wieght(X, _)."
    theory, rows = things(60, more)
    report = ml.Induction(theory).fit(goals(rows), [c == "red" for _, c, _ in rows]).report_
    assert report.is_exact
    for words in ("spin/1 ran for too long", "bad/1 raised an error", "weight/2"):
        assert words in str(report)


def test_random_labels_are_not_trusted():
    theory, rows = things(200)
    chance = random.Random(5)
    learner = ml.Induction(theory).fit(goals(rows), [chance.random() < 0.5 for _ in rows])
    assert "chance" in str(learner.report_)


@pytest.mark.parametrize(
    ("settings", "X", "words"),
    [
        ({"use": ["color/2"]}, ["good(t1)", "good(t2)"], "color/2 is not defined: did you mean"),
        ({}, ["good(t1)", "good(t1)"], "Both positive and negative: 1 example, such as good(t1)"),
        ({}, ["good(u1)", "good(u2)"], "No fact mentions"),
        ({}, ["good(u1)", "good(u2)"], "No rule can use colour/2, weight/2"),
    ],
)
def test_it_says_why(settings, X, words):
    learner = ml.Induction(things(20)[0], **settings).fit(X, [True, False])
    assert not learner.rules_.clauses
    assert words in str(learner.report_)


def test_the_deadline_is_firm():
    theory, rows = things(2000, "@mode slow(+thing). slow(_) if X is 7 ** (10 ** 9), X < 0.")
    start = time.monotonic()
    ml.Induction(theory, timeout=1).fit(goals(rows), [c == "red" for _, c, _ in rows])
    assert time.monotonic() - start < 3


@pytest.mark.parametrize(
    ("settings", "X", "words"),
    [
        ({}, [], "no positive example"),
        ({}, ["a(x)", "b(x)"], "several predicates"),
        ({}, ["a(X)"], "variable X"),
        ({"use": ["parent"]}, ["a(x)"], "not a predicate"),
        ({"longest": 0}, ["a(x)"], "longest"),
        ({"recursion": "yes"}, ["a(x)"], "recursion"),
    ],
)
def test_bad_input(settings, X, words):
    with pytest.raises(ml.InputError, match=words):
        ml.Induction(FAMILY, **settings).fit(X)

"""What `Induction` does at its limits, and says of them."""

from time import monotonic

import pytest

import mlrules as ml

FACTS = "".join(f"n(a{i}, {i}). " + f"p(a{i}). " * (i < 20) for i in range(40))
HALF = [i < 20 for i in range(40)]


def report(text, labels, **settings):
    goals = [f"t(a{i})" for i in range(len(labels))]
    return ml.Induction(ml.parse(text), **settings).fit(goals, labels).report_


@pytest.mark.parametrize("modes", ["", "@mode t(+i), p(+i), big(+i), n(+i, -n)."])
def test_a_stuck_predicate_is_named_and_costs_only_itself(modes):
    start = monotonic()
    text = f"{FACTS} big(X) if n(X, 39), Y is 7 ** (10 ** 9), Y > 0. {modes}"
    found = report(text, HALF, timeout=5)
    assert monotonic() - start < 5
    assert (found.is_exact, found.size) == (True, 2)
    assert found.remarks == ["big/1 was stuck in one slow built-in, and was left out."]


@pytest.mark.parametrize("is_exact", [True, False])
def test_the_limit_on_solutions_is_shown_unless_the_theory_is_exact(is_exact):
    text = FACTS + "many(X, Y) if n(X, 0), between(1, 600, Y). bad(X) if n(X, 1), X + 1 > 0."
    text += " @mode t(+i), p(+i), bad(+i), many(+i, -n)."
    labels = [*HALF[:-1], not is_exact]
    found = report(text, labels, use=["p/1", "bad/1", "many/2"], recursion=False)
    assert found.is_exact == is_exact
    assert ("first 500 solutions of a call of many/2" in str(found)) != is_exact


def test_a_join_with_too_many_solutions_is_reported():
    text = "".join(f"has(a{i}, {j}). " for i in range(2) for j in range(10100))
    found = report(text + "@mode t(+i), has(+i, -n).", [True, False] * 2, recursion=False)
    assert "joins had too many solutions" in str(found)


def test_a_default_class_has_no_body_to_count():
    found = report(FACTS, ["low" if each else "high" for each in HALF], use=["p/1"])
    assert (found.rules, found.size) == (2, 3)

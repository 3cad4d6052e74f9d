"""EBG on the theories where the textbook interpreter goes wrong."""

import pytest
from ebg_helpers import PATHS, ask, assert_rules, learn

import mlrules as ml


def test_a_default_needs_the_earlier_clause_to_fail():
    ebg = learn(
        """@operational vol/2, den/2, table_/1.
        w(P, W) :- vol(P, V), den(P, D), !, W is V * D.
        w(P, 5) :- table_(P).
        table_(t).""",
        "w(t, W)",
    )
    assert ask(ebg.rules_, "w(a, W)", "table_(a). vol(a, 2).") == [(5,)]
    assert ask(ebg.rules_, "w(a, W)", "table_(a). vol(a, 2). den(a, 4).") == []


def test_the_maximum_keeps_the_test_that_a_cut_implied():
    ebg = learn("mx(A, B, A) :- A >= B, !. mx(_, B, B).", "mx(1, 2, M)")
    assert ask(ebg.rules_, "mx(3, 5, M)") == [(5,)]
    assert ask(ebg.rules_, "mx(5, 3, M)") == []


def test_penguins_do_not_fly():
    ebg = learn(
        """flies(X) :- penguin(X), !, fail.
        flies(X) :- bird(X).
        bird(sparrow). bird(pingu). penguin(pingu).""",
        "flies(pingu)",
        "flies(sparrow)",
    )
    assert_rules(ebg, "flies(X) if not penguin(X), bird(X).")
    assert [str(example) for example in ebg.unproved_] == ["flies(pingu)"]


def test_an_inner_cut_removes_no_answers_of_other_rules():
    ebg = learn(
        """p(X) :- q(X, Y), b(Y).
        p(X) :- c(X).
        q(X, Y) :- a(X, Y), !.
        a(1, 2). b(2). c(3).""",
        "p(1)",
        "p(3)",
    )
    assert ask(ebg.rules_, "p(X)", "a(x, y). b(y). c(z).") == [("x",), ("z",)]
    assert ask(ebg.rules_, "p(x)", "a(x, y). c(x).") == [()]
    assert ask(ebg.rules_, "p(x)", "a(x, first). a(x, y). b(y).") == []


def test_a_cut_still_protects_a_division():
    ebg = learn(
        """p(X) :- pos(X, N), 10 / N > 1.
        pos(X, _) :- size(X, 0), !, fail.
        pos(X, N) :- size(X, N).
        size(a, 2).""",
        "p(a)",
    )
    assert ask(ebg.rules_, "p(b)", "size(b, 5).") == [()]
    assert ask(ebg.rules_, "p(b)", "size(b, 0).") == []


def test_a_binding_stays_behind_a_negation():
    ebg = learn("@operational sold/1. p(X) :- \\+ sold(X), is_a(X). is_a(a). sold(b).", "p(a)")
    assert ask(ebg.rules_, "p(a)", "sold(b).") == [()]
    assert ask(ebg.rules_, "p(X)", "sold(b).") == []


@pytest.mark.parametrize(
    ("condition", "example", "false"),
    [
        ("var(X)", "p(X)", "p(a)"),
        ("X \\== a", "p(X)", "p(a)"),
        ("findall(X, item(X), [_, _])", "p(X)", "p(a)"),
        ("nonvar(X)", "p(a)", "p(X)"),
    ],
)
def test_a_binding_does_not_move_into_a_test(condition, example, false):
    items = "item(a). item(b)."
    ebg = learn(f"@operational item/1. p(X) :- {condition}, is_a(X). is_a(a). {items}", example)
    assert ask(ebg.rules_, example, items)
    assert ask(ebg.rules_, false, items) == []


DISCOUNT = """@operational gold/1, member_/1.
discount(X, 20) :- gold(X).
discount(X, 5) :- member_(X).
member_(ann)."""


def test_the_theory_keeps_its_first_answer():
    theory = learn(DISCOUNT, "discount(ann, D)").theory_
    assert ask(theory, "discount(bo, D)", "gold(bo). member_(bo).") == [(20,), (5,)]
    assert ask(theory, "once(discount(bo, D))", "gold(bo). member_(bo).") == [(20,)]


def test_the_theory_does_not_double_answers():
    theory = learn(DISCOUNT, "discount(ann, D)").theory_
    assert "@learned" in str(theory)
    assert ask(theory, "aggregate_all(count, discount(ann, 5), N)") == [(1,)]
    assert ask(theory, "findall(_D, discount(ann, _D), All)") == [([5],)]


def test_an_edit_retires_a_stale_rule():
    ebg = learn(
        """@operational income/2.
        poor(X) :- income(X, I), limit(L), I < L.
        limit(100).
        income(ann, 80).""",
        "poor(ann)",
    )
    assert_rules(ebg, "poor(X) if income(X, I), I < 100.")
    text = str(ebg.theory_)
    assert ask(ml.parse(text), "poor(ann)") == [()]
    assert ask(ml.parse(text.replace("limit(100)", "limit(50)")), "poor(ann)") == []


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("(bad(X) -> fail ; good(X))", "not late(X), not broke(X), paid(X)"),
        ("(good(X) -> true ; bad(X))", "ground(X), paid(X)"),
        ("good(X), \\+ bad(X)", "paid(X), not late(X), not broke(X)"),
        ("call(good, X)", "paid(X)"),
        ("G = good(X), call(G)", "paid(X)"),
    ],
)
def test_control_over_derived_predicates_becomes_operational(body, expected):
    ebg = learn(
        f"""@operational paid/1, late/1, broke/1.
        p(X) :- {body}.
        good(X) :- paid(X).
        bad(X) :- late(X).
        bad(X) :- broke(X).
        paid(a).""",
        "p(a)",
    )
    assert_rules(ebg, f"p(X) if {expected}.")


def test_left_recursion_ends():
    assert_rules(learn(PATHS, "path(a, c)"), "path(X, Y) if e(X, Z), e(Z, Y).")


@pytest.mark.parametrize("trusted", [False, True])
def test_a_side_effect_is_refused_and_its_clause_named(trusted):
    theory = "p(X) :- q(X), log(X).\nq(a).\nlog(X) :- assertz(seen(X))."
    with pytest.raises(ml.Error, match="EBG refuses") as refusal:
        learn(theory, "p(a)", trusted=trusted)
    assert refusal.value.source.line == 3


def test_a_guard_on_an_unknown_goal_is_refused_and_its_clause_named():
    theory = "p(X) :- q(X).\nq(X) :- check(X, G), \\+ G.\ncheck(a, fail)."
    with pytest.raises(ml.Error, match=r"EBG refuses.*run time") as refusal:
        learn(theory, "p(a)")
    assert refusal.value.source.line == 2


def test_a_division_is_not_tried_beyond_a_commitment():
    ebg = learn(
        "p(X) :- size(X, N), 6 / N > 2, big(N), !. big(N) :- u(N). size(a, 1). u(1).", "p(a)"
    )
    assert ask(ebg.rules_, "findall(x, p(b), All)", "size(b, 2). size(b, 0). u(2).") == [(["x"],)]


@pytest.mark.parametrize(("value", "test"), [("0", "10 / N > 1"), ("unknown", "N > 1")])
def test_a_clause_that_screens_a_value_stays_as_a_guard(value, test):
    ebg = learn(
        f"""p(X) :- item(X), ok(X).
        ok(X) :- size(X, {value}), !.
        ok(X) :- size(X, N), {test}.
        item(a). size(a, 2).""",
        "p(a)",
    )
    facts = f"item(b). size(b, {value}). item(c). size(c, 3)."
    assert ask(ebg.rules_, "p(X)", facts) == [("c",)]


def test_a_cut_inside_a_choice_is_kept_from_other_rules():
    ebg = learn(
        "p(X) :- q(X). p(X) :- c(X). q(X) :- (a(X) ; b(X), !). a(1). b(1). c(2).", "p(1)", "p(2)"
    )
    assert ask(ebg.rules_, "p(X)", "a(1). b(2). b(3). c(4).") == [(1,), (2,), (4,)]


@pytest.mark.parametrize(
    "body", ["\\+ (a(X), !, fail ; true)", "(a(X), ! *-> true)", "(a(X), ! *-> !)"]
)
def test_a_cut_inside_a_test_stays_local(body):
    ebg = learn(
        f"p(X) :- q(X). p(X) :- c(X). q(X) :- b(X), {body}. a(1). b(1). c(2).", "p(1)", "p(2)"
    )
    assert ask(ebg.rules_, "p(X)", "a(1). b(1). b(2). c(3).") == [(1,), (3,)]

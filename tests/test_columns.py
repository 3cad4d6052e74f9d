"""Values that come from people: 12.0 is 12, text is not arithmetic, and order does not matter."""

import numpy as np
import pytest

import mlrules as ml


def decide(text, record, facts=None):
    with ml.Policy(ml.parse(text), timeout=5) as policy:
        return policy.decide(record, facts)["y"]


@pytest.mark.parametrize("declaration", ["@input a: number.", ""])
@pytest.mark.parametrize(
    ("rules", "value", "expected"),
    [
        ("y(P) if a(P, X), X = 100.00.", 100.0, True),
        ("y(P) if a(P, 100.0).", 100, True),
        ("y(P) if a(P, X), X ≠ 0.0.", 0.0, False),
        ("y(P) if a(P, X), member(X, [250.00, 500.00]).", 250.0, True),
        ("f(250.00). y(P) if a(P, X), f(X).", 250, True),
        ("y(P) if a(P, X), T is X * 0.5, T = 2.", 4, True),
        ("y(P) if a(P, X), X < pi, X < inf.", 3, True),
    ],
)
def test_a_whole_decimal_is_the_whole_number(declaration, rules, value, expected):
    assert decide(f"@target y/1. {declaration} {rules}", {"a": value}) is expected


@pytest.mark.parametrize("value", ["inf", "e", "nan", [7], "7"])
def test_text_in_a_cell_is_not_arithmetic(value):
    with pytest.raises(ml.Error, match="is not a number"):
        decide("@target y/1. y(P) if a(P, X), X > 2.", {"a": value})


def test_a_theory_without_columns_keeps_prologs_numbers():
    decide("@target y/1. y(_).", {})
    with ml.Engine() as engine:
        assert engine.holds("X is 0.5 * 4, float(X), E = pi, E > 3")


@pytest.mark.parametrize("conditions", ["w(M, S), has(H, M)", "has(H, M), w(M, S)"])
def test_a_default_counts_whichever_condition_comes_first(conditions):
    theory = f"""
        @target y/2. @operational has/2. @first w/2.
        w(fire, 100). w(_, 10).
        y(H, T) if T is sum(S for {conditions}).
    """
    assert decide(theory, {"id": "h"}, {"has": [("h", "fire"), ("h", "theft")]}) == 110


def test_a_target_without_a_value_is_an_error():
    with pytest.raises(ml.Error, match="no value"):
        decide("@target y/2. y(_, _).", {})


HOUSEHOLD = """
    @target y/2. @input salary: number. @operational lives_in/2.
    y(H, T) if T is sum(S for lives_in(M, H), salary(M, S)).
"""


def test_the_key_may_be_in_capitals_and_the_facts_an_array():
    facts = {"lives_in": np.array([("a", "h")]), "salary": [("a", 7)]}
    assert decide(HOUSEHOLD, {"ID": "h"}, facts) == 7


@pytest.mark.parametrize(
    ("record", "row", "cause"),
    [
        ({"id": "1"}, ("a", 1), "use one type"),
        ({"id": 1}, ("a", "1"), "use one type"),
        ({"id": None}, ("a", "h"), "id is empty"),
        ({"id": "h"}, {"member": "a", "home": "h"}, "in order"),
    ],
)
def test_facts_that_cannot_meet_their_record_are_an_error(record, row, cause):
    with pytest.raises(ml.InputError, match=cause):
        decide(HOUSEHOLD, record, {"lives_in": [row], "salary": [("a", 7)]})


def test_a_stored_fact_never_stands_in_for_the_records_own():
    theory = "@target y/1. @input s: number. s(ann, 800). y(A) if s(A, S), S > 700."
    assert decide(theory, {"id": "bob", "s": 100}) is False
    with pytest.raises(ml.InputError, match=r"s\(ann\)"):
        decide(theory, {"id": "ann", "s": 100})


def test_a_blank_row_that_was_added_is_not_summed_as_zero():
    with ml.Engine(ml.parse("@input x: number.")) as engine:
        engine.add_facts("x", [("a", 1)])
        assert engine.ask("V is sum(X for x(_, X))") == [{"V": 1}]
        engine.add_facts("x", [("b", None)])
        with pytest.raises(ml.UnknownError, match=r"x\(b\)"):
            engine.ask("V is sum(X for x(_, X))")


def test_a_number_can_never_match_a_text_column():
    with pytest.raises(ml.InputError, match="must be text"):
        decide("@target y/1. @input zip: text. y(P) if zip(P, 10115).", {})


def test_a_cell_keeps_one_value_across_calls():
    with ml.Engine(ml.parse("@input s: number. s(a, 1).")) as engine:
        engine.add_facts("s", [("a", 1.0)])
        with pytest.raises(ml.Error, match="cannot be 2 too"):
            engine.add("s(a, 2).")
        assert engine.ask("N is count(X for s(a, X))") == [{"N": 1}]


def test_a_target_without_clauses_is_unknown_unless_it_is_misspelt():
    assert decide("@target y/1, rate/2. rate(_, 1).", {}) is ml.UNKNOWN
    with pytest.raises(ml.InputError, match="did you mean approve/1"):
        ml.Policy(ml.parse("@target aprove/1. approve(_)."))


def test_numpys_widest_float_is_a_number():
    with ml.Engine() as engine:
        assert engine.holds("X =:= 1.5", X=np.longdouble(1.5))

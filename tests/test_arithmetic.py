import decimal
import operator
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import mlrules as ml

DECIMALS = st.builds(
    lambda digits, places: Decimal(digits).scaleb(-places),
    st.integers(-(10**9), 10**9) | st.integers(-2000, 2000),
    st.integers(0, 6),
)
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
COMPARISONS = {"<": operator.lt, "<=": operator.le, "=:=": operator.eq, ">": operator.gt}
MODES = ["half_up", "half_even", "half_down", "up", "down", "ceiling", "floor"]


def value(engine, expression, **given):
    [answer] = engine.ask(f"X is {expression}", **given)
    return answer["X"]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("0.1 + 0.2", 0.3),
        ("1200.38 / 3000.95", 0.4),
        ("round(16.75 * 0.06, 2)", 1.01),
        ("round(2.675, 2)", 2.68),
        ("round(-2.5)", -3),
        ("round(1250, -2)", 1300),
        ("floor(4.35 * 100)", 435),
        ("1.1 ** 2", 1.21),
        ("2 ** -1", 0.5),
        ("2 ** 70", 2**70),
        ("4 / 2", 2),
        ("7 / 2", 3.5),
        ("0.5 * 4", 2.0),
        ("-7 mod 3", 2),
        ("sqrt(0.25) + max(0.1, 0.2)", 0.7),
    ],
)
def test_value_and_type_in_queries_and_rules(engine_for, expression, expected):
    engine = engine_for(f"v(X) if X is {expression}.")
    found = [value(engine, expression), engine.ask("v(X)")[0]["X"]]
    assert [*map(repr, found)] == [repr(expected)] * 2


@settings(max_examples=300)
@given(DECIMALS, DECIMALS, DECIMALS, st.sampled_from([*OPERATORS]), st.sampled_from([*OPERATORS]))
def test_expression_is_rounded_once(empty_engine, a, b, c, first, second):
    assume(b and c)
    exact = OPERATORS[second](OPERATORS[first](Fraction(a), Fraction(b)), Fraction(c))
    found = value(empty_engine, f"(A {first} B) {second} C", A=float(a), B=float(b), C=float(c))
    assert found == float(exact)


@given(st.integers(1, 10**15 - 1), st.integers(0, 15))
@example(333333333333333, 15)
@example(123456789012345, 2)
def test_fifteen_digits_mean_what_was_written(empty_engine, digits, places):
    written = float(Decimal(digits).scaleb(-places))
    assert empty_engine.holds("A * 10 ** P =:= D", A=written, P=places, D=digits)


@given(DECIMALS, DECIMALS, st.sampled_from([-1, 0, 1]), st.sampled_from([*COMPARISONS]))
def test_comparison_at_the_boundary(empty_engine, a, b, step, relation):
    c = a + b + Decimal(step).scaleb(-4)
    holds = empty_engine.holds(f"A + B {relation} C", A=float(a), B=float(b), C=float(c))
    assert holds == COMPARISONS[relation](a + b, c)


@pytest.mark.parametrize("mode", [None, *MODES])
@settings(max_examples=40)
@given(DECIMALS, st.integers(-2, 5))
@example(Decimal("0.125"), 2)
@example(Decimal("-0.135"), 2)
@example(Decimal("-2.5"), 0)
def test_round_equals_decimal(empty_engine, mode, number, places):
    rounding = getattr(decimal, f"ROUND_{(mode or 'half_up').upper()}")
    expected = number.quantize(Decimal(1).scaleb(-places), rounding)
    expression = f"round(A, P, {mode})" if mode else "round(A, P)"
    assert value(empty_engine, expression, A=float(number), P=places) == float(expected)


@given(st.lists(DECIMALS, min_size=1, max_size=20))
def test_sums_and_means_are_exact(empty_engine, numbers):
    goal = "sum_list(L, A), aggregate_all(r(sum(_N), mean(_N)), member(_N, L), r(B, M))"
    [found] = empty_engine.ask(goal, L=[*map(float, numbers)])
    total = sum(map(Fraction, numbers))
    assert found["A"] == found["B"] == float(total)
    assert found["M"] == float(total / len(numbers))


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("1 / 0", "division by zero"),
        ("1.5 / (0.3 - 0.1 - 0.2)", "division by zero"),
        ("Y + 1", "no value"),
        ("abc + 1", "not a number"),
        ("sqrt(-1)", "no result"),
        ("1.0e308 * 10", "no result"),
        ("round(1.5, 1, sideways)", "sideways"),
    ],
)
def test_errors(empty_engine, expression, words):
    with pytest.raises(ml.Error, match=words):
        value(empty_engine, expression)

"""Python's values go to the engine and come back equal."""

from datetime import date
from decimal import Decimal
from fractions import Fraction

import pytest
from engine_helpers import column
from hypothesis import example, given, settings
from hypothesis import strategies as st

import mlrules as ml
from mlrules import Term
from mlrules.language.terms import variant_key

VALUES = st.recursive(
    st.text() | st.integers() | st.floats(),
    lambda parts: st.lists(parts, max_size=3) | st.builds(Term, st.text(), parts),
    max_leaves=6,
)


@settings(max_examples=200)
@given(VALUES)
@example(["\0", "\a\v\x7f\x85\u2028\ufeff\uffff\U0010ffff", "\\U0001f600", "a'). halt. %"])
@example(["[]", [], "{}", "", "X", "1", -0.0, 5e-324, 1e22, 2**70, Fraction(1, 3)])
@example([Term("[]", 1), Term("{}", 1), Term("$VAR", 1), Term(".", 1, 2), Term("dict", 1, 2, 3)])
def test_values_come_back_equal(empty_engine, value):
    assert variant_key(column(empty_engine, "X = Y", Y=value)) == variant_key([value])
    empty_engine.add_facts("kept", [(value,)])
    found = column(empty_engine, "kept(X)")
    empty_engine.remove("kept(_).")
    assert variant_key(found) == variant_key([value])


@pytest.mark.parametrize("wrap", [lambda t: [t], lambda t: Term("s", t)], ids=["list", "term"])
def test_deep_values_come_back_equal(empty_engine, wrap):
    value = 0
    for _ in range(20_000):
        value = wrap(value)
    assert Term("t", *column(empty_engine, "X = Y", Y=value)) == Term("t", value)


def test_huge_integers_come_back_equal(empty_engine):
    assert column(empty_engine, "X = Y", Y=-(7**10_000)) == [-(7**10_000)]


def test_other_python_values(empty_engine):
    values = (True, date(2016, 12, 1), Decimal("0.10"))
    assert column(empty_engine, "X = Y", Y=values) == [["true", Term("date", 2016, 12, 1), 0.1]]
    for bad in ({"X": None}, {"X": "\ud800"}, {"Z": 1}):
        with pytest.raises(ml.InputError):
            empty_engine.ask("X = 1", **bad)

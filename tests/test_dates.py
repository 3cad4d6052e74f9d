"""Dates against Python's datetime."""

import operator
from calendar import monthrange
from datetime import date, timedelta

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import mlrules as ml

TESTS = {"<": operator.lt, "=<": operator.le, "<=": operator.le, ">": operator.gt}
TESTS |= {">=": operator.ge, "=:=": operator.eq, "=\\=": operator.ne}
month_ends = st.builds(
    lambda year, month, back: date(year, month, monthrange(year, month)[1] - back),
    st.sampled_from([1900, 1999, 2000, 2023, 2024, 2100]),
    st.sampled_from([1, 2, 3, 4, 12]),
    st.integers(0, 3),
)
dates = st.dates(date(600, 1, 1), date(9000, 1, 1)) | month_ends


def term(day):
    return ml.Term("date", day.year, day.month, day.day)


def months_later(day, months):
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def whole_months(start, end):
    if end < start:
        return -whole_months(end, start)
    months = 12 * (end.year - start.year + 1)
    while months_later(start, months) > end:
        months -= 1
    return months


@pytest.fixture(scope="module")
def engine():
    rules = "".join(f"test('{i}', A, B) if A {sign} B.\n" for i, sign in enumerate(TESTS))
    with ml.Engine(ml.parse(rules), timeout=5) as engine:
        yield engine


@given(dates, st.integers(-500, 500))
@example(date(2024, 2, 29), 1)
def test_adding(engine, day, n):
    wanted = {
        "N": day + timedelta(n),
        "days(N)": day + timedelta(n),
        "weeks(N)": day + timedelta(7 * n),
        "months(N)": months_later(day, n),
        "years(N)": months_later(day, 12 * n),
    }
    for period, later in wanted.items():
        [found] = engine.ask(f"X is date_add(D, {period}), date_add(D, {period}, Y)", D=day, N=n)
        assert found["X"] == found["Y"] == term(later)


@given(dates, dates)
@example(date(2000, 2, 29), date(2018, 2, 28))
@example(date(2000, 2, 29), date(2020, 2, 28))
def test_periods_between(engine, start, end):
    months = whole_months(start, end)
    for unit, n in {
        "days": (end - start).days,
        "months": months,
        "years": int(months / 12),
    }.items():
        [found] = engine.ask(f"X is {unit}_between(A, B), {unit}_between(A, B, Y)", A=start, B=end)
        assert found["X"] == found["Y"] == n


@given(dates, dates)
@example(date(2016, 12, 1), date(2016, 12, 1))
def test_order(engine, a, b):
    holding = [int(answer["I"]) for answer in engine.ask("test(I, A, B)", A=a, B=b)]
    assert holding == [i for i, test in enumerate(TESTS.values()) if test(a, b)]
    [found] = engine.ask("X is min(A, B), Y is max(D for member(D, [A, B]))", A=a, B=b)
    assert (found["X"], found["Y"]) == (term(min(a, b)), term(max(a, b)))


@pytest.mark.parametrize(
    "goal",
    [
        "date(2023, 2, 29) < date(2024, 1, 1)",
        "X is date_add(date(1900, 2, 29), 1)",
        "X is days_between(date(2024, 13, 1), date(2024, 1, 1))",
        "X is years_between(date(2024, 4, 31), date(2030, 1, 1))",
        "date(2024, 1, 1) > 2023",
    ],
)
def test_what_is_not_a_date_is_an_error(engine, goal):
    with pytest.raises(ml.Error, match="date"):
        engine.ask(goal)

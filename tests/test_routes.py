"""SQL, Prolog and `Policy` decide alike."""

from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from multiprocessing import get_context

import pytest
import random_policies

import mlrules as ml


def plain(values):
    return ["error" if isinstance(value, ml.RowError) else repr(value) for value in values]


def everything(decisions):
    return {
        name: (plain(decisions[name]), decisions.missing(name), decisions.reasons(name))
        for name in decisions.targets
    } | {"fired": decisions.summary.rules}


@pytest.mark.parametrize("seed", [*range(1, 8), *range(101, 113)])
def test_the_routes_agree_on_random_policies(seed):
    theory = ml.parse(random_policies.policy(seed, joins=seed < 100))
    rows, items = random_policies.tables(seed)
    by_sql, by_prolog = (
        ml.decide(theory, rows, tables={"item": items}, route=route, why=True)
        for route in ("sql", "prolog")
    )
    assert everything(by_sql) == everything(by_prolog)


@pytest.mark.parametrize("seed", range(200, 212))
def test_a_row_is_decided_as_policy_decides_it(seed):
    text = random_policies.policy(seed, joins=False)
    theory = ml.parse(text.replace("@import item(owner, kind, price, qty).", ""))
    rows, _ = random_policies.tables(seed)

    def one(row):
        try:
            values = policy.decide(row).values.values()
        except ml.Error:
            return ["error"] * 4
        return plain(None if value is ml.UNKNOWN else value for value in values)

    with ml.Policy(theory) as policy:
        expected = [one(row) for row in rows]
    decisions = ml.decide(theory, rows)
    found = zip(*(plain(decisions[name]) for name in decisions.targets), strict=True)
    assert [list(each) for each in found] == expected


def test_sql_is_exact_at_every_boundary():
    theory = ml.parse("""
        @target within/1, tax/2.
        within(A) if debt(A, D), income(A, I), D / I =< 0.4.
        tax(A, T) if income(A, I), T is round(I * 0.06, 2).
    """)
    cents = [(income * 2 // 5 + income % 2, income) for income in range(300_000, 303_000)]
    rows = {"debt": [d / 100 for d, _ in cents], "income": [i / 100 for _, i in cents]}
    decisions = ml.decide(theory, rows, route="sql")
    assert decisions["within"] == [Fraction(*pair) <= Fraction(2, 5) for pair in cents]
    assert decisions["tax"] == [(income * 6 + 50) // 100 / 100 for _, income in cents]
    assert 0 < decisions.summary.by_prolog < 400  # those exactly on the boundary


@pytest.mark.parametrize("incomes", [[2, 5], [-2, -5], [0, 5], [-2, 0], [-2, 5], [1e-9, 5]])
def test_a_divisor_is_checked_for_zero_unless_its_column_has_none(incomes):
    theory = ml.parse("@target high/1. high(A) if income(A, I), R is 3 / I, R > 1.")
    expected = [3 / income > 1 if income else "error" for income in incomes]
    found = ml.decide(theory, {"income": incomes}, route="sql")["high"]
    assert ["error" if isinstance(each, ml.RowError) else each for each in found] == expected


ODD = "@target odd/1.  odd(A) if n(A, N), atom_length(N, _), N mod 2 =:= 1."
NUMBERS = {"n": list(range(1500))}


def test_several_workers_keep_the_order():
    assert ml.decide(ml.parse(ODD), NUMBERS, jobs=3).to_list() == [False, True] * 750


def test_any_executor_will_do():
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        assert ml.decide(ml.parse(ODD), NUMBERS, executor=pool).to_list() == [False, True] * 750


def test_a_local_dask_cluster():
    distributed = pytest.importorskip("distributed")
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(**settings) as cluster, cluster.get_client() as client:
        decisions = ml.decide(ml.parse(ODD), NUMBERS, executor=client.get_executor())
    assert decisions.to_list() == [False, True] * 750

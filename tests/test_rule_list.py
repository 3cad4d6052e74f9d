"""`RuleList` against planted rules, and against `decide` running its printed rules."""

from datetime import date, timedelta
from itertools import product

import numpy as np
import pandas as pd
import pytest

import mlrules as ml

LOAN = """
@target approve/1.
approve(A) if job(A, employed), not risky(A).
approve(A) if age(A, Years), Years < 25.
risky(A) if debt_ratio(A, R), R > 0.45.
debt_ratio(A, R) if income(A, I), I > 0, debt(A, D), R is D / I.
unused(A) if age(A, 50).
"""


def table(size, seed=0):
    rng = np.random.default_rng(seed)
    numbers = {name: rng.integers(0, 10, size) for name in "abc"}
    return pd.DataFrame(numbers | {name: rng.choice([*"pqrst"], size) for name in "uvw"})


def noisy(y, share=0.1):
    rng, y = np.random.default_rng(1), np.asarray(y)
    return np.where(rng.random(len(y)) < 2 * share, rng.permutation(y), y)


def with_gaps(X, share=0.1):
    return X.mask(np.random.default_rng(2).random(X.shape) < share)


def applicants(size):
    rng = np.random.default_rng(0)
    ranges = {"age": (18, 80), "income": (0, 90), "debt": (0, 40)}
    X = pd.DataFrame({name: rng.integers(*ends, size) for name, ends in ranges.items()})
    return X.assign(job=rng.choice(["Employed", "retired", "none"], size))


def assert_decides_alike(model, X):
    assert ml.decide(ml.parse(str(model.rules_)), X).to_list() == model.predict(X).tolist()


def sizes(model):
    return [len(rule.conditions) for rule in model.decision_list_]


PLANTED = {
    "two rules": (lambda X: (X.a > 5) & (X.u == "p") | (X.v == "q") & (X.b < 4), 3, 4),
    "interval and set": (lambda X: X.a.between(3, 6) & X.u.isin(["p", "s"]), 2, 2),
    "most rows": (lambda X: (X.a > 4) | (X.b > 2) & (X.u != "r"), 3, 3),
    "exclusive or": (lambda X: (X.a > 4) ^ X.u.isin(["p", "q"]), 3, 4),
    "exception": (
        lambda X: np.select([(X.a > 6) & (X.u == "p"), X.a > 4, X.v == "q"], [0, 1, 2], 3),
        4,
        4,
    ),
}


@pytest.mark.parametrize("name", PLANTED)
def test_recovers_planted_rules_under_noise(name):
    truth, rules, conditions = PLANTED[name]
    X, fresh = table(2000), table(2000, seed=9)
    model = ml.RuleList().fit(X, noisy(truth(X)))
    assert model.score(fresh, np.asarray(truth(fresh))) == 1
    assert len(sizes(model)) <= rules
    assert sum(sizes(model)) <= conditions


def test_a_threshold_is_exact_where_columns_are_chosen_on_a_sample():
    X = table(12_000).assign(d=np.random.default_rng(3).integers(0, 200, 12_000))
    (rule, _) = ml.RuleList().fit(X, noisy(X.d > 130)).decision_list_
    assert str(rule) in ("True if d > 130", "False if d ≤ 130")


@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.8, 0.2], [0.48, 0.48, 0.04]])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_noise_gives_only_the_default(shares, class_weight):
    y = np.random.default_rng(5).choice(len(shares), 600, p=shares)
    assert sizes(ml.RuleList(class_weight=class_weight).fit(table(600), y)) == [0]


@pytest.mark.parametrize(("seed", "rate"), [(0, 0.7), (1, 0.7), (2, 0.6), (3, 0.7)])
def test_a_rare_class_whose_rule_is_often_wrong_is_not_cut_to_fit(seed, rate):
    X = table(4000, seed)
    region = ((X.a > 8) & (X.b > 6)).to_numpy()
    y = region & (np.random.default_rng(seed + 10).random(len(X)) < rate)
    model = ml.RuleList().fit(X, y)
    assert sum(sizes(model)) == 2
    assert model.predict(X)[region].all()


@pytest.mark.parametrize("width", [2, 3])
@pytest.mark.parametrize("truth", [all, any, lambda row: sum(row) % 2, lambda row: sum(row) > 1])
def test_a_truth_table_given_once(width, truth):
    X = [*product((0, 1), repeat=width)]
    y = [*map(truth, X)]
    assert ml.RuleList().fit(np.array(X), y).predict(np.array(X)).tolist() == y


def test_quinlans_weather():
    days = {"outlook": "ssorrrossrsoor", "heat": "hhhmcccmcmmmhm", "humidity": "hhhhnnnhnnnhnh"}
    X = {name: [*cells] for name, cells in (days | {"wind": "wswwwsswwwssws"}).items()}
    *rules, _ = ml.RuleList().fit(X, [*"--+++-+-+++++-"]).decision_list_
    assert {frozenset(map(str, rule.conditions)) for rule in rules} == {
        frozenset({"outlook is s", "humidity is h"}),
        frozenset({"outlook is r", "wind is s"}),
    }


def test_a_few_rows_of_noise_are_not_fitted_by_thresholds():
    assert sizes(ml.RuleList().fit(np.random.default_rng(0).random((14, 5)), [0, 1] * 7)) == [0]


def test_an_empty_cell_can_be_the_reason():
    X = with_gaps(table(300), 0.2)
    for name in "au":
        model = ml.RuleList().fit(X, np.where(X[name].isna(), "gap", "full"))
        assert str(model.decision_list_[0]) == f"gap if {name} is missing"


def test_printed_rules_decide_as_predict_does_and_figures_are_real():
    X = table(800)
    X["day"] = [date(2020, 1, 1) + timedelta(int(days)) for days in X.pop("c")]
    y = noisy(np.select([X.day > date(2020, 1, 7), (X.u != "p") & (X.a > 4)], [*"xy"], "z"))
    model = ml.RuleList().fit(X := with_gaps(X), y)
    assert sum(rule.support for rule in model.decision_list_) == len(X)
    assert sum(rule.correct for rule in model.decision_list_) == (model.predict(X) == y).sum()
    assert_decides_alike(model, pd.concat([X, X.assign(u="unseen")]))


def test_categories_too_rare_to_name():
    words = [f"w{i}" for i in range(300)] * 2 + ["usual"] * 300
    X = pd.DataFrame({"word": words})
    y = np.array(words) == "usual"
    assert ml.RuleList().fit(X, y).score(X, y) == 1


def test_class_weight_brings_out_a_rare_class():
    X = table(1500)
    y = np.random.default_rng(4).random(1500) < np.where(X.u == "p", 0.3, 0.01)
    assert ml.RuleList().fit(X, y).predict(X)[y].mean() < 0.2
    for class_weight in "balanced", {True: 10}:
        assert (ml.RuleList(class_weight=class_weight).fit(X, y).predict(X) == (X.u == "p")).all()
    assert ml.RuleList(class_weight={False: 0}).fit(X, y).predict(X).all()


@pytest.mark.parametrize("limit", [1, 2, 3])
def test_max_rules(limit):
    X = table(400)
    assert len(sizes(ml.RuleList(max_rules=limit).fit(X, X.u.to_numpy()))) == limit


def test_many_small_classes():
    X = np.arange(200).reshape(-1, 1) // 8
    assert ml.RuleList().fit(X, X[:, 0].astype(str)).score(X, X[:, 0].astype(str)) == 1


def test_columns_that_never_vary():
    X = pd.DataFrame({"a": [1, 1, 1], "u": [*"ppp"]})
    assert ml.RuleList().fit(X, [*"xyy"]).predict(X).tolist() == [*"yyy"]


def test_keeps_a_good_rule_adds_its_exception_and_drops_a_bad_one(tmp_path):
    X = applicants(600)
    y = (X.job == "Employed") & ((X.debt <= 0.45 * X.income) | (X.income == 0))
    model = ml.RuleList(ml.parse(LOAN)).fit(X, (y & (X.age <= 65)).to_numpy())
    assert [*map(str, model.decision_list_)] == [
        "False if age > 65",
        "True if approve_rule_1",
        "otherwise False",
    ]
    assert "unused" not in str(model.rules_)
    assert_decides_alike(model, gaps := with_gaps(X))
    model.save(tmp_path / "model")
    assert (ml.load_model(tmp_path / "model").predict(gaps) == model.predict(gaps)).all()
    assert "risky" in str(model.explain({"age": 30, "income": 50, "debt": 5, "job": "employed"}))


def test_the_users_predicates_are_features():
    X = applicants(400)
    y = pd.Series(np.where((X.income > 0) & (X.debt > X.income), "high", "low"), name="worry")
    model = ml.RuleList(ml.parse(LOAN)).fit(X := with_gaps(X, 0.02), y)
    assert model.decision_list_[0].conditions[0].column == "debt_ratio"
    assert_decides_alike(model, X)


def test_a_rule_that_asks_for_an_empty_cell_is_kept():
    X = with_gaps(applicants(300), 0.3)
    y = pd.Series(X.age.isna() & (X.income > 40), name="check")
    model = ml.RuleList(ml.parse("check(A) if missing(A, age), income(A, I), I > 40.")).fit(X, y)
    assert [*map(str, model.decision_list_)] == ["True if check_rule_1", "otherwise False"]
    assert model.score(X, y) == 1
    assert_decides_alike(model, X)


def test_flags_are_read_as_the_theory_reads_them():
    X = table(200).assign(vip=lambda X: np.where(X.b > 4, "yes", "no"))
    X, theory = X.drop(columns="b"), ml.parse("keen(R) if vip(R, true), a(R, A), A > 4.")
    y = np.where((X.vip == "yes") & (X.a > 4), "x", np.where(X.vip == "no", "y", "z"))
    model = ml.RuleList(theory).fit(X, y)
    assert model.score(X, y) == 1
    assert_decides_alike(model, with_gaps(X))


def test_a_predicate_that_fails_on_a_row_is_left_out():
    X, theory = table(60), ml.parse("ratio(R, V) if a(R, A), b(R, B), V is A / B.")
    with pytest.warns(UserWarning, match="ratio/2 is not learned from"):
        assert ml.RuleList(theory).fit(X, (X.a > 4).to_numpy()).decision_list_[0].precision == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_rules": 0}, "max_rules must be"),
        ({"theory": "loan.rules"}, "theory must be"),
        ({"theory": ml.parse("a(R, 1) if b(R, 1).")}, "column a, but rules define it"),
        ({"theory": ml.parse("rich(R) if income(R, I), I > 1.")}, "income"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(ml.InputError, match=message):
        ml.RuleList(**settings).fit(table(20), [*"xy"] * 10)

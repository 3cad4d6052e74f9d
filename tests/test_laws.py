from pathlib import Path

import numpy as np
import pytest
from sklearn.base import is_regressor
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_score

import mlrules as ml

PLANETS = Path(__file__).parents[1] / "examples" / "planets.csv"
RNG = np.random.default_rng(0)
A, B, C = RNG.uniform(1, 10, (3, 30))
NOISE = RNG.normal(1, 0.01, 30)


@pytest.fixture(scope="module")
def kepler():
    return ml.LawDiscovery().fit(PLANETS, "period")


def decided(learner, table):
    return np.array(ml.decide(ml.parse(str(learner.rules_)), table).to_list(), float)


def test_keplers_third_law(kepler, tmp_path):
    (law,) = kepler.laws_
    assert law.exponents == {"distance": 1.5}
    assert law.constant == pytest.approx(1, abs=1e-3)
    assert 0 < law.error < 1e-3
    assert kepler.score(PLANETS, "period") > 0.9999
    assert "* 4 ** 1.5" in str(kepler.explain({"distance": 4}))
    assert kepler.plot(PLANETS, path=tmp_path / "law.svg").get_suptitle() == kepler.equation_


@pytest.mark.parametrize(
    ("y", "formula"),
    [
        (6.674e-11 * (A - 5) * B / C**2, "6.674e-11 * a * b / c ** 2"),
        (2 * (A + 27) / B, "2 * (a + 27) / b"),
        (A * B + C * B**2 / 2, "a * b + 0.5 * b ** 2 * c"),
        (A * B / (A + B), "1 / (1 / a + 1 / b)"),
        (20 + 70 * np.exp(-0.3 * A), "70 * exp(-0.3 * a) + 20"),
    ],
    ids=["product", "offset", "sum", "reciprocal", "decay"],
)
def test_exact_measurements_give_the_law_and_its_rule_runs(y, formula):
    table = {"a": A - 5 * (y.min() < 0), "b": B, "c": C}
    learner = ml.LawDiscovery(max_terms=2).fit(table | {"y": y}, "y")
    assert learner.equation_ == f"y = {formula}"
    np.testing.assert_allclose(decided(learner, table), y, rtol=1e-9)


def test_outliers_gaps_and_a_correlated_column():
    y, a = 8.314 * A * B / C * NOISE, A.copy()
    y[:2], a[5:8] = y[:2] * 10, np.nan
    table = {"a": a, "like_a": A * NOISE[::-1] ** 15, "b": B, "c": C}
    learner = ml.LawDiscovery(max_terms=1).fit(table, y)
    assert learner.laws_[0].exponents == {"a": 1, "b": 1, "c": -1}
    assert learner.laws_[0].constant == pytest.approx(8.314, rel=0.01)
    assert len(str(learner.laws_[0].constant)) <= 5
    np.testing.assert_allclose(decided(learner, table), learner.predict(table), rtol=1e-9)
    rows = np.column_stack([*table.values()])[8:]
    assert learner.score(rows, y[8:]) == pytest.approx(r2_score(y[8:], learner.predict(rows)))


def test_each_category_has_its_own_constant():
    table = {"metal": ["copper", "it's iron"] * 15, "a": A, "y": np.tile([1.7, 9.7], 15) * A}
    learner = ml.LawDiscovery(max_terms=1).fit(table, "y")
    assert {law.case[1]: law.constant for law in learner.laws_} == {"copper": 1.7, "it's iron": 9.7}
    new = {"metal": ["Copper", "tin", None], "a": [2, 2, 2]}
    np.testing.assert_allclose(learner.predict(new), [3.4, np.nan, np.nan])
    np.testing.assert_allclose(decided(learner, new), [3.4, np.nan, np.nan])


def test_invariants_need_no_target():
    table = {"i": A, "r": B, "v": A * B * NOISE, "other": C}
    learner = ml.LawDiscovery(max_terms=1).fit(table)
    assert [(law.target, law.exponents) for law in learner.laws_] == [("v", {"i": 1, "r": 1})]
    assert learner.score(table) > 0.99


@pytest.mark.parametrize("kind", ["normal", "standard_cauchy", "lognormal", "poisson"])
def test_noise_has_no_law(kind):
    y, *columns = getattr(np.random.default_rng(1), kind)(size=(7, 8))
    learner = ml.LawDiscovery().fit(np.transpose(columns), y)
    assert (learner.laws_, learner.rules_.clauses, learner.equation_) == ([], (), None)
    assert "no law" in learner.report_
    np.testing.assert_allclose(learner.predict(np.transpose(columns)), y.mean())


def test_a_weak_trend_is_no_law_but_can_be_cross_validated():
    learner = ml.LawDiscovery(max_terms=1)
    assert is_regressor(learner)
    assert not learner.fit(A[:, None], A + B).laws_
    assert (cross_val_score(learner, A[:, None], A + B, cv=2) <= 0).all()


@pytest.mark.parametrize(
    ("X", "y", "words"),
    [
        ({"a": [1, 2, 3]}, [1, 2, 3], "at least 4 rows"),
        ({"a": A}, None, "two columns"),
        ({"a": A}, ["low", "high"] * 15, "not all of label are numbers"),
        (np.ones((5, 61)), None, "name a target"),
    ],
)
def test_refusals(X, y, words):
    with pytest.raises(ml.Error, match=words):
        ml.LawDiscovery().fit(X, y)


@pytest.mark.parametrize(("power", "terms"), [(1.4, 6), (0.37, 1), (0.05, 1), (7.5, 1)])
def test_any_exponent(power, terms):
    a = np.linspace(1, 10, 30)
    learner = ml.LawDiscovery(terms).fit({"a": a, "y": a**power}, "y")
    assert learner.equation_ == f"y = a ** {power}"


def test_an_exponent_is_as_short_as_the_measurements_allow():
    a = np.linspace(1, 10, 100)
    learner = ml.LawDiscovery(1).fit({"a": a}, np.round(a**1.4, 3))
    assert learner.laws_[0].exponents == {"a": 1.4}


def test_a_fitted_exponent_among_others_in_noise(tmp_path):
    table = {"a": A, "b": B, "c": C}
    ml.LawDiscovery(1).fit(table, 3 * A / B**1.4 * NOISE).save(tmp_path / "model")
    learner = ml.load_model(tmp_path / "model")
    assert learner.laws_[0].exponents == {"a": 1, "b": pytest.approx(-1.4, abs=0.01)}
    np.testing.assert_allclose(decided(learner, table), learner.predict(table))


@pytest.mark.parametrize(("y", "terms"), [(A**1.5 / B, 1), (A * B / (A + B), 2)])
def test_rules_give_no_answer_where_predict_gives_no_value(y, terms):
    learner = ml.LawDiscovery(terms).fit({"a": A, "b": B}, y)
    rows = {"a": [0, -1, 2, 2, 2, 2], "b": [1, 1, 0, -2, -9, 3]}
    assert np.isnan(learner.predict(rows)).any()
    np.testing.assert_allclose(decided(learner, rows), learner.predict(rows))


def test_each_law_predicts_its_column():
    learner = ml.LawDiscovery(1).fit({"id": range(30), "a": A, "b": B, "p": 2 * A, "q": B**2})
    assert learner.left_out_ == ("id",)
    assert learner.predict_column({"a": [4]}, "P") == [8]
    assert learner.predict({"b": [3]}) == [9]
    with pytest.raises(ml.InputError, match="has a law"):
        learner.predict_column({"p": [4]}, "a")

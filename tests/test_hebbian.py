"""`Hebbian`, against the rules in matrix form and NumPy's eigenvectors."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import mlrules as ml

RNG = np.random.default_rng(0)
X = (
    RNG.normal(size=(400, 6)) * [5, 3, 2, 1, 0.5, 0.2] @ np.linalg.qr(RNG.normal(size=(6, 6)))[0]
    + 7
)


def principal(rows):
    variances, axes = np.linalg.eigh(np.cov(rows.T, bias=True))
    return variances[::-1], axes.T[::-1]


@pytest.mark.parametrize("epochs", [2, 40], ids=["plain", "compiled"])
@pytest.mark.parametrize(
    ("rule", "kept"), [("hebb", np.zeros_like), ("oja", np.array), ("sanger", np.tril)]
)
def test_rules_equal_their_matrix_form(rule, kept, epochs):
    start = np.random.default_rng(1).normal(size=(2, 6)) / 3
    weights, rate = start.copy(), 1e-5
    for x in np.tile(X, (epochs, 1)):
        y = weights @ x
        weights += rate * (np.outer(y, x) - kept(np.outer(y, y)) @ weights)
    learner = ml.Hebbian(
        2,
        rule=rule,
        learning_rate=rate,
        epochs=epochs,
        weights=start,
        scaling=None,
        centre=False,
        shuffle=False,
    ).fit(X)
    np.testing.assert_allclose(learner.weights_, weights, 1e-7)
    np.testing.assert_allclose(learner.transform(X), X @ weights.T, 1e-6)
    assert not np.allclose(start, weights)


@pytest.mark.parametrize("size", [1e-6, 1, 1e6])
def test_sanger_finds_the_components_in_order_at_any_scale(size):
    learner = ml.Hebbian(3, scaling=None, random_state=0).fit(X * size)
    variances, axes = principal(X * size)
    np.testing.assert_allclose(abs(learner.weights_ @ axes[:3].T), np.eye(3), atol=0.02)
    np.testing.assert_allclose(learner.variances_, variances[:3], 0.01)
    assert learner.score(X * size) == pytest.approx(variances[:3].sum() / variances.sum(), 1e-3)


def test_oja_finds_the_subspace():
    weights = ml.Hebbian(2, rule="oja", scaling=None, random_state=0).fit(X).weights_
    axes = principal(X)[1][:2]
    np.testing.assert_allclose(weights.T @ weights, axes.T @ axes, atol=0.02)


def test_the_plain_rule_grows_along_the_first_component():
    learner = ml.Hebbian(2, rule="hebb", scaling=None, random_state=0).fit(X)
    assert (np.diff(learner.lengths_, axis=0) > 0).all()
    assert abs(learner.components_ @ principal(X)[1][0]).min() > 0.99


def test_an_outlier_does_not_upset_the_chosen_rate():
    rows = np.vstack([X, [[900, 0, 0, 0, 0, 0]]])
    learner = ml.Hebbian(1, scaling=None, random_state=0).fit(rows)
    assert abs(learner.weights_[0] @ principal(rows)[1][0]) == pytest.approx(1, abs=0.02)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rule", ["hebb", "oja", "sanger"])
def test_divergence_is_reported(rule):
    learner = ml.Hebbian(rule=rule, learning_rate=50, epochs=3, random_state=0)
    with pytest.raises(ml.DivergenceError, match="lower learning_rate"):
        learner.fit(X)
    with pytest.raises(ml.NotFittedError):
        learner.transform(X)


@pytest.mark.parametrize(
    "settings", [{"units": 7}, {"rule": "x"}, {"weights": [[1]]}, {"weights": "x"}, {"epochs": 0}]
)
def test_bad_settings(settings):
    learner = ml.Hebbian(**settings)
    with pytest.raises(ml.InputError, match=next(iter(settings))):
        learner.fit(X)
    assert vars(learner) == learner.get_params()


def test_labels_leave_the_weights_alone():
    y = np.where((X - 7) @ principal(X)[1][0] > 0, "high", "low")
    plain, named = (ml.Hebbian(scaling=None, random_state=0).fit(X, each) for each in (None, y))
    assert (plain.weights_ == named.weights_).all()
    assert named.score(X, y) > 0.9
    assert (plain.predict(X) == abs(plain.transform(X)).argmax(axis=1)).all()


def test_in_scikit_learn():
    y = X @ principal(X)[1][0]
    pipeline = make_pipeline(ml.Hebbian(scaling=None, random_state=0), LinearRegression())
    assert pipeline.fit(X, y).score(X, y) > 0.99
    search = GridSearchCV(ml.Hebbian(random_state=0), {"units": [1, 3]}, cv=2).fit(X)
    assert search.best_params_ == {"units": 3}


@pytest.mark.parametrize(("units", "rows", "panels"), [(1, X, 3), (2, X, 3), (2, None, 2)])
def test_plot(units, rows, panels):
    assert len(ml.Hebbian(units, epochs=2).fit(X).plot(rows).axes) == panels

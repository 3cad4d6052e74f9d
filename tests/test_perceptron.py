import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mlrules as ml

BITS = [[0, 0], [0, 1], [1, 0], [1, 1]]


def test_follows_the_worked_and_trace():
    learner = ml.Perceptron(0.4, weights=[0.5, 0.7], threshold=0.6).fit(BITS, [0, 0, 0, 1])
    np.testing.assert_allclose(
        [(c.epoch, c.row, *c.weights, c.threshold) for c in learner.trace_],
        [(1, 1, 0.5, 0.3, 1.0), (1, 3, 0.9, 0.7, 0.6), (2, 1, 0.9, 0.3, 1.0)],
    )
    assert learner.decision_function(BITS) == pytest.approx([-1, -0.7, -0.1, 0.2])
    assert learner.converged_


def test_never_converges_on_xor():
    learner = ml.Perceptron().fit(BITS, [0, 1, 1, 0])
    assert learner.separable_ is False
    assert "not linearly separable" in learner.report_
    assert learner.score(BITS, [0, 1, 1, 0]) <= 0.75


@settings(max_examples=30)
@given(st.integers(0, 1000), st.integers(2, 300), st.sampled_from([0, 0.02, 0.5]))
def test_equals_a_naive_loop(seed, count, noise):
    rng = np.random.default_rng(seed)
    X = rng.integers(-5, 6, (count, 3))
    y = (X @ [2, -1, 1] > 1) ^ (rng.random(count) < noise)
    y[:2] = [False, True]
    weights, threshold = np.zeros(3), 0
    for _ in range(4):
        for row, desired in zip(X, y, strict=True):
            error = int(desired) - int(row @ weights - threshold > 0)
            weights, threshold = weights + error * row, threshold - error
    learner = ml.Perceptron(epochs=4, weights=[0, 0, 0], rule="plain").fit(X, y)
    assert (learner.weights_.tolist(), learner.threshold_) == (weights.tolist(), threshold)


def test_in_scikit_learn():
    y = np.repeat([0, 1, 2], 20)
    X = np.array([[0, 9], [9, 0], [-9, -9]])[y] + np.random.default_rng(0).normal(size=(60, 2))
    pipeline = make_pipeline(StandardScaler(), ml.Perceptron(random_state=0))
    assert cross_val_score(pipeline, X, y, cv=3).min() >= 0.9
    assert GridSearchCV(ml.Perceptron(), {"epochs": [1, 20]}, cv=3).fit(X, y).score(X, y) >= 0.9


@pytest.mark.parametrize(
    ("options", "X", "y"),
    [
        ({}, [[0], [np.inf]], [0, 1]),
        ({}, [[0], [1, 2]], [0, 1]),
        ({}, [], []),
        ({}, [[0], [1]], [1, 1]),
        ({}, [[0], [1]], [0, None]),
        ({}, [[0], [1]], [[0], [1, 2]]),
        ({"epochs": 0}, [[0], [1]], [0, 1]),
        ({"weights": [1, 2]}, [[0], [1]], [0, 1]),
        ({"random_state": "x"}, [[0], [1]], [0, 1]),
    ],
)
def test_refuses_bad_input(options, X, y):
    with pytest.raises(ml.InputError):
        ml.Perceptron(**options).fit(X, y)


def noisy(seed, count=60):
    rng = np.random.default_rng(seed)
    X = rng.integers(-5, 6, (count, 3))
    return X, (X @ [2, -1, 1] > 1) ^ (rng.random(count) < 0.15)


@pytest.mark.parametrize("count", [60, 50_000], ids=["interpreted", "compiled"])
def test_average_is_that_of_the_weights_after_each_row(count):
    X, y = noisy(0, count)
    inputs, weights, total = np.column_stack([X, -np.ones(count)]), np.zeros(4), np.zeros(4)
    for row, desired in zip(inputs, y.tolist(), strict=True):
        weights = weights + (desired - int(row @ weights > 0)) * row
        total += weights
    X = np.column_stack([X, np.zeros((count, 9))])
    learner = ml.Perceptron(epochs=1, weights=[0] * 12, rule="averaged").fit(X, y)
    assert [*learner.weights_[:3], learner.threshold_] == pytest.approx(total / count)


@pytest.mark.parametrize("seed", range(8))
def test_pocket_is_never_worse_than_the_last_weights(seed):
    X, y = noisy(seed)
    pocket, plain = (ml.Perceptron(epochs=9, rule=v).fit(X, y) for v in ("pocket", "plain"))
    assert pocket.score(X, y) >= plain.score(X, y)


def test_delta_rule_reaches_least_squares():
    X, y = noisy(1)
    learner = ml.Perceptron(0.002, epochs=150, rule="delta").fit(X, y)
    best = np.linalg.lstsq(np.column_stack([X, -np.ones(len(X))]), 2.0 * y - 1, rcond=None)[0]
    assert [*learner.weights_, learner.threshold_] == pytest.approx(best, abs=0.01)


def test_divergence_is_reported():
    with pytest.raises(ml.DivergenceError, match="lower learning_rate"):
        ml.Perceptron(50, rule="delta").fit(*noisy(1))


def test_weights_are_in_the_units_of_the_data():
    X, y = [[1000, 5], [1010, 7], [1020, 5], [1030, 6]], [False, False, True, True]
    learner = ml.Perceptron().fit(X, y)
    assert (np.dot(X, learner.weights_) > learner.threshold_).tolist() == y


@pytest.mark.parametrize("seed", range(8))
def test_separable_rows_have_no_margin_above_the_reported_bound(seed):
    rng = np.random.default_rng(seed)
    X, unit = rng.uniform(-1, 1, (200, 2)), rng.normal(size=3) * [1, 1, 0.1]
    net = (X @ unit[:2] - unit[2]) / np.linalg.norm(unit)
    learner = ml.Perceptron(epochs=1).fit(X, net > 0)
    assert learner.separable_ is not False
    assert learner.margin_ >= abs(net).min()

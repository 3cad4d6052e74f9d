"""`MLP`: its gradients, the textbook's rule, and its ways of learning and stopping."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import is_regressor
from sklearn.datasets import make_moons
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mlrules as ml
from mlrules.neural.mlp_fused import FusedLayers
from mlrules.neural.mlp_layers import Design, Layers
from mlrules.neural.mlp_optimizers import OPTIMIZERS
from mlrules.neural.mlp_targets import class_targets, held_out

BITS, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
MOONS = make_moons(150, noise=0.15, random_state=0)
HIDDEN = ["relu", "sigmoid", "bipolar", "tanh", "linear"]
ENDS = [("linear", "squared")] + [
    (output, loss)
    for output in ("softmax", "sigmoid", "bipolar", "tanh")
    for loss in ("squared", "cross_entropy")
]


def problem(kind, activation, output, loss):
    rng = np.random.default_rng(0)
    layers = kind(Design((3, 5, 4, 3), activation, output, loss))
    layers.vector[:] = layers.random_vector(rng)
    targets = class_targets(rng.integers(3, size=7), 3, output).astype(float)
    return layers, rng.normal(size=(7, 3)), targets


@pytest.mark.parametrize("activation", HIDDEN)
@pytest.mark.parametrize(("output", "loss"), ENDS)
def test_gradient_equals_finite_differences(activation, output, loss):
    layers, inputs, targets = problem(Layers, activation, output, loss)
    start, slopes = layers.vector.copy(), []
    for step in 1e-6 * np.eye(len(start)):
        layers.vector[:] = start + step
        above = layers.loss(inputs, targets)
        layers.vector[:] = start - step
        slopes.append((above - layers.loss(inputs, targets)) / 2e-6)
    layers.vector[:] = start
    assert layers.backward(inputs, targets) / 7 == pytest.approx(layers.loss(inputs, targets))
    np.testing.assert_allclose(layers.gradient / 7, slopes, atol=1e-7)


@pytest.mark.parametrize("activation", HIDDEN)
@pytest.mark.parametrize("end", [("softmax", "cross_entropy"), ("linear", "squared")])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_compiled_steps_equal_the_plain_ones(activation, end, optimizer):
    results = []
    for kind in (Layers, FusedLayers):
        layers, inputs, targets = problem(kind, activation, *end)
        stepper, losses = OPTIMIZERS[optimizer](layers, 0.02, 0.8, 0.1), []
        for _ in range(5):
            losses.append(layers.backward(inputs, targets))
            stepper.step(len(inputs))
        results.append([*losses, *layers.vector])
    np.testing.assert_allclose(*results, rtol=1e-7)


def test_sequential_learning_follows_the_textbook():
    rng = np.random.default_rng(1)
    start = [rng.normal(size=(3, 2)), rng.normal(size=(3, 1))]
    first, second = (matrix.copy() for matrix in start)
    for row, desired in [*zip(BITS, XOR, strict=True)] * 20:
        x = np.append(row, 1)
        o = np.append(1 / (1 + np.exp(-x @ first)), 1)
        y = 1 / (1 + np.exp(-o @ second))
        delta = (desired - y) * y * (1 - y)
        first += 0.5 * np.outer(x, (o * (1 - o) * (second @ delta))[:-1])
        second += 0.5 * np.outer(o, delta)
    network = ml.MLP(activation="sigmoid", output="sigmoid", optimizer="sgd", weights=start)
    network.set_params(learning_rate=0.5, momentum=0, weight_decay=0, batch_size=1, shuffle=False)
    network.set_params(epochs=20).fit(BITS, XOR)
    for ours, naive, given in zip(network.weights_, (first, second), start, strict=True):
        np.testing.assert_allclose(ours, naive)
        assert not np.allclose(ours, given)


def test_adam_follows_its_paper_and_decay_spares_the_biases():
    layers, inputs, targets = problem(Layers, "tanh", "linear", "squared")
    adam, mean, square = OPTIMIZERS["adam"](layers, 0.01, 0.9, 0.1), 0, 0
    for step in range(1, 4):
        layers.backward(inputs, targets)
        is_weight = np.arange(len(layers.vector)) < 3 * 5 + 5 * 4 + 4 * 3
        slope = layers.gradient / 7 + 0.1 * layers.vector * is_weight
        mean, square = 0.9 * mean + 0.1 * slope, 0.999 * square + 0.001 * slope**2
        change = mean / (1 - 0.9**step) / np.sqrt(square / (1 - 0.999**step))
        expected = layers.vector - 0.01 * change
        adam.step(7)
        np.testing.assert_allclose(layers.vector, expected, atol=1e-5)


def test_defaults_learn_xor():
    assert all(ml.MLP(random_state=seed).fit(BITS, XOR).score(BITS, XOR) == 1 for seed in range(10))


def test_xor_needs_no_compiler():
    fit = f"ml.MLP(epochs=20_000, batch_size=1, target_loss=0.01).fit({BITS}, {XOR})"
    code = f"import sys, mlrules as ml; {fit}; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)


@pytest.mark.parametrize(("output", "loss"), ENDS)
@pytest.mark.parametrize("y", [["a", "b", "b", "a"], ["a", "b", "b", "c"]])
def test_every_output_classifies(output, loss, y):
    network = ml.MLP(output=output, loss=loss, epochs=60, random_state=0).fit(BITS, y)
    shares = network.predict_proba(BITS)
    assert network.predict(BITS).tolist() == network.classes_[shares.argmax(1)].tolist() == y
    assert shares.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("output", [None, "sigmoid", "tanh"])
@pytest.mark.parametrize("columns", [0, slice(1), slice(2)])
def test_regression(output, columns, tmp_path):
    X = np.linspace(-20, 20, 60)[:, None]
    y = np.hstack([1e4 + X**2, np.sin(X / 10)])[:, columns]
    ml.MLP(output=output, epochs=60, random_state=0).fit(X, y).save(tmp_path / "model")
    network = ml.load_model(tmp_path / "model")
    assert network.predict(X).shape == y.shape
    assert 0.95 < network.score(X, y) == pytest.approx(r2_score(y, network.predict(X)))
    assert is_regressor(network) and not hasattr(network, "predict_proba")


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (np.arange(60) % 3, "classification"),
        (np.arange(60) % 3.0, "classification"),
        (np.arange(60) % 3 / 2, "regression"),
        (np.arange(60), "regression"),
    ],
)
def test_the_task_is_chosen_from_y(y, task):
    assert ml.MLP(epochs=1).fit(MOONS[0][:60], y).task_ == task


@pytest.mark.parametrize("target", ["kind", "price"])
def test_a_table_with_categories_and_empty_cells(target, tmp_path):
    rows = [
        f"{colour},{size * 1000 if size != 9 else ''},{colour == 'red' and size > 9},{size + 0.5}"
        for colour in ("red", "blue")
        for size in range(20)
    ]
    (path := tmp_path / "t.csv").write_text("\n".join(["colour,size,kind,price", *rows]))
    assert ml.MLP(epochs=50, random_state=0).fit(path, target).score(path, target) > 0.95


def test_stopping_at_a_target_loss():
    network = ml.MLP(target_loss=0.05, random_state=0).fit(BITS, XOR)
    assert (network.stopped_, network.n_iter_) == ("target_loss", len(network.loss_curve_))
    assert network.loss_curve_[-1] <= 0.05 < network.loss_curve_[-2]
    assert ml.MLP(target_loss=0, epochs=3).fit(BITS, XOR).stopped_ == "epochs"


def test_validation_stops_and_keeps_the_best_weights():
    X, y = MOONS[0], np.arange(150) % 2
    network = ml.MLP(validation=0.3, patience=4, random_state=0).fit(X, y)
    assert network.stopped_ == "validation"
    kept, epochs = network.weights_, 1 + int(np.argmin(network.validation_curve_))
    assert epochs < network.n_iter_
    np.testing.assert_equal(network.set_params(epochs=epochs).fit(X, y).weights_, kept)


def test_each_class_stays_in_training():
    groups = np.array([0] * 20 + [1] * 10 + [2])
    assert np.bincount(groups, held_out(groups, 0.6, np.random.default_rng(0))).tolist() == [
        12,
        6,
        0,
    ]


@pytest.mark.parametrize("rate", [1e-3, 1e3])
def test_an_adaptive_gain_mends_a_bad_rate(rate):
    network = ml.MLP(8, optimizer="sgd", learning_rate=rate, adaptive=True, batch_size=None)
    assert network.set_params(random_state=0).fit(*MOONS).score(*MOONS) > 0.95
    assert max(np.divide(network.loss_curve_[1:], network.loss_curve_[:-1])) <= 1.04


@pytest.mark.parametrize("search", ["annealing", "genetic"])
def test_a_search_leaves_a_local_minimum(search):
    network = ml.MLP(activation="tanh", learning_rate=0.1, epochs=80, target_loss=0.05)
    network.set_params(weights=[np.zeros((3, 2)), np.zeros((3, 2))], random_state=0)
    assert network.fit(BITS, XOR).score(BITS, XOR) == 0.5
    assert network.set_params(search=search).fit(BITS, XOR).score(BITS, XOR) == 1
    assert network.search_curve_[0] > 0.6 > network.search_curve_[-1]
    network.set_params(target_loss=None, epochs=2, attempts=7)
    assert len(network.fit(BITS, XOR).search_curve_) == 7


def test_the_hidden_size_is_chosen_by_validation():
    network = ml.MLP([(), (16, 16), (1,)], epochs=60, random_state=0).fit(*MOONS)
    assert network.hidden_ == (16, 16) == min(network.hidden_losses_, key=lambda pair: pair[1])[0]
    assert [each.shape[1] for each in network.activations(MOONS[0])] == [16, 16, 2]
    assert len(ml.MLP("auto", epochs=1).fit(*MOONS).hidden_losses_) == 4


def test_divergence_is_reported():
    network = ml.MLP(optimizer="sgd", learning_rate=100, task="regression", random_state=0)
    with pytest.raises(ml.DivergenceError, match="diverged in epoch"):
        network.fit(*MOONS)
    with pytest.raises(ml.NotFittedError):
        network.predict(BITS)


def test_in_scikit_learn():
    pipeline = make_pipeline(StandardScaler(), ml.MLP(epochs=40, random_state=0))
    search = GridSearchCV(pipeline, {"mlp__hidden": [(), (32,)]}, cv=2).fit(*MOONS)
    assert search.best_params_ == {"mlp__hidden": (32,)}


@pytest.mark.parametrize(("task", "title"), [(None, "Boundary"), ("regression", "R²")])
def test_plot(task, title, tmp_path):
    network = ml.MLP(task=task, epochs=5, validation=0.2).fit(*MOONS)
    assert len(network.plot().axes) == 1
    assert title in network.plot(*MOONS, path=tmp_path / "plot.svg").axes[1].get_title()
    assert (tmp_path / "plot.svg").exists()


@pytest.mark.parametrize(
    ("settings", "y", "message"),
    [
        ({"hidden": (4, 0)}, XOR, "hidden must be"),
        ({"hidden": (10**5, 10**5)}, XOR, "over 200,000,000 weights"),
        ({"activation": "step"}, XOR, "one of 'relu'"),
        ({"output": "softmax", "task": "regression"}, XOR, "cannot predict numbers"),
        ({"loss": "cross_entropy", "task": "regression"}, XOR, "no cross-entropy"),
        ({"task": "regression"}, [*"abba"], "must hold numbers"),
        ({"task": "classification"}, [0.1, 0.2, 0.3, 0.4], "continuous"),
        ({"validation": 0.01}, XOR, "none of the 4 rows"),
        ({"weights": [np.ones((2, 2))]}, XOR, r"shape \(3, 2\)"),
        ({"weights": 3}, XOR, "list of matrices"),
        ({}, [0.5, 1, np.inf, 2], "finite"),
        ({}, [0, 1, None, 0], "missing"),
        ({}, [[0], [1, 2], [0], [1]], "equally many"),
    ],
)
def test_bad_input(settings, y, message):
    with pytest.raises(ml.Error, match=message):
        ml.MLP(**settings).fit(BITS, y)

"""`Boltzmann`, against exact probabilities found by enumeration."""

from itertools import product

import numpy as np
import pytest

import mlrules as ml
from mlrules.neural.contrast import Annealing, Persistent

ROWS = np.array([[1, 1, 0, 0]] * 5 + [[0, 0, 1, 1]] * 3 + [[1, 0, 0, 1]] * 2)
STATES = np.array([*product([0, 1], repeat=5)])

both = pytest.mark.parametrize("restricted", [True, False])


def small(restricted, **options):
    """A machine of three visible and two hidden units, and its weights between all five."""
    rng = np.random.default_rng(0)
    upper = np.triu(rng.normal(size=(5, 5)) * 1.5, 1)
    if restricted:
        upper[:3, :3] = upper[3:, 3:] = 0
    square = upper + upper.T
    given = {"weights": square[:3, 3:] if restricted else square, "thresholds": rng.normal(size=5)}
    return ml.Boltzmann(2, restricted=restricted, random_state=0, **given, **options).fit(), square


def exact(weights, thresholds, temperature=1):
    """The probability of each of `STATES`."""
    shares = np.exp([(s @ weights @ s / 2 - thresholds @ s) / temperature for s in STATES])
    return shares / shares.sum()


def test_the_worked_energy():
    weights = [[0, 1, -2], [1, 0, 3], [-2, 3, 0]]
    net = ml.Boltzmann(restricted=False, weights=weights, thresholds=[-1, 2, 1]).fit()
    assert net.energy([1, 0, 1]) == 2


@both
@pytest.mark.parametrize("temperature", [0.7, 1, 3])
def test_samples_follow_the_exact_probabilities(restricted, temperature):
    net, square = small(restricted, schedule=[5, temperature])
    expected = exact(square, net.thresholds_, temperature).reshape(8, 4).sum(axis=1)
    assert net.probabilities(temperature).ravel() == pytest.approx(expected)
    counts = np.bincount((net.sample(20_000, 30) @ [4, 2, 1]).astype(int), minlength=8)
    assert counts / 20_000 == pytest.approx(expected, abs=0.012)


def test_annealing_finds_the_lowest_state_where_quenching_does_not():
    def found(schedule):
        given = {"weights": 1 - np.eye(8), "thresholds": 3.2, "schedule": schedule}
        net = ml.Boltzmann(restricted=False, random_state=0, **given).fit()
        return net.sample(500, 5).all(axis=1).mean()

    assert found(np.geomspace(3, 0.05, 30)) > 0.85 > 0.7 > found([0.05] * 30)


@both
def test_the_mean_step_is_the_exact_gradient_of_the_likelihood(restricted):
    net, square = small(restricted)
    shares, rows = exact(square, net.thresholds_), np.tile([1.0, 0, 1], (20_000, 1))
    clamped = shares * (STATES[:, :3] == rows[0]).all(axis=1)
    gap = clamped / clamped.sum() - shares
    machine, rng = net._machine(), np.random.default_rng(0)
    if restricted:
        trainer = Persistent(machine, len(rows), len(rows), rng)
        for _ in range(30):
            trainer.learn(rows, 0)
    else:
        trainer = Annealing(machine, len(rows), [1.0] * 30, rng, 1)
    thresholds = net.thresholds_.copy()
    trainer.learn(rows, 1)
    centre = np.zeros(5) if restricted else (shares + gap / 2) @ STATES
    expected = ((STATES - centre).T * gap) @ (STATES - centre) * (square != 0)
    assert trainer.machine.square() - square == pytest.approx(expected, abs=0.02)
    fall = gap @ STATES - expected @ centre
    assert thresholds - trainer.machine.thresholds == pytest.approx(fall, abs=0.02)


def test_hidden_chances_of_a_restricted_machine_are_exact():
    net, square = small(True)
    shares = exact(square, net.thresholds_).reshape(8, 4)
    expected = shares @ STATES[:4, 3:] / shares.sum(axis=1, keepdims=True)
    assert net.transform(STATES[::4, :3]) == pytest.approx(expected)


@both
def test_it_learns_a_distribution(restricted):
    net = ml.Boltzmann(4, restricted=restricted, random_state=0).fit(ROWS)
    assert net.probabilities()[tuple(ROWS[[0, 5, 8]].T)] == pytest.approx([0.5, 0.3, 0.2], abs=0.15)
    assert net.score(ROWS) == pytest.approx(-net.loss_curve_[-1], rel=1e-3)
    assert (net.predict(ROWS).round() == ROWS).all()


def test_parity_needs_hidden_units():
    rows = np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]])
    net = ml.Boltzmann(8, restricted=False, learning_rate=0.5, random_state=0)
    assert net.fit(rows).probabilities()[tuple(rows.T)].sum() > 0.85
    net.set_params(hidden=0, epochs=100)
    assert net.fit(rows).probabilities()[tuple(rows.T)].sum() < 0.55


@both
def test_a_table_is_reconstructed_in_its_units(restricted, tmp_path):
    table = {"size": [10, 12, None, 90, 88], "colour": ["red"] * 3 + ["blue"] * 2}
    net = ml.Boltzmann(4, restricted=restricted, epochs=400, learning_rate=0.3, random_state=0)
    net.fit(table).save(tmp_path / "model")
    sizes = ml.load_model(tmp_path / "model").predict(table)[:, 0]
    assert 10 < sizes[0] < 40 < 70 < sizes[3] < 90
    assert len(net.plot().axes[0].lines[0].get_ydata()) == 400


def test_divergence_is_reported():
    with pytest.raises(ml.DivergenceError, match="epoch"):
        ml.Boltzmann(learning_rate=1e300).fit(ROWS)


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({}, None, "nothing to learn"),
        ({"hidden": 0}, ROWS, "needs hidden units"),
        ({"schedule": [1, 0]}, ROWS, "temperatures above 0"),
        ({"schedule": []}, ROWS, "temperatures above 0"),
        ({"weights": [[0, 1], [1, 0]]}, None, "restricted=False"),
        ({"weights": [[1, 2]]}, ROWS, r"shape \(4, 2\)"),
    ],
)
def test_bad_input_leaves_no_half_fit(options, X, message):
    net = ml.Boltzmann(**options)
    with pytest.raises(ml.InputError, match=message):
        net.fit(X)
    assert not hasattr(net, "encoding_")


def test_a_large_machine_is_not_enumerated():
    with pytest.raises(ml.LimitError, match="68 units"):
        ml.Boltzmann(epochs=1).fit(ROWS).probabilities()

"""`Hopfield`, against the textbook's formulas and a naive loop."""

import subprocess
import sys
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mlrules as ml

WEIGHTS, THRESHOLDS = [[0, 1, -2], [1, 0, 3], [-2, 3, 0]], [-1, 2, 1]

pytestmark = pytest.mark.filterwarnings("ignore:only .* are stable")


def signs(count, units, seed=0):
    return np.random.default_rng(seed).choice([-1, 1], (count, units))


def damaged(patterns):
    return np.where(np.random.default_rng(1).random(patterns.shape) < 0.1, -patterns, patterns)


def naive_states(weights, thresholds, probe, off):
    states = [np.array(probe)]
    while True:
        count = len(states)
        for unit in range(len(probe)):
            net, state = weights[unit] @ states[-1] - thresholds[unit], states[-1].copy()
            state[unit] = 1 if net > 0 else off if net < 0 else state[unit]
            states += [state] * int(state[unit] != states[-1][unit])
        if len(states) == count:
            return states


def test_the_worked_energy():
    net = ml.Hopfield(weights=WEIGHTS, thresholds=THRESHOLDS).fit()
    assert net.energy([1, 0, 1]) == 2
    assert net.energy([[1, 0, 1], [1, 0, 0]]).tolist() == [2, -1]
    assert net.recall([1, 0, 1]).energies.tolist() == [2, 1, 0]


@pytest.mark.parametrize("patterns", [[[1, 0, 1], [1, 1, 0]], [[1, -1, 1], [1, 1, -1]]])
def test_hebbs_rule(patterns):
    assert ml.Hopfield().fit(patterns).weights_.tolist() == [[0, 0, 0], [0, 0, -2], [0, -2, 0]]


def test_storkeys_rule_equals_its_definition():
    patterns, weights = signs(4, 7), np.zeros((7, 7))
    for x in patterns:
        h = (weights @ x)[:, None] - weights * x
        for i, j in permutations(range(7), 2):
            weights[i, j] += (x[i] * x[j] - x[i] * h[j, i] - h[i, j] * x[j]) / 7
    assert ml.Hopfield("storkey").fit(patterns).weights_ == pytest.approx(weights)


def test_projection_keeps_correlated_and_repeated_patterns():
    patterns = damaged(np.tile(signs(1, 60), (12, 1)))[[*range(12), 0]]
    assert (ml.Hopfield("projection").fit(patterns).predict(patterns) == patterns).all()
    with pytest.warns(UserWarning, match="of 13 patterns are stable"):
        assert ml.Hopfield().fit(patterns).stable_ < 0.5


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(1, 9), st.sampled_from([0, -1]))
def test_recall_equals_a_naive_loop_and_energy_falls(seed, units, off):
    rng = np.random.default_rng(seed)
    upper, thresholds = np.triu(rng.integers(-2, 3, (units, units)), 1), rng.integers(-2, 3, units)
    weights, probes = upper + upper.T, rng.choice([off, 1], (4, units))
    kind = "bipolar" if off else "binary"
    net = ml.Hopfield(weights=weights, thresholds=thresholds, states=kind).fit()
    for probe, settled in zip(probes, net.predict(probes), strict=True):
        states, recall = naive_states(weights, thresholds, probe, off), net.recall(probe)
        assert recall.state.tolist() == settled.tolist() == states[-1].tolist()
        assert recall.energies.tolist() == net.energy(states).tolist()
        assert recall.outcome == "stable"
        assert (np.diff(recall.energies) < 0).all()


def test_a_cycle_and_a_limit_are_reported():
    net = ml.Hopfield(weights=[[0, 1], [1, 0]], states="bipolar", update="synchronous").fit()
    assert net.recall([1, -1]).states.tolist() == [[1, -1], [-1, 1], [1, -1]]
    assert [net.recall(probe).outcome for probe in ([1, -1], [1, 1])] == ["cycle", "stable"]
    assert net.set_params(sweeps=1).recall([1, -1]).outcome == "limit"


@pytest.mark.parametrize("update", ["asynchronous", "synchronous"])
def test_a_probe_settles_alike_alone_among_many_and_in_bits(update):
    patterns, probes = signs(5, 40), signs(3400, 40, 1)
    net = ml.Hopfield(update=update, shuffle=True, random_state=3)
    settled = net.fit(patterns).predict(probes)
    assert all((net.recall(probes[row]).state == settled[row]).all() for row in range(-20, 20))
    assert (net.fit(patterns > 0).predict(probes > 0) == (settled > 0)).all()


def test_capacity_grows_from_rule_to_rule():
    def recalled(rule, count):
        patterns = signs(count, 150)
        states = ml.Hopfield(rule).fit(patterns).predict(damaged(patterns))
        return (states == patterns).all(axis=1).mean()

    assert min(recalled("hebb", 8), recalled("storkey", 32), recalled("projection", 60)) > 0.85
    assert max(recalled("hebb", 32), recalled("storkey", 70)) < 0.6


@pytest.mark.parametrize("blank", [0, np.nan])
def test_a_partial_pattern_is_completed(blank):
    patterns = signs(3, 60)
    net, probes = ml.Hopfield().fit(patterns), np.where(np.arange(60) < 30, blank, patterns)
    assert net.score(probes, patterns) == net.score(probes) == 1
    assert net.fit(patterns, [*"abc"]).predict(probes).tolist() == [*"abc"]


def test_a_table():
    table = {"size": [10, 12, 90], "colour": ["red", "red", "blue"], "mass": [1.5, 2, 70]}
    net = ml.Hopfield().fit(table)
    assert net.patterns_.tolist() == [[0, 0, 1, 0], [0, 0, 1, 0], [1, 1, 0, 1]]
    assert net.recall({"size": 80, "colour": "blue", "mass": 1}).state.tolist() == [1, 1, 0, 1]


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({}, None, "nothing to store"),
        ({"rule": "oja"}, [[1, 0]], "rule must be one of"),
        ({"weights": [[0, 1], [2, 0]]}, None, "symmetric"),
        ({"weights": [1, 2]}, None, "square"),
        ({"weights": "x"}, None, "must be numbers"),
        ({"weights": WEIGHTS}, [[1, 0]], "have 2 units"),
        ({"thresholds": [1, 2, 3]}, [[1, 0]], "each of the 2 units"),
        ({"rule": "storkey"}, signs(6000, 4)[:, [0, 0, 1, 2, 3]], "diverged"),
    ],
)
def test_bad_input_leaves_no_half_fit(options, X, message):
    net = ml.Hopfield(**options)
    with pytest.raises(ml.Error, match=message):
        net.fit(X)
    assert not hasattr(net, "encoding_")


def test_plot(tmp_path):
    net = ml.Hopfield().fit(patterns := signs(2, 30))
    figure = net.plot(damaged(patterns)[0], path=tmp_path / "recall.svg", shape=(5, 6))
    assert (figure.axes[1].images[0].get_array().ravel() == patterns[0]).all()
    assert (tmp_path / "recall.svg").exists()
    with pytest.raises(ml.InputError, match="30 units"):
        net.plot(shape=(4, 4))


def test_small_work_needs_no_compiler():
    work = "ml.Hopfield().fit([[1, 0, 1]]).predict([[1, 0, 0]]); ml.Boltzmann(2).fit([[0], [1]])"
    code = f"import sys, mlrules as ml; {work}; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

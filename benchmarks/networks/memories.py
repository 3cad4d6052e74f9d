"""Hopfield recall beside a NumPy loop, and the restricted Boltzmann machine beside scikit-learn.

Both sides have one thread and the same precision, and take turns; times are CPU times.
`python -m benchmarks.networks.memories` prints the capacity of the storage rules.
"""

import warnings
from collections.abc import Callable
from time import process_time

import numpy as np
from scipy.ndimage import zoom
from sklearn.datasets import load_digits
from sklearn.neural_network import BernoulliRBM
from threadpoolctl import threadpool_limits

import mlrules as ml
from benchmarks.measure import faster, row


def in_turn(*works: Callable[[], object], rounds: int = 4) -> list[float]:
    """The least CPU time of each of `works`."""
    times = np.empty((rounds, len(works)))
    for turn, index in np.ndindex(times.shape):
        start = process_time()
        works[index]()
        times[turn, index] = process_time() - start
    return times.min(axis=0).tolist()


def damaged(patterns: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    return np.where(generator.random(patterns.shape) < 0.1, -patterns, patterns)


def plain_recall(weights: np.ndarray, probes: np.ndarray) -> np.ndarray:
    states = probes.copy()
    for state in states:
        is_moving = True
        while is_moving:
            is_moving = False
            for unit, links in enumerate(weights):
                if (links @ state) * state[unit] < 0:
                    state[unit], is_moving = -state[unit], True
    return states


def hopfield() -> None:
    generator = np.random.default_rng(0)
    patterns = generator.choice([-1.0, 1.0], (20, 400))
    probes, net = damaged(np.tile(patterns, (25, 1)), generator), ml.Hopfield().fit(patterns)
    assert (net.predict(probes) == plain_recall(net.weights_, probes)).all()
    ours, theirs = in_turn(lambda: net.predict(probes), lambda: plain_recall(net.weights_, probes))
    faster("Hopfield, 500 probes of 400 units, same states", ours, "a NumPy loop", theirs, 10)


def pseudo_likelihood(weights: np.ndarray, thresholds: np.ndarray, rows: np.ndarray) -> float:
    """The mean of Σ log P(unit | the other units) over `rows` of bits."""
    visible = len(weights)
    net, total = rows @ weights - thresholds[visible:], 0.0
    own = np.logaddexp(0, net).sum(axis=1)
    for unit, flip in enumerate(1 - 2 * rows.T):
        other = np.logaddexp(0, net + np.outer(flip, weights[unit])).sum(axis=1)
        total -= np.logaddexp(0, other - flip * thresholds[unit] - own).mean()
    return float(total)


def restricted(images: np.ndarray, hidden: int, batch_size: int, epochs: int) -> None:
    bits = np.random.default_rng(0).permutation(images.reshape(len(images), -1) > 7)
    held_out, rows = np.split(bits.astype(np.float32), [197])  # the rest make whole batches
    settings = {"learning_rate": 0.05, "batch_size": batch_size, "random_state": 0}
    net = ml.Boltzmann(hidden, epochs=epochs, **settings)
    peer = BernoulliRBM(hidden, n_iter=epochs, **settings)
    ours, theirs = in_turn(lambda: net.fit(rows), lambda: peer.fit(rows))
    work = f"RBM {rows.shape[1]}-{hidden} on digits, batch {batch_size}, {epochs} epochs"
    faster(work, ours, "scikit-learn", theirs, 2)
    biases = np.concatenate([peer.intercept_visible_, peer.intercept_hidden_])
    own = pseudo_likelihood(net.weights_, net.thresholds_, held_out)
    other = pseudo_likelihood(peer.components_.T, -biases, held_out)
    work, beside = "… its held-out pseudo-log-likelihood", f"scikit-learn: {other:.1f}"
    row(work, f"{own:.1f}", beside, f"{own - other:+.1f}", "no lower", own >= other)


def capacity(units: int = 200, trials: int = 10) -> None:
    """The share of random patterns that are recalled exactly after a tenth of their bits flip."""
    counts, generator = [10, 20, 30, 40, 50, 60, 80, 100, 120], np.random.default_rng(0)
    print("| Patterns |", " | ".join(map(str, counts)), "|\n" + "|---" * (len(counts) + 1) + "|")
    for rule in ("hebb", "storkey", "projection"):
        shares = np.empty((len(counts), trials))
        for index, trial in np.ndindex(shares.shape):
            patterns = generator.choice([-1.0, 1.0], (counts[index], units))
            with warnings.catch_warnings(action="ignore"):
                recalled = ml.Hopfield(rule).fit(patterns).predict(damaged(patterns, generator))
            shares[index, trial] = (recalled == patterns).all(axis=1).mean()
        print(f"| `{rule}` |", " | ".join(f"{share:.0%}" for share in shares.mean(axis=1)), "|")


def run() -> None:
    images = load_digits().images
    with threadpool_limits(1):
        hopfield()
        restricted(images, 100, 10, 10)
        restricted(images, 64, 32, 20)
        restricted(zoom(images, (1, 3.5, 3.5), order=1), 256, 100, 5)


if __name__ == "__main__":
    capacity()

"""The rules that turn patterns of ±1 into the weights of a Hopfield network."""

import numpy as np

from mlrules.fitting.arrays import Floats
from mlrules.neural.network import DivergenceError


def hebb(patterns: Floats) -> Floats:
    """wij = Σ xi·xj."""
    return _without_diagonal(patterns.T @ patterns)


def storkey(patterns: Floats) -> Floats:
    """Each pattern adds (xi·xj − xi·hji − hij·xj) / n, where hij is i's input from all but j."""
    units = patterns.shape[1]
    weights = np.zeros((units, units))
    with np.errstate(over="ignore", invalid="ignore"):
        for pattern in patterns:
            pair = np.array([pattern, (pattern / 2 - weights @ pattern) / units])
            weights *= 1 + 2 / units
            weights += pair.T @ pair[::-1].copy()
            _without_diagonal(weights)
    if not np.abs(weights).max() < 1e100:
        message = f"Storkey's rule diverged on {len(patterns):,} patterns of {units:,} units"
        raise DivergenceError(message, "store fewer patterns")
    return (weights + weights.T) / 2


def projection(patterns: Floats) -> Floats:
    """The projection onto the span of the patterns, which may be correlated."""
    _, sizes, axes = np.linalg.svd(patterns, full_matrices=False)
    span = axes[sizes > sizes[0] * 1e-10]
    weights = hebb(span)
    weights[np.abs(weights) < 1e-12] = 0
    return weights


def _without_diagonal(weights: Floats) -> Floats:
    np.fill_diagonal(weights, 0)
    return weights


RULES = {"hebb": hebb, "storkey": storkey, "projection": projection}

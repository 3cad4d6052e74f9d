"""The two Boltzmann machines: how each samples its units, and learns from a batch of rows."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.fitting.kernels import Kernel
from mlrules.neural.mlp_layers import SQUASHES

Singles = NDArray[np.float32]

_MEAN_FIELD_STEPS = 20


def sigmoid(net: NDArray[Any]) -> NDArray[Any]:
    """In place."""
    SQUASHES["sigmoid"](net)
    return net


@cache
def _quantiles() -> Singles:
    shares = (np.arange(2**16) + 0.5) / 2**16
    return np.asarray(np.log(shares / (1 - shares)), np.float32)


def noise(generator: np.random.Generator, rows: int, columns: int) -> Singles:
    """Logistic noise: an input `x` is over it with probability sigmoid(x), to within 2⁻¹⁷."""
    bits = generator.bit_generator.random_raw(rows * columns // 4 + 1).view(np.uint16)
    return _quantiles().take(bits[: rows * columns], mode="wrap").reshape(rows, columns)


class Full:
    """Every pair of units is joined. The `visible` units come first."""

    def __init__(self, weights: Floats, thresholds: Floats, visible: int) -> None:
        self.weights, self.thresholds, self.visible = weights, thresholds, visible

    def square(self) -> Floats:
        return self.weights

    def hidden(self, rows: Floats) -> Floats:
        """The chance that each hidden unit is on, by the mean-field approximation."""
        v = self.visible
        drive = rows @ self.weights[:v, v:] - self.thresholds[v:]
        chances = sigmoid(drive.copy())
        for _ in range(_MEAN_FIELD_STEPS if drive.size else 0):
            chances = (chances + sigmoid(drive + chances @ self.weights[v:, v:])) / 2
        return chances

    def reconstruct(self, rows: Floats) -> Floats:
        states, v = np.hstack([rows, self.hidden(rows)]), self.visible
        return sigmoid(states @ self.weights[:, :v] - self.thresholds[:v])

    def anneal(
        self,
        states: Floats,
        temperatures: Sequence[float],
        generator: np.random.Generator,
        clamped: int = 0,
        repeats: int = 1,
    ) -> None:
        """Sample all but the first `clamped` units in place, in a sweep at each temperature.

        `repeats` is how many such calls the job makes.
        """
        free, links = states[:, clamped:].copy(), self.weights[clamped:, clamped:].copy()
        fields = states @ self.weights[:, clamped:] - self.thresholds[clamped:]
        sweep = _gibbs.sized(repeats * len(temperatures) * free.size * (3 + len(links) / 3))
        for temperature in temperatures:
            sweep(free, fields, links, noise(generator, *free.shape), temperature)
        states[:, clamped:] = free


@Kernel
def _gibbs(
    states: Floats, fields: Floats, weights: Floats, noises: Singles, temperature: float
) -> None:
    for row in range(len(states)):
        state, net = states[row], fields[row]
        for unit in range(len(state)):
            change = (net[unit] > temperature * np.float64(noises[row, unit])) - state[unit]
            if change != 0:
                state[unit] += change
                links = weights[unit]
                for other in range(len(net)):
                    net[other] += change * links[other]


class Restricted:
    """`weights[i, j]` joins visible unit i to hidden unit j, and there are no others."""

    def __init__(self, weights: NDArray[Any], thresholds: NDArray[Any]) -> None:
        self.weights, self.thresholds, self.visible = weights, thresholds, len(weights)

    def square(self) -> Floats:
        v, square = self.visible, np.zeros((len(self.thresholds),) * 2)
        square[:v, v:], square[v:, :v] = self.weights, self.weights.T
        return square

    def hidden(self, rows: NDArray[Any]) -> NDArray[Any]:
        return sigmoid(rows @ self.weights - self.thresholds[self.visible :])

    def reconstruct(self, rows: NDArray[Any]) -> NDArray[Any]:
        return sigmoid(self.hidden(rows) @ self.weights.T - self.thresholds[: self.visible])

    def anneal(
        self, states: Floats, temperatures: Sequence[float], generator: np.random.Generator
    ) -> None:
        v = self.visible
        for temperature in temperatures:
            bars = self.thresholds + temperature * noise(generator, *states.shape).astype(float)
            states[:, v:] = states[:, :v] @ self.weights > bars[:, v:]
            states[:, :v] = states[:, v:] @ self.weights.T > bars[:, :v]

"""How a gradient changes the weights: with momentum, or by Adam. Each also has a compiled loop."""

from abc import ABC, abstractmethod
from math import inf

import numpy as np

from mlrules.fitting.kernels import Kernel
from mlrules.neural.mlp_fused import FusedLayers
from mlrules.neural.mlp_layers import Array, Layers

_SQUARES_KEPT = 0.999
_EPSILON = 1e-8
_TINY = 1e-18  # what decays below this becomes 0: it would turn subnormal, which is slow


class Optimizer(ABC):
    def __init__(self, layers: Layers, rate: float, momentum: float, decay: float) -> None:
        self.layers, self.rate = layers, float(rate)
        self.momentum, self.decay = float(momentum), float(decay)
        self._is_fused = isinstance(layers, FusedLayers)
        self.restart()

    def restart(self) -> None:
        """Forget the earlier steps."""
        self._steps = 0
        self._velocity = np.zeros_like(self.layers.vector)
        self._squares = np.zeros_like(self.layers.vector)

    @abstractmethod
    def step(self, rows: int) -> None:
        """Follow the gradient that the layers have summed over so many `rows`."""

    def _slope(self, rows: int) -> Array:
        """The gradient of the mean loss and of the penalty, which spares the biases."""
        slope, links = self.layers.gradient / rows, self.layers.links
        if self.decay:
            slope[:links] += self.decay * self.layers.vector[:links]
        return slope


class Momentum(Optimizer):
    def step(self, rows: int) -> None:
        layers = self.layers
        if self._is_fused:
            numbers = (1 / rows, self.decay, self.momentum, self.rate)
            arrays = (layers.vector, layers.gradient, self._velocity)
            _momentum.sized(inf)(*arrays, layers.links, *numbers)
            return
        self._velocity *= self.momentum
        self._velocity -= self.rate * self._slope(rows)
        layers.vector += self._velocity


class Adam(Optimizer):
    def step(self, rows: int) -> None:
        layers, kept = self.layers, self.momentum
        self._steps += 1
        rate = self.rate * (1 - _SQUARES_KEPT**self._steps) ** 0.5 / (1 - kept**self._steps)
        if self._is_fused:
            arrays = (layers.vector, layers.gradient, self._velocity, self._squares)
            _adam.sized(inf)(*arrays, layers.links, 1 / rows, self.decay, kept, rate)
            return
        slope = self._slope(rows)
        self._velocity += (1 - kept) * (slope - self._velocity)
        self._squares += (1 - _SQUARES_KEPT) * (slope * slope - self._squares)
        layers.vector -= rate * self._velocity / (np.sqrt(self._squares) + _EPSILON)


class Anchored(Adam):
    """Adam with a penalty of `pull` · (d + d² / 2), where d is a weight's distance from `anchor`
    in units of its `freedom`. Steps are in those units too, so a weight without freedom stays.

    The linear part keeps a weight exactly at its anchor until the rows say otherwise, and the
    square shares a change among the weights that serve equally.
    """

    def __init__(
        self, layers: Layers, rate: float, pull: float, anchor: Array, freedom: Array
    ) -> None:
        super().__init__(layers, rate, momentum=0.9, decay=0)
        self._pull, self._anchor, self._freedom = pull, anchor, freedom

    def step(self, rows: int) -> None:
        vector, freedom = self.layers.vector, self._freedom
        before = vector.copy()
        super().step(rows)
        away = before - self._anchor + freedom * (vector - before)
        slope = freedom * np.sqrt(self._squares / (1 - _SQUARES_KEPT**self._steps))
        pull = self.rate * self._pull / (slope + _EPSILON)
        kept = np.maximum(abs(away) - pull * freedom, 0) / (1 + pull)
        vector[:] = self._anchor + np.copysign(kept, away)


OPTIMIZERS: dict[str, type[Optimizer]] = {"adam": Adam, "sgd": Momentum}


@Kernel
def _momentum(
    vector: Array,
    gradient: Array,
    velocity: Array,
    links: int,
    share: float,
    decay: float,
    kept: float,
    rate: float,
) -> None:
    real = vector.dtype.type
    zero, tiny, old = real(0), real(_TINY), real(kept)
    push, pull = real(rate * share), real(rate * decay)
    for index in range(len(vector)):
        weight = vector[index]
        change = old * velocity[index] - push * gradient[index]
        change -= (pull if index < links else zero) * weight
        change = zero if abs(change) < tiny else change
        velocity[index], vector[index] = change, weight + change


@Kernel
def _adam(
    vector: Array,
    gradient: Array,
    velocity: Array,
    squares: Array,
    links: int,
    share: float,
    decay: float,
    kept: float,
    rate: float,
) -> None:
    real = vector.dtype.type
    zero, tiny, epsilon, step = real(0), real(_TINY), real(_EPSILON), real(rate)
    push, new, new_square = real(share), real(1 - kept), real(1 - _SQUARES_KEPT)
    for start, stop, pull in ((0, links, real(decay)), (links, len(vector), zero)):
        for index in range(np.uintp(start), np.uintp(stop)):  # unsigned, or it is not vectorized
            weight = vector[index]
            slope = push * gradient[index] + pull * weight
            slope = zero if abs(slope) < tiny else slope
            mean = velocity[index] + new * (slope - velocity[index])
            mean = zero if abs(mean) < tiny else mean
            square = squares[index] + new_square * (slope * slope - squares[index]) + tiny * tiny
            velocity[index], squares[index] = mean, square
            vector[index] = weight - step * mean / (np.sqrt(square) + epsilon)

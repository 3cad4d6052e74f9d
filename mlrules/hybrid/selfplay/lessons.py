"""Positions with what the network should say about them, and the descent that teaches it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mlrules.hybrid.selfplay.network import Network
from mlrules.hybrid.selfplay.rows import written
from mlrules.neural.mlp_layers import Array
from mlrules.neural.mlp_optimizers import Adam

_BATCH = 128
_MOMENTUM, _DECAY = 0.9, 1e-4
_REMEMBERED, _REMEMBERED_CELLS = 200_000, 20_000_000


class Lessons(NamedTuple):
    """A row for each position: the network's units, the share of each move, and the value."""

    features: Array
    moves: Array
    shares: Array
    values: Array

    def take(self, rows: Array) -> "Lessons":
        return Lessons(*(part[rows] for part in self))


class Memory:
    """Lessons, numbered in order. Once there are many, the oldest are dropped."""

    def __init__(self) -> None:
        self.count = self._dropped = 0
        units, shares = np.zeros((0, 1), np.int16), np.zeros((0, 1), np.float32)
        self.lessons = Lessons(units, units, shares, np.zeros(0, np.float32))

    def add(self, lessons: Lessons) -> Array:
        """Gives their numbers."""
        start, count = self.count - self._dropped, len(lessons.values)
        pairs = zip(self.lessons, lessons, strict=True)
        self.lessons = Lessons(*(written(held, start, new) for held, new in pairs))
        self.count += count
        return np.arange(self.count - count, self.count)

    def set_value(self, number: int, value: float) -> None:
        if number >= self._dropped:
            self.lessons.values[number - self._dropped] = value

    def recent(self, count: int, generator: np.random.Generator) -> Array:
        """Random rows of `lessons` from the later half, or from as many as can be kept."""
        width = self.lessons.features.shape[1] + self.lessons.moves.shape[1]
        window = min((self.count + 1) // 2, _REMEMBERED, _REMEMBERED_CELLS // width)
        held = self.count - self._dropped
        if held > 2 * window:
            self.lessons = self.lessons.take(np.arange(held - window, held))
            self._dropped, held = self.count - window, window
        return generator.integers(max(0, held - window), held, count)


class Teacher:
    """Adam, on a network that may grow between calls."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._optimizer = Adam(network.layers, 0, _MOMENTUM, _DECAY)

    def teach(self, lessons: Lessons, order: Array, rate: float) -> float:
        """Show the rows in that `order`, and give their mean loss."""
        layers, loss = self._network.layers, 0.0
        if self._optimizer.layers is not layers:
            self._optimizer = Adam(layers, rate, _MOMENTUM, _DECAY)
        self._optimizer.rate = rate
        for rows in _batches(order):
            batch = lessons.take(rows)
            loss += layers.backward(self._network.inputs(batch.features), self._targets(batch))
            self._optimizer.step(len(rows))
        return loss / len(order)

    def _targets(self, batch: Lessons) -> Array:
        count, units = len(batch.values), self._network.layers.design.sizes[-1]
        targets = np.full((count, units), np.nan, np.float32)
        targets[np.arange(count)[:, None], batch.moves] = batch.shares
        targets[:, 0] = batch.values
        return targets


def _batches(order: Array) -> Iterable[Array]:
    return np.array_split(order, -(-len(order) // _BATCH))

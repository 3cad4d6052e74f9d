"""Descent on a loss of your own, which judges groups of rows as wholes: bags, or ranked lists.

The rows of a group are adjacent, and the first column of their targets holds its number.
"""

from collections.abc import Callable, Iterator

import numpy as np

from mlrules.neural.mlp_descent import Descent
from mlrules.neural.mlp_layers import Array, Design, Layers

_FLOOR = -30  # smaller shares would lead to subnormal numbers, which are slow

GroupLoss = Callable[[Array, Array, Array], float]
"""Takes the outputs, the other targets and each group's first row. It gives the summed loss, and
replaces the outputs by its gradient."""


def starts_of(groups: Array) -> Array:
    """The first row of each run of equal values."""
    return np.flatnonzero(np.append(True, groups[1:] != groups[:-1]))


def sizes_of(starts: Array, rows: int) -> Array:
    return np.asarray(np.append(starts[1:], rows) - starts)


def softmax_within(values: Array, starts: Array) -> tuple[Array, Array]:
    """Each row's share of its group, and the logarithm of each group's sum of exponentials."""
    sizes, tops = sizes_of(starts, len(values)), np.maximum.reduceat(values, starts)
    powers = np.exp(np.maximum(values - tops.repeat(sizes, 0), _FLOOR))
    totals = np.add.reduceat(powers, starts)
    return powers / totals.repeat(sizes, 0), tops + np.log(totals)


class GroupLayers(Layers):
    """Rectifiers under linear outputs, in single precision."""

    def __init__(self, sizes: tuple[int, ...], loss: GroupLoss) -> None:
        super().__init__(Design(sizes, "relu", "linear", "squared"), np.float32)
        self._loss = loss

    def loss(self, inputs: Array, targets: Array) -> float:
        starts = starts_of(targets[:, 0])
        return self._loss(self.outputs(inputs), targets[:, 1:], starts) / len(inputs)

    def _judge(self, sums: Array, targets: Array) -> float:
        sums += self.biases[-1]
        loss = self._loss(sums, targets[:, 1:], starts_of(targets[:, 0]))
        sums.sum(axis=0, out=self._bias_gradients[-1])
        return loss


class GroupDescent(Descent):
    """Its `batch_size` counts groups."""

    def _batches(self) -> Iterator[tuple[Array, Array]]:
        starts = starts_of(self.training.targets[:, 0])
        order = self.generator.permutation(len(starts))
        sizes = sizes_of(starts, len(self.training.targets))[order]
        places = np.cumsum(sizes) - sizes
        rows = np.repeat(starts[order] - places, sizes) + np.arange(sizes.sum())
        return map(self.training.take, np.split(rows, places[self.batch_size :: self.batch_size]))

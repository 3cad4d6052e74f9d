"""The units that lie nearest to rows, and the loop in which the nearest learns."""

from math import exp

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.fitting.kernels import Kernel

Indices = NDArray[np.intp]

REACH = 3.0
"""A neighbourhood ends so many radii from the winner, along each axis of the grid."""

_CELLS_IN_CACHE = 200_000
_FEWEST_ROWS = 64
_FIRST_FEW = 8


def nearest(inputs: Floats, weights: Floats, count: int = 1) -> Indices:
    """The `count` nearest units of each row, with a row of the result for each rank."""
    centre = weights.mean(axis=0)  # measuring from here keeps digits when data lie far from 0
    offsets = weights - centre
    thresholds = np.einsum("ij,ij->i", offsets, centre + offsets / 2)
    found = np.empty((count, len(inputs)), np.intp)
    step = max(_FEWEST_ROWS, _CELLS_IN_CACHE // len(weights))
    room = np.empty((min(step, len(inputs)), len(weights)))
    for start in range(0, len(inputs), step):
        rows = inputs[start : start + step]
        closeness = np.matmul(rows, offsets.T, out=room[: len(rows)])
        closeness -= thresholds
        for rank, best in enumerate(found[:, start : start + step], 1):
            closeness.argmax(axis=1, out=best)
            if rank < count:
                closeness[np.arange(len(best)), best] = -np.inf
    return found


def distances(inputs: Floats, points: Floats) -> Floats:
    """From each row to its own point, or to one point."""
    gaps = inputs - points
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", gaps, gaps)))


@Kernel
def compete(
    grid: Floats, inputs: Floats, order: Indices, rates: Floats, radii: Floats, winners: Indices
) -> None:
    """Move the winner of each row in turn, and its neighbours on the `grid`, towards the row.

    The weights change after every row, so this cannot search by matrix products as `nearest` does.
    It tries the row's last winner first, which it keeps in `winners`, and passes over a unit that
    is too far in the first few inputs alone.
    """
    height, width, size = grid.shape
    points, bell = grid.reshape(-1, size), np.ones(max(height, width))
    heads, bounds = np.zeros((_FIRST_FEW, len(points))), np.zeros(len(points))
    is_wide = size > _FIRST_FEW
    if is_wide:
        for unit in range(len(points)):  # a copy, in the order that vector instructions need
            for k in range(_FIRST_FEW):
                heads[k, unit] = points[unit, k]
    for step in range(len(order)):
        row, least, best = inputs[order[step]], np.inf, winners[order[step]]
        if is_wide:
            for unit in range(len(points)):
                total = 0.0
                for k in range(_FIRST_FEW):
                    total += (row[k] - heads[k, unit]) ** 2
                bounds[unit] = total
        for turn in range(len(points) + 1):
            unit = turn - 1 if turn else best
            if bounds[unit] > least:
                continue
            total = 0.0
            for k in range(size):
                total += (row[k] - points[unit, k]) ** 2
            if total < least or (total == least and unit < best):
                least, best = total, unit
        winners[order[step]] = best
        down, across = divmod(best, width)
        reach = int(min(REACH * radii[step], len(bell) - 1))
        for gap in range(1, reach + 1):
            bell[gap] = exp(-0.5 * (gap / radii[step]) ** 2)
        for i in range(max(down - reach, 0), min(down + reach + 1, height)):
            for j in range(max(across - reach, 0), min(across + reach + 1, width)):
                pull = rates[step] * bell[abs(i - down)] * bell[abs(j - across)]
                for k in range(size):
                    grid[i, j, k] += pull * (row[k] - grid[i, j, k])
                if is_wide:
                    for k in range(_FIRST_FEW):
                        heads[k, i * width + j] = grid[i, j, k]

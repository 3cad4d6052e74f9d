"""The units that lie nearest to rows, and the loop in which the nearest learns."""

from math import exp
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats, Indices
from mlrules.fitting.kernels import Kernel

Array = NDArray[Any]

REACH = 3.0
"""A neighbourhood ends so many radii from the winner, along each axis of the grid."""

_CELLS_IN_CACHE = 200_000
_FEWEST_ROWS = 64
_FIRST_FEW = 8
_GROUPS_PER_RANK, _FEWEST_MEMBERS = 6, 12
_MOST_PASSES = 20


def nearest(inputs: Floats, weights: Floats, count: int = 1) -> Indices:
    """The `count` nearest units of each row, with a row of the result for each rank."""
    centre = weights.mean(axis=0)  # measuring from here keeps digits when data lie far from 0
    offsets = weights - centre
    return scan(inputs, offsets, np.einsum("ij,ij->i", offsets, centre + offsets / 2), count)[0].T


def scan(rows: Array, units: Array, biases: Array, count: int) -> tuple[Indices, Array]:
    """For each row, the `count` units with the least `bias − row·unit`, in order, and those scores.

    With `|unit|²/2` as the bias, they are the nearest. It works in the precision of `units`.
    """
    size, width = units.shape
    groups = _GROUPS_PER_RANK * count
    is_grouped = count > 1 and size >= groups * _FEWEST_MEMBERS
    step = min(max(_FEWEST_ROWS, _CELLS_IN_CACHE // size), len(rows)) or 1
    across, lifted = np.vstack([-units.T, biases]), np.ones((step, width + 1), units.dtype)
    room = np.empty((step, size), units.dtype, order="F" if is_grouped else "C")
    found, scores = (np.empty((len(rows), count), kind) for kind in (np.intp, units.dtype))
    for start in range(0, len(rows), step):
        some = rows[block := slice(start, start + step)]
        if size > width:  # a column of ones is the cheaper way to add the biases
            lifted[: len(some), :-1] = some
            every = np.matmul(lifted[: len(some)], across, out=room[: len(some)])
        else:
            every = np.matmul(some, across[:-1], out=room[: len(some)])
            every += biases
        found[block], scores[block] = (
            _least_by_groups(every.T, count, groups) if is_grouped else least(every, count)
        )
    return found, scores


def least(scores: Array, count: int) -> tuple[Indices, Array]:
    """The columns of each row's least scores, in order, and those scores. It spoils `scores`."""
    if count > _MOST_PASSES:
        columns = np.argpartition(scores, count - 1)[:, :count]
        columns = np.take_along_axis(columns, np.take_along_axis(scores, columns, 1).argsort(), 1)
        return columns, np.take_along_axis(scores, columns, 1)
    columns, found = (np.empty((count, len(scores)), kind) for kind in (np.intp, scores.dtype))
    scores = np.ascontiguousarray(scores)
    cells, starts = scores.reshape(-1), np.arange(0, scores.size, scores.shape[1])
    for rank in range(count):
        places = scores.argmin(axis=1, out=columns[rank]) + starts
        found[rank], cells[places] = cells[places], np.inf
    return columns.T, found.T


def _least_by_groups(scores: Array, count: int, groups: int) -> tuple[Indices, Array]:
    """As `least`, of `scores[unit, row]`. A row's least minima of some groups of units bound its
    least scores, so only the few within that bound are sorted.
    """
    size, width = scores.shape
    minima = scores[: size - size % groups].reshape(-1, groups, width).min(axis=0)
    if np.isnan(minima).any():  # products have overflowed
        return least(scores.T, count)
    places = np.flatnonzero(scores <= np.sort(minima.T)[:, count - 1].copy())
    units, rows = np.divmod(places, width)
    found = scores[units, rows]
    order = found.argsort()
    order = order[rows[order].astype(np.uint16).argsort(kind="stable")]
    kept = order[rows[order].searchsorted(np.arange(width))[:, np.newaxis] + np.arange(count)]
    return units[kept], found[kept]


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

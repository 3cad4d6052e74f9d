"""The nearest points of each query, in bounded memory.

Few columns are searched with a k-d tree, and many by matrix products. Where there are too many
pairs even for those, the points are parted into cells, and only the nearest cells are searched.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.neural.nearest import Indices

Array = NDArray[Any]

MOST_EXACT_PAIRS = 400_000_000
_MOST_TREE_COLUMNS = 8
_BLOCK = 500_000
_GROUP = 8
_MOST_PASSES = 20
_PROBES = 16
_CELL_STEPS = 3
_SINGLE_RESOLVES = 0.01


class Neighbors(NamedTuple):
    """A row for each query, with the nearest point first."""

    indices: Indices
    distances: Floats


def search(points: Array, queries: Array, count: int) -> Neighbors:
    """The `count` nearest points, or all if there are fewer."""
    count = min(count, len(points))
    if points.shape[1] <= _MOST_TREE_COLUMNS:
        from scipy.spatial import KDTree

        distances, indices = KDTree(points).query(queries, [*range(1, count + 1)])
        return Neighbors(indices, distances)
    centre = points.mean(axis=0)
    found = _by_products(points, queries, count, centre, np.float32)
    offsets = _measured(centre[np.newaxis], queries, np.zeros((len(queries), 1), np.intp))
    is_blurred = found.distances[:, -1] < _SINGLE_RESOLVES * offsets.distances[:, 0]
    if count > 1 and is_blurred.any():
        again = _by_products(points, queries[is_blurred], count, centre, np.float64)
        found.indices[is_blurred], found.distances[is_blurred] = again
    return found


def blocks(rows: int, width: int) -> list[slice]:
    """Runs of rows that stay in the cache, if each needs `width` numbers."""
    step = max(32, _BLOCK // width)
    return [slice(start, start + step) for start in range(0, rows, step)]


def _by_products(points: Array, queries: Array, count: int, centre: Array, dtype: Any) -> Neighbors:
    unit = max(float(max(each.max(), -each.min())) for each in (points, queries)) or 1.0
    lifted = _lifted(points, centre, unit, dtype)
    asked = lifted if queries is points else _lifted(queries, centre, unit, dtype)
    if len(points) * len(queries) <= MOST_EXACT_PAIRS:
        return _measured(points, queries, _scan(lifted, asked, count)[0])
    return _measured(points, queries, _scan_cells(lifted, asked, count))


def _lifted(rows: Array, centre: Array, unit: float, dtype: Any) -> Array:
    """Centred rows with a last column of ones, so that one product can rank them."""
    lifted = np.ones((len(rows), rows.shape[1] + 1), dtype)
    for block in blocks(*rows.shape):
        lifted[block, :-1] = (rows[block] - centre) / unit
    return lifted


def _scan(points: Array, queries: Array, count: int) -> tuple[Indices, Array]:
    """The nearest lifted points in any order, and their scores `|p|²/2 − p·q`."""
    padded = np.zeros((len(points) + -len(points) % _GROUP, points.shape[1]), points.dtype)
    np.negative(points, out=padded[: len(points)])
    padded[: len(points), -1] = np.einsum("ij,ij->i", points[:, :-1], points[:, :-1]) / 2
    padded[len(points) :, -1] = np.finfo(points.dtype).max / 2
    runs = [queries[run] for run in blocks(len(queries), len(padded))]
    room, across = np.empty((len(runs[0]), len(padded)), points.dtype), padded.T.copy()
    parts = [_least_by_groups(np.matmul(run, across, room[: len(run)]), count) for run in runs]
    return np.vstack([part[0] for part in parts]), np.vstack([part[1] for part in parts])


def _least_by_groups(scores: Array, count: int) -> tuple[Indices, Array]:
    """As `_least`. They lie in the groups of columns with the least minima, which are few."""
    rows, width = scores.shape
    if (groups := width // _GROUP) <= 2 * count:
        return _least(scores, count)
    best = _least(scores.reshape(rows, _GROUP, groups).min(axis=1), count)[0]
    candidates = scores.reshape(rows, _GROUP, groups)[np.arange(rows)[:, np.newaxis], :, best]
    places, least = _least(candidates.reshape(rows, -1), count)
    group, member = np.divmod(places, _GROUP)
    return np.take_along_axis(best, group, 1) + member * groups, least


def _least(scores: Array, count: int) -> tuple[Indices, Array]:
    """The columns of each row's least scores, and those scores. It spoils `scores`."""
    if count > _MOST_PASSES:
        columns = np.argpartition(scores, count - 1)[:, :count].copy()
        return columns, np.take_along_axis(scores, columns, 1)
    columns, least = (np.empty((count, len(scores)), kind) for kind in (np.intp, scores.dtype))
    scores = np.ascontiguousarray(scores)
    cells, starts = scores.reshape(-1), np.arange(len(scores)) * scores.shape[1]
    for rank in range(count):
        places = scores.argmin(axis=1, out=columns[rank]) + starts
        least[rank], cells[places] = cells[places], np.inf
    return columns.T, least.T


def _scan_cells(points: Array, queries: Array, count: int) -> Indices:
    """Nearly the nearest: those in the cells whose centres are nearest to the query."""
    centres, homes = _cells(points)
    probes = _scan(centres, queries, min(_PROBES, len(centres)))[0]
    visits = _members(probes.ravel(), len(centres))
    found = np.zeros((len(queries), count), np.intp)
    scores = np.full(found.shape, np.inf, points.dtype)
    for members, visit in zip(_members(homes, len(centres)), visits, strict=True):
        if len(members) and len(rows := visit // probes.shape[1]):
            near, new = _scan(points[members], queries[rows], min(count, len(members)))
            best, scores[rows] = _least(np.hstack([scores[rows], new]), count)
            found[rows] = np.take_along_axis(np.hstack([found[rows], members[near]]), best, 1)
    if (is_short := np.isinf(scores).any(axis=1)).any():
        found[is_short] = _scan(points, queries[is_short], count)[0]
    return found


def _cells(points: Array) -> tuple[Array, Indices]:
    """A few steps of k-means: the centres, and the cell of each point."""
    count = int(len(points) ** 0.5)
    centres = points[np.random.default_rng(0).choice(len(points), count, replace=False)]
    for _ in range(_CELL_STEPS):
        homes = _scan(centres, points, 1)[0].ravel()
        centres = np.array([points[m].mean(axis=0) for m in _members(homes, count) if len(m)])
    return centres, _scan(centres, points, 1)[0].ravel()


def _members(homes: Indices, count: int) -> list[Indices]:
    return np.split(np.argsort(homes), np.cumsum(np.bincount(homes, minlength=count))[:-1])


def _measured(points: Array, queries: Array, indices: Indices) -> Neighbors:
    """In order of their true distances, which products give only roughly."""
    squares = np.empty(indices.shape)
    for block in blocks(len(queries), 10 * indices.shape[1] * points.shape[1]):
        gaps = points[indices[block]]
        gaps -= queries[block, np.newaxis]
        squares[block] = np.einsum("ijk,ijk->ij", gaps, gaps)
    order = np.argsort(squares)
    return Neighbors(
        np.take_along_axis(indices, order, 1), np.sqrt(np.take_along_axis(squares, order, 1))
    )

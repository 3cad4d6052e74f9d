"""The nearest points of each query, in bounded memory.

Few columns are searched with a k-d tree, and many by matrix products. Where there are too many
pairs even for those, the points are parted into cells, and only the nearest cells are searched.
"""

from typing import Any, NamedTuple

import numpy as np

from mlrules.fitting.arrays import Floats, Indices
from mlrules.learner import saved
from mlrules.neural.nearest import Array, least, scan

MOST_EXACT_PAIRS = 400_000_000
_MOST_PROBED_PAIRS = 1_000_000_000
_MOST_TREE_COLUMNS = 8
_BLOCK = 500_000
_FEWEST_PROBES = 16
_WANTED_RECALL = 0.95
_CHECKED, _CENTRAL = 200, 15  # rows that tell the recall, and the centre
_CELL_STEPS = 3
_SINGLE_RESOLVES, _SINGLE_SPANS = 0.01, 1e-12


@saved
class Neighbors(NamedTuple):
    """A row for each query, with the nearest point first. `recall` is about the share of the true
    neighbours that are among them.
    """

    indices: Indices
    distances: Floats
    recall: float = 1.0


def search(points: Array, queries: Array, count: int) -> Neighbors:
    """The `count` nearest points, or all if there are fewer."""
    if points.shape[1] > _MOST_TREE_COLUMNS:  # the gap to a runner-up tells if the first is sure
        indices, distances, recall = _by_products(points, queries, min(max(count, 2), len(points)))
        return Neighbors(indices[:, :count], distances[:, :count], recall)
    from scipy.spatial import KDTree

    distances, indices = KDTree(points).query(queries, [*range(1, min(count, len(points)) + 1)])
    return Neighbors(indices, distances)


def blocks(rows: int, width: int) -> list[slice]:
    """Runs of rows that stay in the cache, if each needs `width` numbers."""
    step = max(32, _BLOCK // width)
    return [slice(start, start + step) for start in range(0, rows, step)]


def _by_products(points: Array, queries: Array, count: int) -> Neighbors:
    """In single precision, and again in double for the queries whose neighbours that blurs."""
    sample = np.sort(points[:: -(-len(points) // _CENTRAL)], axis=0)
    centre = sample[len(sample) // 2]  # a median, which an outlier cannot drag away
    unit = max(float(max(each.max(), -each.min())) for each in (points, queries)) or 1.0
    ours = _centred(points, centre, unit, np.float32)
    asked = ours if queries is points else _centred(queries, centre, unit, np.float32)
    found = _measured(points, queries, *_ranked(ours, asked, count))
    offsets = np.sqrt(np.einsum("ij,ij->i", asked, asked), dtype=np.float64)
    blur = unit * np.maximum(_SINGLE_RESOLVES * offsets, _SINGLE_SPANS)
    if (is_blurred := found.distances[:, -1] < blur).any():
        queries = queries[is_blurred]
        ours, asked = (_centred(each, centre, unit, np.float64) for each in (points, queries))
        again = _measured(points, queries, *_ranked(ours, asked, count))
        found.indices[is_blurred], found.distances[is_blurred], _ = again
        return found._replace(recall=float(np.where(is_blurred, again.recall, found.recall).mean()))
    return found


def _centred(rows: Array, centre: Array, unit: float, dtype: Any) -> Array:
    centred = np.empty(rows.shape, dtype)
    for block in blocks(*rows.shape):
        np.divide(rows[block] - centre, unit, out=centred[block])
    return centred


def _ranked(points: Array, queries: Array, count: int) -> tuple[Indices, float]:
    if len(points) * len(queries) <= MOST_EXACT_PAIRS:
        return _scan(points, queries, count)[0], 1.0
    centres, homes = _cells(points)
    depth, recall = _depth(points, queries, count, centres, homes)
    return _scan_cells(points, queries, count, _scan(centres, queries, depth)[0], homes), recall


def _scan(points: Array, queries: Array, count: int) -> tuple[Indices, Array]:
    return scan(queries, points, np.einsum("ij,ij->i", points, points) / 2, count)


def _depth(
    points: Array, queries: Array, count: int, centres: Array, homes: Indices
) -> tuple[int, float]:
    """How many cells to search, and the recall that this gives a few queries searched in full."""
    checked = queries[np.random.default_rng(0).permutation(len(queries))[:_CHECKED]]
    truth = _scan(points, checked, count)[0][:, int(queries is points) :]
    ranks = _scan(centres, checked, len(centres))[0].argsort()
    needed = np.take_along_axis(ranks, homes[truth], 1) + 1
    affordable = len(centres) * _MOST_PROBED_PAIRS // (len(points) * len(queries))
    depth = max(min(int(np.quantile(needed, _WANTED_RECALL)), affordable), _FEWEST_PROBES)
    return min(depth, len(centres)), float(np.mean(needed <= depth))


def _scan_cells(
    points: Array, queries: Array, count: int, probes: Indices, homes: Indices
) -> Indices:
    """The nearest among the points whose `homes` are the cells that each query `probes`."""
    cells = max(homes.max(), probes.max()) + 1
    found = np.zeros((len(queries), count), np.intp)
    scores = np.full(found.shape, np.inf, points.dtype)
    for members, visit in zip(_members(homes, cells), _members(probes.ravel(), cells), strict=True):
        if len(members) and len(rows := visit // probes.shape[1]):
            near, new = _scan(points[members], queries[rows], min(count, len(members)))
            best, scores[rows] = least(np.hstack([scores[rows], new]), count)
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


def _measured(points: Array, queries: Array, indices: Indices, recall: float) -> Neighbors:
    """In order of their true distances, which products give only roughly."""
    squares = np.empty(indices.shape)
    for block in blocks(len(queries), 10 * indices.shape[1] * points.shape[1]):
        gaps = points.take(indices[block], axis=0)
        gaps -= queries[block, np.newaxis]
        squares[block] = np.einsum("ijk,ijk->ij", gaps, gaps)
    order = np.argsort(squares)
    distances = np.sqrt(np.take_along_axis(squares, order, 1))
    return Neighbors(np.take_along_axis(indices, order, 1), distances, recall)

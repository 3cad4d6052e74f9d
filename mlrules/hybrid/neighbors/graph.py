"""The graph in which each distinct point is linked to its nearest neighbours."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mlrules.fitting.arrays import Floats, Indices
from mlrules.hybrid.neighbors.search import Neighbors, search
from mlrules.language.errors import LimitError
from mlrules.neural.nearest import Array

Graph = Any  # a sparse matrix of SciPy

MAX_LINKS = 20_000_000
_SCOUTS = 1000
_SHORTEST = 1e-300  # a sparse matrix takes a length of 0 for no link


def distinct(inputs: Array) -> tuple[Array, Indices]:
    """A copy of the rows without repeats, and the place of each row in it."""
    points = np.add(inputs, 0.0, order="C")  # which also makes −0 and 0 the same bytes
    words = points.view(np.uint32)
    weights = np.random.default_rng(0).integers(2**64, size=words.shape[1], dtype=np.uint64)
    if np.diff(np.sort(np.einsum("ij,j->i", words, weights))).all():  # even their hashes differ
        return points, np.arange(len(points))
    seen: dict[bytes, int] = {}
    places = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in points])
    return points[np.unique(places, return_index=True)[1]], places


def neighbors_within(points: Array, count: int) -> Neighbors:
    """The nearest others of each point."""
    if len(points) * min(count, len(points)) > MAX_LINKS:
        message = f"{len(points):,} points with {count:,} neighbours are over {MAX_LINKS:,} links"
        raise LimitError(message, "lower neighbors")
    indices, distances, recall = search(points, points, count + 1)
    is_other = indices != np.arange(len(points))[:, np.newaxis]
    is_other[is_other.all(axis=1), -1] = False
    shape = len(points), indices.shape[1] - 1
    return Neighbors(indices[is_other].reshape(shape), distances[is_other].reshape(shape), recall)


def approximation(recall: float) -> list[str]:
    """What a report must say of the search, if anything."""
    return [f"The search found about {recall:.0%} of the true neighbours."] * (recall < 1)


def linked(indices: Indices, values: Array, size: int | None = None) -> Graph:
    """Links from each row to its `indices`, among `size` points."""
    from scipy.sparse import csr_matrix

    rows, count = indices.shape
    parts = values.ravel(), indices.ravel(), np.arange(rows + 1) * count
    return csr_matrix(parts, (rows, size or rows), copy=True)


def lengths(near: Neighbors) -> Graph:
    """The links in both directions, each with its length."""
    graph = linked(near.indices, np.maximum(near.distances, _SHORTEST))
    return graph.maximum(graph.T)


def joined(graph: Graph, points: Array) -> tuple[Graph, int]:
    """With its parts joined by short bridges, and how many parts there were."""
    from scipy.sparse.csgraph import connected_components

    first, parts = connected_components(graph, connection="strong")
    while parts.any():
        bridges = _bridges(points, parts.astype(np.intp))
        graph = graph + bridges + bridges.T
        parts = connected_components(graph, connection="strong")[1]
    return graph, first


def _bridges(points: Array, parts: Indices) -> Graph:
    """A minimum spanning forest of the parts, from the crossings that were found."""
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import minimum_spanning_tree

    found = map(np.concatenate, zip(*_crossings(points, parts), strict=True))
    starts, ends, spans = found
    order, count = np.argsort(spans, kind="stable"), parts.max() + 1
    froms, tos = parts[starts[order]], parts[ends[order]]
    ranks = np.unique(froms * count + tos, return_index=True)[1]
    tree = minimum_spanning_tree(csr_matrix((ranks + 1, (froms[ranks], tos[ranks])), (count,) * 2))
    kept = order[tree.data.astype(np.intp) - 1]
    links = np.maximum(spans[kept], _SHORTEST), (starts[kept], ends[kept])
    return csr_matrix(links, (len(points),) * 2)


def _crossings(points: Array, parts: Indices) -> Iterator[tuple[Indices, Indices, Floats]]:
    """Short links between parts. Any two parts differ in a bit of their numbers, so for each bit,
    scouts from one side find their nearest points on the other, and those theirs in return.
    """
    is_scout = np.arange(len(points)) % -(-len(points) // _SCOUTS) == 0
    is_scout[np.unique(parts, return_index=True)[1]] = True
    for bit in range(int(parts.max()).bit_length()):
        sides = [np.flatnonzero(parts >> bit & 1 == side) for side in (0, 1)]
        for home, away in (sides, sides[::-1]):
            starts = home[is_scout[home]]
            for side in (away, home):
                indices, distances, _ = search(points[side], points[starts], 1)
                yield starts, side[indices[:, 0]], distances[:, 0]
                starts = np.unique(side[indices])

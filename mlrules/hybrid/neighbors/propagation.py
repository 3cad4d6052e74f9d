"""Label propagation: labels spread along the graph until they settle."""

import numpy as np

from mlrules.fitting.arrays import Indices
from mlrules.hybrid.neighbors.graph import Graph, joined, lengths, linked
from mlrules.hybrid.neighbors.search import Neighbors
from mlrules.neural.nearest import Array

FOLDS = 5
_PASSED_ON = 0.95
_SHARPNESS = 4
_TOLERANCE = 0.03
_MOST_STEPS = 200
_FAINT = 1e-3


def closeness(near: Neighbors) -> Array:
    """A bell curve for each row, as wide as its farthest neighbour is far."""
    widths = near.distances[:, -1:]
    shares = near.distances / np.where(widths > 0, widths, 1)
    return np.exp(-_SHARPNESS * shares**2, dtype=np.float32)


def averaged(near: Neighbors, shares: Array) -> Array:
    """For each row, the weighted mean of its neighbours' `shares`."""
    weights = closeness(near)
    weights /= weights.sum(axis=1, keepdims=True)
    return np.asarray(linked(near.indices, weights, len(shares)) @ shares)


def propagate(points: Array, near: Neighbors, seeds: Array) -> tuple[Array, int]:
    """Each point's shares of the classes, from `seeds`, which counts its labels. Also gives the
    number of parts of the graph, if some had no label and had to be joined to the others.
    """
    is_seed = seeds.any(axis=1)
    mass = seeds if is_seed.all() else np.maximum(_settled(_affinities(near), seeds), 0)
    totals, parts = mass.sum(axis=1), 1
    is_reached = is_seed | (totals > _FAINT * np.median(totals[is_seed]))
    mass[is_seed] = seeds[is_seed]
    if not is_reached.all():
        sources, parts = _nearest_reached(points, near, is_reached)
        mass = mass[sources]
    return mass / mass.sum(axis=1, keepdims=True), parts


def held_out_accuracy(
    points: Array, near: Neighbors, places: Indices, labels: Indices, generator: np.random.Generator
) -> float:
    """The share of the `labels`, of points at `places`, that are found again when hidden."""
    folds = np.empty(len(labels), np.intp)
    folds[np.lexsort((generator.random(len(labels)), labels))] = np.arange(len(labels)) % FOLDS
    right = 0
    for is_hidden in (folds == fold for fold in np.unique(folds)):
        seeds = seeded((len(points), labels.max() + 1), places[~is_hidden], labels[~is_hidden])
        guesses = propagate(points, near, seeds)[0][places[is_hidden]].argmax(axis=1)
        right += int(np.count_nonzero(guesses == labels[is_hidden]))
    return right / len(labels)


def seeded(shape: tuple[int, int], places: Indices, labels: Indices) -> Array:
    """How often each point has each label."""
    seeds = np.zeros(shape, np.float32)
    np.add.at(seeds, (places, labels), 1)
    return seeds


def _affinities(near: Neighbors) -> Graph:
    """The symmetric weights W, as D^−½ W D^−½, where D has their sums."""
    graph = linked(near.indices, closeness(near))
    graph = graph + graph.T
    scales = (graph @ np.ones(graph.shape[0], np.float32)) ** -0.5
    graph.data *= np.repeat(scales, np.diff(graph.indptr)) * scales[graph.indices]
    return graph


def _settled(affinities: Graph, seeds: Array) -> Array:
    """Solves `mass = seeds + _PASSED_ON · affinities @ mass` by conjugate gradients."""
    passed = affinities * np.float32(-_PASSED_ON)
    mass, residual, direction = np.zeros_like(seeds), seeds.copy(), seeds.copy()
    error = first = np.vdot(residual, residual)
    for _ in range(_MOST_STEPS):
        change = passed @ direction
        change += direction
        step = error / np.vdot(direction, change)
        mass += step * direction
        residual -= step * change
        last, error = error, np.vdot(residual, residual)
        if error <= _TOLERANCE**2 * first:
            break
        direction *= error / last
        direction += residual
    return mass


def _nearest_reached(points: Array, near: Neighbors, is_reached: Array) -> tuple[Array, int]:
    """For each point, the nearest along the graph that labels have reached."""
    from scipy.sparse.csgraph import dijkstra

    def sources(graph: Graph) -> Array:
        starts = np.flatnonzero(is_reached)
        return np.asarray(dijkstra(graph, True, starts, True, min_only=True)[2])

    if (found := sources(graph := lengths(near))).min() >= 0:
        return found, 1
    graph, parts = joined(graph, points)
    return np.where(found < 0, sources(graph), found), parts

"""Graded lists: how they are cut for training, their loss, and their NDCG."""

import numpy as np

from mlrules.neural.mlp_groups import sizes_of, softmax_within, starts_of
from mlrules.neural.mlp_layers import Array

_LONGEST = 64


def dealt(grades: Array, groups: Array, generator: np.random.Generator) -> tuple[Array, Array]:
    """The rows to learn from, list after list, and for each its list and its gain.

    A gain is the height of a grade over the lowest of its list, in units of the list's mean. A long
    list is dealt, best first, into shorter ones. A list whose grades are all equal is left out.
    """
    rows = np.lexsort((generator.random(len(grades)), -grades, groups))
    starts = starts_of(groups[rows])
    sizes = sizes_of(starts, len(rows))
    heights = grades[rows] - grades[rows[starts + sizes - 1]].repeat(sizes)
    hands = np.clip(np.add.reduceat(heights > 0, starts), 1, -(-sizes // _LONGEST))
    places = np.arange(len(rows)) - starts.repeat(sizes)
    lists = (hands.cumsum() - hands).repeat(sizes) + places % hands.repeat(sizes)
    means = (np.bincount(lists, heights) / np.bincount(lists))[lists]
    kept = np.flatnonzero(means > 0)
    kept = kept[lists[kept].argsort(kind="stable")]
    numbers = np.unique(lists[kept], return_inverse=True)[1]
    return rows[kept], np.column_stack([numbers, heights[kept] / means[kept]])


def list_loss(scores: Array, gains: Array, starts: Array) -> float:
    """ListNet's: how far the softmax of a list's scores is from the shares of its gains.

    For a list of two, it is Bradley and Terry's model of a preference.
    """
    shares, tops = softmax_within(scores, starts)
    sizes, totals = sizes_of(starts, len(scores)), np.add.reduceat(gains, starts)
    ideal = np.maximum(gains / totals.repeat(sizes, 0), 1e-30)
    loss = np.vdot(gains, np.log(ideal) - scores + tops.repeat(sizes, 0))
    scores[:] = shares * totals.repeat(sizes, 0) - gains
    return float(loss)


def ndcg(scores: Array, grades: Array, groups: Array, top: int | None) -> float:
    """The mean over the lists. Tied items share their places, and a list of zeros counts as 0."""
    found, best = (_dcg(order, grades, groups, top) for order in (scores, grades))
    return float(np.mean(found / np.where(best > 0, best, 1)))


def _dcg(scores: Array, grades: Array, groups: Array, top: int | None) -> Array:
    rows = np.lexsort((-scores, groups))
    starts = starts_of(groups[rows])
    places = np.arange(len(rows)) - starts.repeat(sizes_of(starts, len(rows)))
    discounts = (places < (top or len(rows))) / np.log2(places + 2)
    ties = np.union1d(starts, starts_of(scores[rows]))
    means = np.add.reduceat(grades[rows], ties) / sizes_of(ties, len(rows))
    return np.bincount(groups[rows[ties]], means * np.add.reduceat(discounts, ties))

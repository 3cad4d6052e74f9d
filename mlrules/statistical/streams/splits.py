"""The best way to part each leaf in two, judged by counts alone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.statistical.streams.features import EMPTY


class Split(NamedTuple):
    """The bins of `column` that go to the first branch and to the second, of those with rows."""

    column: int
    first: NDArray[np.intp]
    second: NDArray[np.intp]


def entropies(counts: Floats) -> Floats:
    """In nats, summed over the rows. The first axis is that of the classes."""
    sizes = counts.sum(axis=0)
    own = (counts * np.log(np.maximum(counts, 1))).sum(axis=0)
    return np.asarray(sizes * np.log(np.maximum(sizes, 1)) - own)


def best_splits(counts: Floats, is_text: NDArray[np.bool_], bar: float) -> dict[int, Split]:
    """For each leaf of `counts[label, leaf, column, bin]` where one gains `bar` more than chance.

    Numbers are cut in order, with empty cells at either end. Categories are cut in the order of
    their shares of the leaf's commonest class.
    """
    columns, orders = _orders(counts, is_text)
    _, leaves, width, bins = counts.shape
    starts = (np.arange(leaves)[:, None] * width + columns) * bins
    ordered = counts.reshape(len(counts), -1).take(starts[..., None] + orders, axis=1)
    is_filled = ordered.any(axis=0)
    firsts = ordered.cumsum(axis=-1)
    totals = firsts[..., -1]
    ends = np.flatnonzero(is_filled)
    lows = firsts.reshape(len(counts), -1).take(ends, axis=1)
    highs = totals.reshape(len(counts), -1).take(ends // bins, axis=1) - lows
    left = np.full(is_filled.shape, np.inf)
    left.ravel()[ends] = entropies(lows) + entropies(highs)

    choices = is_filled.sum(axis=-1) - 1
    rivals = np.maximum(np.count_nonzero(choices[:, :width] > 0, axis=1), 1)
    chance = np.where(is_text[columns], choices * np.log(2), np.log(np.maximum(choices, 1)))
    chance += np.count_nonzero(totals, axis=0) - 2 + np.log(rivals)[:, None]
    margins = entropies(totals) - left.min(axis=-1) - chance
    splits = {}
    for leaf in np.flatnonzero(margins.max(axis=1) > bar).tolist():
        best = leaf, margins[leaf].argmax()
        is_first = np.arange(bins) <= left[best].argmin()
        first, second = (orders[best][side & is_filled[best]] for side in (is_first, ~is_first))
        if len(second):
            splits[leaf] = Split(int(columns[best[1]]), first, second)
    return splits


def _orders(
    counts: Floats, is_text: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The columns to try, some twice, and `orders[leaf, try]` of their bins."""
    _, leaves, width, bins = counts.shape
    twice = np.flatnonzero(~is_text & counts[..., EMPTY].any(axis=(0, 1)))
    orders = np.empty((leaves, width + len(twice), bins), np.intp)
    orders[:, :width], orders[:, width:] = np.arange(bins), (np.arange(bins) + 1) % bins
    texts = np.flatnonzero(is_text)
    counts = counts.take(texts, axis=2)
    commonest = counts[counts.sum(axis=(2, 3)).argmax(axis=0), np.arange(leaves)]
    orders[:, texts] = (commonest / np.maximum(counts.sum(axis=0), 1)).argsort(kind="stable")
    return np.concatenate([np.arange(width), twice]), orders

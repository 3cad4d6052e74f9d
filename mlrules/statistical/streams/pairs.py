"""A look ahead, for a leaf where no test gains alone but two do together, as in exclusive or."""

from math import log

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats, Indices
from mlrules.statistical.streams.splits import Split

MOST_COLUMNS = 128
_TESTS = 3  # of each column
_CLASSES = 3
_CATEGORIES = 32  # of a column, that are told apart


def paired_split(
    bins: Indices, labels: Indices, sizes: Floats, is_text: NDArray[np.bool_], bar: float
) -> Split | None:
    """The test within whose sides a column best tells a class, if by `bar` more than chance.

    `bins[column, row]` and `labels` are a leaf's latest rows, and `sizes[column, bin]` counts all
    of its rows. The evidence is Hoeffding's bound on the sum of test × class, both centred, where
    each group of the other column's bins may choose its sign.
    """
    columns, lows, highs = _tests(sizes, is_text)
    asked = bins[columns]
    tests = ((lows[:, None] <= asked) & (asked <= highs[:, None])).astype(np.float32)
    tests -= tests.mean(axis=1, keepdims=True)
    members, widths = _groups(bins, sizes, is_text)
    sums, counts = np.zeros((len(tests), len(bins))), np.bincount(labels)
    for label in np.argsort(-counts)[: min(np.count_nonzero(counts) - 1, _CLASSES)]:
        residuals = ((labels == label) - counts[label] / len(labels)).astype(np.float32)
        each = abs((tests * residuals) @ members.T)
        sums = np.maximum(sums, np.add.reduceat(each, widths.cumsum() - widths, axis=1))
    spreads = np.maximum(np.einsum("ij,ij->i", tests, tests), 1)
    evidence = 2 * sums**2 / spreads[:, None] - widths * log(2)
    best = int(evidence.max(axis=1).argmax())
    filled = np.flatnonzero(sizes[columns[best]])
    is_first = (lows[best] <= filled) & (filled <= highs[best])
    if evidence.max() <= bar + log(evidence.size) or is_first.all() or not is_first.any():
        return None
    return Split(int(columns[best]), filled[is_first], filled[~is_first])


def _groups(
    bins: Indices, sizes: Floats, is_text: NDArray[np.bool_]
) -> tuple[NDArray[np.float32], Indices]:
    """`members[group, row]` of the categories or quarters of the columns, and how many each has."""
    ranks = np.minimum(np.argsort(-sizes).argsort(), _CATEGORIES - 1)
    middles = (sizes.cumsum(axis=1) - sizes / 2) / (sizes.sum(axis=1, keepdims=True) + 1)
    groups = np.where(is_text[:, None], ranks, (middles * (_TESTS + 1)).astype(np.intp))
    groups = np.take_along_axis(groups, bins, 1)
    widths = groups.max(axis=1) + 1
    members = np.zeros((widths.sum(), bins.shape[1]), np.float32)
    members[groups + (widths.cumsum() - widths)[:, None], np.arange(bins.shape[1])] = 1
    return members, widths


def _tests(sizes: Floats, is_text: NDArray[np.bool_]) -> tuple[Indices, Indices, Indices]:
    """Columns, each with a first and a last bin: common categories, and cuts near the quartiles."""
    shares = sizes.cumsum(axis=1) / np.maximum(sizes.sum(axis=1, keepdims=True), 1)
    shares[(sizes == 0) | (shares == 1)] = np.inf
    quantiles = np.arange(1, _TESTS + 1) / (_TESTS + 1)
    cuts = abs(shares[:, None] - quantiles[:, None]).argmin(axis=2)
    highs = np.where(is_text[:, None], np.argsort(-sizes)[:, :_TESTS], cuts)
    return np.arange(len(sizes)).repeat(_TESTS), (highs * is_text[:, None]).ravel(), highs.ravel()

"""A short rule for each cluster: conditions are added while they raise its F1 score."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Indices
from mlrules.fitting.column import Columns
from mlrules.statistical.bins import Bins
from mlrules.statistical.concepts.growth import Reals
from mlrules.statistical.conditions import Condition, TableRule, merged

_MOST_CONDITIONS = 4
_MOST_VALUES = 5  # that one condition lists
_LEAST_GAIN = 0.01
_VALUE_COST = 0.002
_SEARCH_ROWS = 3000


def describe(
    columns: Columns, clusters: Indices, generator: np.random.Generator
) -> list[TableRule]:
    """A decision list, most precise rule first, with the figures that it gives on all rows."""
    everyone = np.arange(len(clusters))
    rows = generator.permutation(everyone)[:_SEARCH_ROWS]
    rows = np.union1d(rows, np.unique(clusters, return_index=True)[1])
    bins = Bins({name: column.take(rows) for name, column in columns.items()})
    rules = [
        TableRule(_conditions(bins, columns, rows, clusters[rows] == cluster), cluster)
        for cluster in np.unique(clusters).tolist()
    ]
    alone = [_counted(rule, clusters[rule.select(columns, everyone)]) for rule in rules]
    ordered, is_open = [], np.ones(len(clusters), bool)
    for rule in sorted(alone, key=lambda rule: (not rule.conditions, -rule.precision)):
        decided = rule.select(columns, everyone[is_open])
        ordered.append(_counted(rule, clusters[decided]))
        is_open[decided] = False
    if ordered[-1].conditions:
        rest = clusters[is_open]
        ordered.append(_counted(TableRule((), int(np.bincount(rest, minlength=1).argmax())), rest))
    return ordered


def _counted(rule: TableRule, clusters: Indices) -> TableRule:
    return replace(rule, support=len(clusters), correct=int((clusters == rule.label).sum()))


def _conditions(
    bins: Bins, columns: Columns, rows: Indices, is_member: NDArray[np.bool_]
) -> tuple[Condition, ...]:
    found: list[Condition] = []
    width, members = int(bins.sizes.max()) + 2, int(is_member.sum())
    cells = bins.codes + width * np.arange(len(bins.names))[:, np.newaxis]
    score = 2 * members / (members + len(rows))
    while len(merged(found)) < _MOST_CONDITIONS:
        inside, hits = (
            np.bincount(each.ravel(), minlength=width * len(cells)).reshape(-1, width)
            for each in (cells, cells[:, is_member])
        )
        best, condition = _best_condition(bins, inside, hits, members)
        if best <= score + _LEAST_GAIN * bool(found):
            break
        passes = condition.holds(columns[condition.column], rows)
        cells, rows, is_member = cells[:, passes], rows[passes], is_member[passes]
        found.append(condition)
        score = 2 * is_member.sum() / (members + len(rows))
    return merged(found)


def _best_condition(
    bins: Bins, inside: Indices, hits: Indices, members: int
) -> tuple[float, Condition]:
    """Each column's values are ranked, by size or else by their share of members. A condition
    passes the first few, or all the others, with or without the empty cells.
    """
    codes, sizes = np.arange(inside.shape[1]), bins.sizes[:, np.newaxis]
    is_value, is_ordered = (codes < sizes) & (inside > 0), bins.is_ordered[:, np.newaxis]
    shares = hits / np.maximum(inside, 1)
    options = []
    for is_negated in (False, True):
        keys = np.where(is_ordered, codes, shares if is_negated else -shares)
        ranked = np.where(is_value, keys, np.inf).argsort(axis=1, kind="stable")
        passed = [_passed(each, ranked, sizes, is_negated) for each in (hits, inside)]
        costs = np.where(codes > _MOST_VALUES, np.inf, _VALUE_COST * codes)
        costs = np.where(is_ordered, _VALUE_COST * (codes > 0), costs)
        costs[codes > is_value.sum(axis=1, keepdims=True)] = np.inf
        scores = 2 * passed[0] / (passed[1].clip(0) + members) - costs
        scores[1] -= _VALUE_COST / 2
        if_missing, j, count = map(int, np.unravel_index(scores.argmax(), scores.shape))
        condition = _condition(bins, j, ranked[j], count, bool(if_missing), is_negated)
        options.append((float(scores.max()), condition))
    return max(options, key=lambda option: option[0])


def _passed(counts: Indices, ranked: Indices, sizes: Indices, is_negated: bool) -> Reals:
    """How many pass, without and with the empty cells, by column and number of values taken."""
    ordered = np.take_along_axis(counts, ranked, axis=1)
    empty = np.take_along_axis(counts, sizes, axis=1)
    taken = ordered.cumsum(axis=1) - ordered
    passed = counts.sum(axis=1, keepdims=True) - empty - taken if is_negated else taken
    return np.array([passed, passed + empty], np.float64)


def _condition(
    bins: Bins, j: int, ranked: Indices, count: int, if_missing: bool, is_negated: bool
) -> Condition:
    if not bins.is_ordered[j]:
        return bins.among(j, ranked[:count], if_missing, is_negated)
    last = int(bins.sizes[j]) - 1
    if not count:
        return replace(bins.between(j, 0, last, if_missing), is_negated=not is_negated)
    low, high = int(ranked[count - 1]), int(ranked[count])
    edge = (low + high - 1) // 2 if low < high <= last else low  # in the middle of a gap
    below = bins.between(j, 0, edge, if_missing != is_negated)
    return ~below if is_negated else below

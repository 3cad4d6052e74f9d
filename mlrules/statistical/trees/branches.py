"""A grown tree's splits on codes, as conditions on the table's own values."""

from dataclasses import replace

import numpy as np

from mlrules.statistical.bins import Bins
from mlrules.statistical.conditions import Condition
from mlrules.statistical.trees.kernels import Array
from mlrules.statistical.trees.nodes import Branch, Tree
from mlrules.statistical.trees.pruning import Shoot

_Way = tuple[list[int], Shoot]  # The codes that lead to a node


def tree_of(root: Shoot, bins: Bins, weights: Array, joins_leaves: bool) -> Tree:
    """If it `joins_leaves`, tests on one column in a row become one, with a leaf for each class.

    Cells of a sort that a node never saw go the *usual* way, with most rows of the commonest
    class. That class needs no rules, so few rules have to mention them.
    """
    shoots, branches, commonest = [root], [], root.totals.argmax()
    for parent, shoot in enumerate(shoots):
        if shoot.split is None:
            continue
        column, ways = shoot.split.column, _ways(shoot)
        if joins_leaves and not bins.is_ordered[column]:
            ways = _joined(_flattened(ways, column), weights)
        ways.sort(key=lambda way: way[0])
        describe = _ranges if bins.is_ordered[column] else _categories
        sizes = [(child.totals[commonest], child.totals.sum()) for _, child in ways]
        tests = describe(bins, column, [codes for codes, _ in ways], sizes.index(max(sizes)))
        branches += [Branch(parent, *test) for test in tests]
        shoots += [child for _, child in ways]
    return Tree(branches, np.array([shoot.totals for shoot in shoots], np.int64), weights)


def _ways(shoot: Shoot) -> list[_Way]:
    groups = shoot.split.groups if shoot.split else []
    return [(sorted(g.tolist()), child) for g, child in zip(groups, shoot.children, strict=True)]


def _flattened(ways: list[_Way], column: int) -> list[_Way]:
    flat = []
    while ways:
        codes, shoot = ways.pop()
        if shoot.split and shoot.split.column == column:
            ways += _ways(shoot)
        else:
            flat.append((codes, shoot))
    return flat


def _joined(ways: list[_Way], weights: Array) -> list[_Way]:
    """Leaves of one class as one, unless that would leave nothing to tell apart."""
    joined: dict[object, _Way] = {}
    for codes, shoot in ways:
        key = shoot if shoot.split else int((shoot.totals * weights).argmax())
        if other := joined.get(key):
            joined[key] = (
                sorted(codes + other[0]),
                replace(shoot, totals=shoot.totals + other[1].totals),
            )
        else:
            joined[key] = codes, shoot
    return [*joined.values()] if len(joined) > 1 else ways


def _taker(groups: list[list[int]], code: int, otherwise: int) -> int:
    return next((place for place, group in enumerate(groups) if code in group), otherwise)


def _ranges(
    bins: Bins, column: int, groups: list[list[int]], usual: int
) -> list[tuple[Condition, Condition]]:
    """The threshold is in the middle of the gap between the groups."""
    empty = int(bins.sizes[column])
    lows, highs = ([code for code in group if code != empty] for group in groups)
    last = (lows[-1] + highs[0] - 1) // 2 if highs else empty - 1
    below = bins.between(column, 0, last, _taker(groups, empty, usual) == 0)
    return [
        (test, replace(test, if_missing=empty in group))
        for test, group in zip((below, ~below), groups, strict=True)
    ]


def _categories(
    bins: Bins, column: int, groups: list[list[int]], usual: int
) -> list[tuple[Condition, Condition]]:
    """New categories go the way of those too rare to name, if there were any."""
    empty = int(bins.sizes[column])
    takes_empty, takes_new = _taker(groups, empty, usual), _taker(groups, empty + 1, usual)
    named = [[code for code in group if code < empty] for group in groups]
    others = [code for place, codes in enumerate(named) if place != takes_new for code in codes]
    tests = []
    for place, (codes, group) in enumerate(zip(named, groups, strict=True)):
        is_open = place == takes_new
        test = bins.among(column, others if is_open else codes, place == takes_empty, is_open)
        if empty + 1 in group:
            tests.append((test, replace(test, if_missing=empty in group)))
        else:
            tests.append((test, bins.among(column, codes, empty in group)))
    return tests

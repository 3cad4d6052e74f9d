"""A tree as a short ordered list of rules that gives the same label to every possible row.

The leaves of the commonest class are left to the last rule, and the others come class by class,
rarest first. A rule drops each condition that only keeps out leaves of its own class or of earlier
ones, and is itself dropped if others cover its leaves. A set of leaves is the bits of an integer.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import accumulate
from math import inf, nan
from operator import and_, or_
from typing import NamedTuple

import numpy as np

from mlrules.fitting.column import Column
from mlrules.statistical.conditions import Condition, TableRule, merged
from mlrules.statistical.trees.nodes import Tree

MAX_WIDENED = 5000


class TreeRules(NamedTuple):
    """`deciders[leaf]` has the rules that may be the first for a row there. The last one holds."""

    rules: list[TableRule]
    deciders: list[list[int]]


class _Rule(NamedTuple):
    """It holds for some rows of the leaves that it `meets`, and all of those that it `fills`."""

    conditions: list[Condition]
    meets: int
    fills: int


def rules_of(tree: Tree) -> TreeRules:
    """Labels are indices of classes. Past `MAX_WIDENED` leaves, no condition is dropped."""
    leaves, labels = tree.leaves(), tree.labels()
    sizes = tree.counts.sum(axis=1).tolist()
    rows = np.bincount([labels[leaf] for leaf in leaves], [sizes[leaf] for leaf in leaves]).tolist()
    leaves.sort(key=lambda leaf: (rows[labels[leaf]], labels[leaf], -sizes[leaf]))
    default = labels[leaves[-1]]
    rules: list[TableRule] = []
    deciders: list[list[int]] = [[] for _ in labels]
    settled: set[int] = set()
    find = _widened if len(leaves) <= MAX_WIDENED else _paths
    for conditions, label, met, filled in find(tree, leaves, labels):
        for leaf in met - settled:
            deciders[leaf].append(len(rules))
        settled |= filled
        rules.append(TableRule(merged(conditions), label))
    for leaf in set(leaves) - settled:
        deciders[leaf].append(len(rules))
    return TreeRules([*rules, TableRule((), default)], deciders)


_Found = Iterator[tuple[list[Condition], int, set[int], set[int]]]


def _paths(tree: Tree, leaves: list[int], labels: list[int]) -> _Found:
    paths: list[tuple[Condition, ...]] = [()]
    for branch in tree.branches:
        paths.append(merged((*paths[branch.parent], branch.condition)))
    for leaf in leaves:
        if labels[leaf] != labels[leaves[-1]]:
            yield [*paths[leaf]], labels[leaf], {leaf}, {leaf}


def _widened(tree: Tree, leaves: list[int], labels: list[int]) -> _Found:
    """Each rule's conditions and label, the leaves that it meets, and those that it fills."""
    regions = _Regions(tree, leaves)
    classes: dict[int, list[int]] = {}
    for place, leaf in enumerate(leaves):
        classes.setdefault(labels[leaf], []).append(place)
    later = regions.everything
    for label, places in [*classes.items()][:-1]:
        own = reduce(or_, (1 << place for place in places))
        later &= ~own
        rules, filled = [], 0
        for place in places:
            if not filled >> place & 1:
                rules.append(regions.widest(tree.path(leaves[place]), later))
                filled |= rules[-1].fills
        for conditions, meets, fills in _needed(rules, own):
            yield conditions, label, _members(meets & own, leaves), _members(fills & own, leaves)


def _needed(rules: list[_Rule], leaves: int) -> list[_Rule]:
    """Without the rules whose share of `leaves` the others fill."""
    before = [*accumulate((rule.fills for rule in rules), or_, initial=0)]
    kept, after = [], 0
    for rule, earlier in zip(reversed(rules), reversed(before[:-1]), strict=True):
        if leaves & ~(earlier | after):
            kept.append(rule)
            after |= rule.fills
    return kept[::-1]


def _members(bits: int, leaves: list[int]) -> set[int]:
    members = set()
    while bits:
        place = bits.bit_length() - 1
        members.add(leaves[place])
        bits ^= 1 << place
    return members


class _Regions:
    """Which leaves have room for a row that passes each condition, or for one that fails it."""

    def __init__(self, tree: Tree, leaves: list[int]) -> None:
        self.everything = (1 << len(leaves)) - 1
        below = [0] * len(tree.counts)
        for place, leaf in enumerate(leaves):
            below[leaf] = 1 << place
        columns: dict[str, dict[Condition, int]] = {}
        for node, branch in reversed([*enumerate(tree.branches, 1)]):
            below[branch.parent] |= below[node]
            tests = columns.setdefault(branch.condition.column, {})
            tests[branch.condition] = tests.get(branch.condition, 0) | below[node]
        self._passing: dict[Condition, int] = {}
        self._failing: dict[Condition, int] = {}
        for tests in columns.values():
            self._add_column(tests)

    def _add_column(self, tests: dict[Condition, int]) -> None:
        """`tests` has the leaves below each condition on one column."""
        cells = _telling_cells([*tests])
        passes = {test: test.holds(cells).tolist() for test in tests}
        rooms = [self.everything] * len(cells)
        for test, below in tests.items():
            rooms = [
                r if holds else r & ~below for r, holds in zip(rooms, passes[test], strict=True)
            ]
        for test, truths in passes.items():
            sides = [0, 0]
            for room, holds in zip(rooms, truths, strict=True):
                sides[holds] |= room
            self._failing[test], self._passing[test] = sides

    def widest(self, path: list[Condition], rivals: int) -> _Rule:
        """As few conditions of `path` as keep out the `rivals`."""
        passing = [self._passing[condition] for condition in path]
        afters = [*accumulate(reversed(passing), and_, initial=self.everything)][-2::-1]
        kept, meets, fills = [], self.everything, self.everything
        for condition, own, after in zip(path, passing, afters, strict=True):
            if meets & after & rivals:
                kept.append(condition)
                meets &= own
                fills &= ~self._failing[condition]
        return _Rule(kept, meets, fills)


def _telling_cells(tests: list[Condition]) -> Column:
    """A cell for each way that `tests`, which are on one column, can come out."""
    if tests[0].kind != "text":
        bounds = {bound for test in tests for bound in (test.low, test.high) if abs(bound) < inf}
        return Column(tests[0].kind, np.array([*bounds, inf, nan]))
    named = {value for test in tests for value in test.values}
    return Column.of_texts([*named, max(named, default="") + "?", None])

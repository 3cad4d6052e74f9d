"""`Nodes`: a binary tree that can grow and be cut back, as arrays."""

from dataclasses import dataclass, field, replace
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats, Indices
from mlrules.learner import saved
from mlrules.statistical.conditions import Condition
from mlrules.statistical.streams.features import CODES, EMPTY, FIRST, OTHER, Feature
from mlrules.statistical.streams.splits import Split
from mlrules.statistical.trees.nodes import Branch, Tree

_NODE = np.dtype(
    [
        ("parent", np.intp),
        ("child", np.intp),  # the first of two in a row, or the node itself if it is a leaf
        ("depth", np.intp),
        ("column", np.intp),
        ("threshold", np.float64),  # a greater number goes to the second child
        ("slot", np.intp),  # a leaf's place among the histograms
        ("guess", np.intp),  # a leaf's class at the last look
        ("rows", np.float64),  # how many its histogram has counted
        ("due", np.float64),  # how many it must have counted before a split is tried again
        ("usual", np.float64, 2),  # rows and errors at or below it, while all was well
        ("lately", np.float64, 2),  # and since errors have been commoner than that
    ]
)


def _leaves(first: int, count: int) -> NDArray[Any]:
    leaves = np.zeros(count, _NODE)
    leaves["child"], leaves["threshold"] = np.arange(first, first + count), inf
    return leaves


@saved
@dataclass(eq=False)
class Nodes:
    """`branches[n - 1]` leads to node `n` from an earlier one. `counts[leaf, label]` has the rows
    of each leaf, and `turns[node, code]` is true of the codes that go to the second child.
    """

    table: NDArray[Any] = field(default_factory=lambda: _leaves(0, 1))
    counts: NDArray[np.int64] = field(default_factory=lambda: np.zeros((1, 0), np.int64))
    turns: NDArray[np.bool_] = field(default_factory=lambda: np.zeros((1, CODES), bool))
    branches: list[Branch] = field(default_factory=list)

    def leaves(self) -> Indices:
        return np.flatnonzero(self.table["child"] == np.arange(len(self.table)))

    def route(self, cells: Floats, nodes: Indices | None = None) -> Indices:
        """The leaf of each row of `cells[column, row]`, from the root or from its own node."""
        table, size = self.table, cells.shape[1]
        nodes = np.zeros(size, np.intp) if nodes is None else nodes
        starts, rows, flat = table["column"] * size, np.arange(size), cells.ravel()
        children, thresholds = table["child"].copy(), table["threshold"].copy()
        highest = np.where(thresholds == inf, CODES - 1.0, OTHER)  # numbers are empty or other
        lowest, turns = np.where(thresholds == inf, -inf, OTHER), self.turns.ravel()
        while True:
            cell = flat[starts[nodes] + rows]
            code = np.fmax(np.minimum(np.maximum(cell, lowest[nodes]), highest[nodes]), EMPTY)
            turn = (cell > thresholds[nodes]) | turns[nodes * CODES + code.astype(np.intp)]
            nodes, before = children[nodes] + turn, nodes
            if (nodes == before).all():
                return np.asarray(nodes)

    def leaf_of(self, cells: list[float]) -> int:
        """`route`, for one row."""
        table, node = self.table, 0
        child, column, threshold = (
            table["child"].item,
            table["column"].item,
            table["threshold"].item,
        )
        while (first := child(node)) != node:
            cell, limit = cells[column(node)], threshold(node)
            if cell != cell:
                node = first + self.turns.item(node, EMPTY)
            else:
                node = first + (cell > limit if limit < inf else self.turns.item(node, int(cell)))
        return node

    def summed(self, figures: NDArray[Any]) -> NDArray[Any]:
        """Each node's sum of the `figures[leaf]` below it."""
        sums, parents = figures.T.tolist(), self.table["parent"].tolist()
        for each in sums:
            for node in range(len(parents) - 1, 0, -1):
                each[parents[node]] += each[node]
        return np.array(sums).T

    def split(self, leaf: int, split: Split, feature: Feature, histogram: Floats) -> None:
        """The children start with their shares of the column's `histogram[label, bin]`."""
        sides = [split.first, split.second]
        counts = [histogram[:, side].sum(axis=1) for side in sides]
        larger = int(counts[1].sum() > counts[0].sum())
        if feature.kind == "text" or any(side.tolist() == [EMPTY] for side in sides):
            is_open = [OTHER in side or (feature.kind != "text" and side.any()) for side in sides]
            if not (is_open.index(True) if any(is_open) else larger):
                sides, counts = sides[::-1], counts[::-1]
            test = self._test_codes(leaf, feature, sides[0].tolist())
        else:
            empty = next((place for place, side in enumerate(sides) if EMPTY in side), larger)
            low, high = sides[0].max(), sides[1][sides[1] != EMPTY].min()
            cut = float(feature.cuts[(low + high - 1) // 2 - FIRST])
            test = Condition(feature.name, feature.kind or "number", high=cut, if_missing=not empty)
            self.table["threshold"][leaf], self.turns[leaf, EMPTY] = cut, empty
        for condition, side in zip((test, ~test), sides, strict=True):
            seen = replace(condition, if_missing=EMPTY in side.tolist())
            self.branches.append(Branch(leaf, condition, seen))
        self._add_children(leaf, split.column, np.array(counts, np.int64))

    def _test_codes(self, leaf: int, feature: Feature, codes: list[int]) -> Condition:
        """Only these categories, or empty cells, go to the first child."""
        self.turns[leaf] = True
        self.turns[leaf, codes] = False
        if feature.kind != "text":
            self.table["threshold"][leaf] = -inf
            return ~Condition(feature.name, feature.kind or "number")
        values = tuple(sorted(feature.values[code - FIRST] for code in codes if code != EMPTY))
        return Condition(feature.name, "text", values=values, if_missing=EMPTY in codes)

    def _add_children(self, leaf: int, column: int, counts: NDArray[np.int64]) -> None:
        table, size = self.table, len(self.table)
        children = _leaves(size, 2)
        children["parent"], children["depth"] = leaf, table["depth"][leaf] + 1
        children["slot"] = table["slot"][leaf], (size + 1) // 2
        table["child"][leaf], table["column"][leaf], self.counts[leaf] = size, column, 0
        self.table = np.concatenate([table, children], dtype=_NODE)
        self.counts = np.concatenate([self.counts, counts])
        self.turns = np.concatenate([self.turns, np.zeros((2, CODES), bool)])

    def below(self, top: int) -> NDArray[np.bool_]:
        """For each node, whether it descends from `top`."""
        is_below = [False] * len(self.table)
        for node, branch in enumerate(self.branches, 1):
            is_below[node] = branch.parent == top or is_below[branch.parent]
        return np.array(is_below)

    def cut(self, top: int) -> Indices:
        """Make `top` a leaf that knows nothing. Returns the new number of each node."""
        is_kept, table = ~self.below(top), self.table
        numbers = np.where(is_kept, is_kept.cumsum() - 1, top)
        blank = _leaves(top, 1)
        blank[["parent", "depth"]] = table[["parent", "depth"]][top]
        table[top], self.counts[top], self.turns[top] = blank[0], 0, False
        table["parent"], table["child"] = numbers[table["parent"]], numbers[table["child"]]
        self.branches = [
            replace(branch, parent=int(numbers[branch.parent]))
            for branch, stays in zip(self.branches, is_kept[1:], strict=True)
            if stays
        ]
        self.table, self.counts = table[is_kept], self.counts[is_kept]
        self.turns = self.turns[is_kept]
        return numbers

    def tree(self) -> Tree:
        return Tree([*self.branches], self.summed(self.counts), np.ones(self.counts.shape[1]))

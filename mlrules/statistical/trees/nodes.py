"""A decision tree as plain data, however it was grown."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.column import Columns
from mlrules.learner import saved
from mlrules.statistical.conditions import Condition


@saved
@dataclass(frozen=True)
class Branch:
    """The way from node `parent` to a child. Every row meets one `condition` among siblings.

    `seen` is the part of the condition that rows in training met: no empty cells if there were
    none, and only the categories that there were.
    """

    parent: int
    condition: Condition
    seen: Condition


@saved
@dataclass(frozen=True, eq=False)
class Tree:
    """Node 0 is the root, and `branches[n - 1]` leads to node `n` from an earlier one.

    `counts[node, label]` counts rows in training, and `weights` has one for each label.
    """

    branches: list[Branch]
    counts: NDArray[np.int64]
    weights: NDArray[np.float64]

    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.counts]
        for node, branch in enumerate(self.branches, 1):
            children[branch.parent].append(node)
        return children

    def walk(self) -> Iterator[tuple[int, int, bool]]:
        """Each node in reading order, with its depth and whether it is a leaf."""
        children, waiting = self.children(), [(0, 0)]
        while waiting:
            node, depth = waiting.pop()
            yield node, depth, not children[node]
            waiting += [(child, depth + 1) for child in reversed(children[node])]

    def leaves(self) -> list[int]:
        return [node for node, _, is_leaf in self.walk() if is_leaf]

    def outline(self) -> list[tuple[int, str, bool, int, list[int]]]:
        """Each node in reading order: its depth, its test as training saw it, whether other cells
        pass too, its class, and its counts if it is a leaf.
        """
        labels, counts = self.labels(), self.counts.tolist()
        tests = [("", False), *((str(b.seen), b.seen != b.condition) for b in self.branches)]
        return [
            (depth, *tests[node], labels[node], counts[node] if is_leaf else [])
            for node, depth, is_leaf in self.walk()
        ]

    def path(self, node: int) -> list[Condition]:
        """The conditions from the root to `node`."""
        conditions = []
        while node:
            conditions.append(self.branches[node - 1].condition)
            node = self.branches[node - 1].parent
        return conditions[::-1]

    def shares(self) -> NDArray[np.float64]:
        """Each class's weighted share of each node, smoothed by one row that is spread over all."""
        masses = self.counts * self.weights + 1 / len(self.weights)
        return np.asarray(masses / masses.sum(axis=1, keepdims=True))

    def labels(self) -> list[int]:
        """The class that each node predicts."""
        return [*self.shares().argmax(axis=1).tolist()]

    def route(self, columns: Columns, size: int) -> Iterator[tuple[int, NDArray[np.intp]]]:
        """Each leaf that some of `size` rows end in, with those rows."""
        children, waiting = self.children(), [(0, np.arange(size))]
        while waiting:
            node, rows = waiting.pop()
            if not len(rows):
                continue
            if not children[node]:
                yield node, rows
                continue
            for child in children[node][:-1]:
                condition = self.branches[child - 1].condition
                holds = condition.holds(columns[condition.column], rows)
                waiting.append((child, rows.compress(holds)))
                rows = rows.compress(~holds)
            waiting.append((children[node][-1], rows))

    def gains(self) -> dict[str, float]:
        """The information, in nats, that the tests on each column gain."""
        entropies = [entropy(masses) for masses in (self.counts * self.weights).tolist()]
        gains: dict[str, float] = {}
        for node, children in enumerate(self.children()):
            if children:
                column = self.branches[children[0] - 1].condition.column
                gain = entropies[node] - sum(entropies[child] for child in children)
                gains[column] = gains.get(column, 0.0) + max(gain, 0.0)
        return gains


def entropy(masses: list[float]) -> float:
    """In nats, summed over the rows."""
    total = sum(masses)
    return sum(mass * log(total / mass) for mass in masses if mass)

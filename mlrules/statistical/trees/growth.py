"""Growing a tree from the top, but not the branches that pruning would hardly spare."""

from math import inf, log1p
from typing import NamedTuple

import numpy as np

from mlrules.statistical.trees.kernels import Array
from mlrules.statistical.trees.pruning import SLACK, Pruner, Shoot
from mlrules.statistical.trees.splits import Splitter

_LEAST_SAVING = 3  # A node is split only if it has the errors to pay for so many leaves.

# Tests in a row may fall short of chance by some nats, as the first ones of a parity do.
_CAUTION = 14.0  # How fast that slack shrinks as finished leaves prove the table to be noisy
_MAJOR_SLACK = 50.0  # For a node with a large share of the errors, or with many
_MAJOR_SHARE, _MAJOR_ERRORS = 0.4, 400
_PATIENT_ROWS = 5000  # Up to here, growth does not stop early if no column tells alone.


class _Task(NamedTuple):
    """`counts` are the parent's. Each child takes away its own, and the last is left with its.

    `debt` is how far the gains of the latest tests above fall short of chance.
    """

    shoot: Shoot
    counts: Array
    is_last: bool
    depth: int
    debt: float


class Grower:
    """Grows one tree. It is left unpruned if `confidence` is None."""

    def __init__(
        self, splitter: Splitter, max_depth: int | None, confidence: float | None, is_multiway: bool
    ) -> None:
        self._splitter, self._is_multiway = splitter, is_multiway
        self._max_depth = inf if max_depth is None else max_depth
        self._pruner = None if confidence is None else Pruner(splitter, confidence)
        self._finished, self._is_patient = 0.0, False

    def grow(self) -> Shoot:
        splitter = self._splitter
        rows = np.arange(len(splitter.labels), dtype=np.uint32)
        root = Shoot(rows, np.bincount(splitter.labels, minlength=len(splitter.weights)))
        tasks = [_Task(root, splitter.count(rows), True, 0, 0.0)]
        while tasks:
            tasks += self._expand(*tasks.pop())
        if self._pruner:
            self._pruner.prune(root)
        return root

    def _expand(
        self, shoot: Shoot, counts: Array, is_last: bool, depth: int, debt: float
    ) -> list[_Task]:
        """The largest branch is grown last, so its rows are never counted, and few counts wait."""
        if not is_last:
            own = self._splitter.count(shoot.rows)
            counts -= own
            counts = own
        mass, errors = self._splitter.mass_and_errors(shoot.totals)
        slack, split = self._slack(mass, errors), None
        if slack > -inf and depth < self._max_depth and len(shoot.rows) >= 2 * self._splitter.least:
            split = self._splitter.best(counts, shoot.totals, self._is_multiway)
        if split is None or debt - split.surplus > slack:
            self._finished += mass
            if self._pruner:
                self._pruner.errors += errors
            return []
        if not depth:
            self._is_patient = split.surplus < SLACK and len(shoot.rows) <= _PATIENT_ROWS
        shoot.divide(split, *self._splitter.part(shoot.rows, counts, split))
        children = sorted(shoot.children, key=lambda child: -len(child.rows))
        debt = max(0.0, debt - split.surplus)
        return [_Task(child, counts, child is children[0], depth + 1, debt) for child in children]

    def _slack(self, mass: float, errors: float) -> float:
        """The debt that a split of such a node may leave, or -inf if it is not worth seeking."""
        if not errors:
            return -inf
        if (pruner := self._pruner) is None:
            return inf
        expected = pruner.expected_errors(mass, errors)
        if expected <= _LEAST_SAVING * pruner.leaf_cost:
            return -inf
        if self._is_patient:
            return inf
        if expected >= min(_MAJOR_SHARE * pruner.errors, _MAJOR_ERRORS):
            return _MAJOR_SLACK
        return SLACK - _CAUTION * log1p(pruner.errors) * pruner.errors / self._finished

"""Growing a tree from the top, and pruning it from the bottom.

Pruning is C4.5's, with two additions. Each leaf has a cost that rises with the errors of the leaves
finished so far, so an exact concept is learned in full and a noisy one by few leaves. And the tests
of a subtree must together gain about what they would by chance. Both also tell, on the way down,
which branches are not worth growing.
"""

from dataclasses import dataclass, field
from math import inf, log1p, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from mlrules.statistical.tree_kernels import Array
from mlrules.statistical.tree_splits import Split, Splitter

_LEAF_COST, _LEAF_SCALE = 3.0, 2000  # In errors: 0.15 after a hundred of them, 3 after 3,500.
_LEAST_SAVING = 3  # A node is split only if it has the errors to pay for so many leaves.

# Tests may fall short of chance by some nats, as the first ones of a parity do.
_SLACK = 6.0
_CAUTION = 14.0  # How fast the slack shrinks as finished leaves prove the table to be noisy.
_MAJOR_SLACK = 50.0  # For a node with a large share of the errors, or with many.
_MAJOR_SHARE, _MAJOR_ERRORS = 0.4, 400


@dataclass(eq=False, slots=True, repr=False)
class Shoot:
    """A node while it grows. `cost` and `leaves` are those of the subtree, once it is pruned.

    `debt` is how far the gains of the latest tests above it fall short of what chance would give,
    and `surplus` how far those of its subtree exceed that.
    """

    totals: Array
    depth: int = 0
    debt: float = 0.0
    split: Split | None = None
    children: list["Shoot"] = field(default_factory=list)
    cost: float = 0.0
    leaves: int = 1
    surplus: float = 0.0


class _Task(NamedTuple):
    """`counts` are the parent's. Each child takes away its own, and the last is left with its."""

    shoot: Shoot
    rows: Array
    counts: Array
    is_last: bool


class Grower:
    """Grows one tree. It is left unpruned if `confidence` is None."""

    def __init__(
        self, splitter: Splitter, max_depth: int | None, confidence: float | None, is_multiway: bool
    ) -> None:
        self._splitter, self._is_multiway = splitter, is_multiway
        self._max_depth = inf if max_depth is None else max_depth
        self._confidence = confidence
        self._deviations = NormalDist().inv_cdf(1 - confidence) if confidence else 0.0
        self._mass = self._errors = self._leaf_cost = 0.0
        self._slack = _SLACK

    def grow(self) -> Shoot:
        splitter = self._splitter
        rows = np.arange(len(splitter.labels), dtype=np.uint32)
        root = Shoot(np.bincount(splitter.labels, minlength=len(splitter.weights)))
        shoots, tasks = [], [_Task(root, rows, splitter.count(rows), True)]
        while tasks:
            task = tasks.pop()
            shoots.append(task.shoot)
            tasks += self._expand(*task)
        for shoot in reversed(shoots):
            self._prune(shoot)
        return root

    def _expand(self, shoot: Shoot, rows: Array, counts: Array, is_last: bool) -> list[_Task]:
        if not is_last:
            own = self._splitter.count(rows)
            counts -= own
            counts = own
        masses = (shoot.totals * self._splitter.weights).tolist()
        mass = sum(masses)
        errors = mass - max(masses)
        shoot.cost = self._expected_errors(mass, errors)
        split = self._choose(shoot, counts, len(rows)) if errors > 0 else None
        if split is None:
            self._finish_leaf(mass, errors)
            return []
        return self._branch(shoot, split, rows, counts)

    def _finish_leaf(self, mass: float, errors: float) -> None:
        self._mass += mass
        self._errors += errors
        self._leaf_cost = _LEAF_COST * log1p(self._errors / _LEAF_SCALE)
        self._slack = _SLACK - _CAUTION * log1p(self._errors) * self._errors / max(self._mass, 1)

    def _choose(self, shoot: Shoot, counts: Array, size: int) -> Split | None:
        """The best split, unless the tree is complete here or pruning would hardly spare it."""
        splitter = self._splitter
        if shoot.depth >= self._max_depth or size < 2 * splitter.least:
            return None
        if self._confidence is None:
            return splitter.best(counts, shoot.totals, self._is_multiway)
        if shoot.cost <= _LEAST_SAVING * self._leaf_cost:
            return None
        if (split := splitter.best(counts, shoot.totals, self._is_multiway)) is None:
            return None
        shoot.debt = max(shoot.debt, 0) + split.chance_gain - split.gain
        is_major = shoot.cost >= min(_MAJOR_SHARE * self._errors, _MAJOR_ERRORS)
        return split if shoot.debt <= (_MAJOR_SLACK if is_major else self._slack) else None

    def _branch(self, shoot: Shoot, split: Split, rows: Array, counts: Array) -> list[_Task]:
        """The largest branch is grown last, so its rows are never counted, and few counts wait."""
        totals, parts = self._splitter.part(rows, counts, split)
        shoot.split = split
        shoot.children = [Shoot(each, shoot.depth + 1, shoot.debt) for each in totals]
        pairs = sorted(zip(shoot.children, parts, strict=True), key=lambda pair: -len(pair[1]))
        return [_Task(child, part, counts, child is pairs[0][0]) for child, part in pairs]

    def _prune(self, shoot: Shoot) -> None:
        """Keep the subtree only if it makes fewer errors than a leaf, and beats chance."""
        shoot.cost += self._leaf_cost
        if shoot.split is None:
            return
        cost = sum(child.cost for child in shoot.children)
        surplus = shoot.split.gain - shoot.split.chance_gain
        surplus += sum(child.surplus for child in shoot.children)
        if self._confidence is None or (cost < shoot.cost - 0.1 and surplus >= -_SLACK):
            shoot.cost, shoot.surplus = cost, surplus
            shoot.leaves = sum(child.leaves for child in shoot.children)
        else:
            shoot.split, shoot.children = None, []

    def _expected_errors(self, mass: float, errors: float) -> float:
        """C4.5's pessimistic estimate: the upper end of a confidence interval."""
        if self._confidence is None or not mass:
            return errors
        if errors < 1:
            if_none = mass * (1 - self._confidence ** (1 / mass))
            return float(if_none + errors * (self._upper_limit(mass, 1) - if_none))
        return self._upper_limit(mass, errors)

    def _upper_limit(self, mass: float, errors: float) -> float:
        """Wilson's, with a correction for continuity."""
        errors, z = min(errors + 0.5, mass), self._deviations
        margin = z * sqrt(errors * (1 - errors / mass) + z * z / 4)
        return (errors + z * z / 2 + margin) / (1 + z * z / mass)

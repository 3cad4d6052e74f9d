"""Pruning a tree from the bottom: a subtree gives way to a leaf, or to one of its branches.

This is C4.5's pruning, with two additions. Each leaf has a cost that rises with the errors of the
whole tree, so an exact concept is learned in full and a noisy one by few leaves. And the tests of a
subtree must together gain about what they would by chance.
"""

from dataclasses import dataclass, field
from math import log1p, sqrt
from statistics import NormalDist

from mlrules.statistical.trees.kernels import Array
from mlrules.statistical.trees.splits import Split, Splitter

SLACK = 6.0  # The nats by which a gain is plainly above or below that of chance
_WHOLE_SLACK = 1.0  # A whole tree gets less: nothing above it shows that there is a pattern.
_LEAF_COST, _LEAF_SCALE = 3.0, 2000  # In errors: 0.15 for a tree that makes 100, and 3 for 3,500
_MARGIN = 0.1  # The simpler tree wins if it is expected to make at most so many more errors.


@dataclass(eq=False, slots=True, repr=False)
class Shoot:
    """A node, with its training `rows` and their `totals` by class.

    Pruning sets the `cost` of its subtree, and the `surplus` of its tests' gains over chance.
    """

    rows: Array
    totals: Array
    split: Split | None = None
    children: list["Shoot"] = field(default_factory=list)
    cost: float = 0.0
    surplus: float = 0.0

    def divide(self, split: Split, totals: Array, parts: list[Array]) -> None:
        self.split, self.children = split, [*map(Shoot, parts, totals)]

    def family(self) -> list["Shoot"]:
        """This node and all below it, parents first."""
        shoots = [self]
        for shoot in shoots:
            shoots += shoot.children
        return shoots


class Pruner:
    """`errors` are those of the leaves finished so far."""

    def __init__(self, splitter: Splitter, confidence: float) -> None:
        self._splitter, self._confidence = splitter, confidence
        self._deviations = -NormalDist().inv_cdf(confidence)
        self.errors = 0.0

    @property
    def leaf_cost(self) -> float:
        return _LEAF_COST * log1p(self.errors / _LEAF_SCALE)

    def prune(self, root: Shoot) -> None:
        for shoot in reversed(root.family()):
            self._weigh(shoot)
            while (raised := self._raised(shoot)) and raised.cost <= shoot.cost + _MARGIN:
                shoot.split, shoot.children = raised.split, raised.children
                shoot.cost, shoot.surplus = raised.cost, raised.surplus
        if root.surplus < -_WHOLE_SLACK:
            root.split, root.children = None, []
            self._weigh(root)

    def _weigh(self, shoot: Shoot) -> None:
        """Keep the subtree only if it beats a leaf, and is no worse than chance."""
        shoot.cost = self.expected_errors(*self._splitter.mass_and_errors(shoot.totals))
        shoot.cost += self.leaf_cost
        if shoot.split is None:
            return
        cost = sum(child.cost for child in shoot.children)
        surplus = shoot.split.surplus + sum(child.surplus for child in shoot.children)
        if cost < shoot.cost - _MARGIN and surplus >= -SLACK:
            shoot.cost, shoot.surplus = cost, surplus
        else:
            shoot.split, shoot.children = None, []

    def _raised(self, shoot: Shoot) -> Shoot | None:
        """The better of its two largest branches in its place, if its test may be a fluke."""
        if shoot.split is None or shoot.split.surplus > SLACK:
            return None
        largest = sorted(shoot.children, key=lambda child: -len(child.rows))[:2]
        copies = [self._copy(child, shoot) for child in largest if child.split]
        return min(copies, key=lambda copy: copy.cost, default=None)

    def _copy(self, branch: Shoot, parent: Shoot) -> Shoot:
        """The tests of `branch` on the rows of `parent`, pruned."""
        pairs = [(branch, Shoot(parent.rows.copy(), parent.totals))]
        for old, new in pairs:
            if old.split:
                new.divide(*self._splitter.repeat(old.split, new.rows))
                pairs += zip(old.children, new.children, strict=True)
        for _, new in reversed(pairs):
            self._weigh(new)
        return pairs[0][1]

    def expected_errors(self, mass: float, errors: float) -> float:
        """C4.5's pessimistic estimate: the upper end of a confidence interval."""
        if not mass:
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

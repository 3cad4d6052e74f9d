"""`DecisionTree`: ID3 and C4.5."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.fitting.settings import COUNT, FLAG, NONE, Allowed, between, either, one_of
from mlrules.statistical.bins import Bins
from mlrules.statistical.classifier import CLASS_WEIGHT, RuleClassifier
from mlrules.statistical.conditions import TableRule
from mlrules.statistical.rule_text import needs_of
from mlrules.statistical.sample import Sample, read_rows
from mlrules.statistical.trees.branches import tree_of
from mlrules.statistical.trees.growth import Grower
from mlrules.statistical.trees.nodes import Tree
from mlrules.statistical.trees.pruning import Shoot
from mlrules.statistical.trees.rules import rules_of
from mlrules.statistical.trees.splits import Splitter

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from mlrules.render.figures import Destination

_FEW_ROWS = 200


class TreeClassifier(RuleClassifier):
    """What follows from having a `tree_`, however it was grown.

    `deciders_` has, for each leaf, the places in `decision_list_` of the rules for its rows.
    """

    tree_: Tree
    deciders_: list[list[int]]

    def _plant(self, tree: Tree) -> list[TableRule]:
        """Keep `tree`, and return its rules."""
        self.tree_ = tree
        rules, self.deciders_ = rules_of(tree)
        return rules

    @property
    def n_leaves_(self) -> int:
        return len(self.tree_.leaves())

    @property
    def depth_(self) -> int:
        return max(depth for _, depth, _ in self.tree_.walk())

    @property
    def feature_importances_(self) -> Floats:
        """For each of `columns_`, its share of the information that the tests gain."""
        gains = self.tree_.gains()
        total = sum(gains.values()) or 1
        return np.array([gains.get(name, 0.0) / total for name in self.columns_])

    @property
    def report_(self) -> str:
        leaves = "1 leaf" if self.n_leaves_ == 1 else f"{self.n_leaves_:,} leaves"
        return f"a tree of {leaves} and depth {self.depth_}, as {super().report_}"

    def predict_proba(self, X: Any) -> Floats:
        """The weighted shares of `classes_` in training at each row's leaf, smoothed."""
        return self.tree_.shares()[self._leaves(self._read(X))]

    def to_dot(self) -> str:
        """The tree in the language of Graphviz."""
        from mlrules.render.trees import tree_dot

        return tree_dot(self.tree_.outline(), self.classes_.tolist())

    def plot(self, *, path: "Destination" = None) -> "Figure":
        """Draw the tree, and save the picture if there is a `path`."""
        from mlrules.render.trees import plot_tree

        return plot_tree(self.tree_.outline(), self.classes_.tolist(), path)

    def __str__(self) -> str:
        from mlrules.render.trees import tree_text

        return (
            tree_text(self.tree_.outline(), self.classes_.tolist())
            if self._results()
            else repr(self)
        )

    def _read(self, X: Any, y: Any = None) -> Sample:
        needs = needs_of(branch.condition for branch in self.tree_.branches)
        return read_rows(X, needs, self.columns_, y, self.classes_)

    def _leaves(self, rows: Sample) -> NDArray[np.intp]:
        leaves = np.empty(rows.size, np.intp)
        for leaf, reaching in self.tree_.route(rows.columns, rows.size):
            leaves[reaching] = leaf
        return leaves

    def _labels(self, rows: Sample) -> NDArray[Any]:
        return np.asarray(self.classes_[self.tree_.labels()][self._leaves(rows)])

    def _places(self, rows: Sample) -> NDArray[np.intp]:
        places = np.empty(rows.size, np.intp)
        for leaf, reaching in self.tree_.route(rows.columns, rows.size):
            *earlier, last = self.deciders_[leaf]
            places[reaching] = last
            for place in reversed(earlier):
                places[self.decision_list_[place].select(rows.columns, reaching)] = place
        return places


class DecisionTree(TreeClassifier):
    """A tree that tests categories and thresholds, and the rules that say the same.

    Tests are chosen by `criterion`, and leave `min_samples_leaf` rows or more in each branch: by
    default two, or one if the tree is not pruned. Categories share a branch if `group_values`
    allows it. A lower `prune_confidence` prunes more.
    """

    _ALLOWED: ClassVar[Mapping[str, Allowed]] = {
        "criterion": one_of("gain_ratio", "gain"),
        "prune": FLAG,
        "prune_confidence": between(0, 0.5),
        "max_depth": either(COUNT, NONE),
        "min_samples_leaf": either(COUNT, NONE),
        "group_values": FLAG,
        "class_weight": CLASS_WEIGHT,
    }

    def __init__(
        self,
        criterion: str = "gain_ratio",
        *,
        prune: bool = True,
        prune_confidence: float = 0.25,
        max_depth: int | None = None,
        min_samples_leaf: int | None = None,
        group_values: bool = True,
        class_weight: Mapping[Any, float] | str | None = None,
    ) -> None:
        self.criterion = criterion
        self.prune = prune
        self.prune_confidence = prune_confidence
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.group_values = group_values
        self.class_weight = class_weight

    def _learn(self, sample: Sample, labels: NDArray[np.intp], weights: Floats) -> list[TableRule]:
        bins, by_class = Bins(sample.columns), self.class_weights_ / weights.mean()
        least = min(int(self.min_samples_leaf or (2 if self.prune else 1)), sample.size)
        by_ratio = self.criterion == "gain_ratio"
        evidence = by_class / np.square(weights / weights.mean()).mean()  # Kish's effective rows
        splitter = Splitter(bins, labels, evidence, by_ratio=by_ratio, least=least)
        roots = [self._grow(splitter, is_multiway) for is_multiway in self._shapes(bins)]
        best = min(roots, key=lambda root: (root.cost, sum(not s.children for s in root.family())))
        return self._plant(tree_of(best, bins, by_class, self.group_values))

    def _shapes(self, bins: Bins) -> list[bool]:
        """Whether each tree to grow is multiway. Few rows may not show which values are alike."""
        if not self.group_values:
            return [True]
        has_choice = (bins.sizes[~bins.is_ordered] > 2).any()
        return [True, False] if has_choice and bins.codes.shape[1] <= _FEW_ROWS else [False]

    def _grow(self, splitter: Splitter, is_multiway: bool) -> Shoot:
        confidence = self.prune_confidence if self.prune else None
        return Grower(splitter, self.max_depth, confidence, is_multiway).grow()

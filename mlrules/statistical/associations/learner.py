"""`AssociationRules`: which items go together, in baskets or in the rows of a table."""

from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.fitting.column import Column
from mlrules.fitting.settings import (
    COUNT,
    FLAG,
    NONE,
    NOT_NEGATIVE,
    Allowed,
    between,
    either,
    one_of,
)
from mlrules.language.errors import InputError
from mlrules.language.theory import Theory
from mlrules.statistical.associations.cover import cover
from mlrules.statistical.associations.items import (
    Item,
    Layout,
    baskets_of,
    categories,
    items_of,
    one_hot,
)
from mlrules.statistical.associations.itemsets import Itemsets, Query
from mlrules.statistical.associations.listing import SHORT, Associations, sets_for_rules
from mlrules.statistical.associations.recommender import Recommender, RowRecommender
from mlrules.statistical.classifier import CLASS_WEIGHT, RuleClassifier
from mlrules.statistical.conditions import TableRule
from mlrules.statistical.sample import Sample
from mlrules.tables.baskets import Baskets

_SETS, _SETS_FOR_CLASSES, _CANDIDATES = 20_000, 200_000, 3000
_TOO_COMMON = 0.9
_NAME = either(Allowed("a column's name", lambda value: isinstance(value, str)), NONE)


class AssociationRules(RuleClassifier):
    """Frequent item sets and their rules. With `y`, a classifier made of the rules for its labels.

    Without `min_support`, it takes the lowest that gives a modest number of short sets.
    `items_` has the test for each frequent item of a table, and is None for baskets.
    """

    associations_: Associations
    closed_sets_: Itemsets | None
    items_: dict[Any, Item] | None

    _ALLOWED: ClassVar[Mapping[str, Allowed]] = {
        "min_support": either(between(0, 1), NONE),
        "min_confidence": either(between(0, 1), one_of(0, 0.0)),
        "min_lift": NOT_NEGATIVE,
        "max_length": either(COUNT, NONE),
        "closed": FLAG,
        "max_rules": COUNT,
        "layout": one_of("auto", "baskets", "long", "table"),
        "transaction": _NAME,
        "item": _NAME,
        "class_weight": CLASS_WEIGHT,
    }

    def __init__(
        self,
        min_support: float | None = None,
        *,
        min_confidence: float = 0.5,
        min_lift: float = 0.0,
        max_length: int | None = None,
        closed: bool = False,
        max_rules: int = 20,
        layout: str = "auto",
        transaction: str | None = None,
        item: str | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
    ) -> None:
        self.min_support, self.min_confidence, self.min_lift = min_support, min_confidence, min_lift
        self.max_length, self.closed, self.max_rules = max_length, closed, max_rules
        self.layout, self.transaction, self.item = layout, transaction, item
        self.class_weight = class_weight

    def _fit(self, X: Any, y: Any) -> None:
        if y is not None or (isinstance(X, Sample) and X.y is not None):
            return super()._fit(X, y)
        baskets, items = self._baskets(X)
        self._mine(baskets, _SETS, _TOO_COMMON)
        self.items_ = items and {name: items[name] for name in self.itemsets_.items}
        return None

    def _baskets(self, X: Any) -> tuple[Baskets, dict[Any, Item] | None]:
        if self.layout != "table" and (ticked := one_hot(X)):
            baskets, items = ticked
            self.columns_ = tuple(item.test.column for item in items.values())
        elif isinstance(found := self._layout().read(X), Baskets):
            return found, None
        else:
            items = items_of(found, self.layout, X.columns if hasattr(X, "iloc") else ())
            baskets = baskets_of(found, items)
            self.columns_, self.left_out_ = found.names, found.left_out
        self.n_features_in_ = len(self.columns_)
        return baskets, items

    def _layout(self) -> Layout:
        return Layout(self.layout, self.transaction, self.item)

    def _mine(
        self, baskets: Baskets, most: int, ceiling: float, features: Container[Any] = ()
    ) -> None:
        """The `features` are the first items, and are never consequents."""
        if not len(baskets.codes):
            raise InputError("there are no items to learn from", "give some baskets, or a table")
        if self.min_support is None:
            query = self._modest(baskets, most, ceiling)
        else:
            query = Query(baskets, float(str(self.min_support)), self.max_length, self.closed)
        search = query.search()
        self.closed_sets_ = query.mined(search) if self.closed else None
        sets = sets_for_rules(query, search) if self.closed else query.mined(search)
        first_head = sum(item in features for item in sets.items)
        self.associations_ = Associations(
            sets, self.min_confidence, self.min_lift, self.max_rules, first_head
        )

    def _modest(self, baskets: Baskets, most: int, ceiling: float) -> Query:
        """At `most` so many short sets, and shorter if their support would be over `ceiling`."""
        least = min(max(2, len(baskets) // 20), 5, len(baskets)) / len(baskets)
        for length in [self.max_length] if self.max_length else range(SHORT, 1, -1):
            query = Query(baskets, least, length, self.closed).limited_to(most)
            if query.min_support <= max(least, ceiling):
                break
        return query

    def _learn(self, sample: Sample, labels: NDArray[np.intp], weights: Floats) -> list[TableRule]:
        features, names = items_of(sample, self.layout), tuple(map(str, self.classes_))
        heads = categories(sample.target, names)
        columns = sample.columns | {
            sample.target: Column("text", codes=labels.astype(np.int32), values=names)
        }
        typical = np.quantile(np.bincount(labels), 0.5, method="lower") / sample.size
        baskets = baskets_of(Sample(columns, sample.size), features | heads)
        self._mine(baskets, _SETS_FOR_CLASSES, typical / 2, features)
        candidates = self._candidates(features, [*heads], is_weighted=bool(np.ptp(weights)))
        return cover(candidates, columns, labels, self.class_weights_, self.max_rules)

    def _candidates(
        self, features: Mapping[Any, Item], heads: list[str], is_weighted: bool
    ) -> list[TableRule]:
        """A weak rule for a weighty class may be worth having, so weights waive the confidence."""
        short = self.associations_.short
        short = replace(short, min_confidence=0) if is_weighted else short
        rules, items = short.informative.take(slice(_CANDIDATES)), short.frequent.items
        bodies = map(sorted, short.frequent.tree.members(rules.bodies))
        return [
            TableRule(tuple(features[items[code]].test for code in body), heads.index(items[head]))
            for body, head in zip(bodies, rules.heads.tolist(), strict=True)
            if body[-1] < short.first_head
        ]

    @property
    def itemsets_(self) -> Itemsets:
        return self.associations_.frequent if self.closed_sets_ is None else self.closed_sets_

    def _predictor(self) -> Any:
        """The decision list if there were labels, and else a recommender."""
        if "classes_" in vars(self):
            return super()
        found = self.itemsets_, self.associations_, self._layout()
        if self.items_ is None:
            return Recommender(*found)
        return RowRecommender(*found, self.items_, self.columns_)

    @property
    def rules_(self) -> Theory:
        rules: Theory = self._predictor().rules_
        return rules

    @property
    def report_(self) -> str:
        return str(self._predictor().report_)

    def predict(self, X: Any) -> Any:
        """The labels or else, for each basket or row, a list of likely items, surest first."""
        return self._predictor().predict(X)

    def explain(self, row: Any) -> Any:
        """The proof of a row's label or else, for each item that `predict` gives, its rule."""
        return self._predictor().explain(row)

    def _read(self, X: Any, y: Any = None) -> Sample:
        if isinstance(self._predictor(), Recommender):
            raise InputError("these rules were learned without labels", "give y to fit")
        return super()._read(X, y)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags

"""`AssociationRules`: which items go together, in baskets or in the rows of a table."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.fitting.column import Column
from mlrules.fitting.columns import name_of
from mlrules.fitting.settings import COUNT, FLAG, NONE, NOT_NEGATIVE, Allowed, either, one_of
from mlrules.language.errors import InputError
from mlrules.language.statements import Clause, Declaration
from mlrules.language.terms import Term, Var, chain
from mlrules.language.theory import Theory
from mlrules.statistical.associations.cover import cover
from mlrules.statistical.associations.items import Layout, baskets_of, items_of, one_hot
from mlrules.statistical.associations.itemsets import Itemsets
from mlrules.statistical.associations.listing import SHORT, Association, Associations
from mlrules.statistical.classifier import RuleClassifier
from mlrules.statistical.conditions import Condition, TableRule
from mlrules.statistical.explaining import as_table
from mlrules.statistical.rule_text import ROW, body_of, inputs_of, needs_of
from mlrules.statistical.sample import Sample, read_rows, read_sample
from mlrules.tables.baskets import Baskets
from mlrules.tables.names import predicate_name

_SETS, _SETS_FOR_CLASSES, _CANDIDATES = 20_000, 200_000, 3000
_TOO_COMMON = 0.9
_BASKET = Var("Basket")
_SHARE = Allowed("from 0 to 1", lambda value: NOT_NEGATIVE.holds(value) and value <= 1)
_SUPPORT = Allowed("a share above 0 and at most 1", lambda value: _SHARE.holds(value) and value > 0)
_NAME = either(Allowed("a column's name", lambda value: isinstance(value, str)), NONE)


class AssociationRules(RuleClassifier):
    """Frequent item sets and their rules. With `y`, a classifier made of the rules for its labels.

    Without `min_support`, it takes the lowest that gives a modest number of short sets.
    `conditions_` has the test for each item of a table, and is empty for baskets.
    """

    associations_: Associations
    conditions_: tuple[Condition, ...]
    max_rules_: int

    _ALLOWED: ClassVar[Mapping[str, Allowed]] = {
        "min_support": either(_SUPPORT, NONE),
        "min_confidence": _SHARE,
        "min_lift": NOT_NEGATIVE,
        "max_length": either(COUNT, NONE),
        "closed": FLAG,
        "max_rules": COUNT,
        "layout": one_of("auto", "baskets", "long", "table"),
        "transaction": _NAME,
        "item": _NAME,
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
    ) -> None:
        self.min_support, self.min_confidence, self.min_lift = min_support, min_confidence, min_lift
        self.max_length, self.closed, self.max_rules = max_length, closed, max_rules
        self.layout, self.transaction, self.item = layout, transaction, item

    def _fit(self, X: Any, y: Any) -> None:
        self.conditions_, self.max_rules_ = (), self.max_rules
        if y is not None or (isinstance(X, Sample) and X.y is not None):
            return super()._fit(X, y)
        layout = Layout(self.layout, self.transaction, self.item)
        baskets: Baskets | None
        if self.layout != "table" and (ticked := one_hot(X)):
            baskets, self.conditions_ = ticked
            self.columns_ = tuple(test.column for test in self.conditions_)
        elif (baskets := layout.plain_baskets(X)) is None:
            sample = read_sample(X)
            if layout.is_long(sample, name_of(X)):
                baskets = layout.long_baskets(X, sample.names)
            else:
                headers = X.columns if hasattr(X, "iloc") else ()
                items = items_of(sample, self.layout, headers)
                self.conditions_, self.columns_ = tuple(items.values()), sample.names
                self.left_out_, baskets = sample.left_out, baskets_of(sample, items)
        return self._mine(baskets, _SETS, _TOO_COMMON)

    def _mine(self, baskets: Baskets, most: int, ceiling: float, first_head: int = 0) -> None:
        if not len(baskets.codes):
            raise InputError("there are no items to learn from", "give some baskets, or a table")
        if self.min_support is None:
            sets = self._modest(baskets, most, ceiling)
        else:
            sets = Itemsets(baskets, float(str(self.min_support)), self.max_length, self.closed)
        len(sets)  # search now, so that it is `fit` that meets the limit
        self.associations_ = Associations(sets, self.min_confidence, self.min_lift, first_head)

    def _modest(self, baskets: Baskets, most: int, ceiling: float) -> Itemsets:
        """At `most` so many short sets, and shorter if their support would be over `ceiling`."""
        least = min(max(2, len(baskets) // 20), 5, len(baskets)) / len(baskets)
        for length in [self.max_length] if self.max_length else range(SHORT, 1, -1):
            sets = Itemsets(baskets, least, length, self.closed).limited_to(most)
            if sets.min_support <= max(least, ceiling):
                break
        return sets

    def _learn(self, sample: Sample, labels: NDArray[np.intp], weights: Floats) -> list[TableRule]:
        items, target = items_of(sample, self.layout), sample.target
        first, names = len(items), tuple(map(str, self.classes_))
        items |= {f"{target} = {n}": Condition(target, "text", values=(n,)) for n in names}
        columns = sample.columns | {
            target: Column("text", codes=labels.astype(np.int32), values=names)
        }
        typical = np.quantile(np.bincount(labels), 0.5, method="lower") / sample.size
        baskets = baskets_of(Sample(columns, sample.size), items)
        self._mine(baskets, _SETS_FOR_CLASSES, typical / 2, first)
        self.conditions_ = tests = tuple(items.values())
        short = self.associations_.short
        rules = short.informative.take(slice(_CANDIDATES))
        bodies = short.frequent.tree.members(rules.bodies)
        candidates = [
            TableRule(tuple(tests[code] for code in sorted(body)), head - first)
            for body, head in zip(bodies, rules.heads.tolist(), strict=True)
            if max(body) < first
        ]
        return cover(candidates, columns, labels, self.max_rules)

    @property
    def itemsets_(self) -> Itemsets:
        return self.associations_.itemsets

    @property
    def _classifies(self) -> bool:
        return self.associations_ is not None and "classes_" in vars(self)

    @property
    def _tests(self) -> dict[Any, Condition]:
        return dict(zip(self.itemsets_.baskets.items, self.conditions_, strict=False))

    @property
    def rules_(self) -> Theory:
        return super().rules_ if self._classifies else self._theory(self._best())

    @property
    def report_(self) -> str:
        from mlrules.render.associations import associations_report

        if self._classifies:
            return super().report_
        new = len(self.associations_.short.informative.heads)
        return associations_report(self.itemsets_, bool(self.conditions_), self._best(), new)

    def _best(self) -> list[Association]:
        short = self.associations_.short
        rules = short.informative.take(slice(self.max_rules_))
        return short.described(rules.take(short.best_first(rules)))

    def _theory(self, rules: Sequence[Association]) -> Theory:
        """Rules for `likely/2`, from the columns of a table or from `has(Basket, Item)`."""
        from mlrules.render.associations import figures_text

        tests, clauses = self._tests, []
        target = "likely_item" if any(t.column == "likely" for t in tests.values()) else "likely"
        for rule in rules:
            body = sorted(rule.antecedent, key=str)
            if tests:
                key, goals = ROW, body_of([tests[item] for item in body])
            else:
                key, goals = _BASKET, [Term("has", _BASKET, item) for item in body]
            head = Term(target, key, rule.consequent)
            clauses.append(Clause(head, chain(goals), citation=figures_text(rule)))
        inputs = inputs_of(tests[i] for r in rules for i in sorted(r.antecedent, key=str) if tests)
        given = inputs if tests else [Declaration("operational", Term("/", "has", 2))]
        return Theory([Declaration("target", Term("all", Term("/", target, 2))), *given, *clauses])

    def predict(self, X: Any) -> Any:
        """The labels or else, for each basket or row, a list of likely items, surest first."""
        if self._classifies:
            return super().predict(X)
        return [[rule.consequent for rule in rules] for rules in self._reasons(X)]

    def explain(self, row: Any) -> Any:
        """The proof of a row's label or else, for each item that `predict` gives, its rule."""
        if self._classifies:
            return super().explain(row)
        reasons = self._reasons(as_table(row) if self.conditions_ else [row])
        if len(reasons) != 1:
            raise InputError(f"explain takes one row, not {len(reasons):,}")
        return reasons[0]

    def _reasons(self, X: Any) -> list[list[Association]]:
        tests, short = self._tests, self.associations_.short
        if not tests:
            return [short.recommend(set(basket)) for basket in self._new_baskets(X)]
        found = []
        for basket in self._new_baskets(X):
            filled = {tests[item].column for item in basket if item in tests}
            rules = short.recommend(set(basket))
            found.append([rule for rule in rules if tests[rule.consequent].column not in filled])
        return found

    def _new_baskets(self, X: Any) -> Iterable[list[Any]]:
        tests, layout = self._tests, Layout(self.layout, self.transaction, self.item)
        if isinstance(X, list | tuple) and not (X and isinstance(X[0], Mapping)):
            if not (tests and self.layout == "table"):
                return Baskets.of(X)
        elif not tests:
            baskets = layout.plain_baskets(X)
            return layout.long_baskets(X, read_sample(X).names) if baskets is None else baskets
        elif isinstance(X, list | tuple):  # a record need only have the cells that are known
            rows = ({predicate_name(str(name)): cell for name, cell in row.items()} for row in X)
            X = [dict.fromkeys(self.columns_) | {"id": i} | row for i, row in enumerate(rows)]
        return baskets_of(read_rows(X, needs_of(tests.values()), self.columns_), tests)

    def _read(self, X: Any, y: Any = None) -> Sample:
        if not self._classifies:
            raise InputError("these rules were learned without labels", "give y to fit")
        return super()._read(X, y)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags

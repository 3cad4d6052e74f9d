"""What association rules without labels do: suggest the items that a basket or a row lacks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlrules.language.errors import InputError
from mlrules.language.statements import Clause, Declaration
from mlrules.language.terms import Term, Value, Var, chain
from mlrules.language.theory import Theory
from mlrules.statistical.associations.items import Item, Layout
from mlrules.statistical.associations.itemsets import Itemsets
from mlrules.statistical.associations.listing import Association, Associations
from mlrules.statistical.conditions import Condition, TableRule
from mlrules.statistical.explaining import as_table
from mlrules.statistical.rule_text import ROW, body_of, inputs_of, needs_of
from mlrules.statistical.sample import read_rows
from mlrules.tables.baskets import Baskets
from mlrules.tables.names import predicate_name

_BASKET = Var("Basket")


@dataclass(frozen=True)
class Recommender:
    """For baskets. `rules_` and `predict` both come from the best `associations`."""

    itemsets: Itemsets
    associations: Associations
    layout: Layout

    _NOUN = "baskets"

    @property
    def rules_(self) -> Theory:
        return self._theory("likely", _BASKET, [Declaration("operational", Term("/", "has", 2))])

    @property
    def report_(self) -> str:
        from mlrules.render.associations import associations_report

        new = len(self.associations.short.informative.heads)
        return associations_report(self.itemsets, self._NOUN, len(self.associations.best), new)

    def predict(self, X: Any) -> list[list[Any]]:
        return [[rule.consequent for rule in _surest(rules)] for rules in self._applying(X)]

    def explain(self, row: Any) -> list[Association]:
        found = [*self._applying(self._alone(row))]
        if len(found) != 1:
            raise InputError(f"explain takes one row, not {len(found):,}")
        return _surest(found[0])

    def _alone(self, row: Any) -> Any:
        return [row]

    def _theory(self, target: str, key: Var, given: Sequence[Declaration]) -> Theory:
        from mlrules.render.associations import figures_text

        clauses = (
            Clause(
                Term(target, key, rule.consequent),
                chain(self._goals(rule)),
                citation=figures_text(rule),
            )
            for rule in self.associations.best
        )
        return Theory([Declaration("target", Term("all", Term("/", target, 2))), *given, *clauses])

    def _goals(self, rule: Association) -> list[Value]:
        held = (Term("has", _BASKET, item) for item in sorted(rule.antecedent, key=str))
        return [*held, Term("\\+", Term("has", _BASKET, rule.consequent))]

    def _applying(self, X: Any) -> Iterable[list[Association]]:
        """For each basket, the rules that apply to it."""
        return self._matching(Baskets.of(X) if _are_lists(X) else self.layout.baskets(X))

    def _matching(self, baskets: Baskets) -> Iterator[list[Association]]:
        index: dict[Any, list[Association]] = {}
        for rule in self.associations.best:
            index.setdefault(min(rule.antecedent, key=str), []).append(rule)
        for basket in map(dict.fromkeys, baskets):
            near, held = (rule for item in basket for rule in index.get(item, ())), basket.keys()
            yield [rule for rule in near if held >= rule.antecedent and rule.consequent not in held]


@dataclass(frozen=True)
class RowRecommender(Recommender):
    """For the rows of a table with these `columns`."""

    items: Mapping[Any, Item]
    columns: tuple[str, ...]

    _NOUN = "rows"

    @property
    def rules_(self) -> Theory:
        target = "likely_item" if "likely" in self.columns else "likely"
        return self._theory(target, ROW, inputs_of(self._all_conditions()))

    def _alone(self, row: Any) -> Any:
        return as_table(row)

    def _conditions(self, rule: Association) -> tuple[Condition, ...]:
        tests = (self.items[item].test for item in sorted(rule.antecedent, key=str))
        return (*tests, self.items[rule.consequent].vacancy)

    def _all_conditions(self) -> list[Condition]:
        return [each for rule in self.associations.best for each in self._conditions(rule)]

    def _goals(self, rule: Association) -> list[Value]:
        return body_of(self._conditions(rule))

    def _applying(self, X: Any) -> Iterable[list[Association]]:
        if _are_lists(X) and self.layout.kind != "table":
            return self._unfilled(Baskets.of(X))
        if isinstance(X, list | tuple) and not _are_lists(X):  # a record may lack empty cells
            cells = ({predicate_name(str(name)): cell for name, cell in row.items()} for row in X)
            X = [dict.fromkeys(self.columns) | {"id": i} | row for i, row in enumerate(cells)]
        rows = read_rows(X, needs_of(self._all_conditions()), self.columns)
        found: list[list[Association]] = [[] for _ in range(rows.size)]
        for rule in self.associations.best:
            test = TableRule(self._conditions(rule), rule.consequent)
            for row in test.select(rows.columns, np.arange(rows.size)).tolist():
                found[row].append(rule)
        return found

    def _unfilled(self, baskets: Baskets) -> Iterator[list[Association]]:
        """For rows that are given as lists of their items."""
        for basket, rules in zip(baskets, self._matching(baskets), strict=True):
            filled = {self.items[item].test.column for item in basket if item in self.items}
            yield [rule for rule in rules if self.items[rule.consequent].test.column not in filled]


def _are_lists(X: Any) -> bool:
    return isinstance(X, list | tuple) and not (X and isinstance(X[0], Mapping))


def _surest(rules: list[Association]) -> list[Association]:
    """The surest rule for each consequent, surest first."""
    found: dict[Any, Association] = {}
    for rule in sorted(rules, key=lambda rule: (-rule.confidence, -rule.lift, -rule.baskets)):
        found.setdefault(rule.consequent, rule)
    return [*found.values()]

"""From class association rules to a decision list, by covering the rows as CBA does."""

from collections.abc import Sequence
from functools import cache, reduce
from operator import and_

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.fitting.column import Columns
from mlrules.statistical.conditions import Condition, TableRule
from mlrules.statistical.rule_lists.rows import as_rows

_LEAST_GAIN = 0.01  # of a row of average weight


def cover(
    candidates: Sequence[TableRule],
    columns: Columns,
    labels: NDArray[np.intp],
    weights: Floats,
    most: int,
) -> list[TableRule]:
    """Take the surest rule for the rows that are left, and end the list where it errs least.

    `weights` has one for each class.
    """

    @cache
    def passing(condition: Condition) -> int:
        return as_rows(condition.holds(columns[condition.column]))

    def rows_of(rule: TableRule) -> int:
        return reduce(and_, map(passing, rule.conditions), left)

    def sureness(rule: TableRule) -> float:
        """Precision, with some rows of doubt, so that few rules go a long way."""
        rows, label = rows_of(rule), int(rule.label)
        mass = sum(weight * (rows & alike).bit_count() for weight, alike in by_weight.items())
        return hits(rows, label) / (mass + doubt)

    def hits(rows: int, label: int) -> float:
        return worth[label] * (rows & classes[label]).bit_count()

    weights = weights / weights[labels].mean()
    worth: list[float] = weights.tolist()
    classes: list[int] = [as_rows(labels == label) for label in range(len(worth))]
    by_weight = {weight: as_rows(weights[labels] == weight) for weight in worth}
    left, right, best, chosen = as_rows(labels >= 0), 0.0, 0.0, []
    doubt: float = max(1, len(labels) / most / 10)
    rules: list[TableRule] = []
    while True:
        rest = [hits(left, label) for label in range(len(worth))]
        if right + max(rest) > best + _LEAST_GAIN:
            best, chosen = right + max(rest), [*rules, TableRule((), rest.index(max(rest)))]
        rule = max(candidates, key=sureness, default=None)
        if rule is None or not sureness(rule) or len(rules) + 1 >= most:
            return chosen
        rules.append(rule)
        right += hits(rows_of(rule), rule.label)
        left &= ~rows_of(rule)

"""From class association rules to a decision list, by covering the rows as CBA does."""

from collections.abc import Sequence
from functools import cache, reduce
from operator import and_

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.column import Columns
from mlrules.statistical.conditions import Condition, TableRule


def _bits(mask: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(mask).tobytes())


def cover(
    candidates: Sequence[TableRule], columns: Columns, labels: NDArray[np.intp], most: int
) -> list[TableRule]:
    """Take the surest rule for the rows that are left, and end the list where it errs least."""

    @cache
    def passing(condition: Condition) -> int:
        return _bits(condition.holds(columns[condition.column]))

    def rows_of(rule: TableRule) -> int:
        return reduce(and_, map(passing, rule.conditions), left)

    def sureness(rule: TableRule) -> float:
        """Precision, with some rows of doubt, so that few rules go a long way."""
        rows, label = rows_of(rule), int(rule.label)
        return (rows & classes[label]).bit_count() / (rows.bit_count() + doubt)

    classes: list[int] = [_bits(labels == label) for label in range(labels.max() + 1)]
    left, right, best, chosen = _bits(labels >= 0), 0, 0, []
    doubt: float = max(1, len(labels) / most / 10)
    rules: list[TableRule] = []
    while True:
        rest = [(left & rows).bit_count() for rows in classes]
        if right + max(rest) > best:
            best, chosen = right + max(rest), [*rules, TableRule((), rest.index(max(rest)))]
        rule = max(candidates, key=sureness, default=None)
        if rule is None or not sureness(rule) or len(rules) + 1 >= most:
            return chosen
        rules.append(rule)
        right += (rows_of(rule) & classes[rule.label]).bit_count()
        left &= ~rows_of(rule)

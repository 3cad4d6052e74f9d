"""`Condition` and `TableRule`: what the learners of rules find, as plain data."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import inf
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.column import Column, Columns, Kind, day_of


@dataclass(frozen=True)
class Condition:
    """A test of one cell: `low < cell =< high` or, for text, that it is one of `values`.

    If it `is_negated`, the other cells pass. Either way, an empty one passes only `if_missing`.
    If it `reads` columns, `column` is a predicate of the user's that rests on them: one that gives
    the row a value or, if it `is_truth`, one that is true or false of it.
    """

    column: str
    kind: Kind
    low: float = -inf
    high: float = inf
    values: tuple[str, ...] = ()
    is_negated: bool = False
    if_missing: bool = False
    reads: tuple[str, ...] = ()
    is_truth: bool = False

    @property
    def inputs(self) -> tuple[str, ...]:
        """The columns of the table on which it depends."""
        return self.reads or (self.column,)

    def holds(self, column: Column, rows: NDArray[np.intp] | None = None) -> NDArray[np.bool_]:
        """For each cell of `column`, or for those at `rows`."""
        if self.kind == "text":
            named = set(self.values)
            passes = [(value in named) != self.is_negated for value in column.values]
            codes = column.codes if rows is None else column.codes[rows]
            return np.array([*passes, self.if_missing])[codes]
        cells = column.numbers if rows is None else column.numbers[rows]
        low, high = _limit(self.low, cells), _limit(self.high, cells)
        passed: NDArray[np.bool_] = (cells > low) & (cells <= high)
        if self.is_negated or self.if_missing:
            return np.where(np.isnan(cells), self.if_missing, passed != self.is_negated)
        return passed

    @property
    def is_about_presence(self) -> bool:
        """Whether all cells that are not empty fare alike."""
        return not self.values and (self.low, self.high) == (-inf, inf)

    @property
    def passes_any_value(self) -> bool:
        return self.is_about_presence and self.is_negated == (self.kind == "text")

    def __invert__(self) -> Self:
        if self.kind != "text" and not self.is_negated and (self.low == -inf) != (self.high == inf):
            low, high = (self.high, inf) if self.low == -inf else (-inf, self.low)
            return replace(self, low=low, high=high, if_missing=not self.if_missing)
        return replace(self, is_negated=not self.is_negated, if_missing=not self.if_missing)

    def __and__(self, other: Self) -> Self:
        """One condition for two on the same column, which are not negated ranges."""
        both = replace(self, if_missing=self.if_missing and other.if_missing)
        if self.kind == "text":
            ours, theirs = set(self.values), set(other.values)
            if self.is_negated and other.is_negated:
                return replace(both, values=tuple(sorted(ours | theirs)))
            kept = (
                theirs - ours
                if self.is_negated
                else ours - theirs
                if other.is_negated
                else ours & theirs
            )
            return replace(both, values=tuple(sorted(kept)), is_negated=False)
        low, high = max(self.low, other.low), min(self.high, other.high)
        if low >= high or self.is_negated or other.is_negated:
            return replace(both, low=-inf, high=inf, is_negated=True)
        return replace(both, low=low, high=high)

    def __str__(self) -> str:
        if self.is_truth:
            return "not " * (self.values != ("true",)) + self.column
        if self.is_about_presence:
            return f"{self.column} is {'not ' * self.passes_any_value}missing"
        if self.kind == "text":
            listed = ", ".join(self.values)
            test = listed if len(self.values) == 1 else f"one of {listed}"
            words = f"{self.column} is {'not ' * self.is_negated}{test}"
        else:
            low, high = self._shown(self.low), self._shown(self.high)
            words = f"{self.column} > {low}" if self.high == inf else f"{self.column} ≤ {high}"
            words = f"{low} < {words}" if -inf < self.low < self.high < inf else words
            words = f"not {words}" if self.is_negated else words
        return words + " or missing" * self.if_missing

    def _shown(self, bound: float) -> str:
        return str(day_of(bound)) if self.kind == "date" and abs(bound) < inf else f"{bound:.15g}"


def _limit(bound: float, cells: NDArray[Any]) -> Any:
    """A cell of single precision means its shortest decimal, so 0.1 is not over 0.1."""
    if cells.dtype != np.float32:
        return bound
    near = np.float32(bound)
    return near if float(str(near)) <= bound else np.nextafter(near, np.float32(-inf))


def merged(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """The same conjunction, with one condition for each column as far as that can be."""
    found: dict[object, Condition] = {}
    for each in conditions:
        is_gap = each.kind != "text" and each.is_negated and not each.is_about_presence
        key = each if is_gap else each.column
        found[key] = found[key] & each if key in found and not is_gap else each
    return tuple(c for c in found.values() if not (c.passes_any_value and c.if_missing))


@dataclass(frozen=True)
class TableRule:
    """`support` is the training rows that the rule decides, and `correct` those with its label."""

    conditions: tuple[Condition, ...]
    label: Any
    support: int = 0
    correct: int = 0

    @property
    def precision(self) -> float:
        return self.correct / max(self.support, 1)

    def select(self, columns: Columns, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """Those of `rows` that meet every condition."""
        for condition in self.conditions:
            rows = rows[condition.holds(columns[condition.column], rows)]
        return rows

    def __str__(self) -> str:
        tests = " and ".join(map(str, self.conditions))
        return f"{self.label} if {tests}" if tests else f"otherwise {self.label}"

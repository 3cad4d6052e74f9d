"""`Column`: the cells of one column, as arrays."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

Kind = Literal["number", "date", "text"]


def day_of(days: float) -> date:
    return date(1970, 1, 1) + timedelta(int(days))


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, or days since 1970, with NaN for an empty cell; or text, as `codes` into `values`
    with -1 for an empty cell. In a column that `is_mixed`, some text stands for numbers.
    """

    kind: Kind
    numbers: NDArray[Any] = field(default_factory=lambda: np.zeros(0))
    codes: NDArray[np.int32] = field(default_factory=lambda: np.zeros(0, np.int32))
    values: tuple[str, ...] = ()
    is_mixed: bool = False
    locate: Callable[[int], str] = lambda row: f"the table, row {row + 1}"

    @classmethod
    def of_texts(cls, cells: Iterable[str | None], **rest: Any) -> Self:
        listed = [*cells]
        places = {cell: code for code, cell in enumerate(dict.fromkeys([None, *listed]), -1)}
        codes = np.fromiter(map(places.__getitem__, listed), np.int32, len(listed))
        return cls("text", codes=codes, values=(*map(str, [*places][1:]),), **rest)

    def __len__(self) -> int:
        return len(self.codes if self.kind == "text" else self.numbers)

    @property
    def is_empty(self) -> NDArray[np.bool_]:
        return self.codes < 0 if self.kind == "text" else np.isnan(self.numbers)

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """How many cells hold each of `values`."""
        return np.bincount(self.codes + 1, minlength=len(self.values) + 1)[1:]

    def cell(self, row: int) -> str | float | date | None:
        if self.kind == "text":
            return self.values[self.codes[row]] if self.codes[row] >= 0 else None
        if (number := float(str(self.numbers[row]))) != number:  # by text, 0.1 stays 0.1
            return None
        is_whole = number.is_integer() and abs(number) < 2**53
        return day_of(number) if self.kind == "date" else int(number) if is_whole else number

    def cells(self) -> list[str | float | date | None]:
        return [*map(self.cell, range(len(self)))]

    def take(self, rows: NDArray[Any]) -> Self:
        """The cells at some positions, or those that a mask selects."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        cells = (
            {"codes": self.codes[rows]} if self.kind == "text" else {"numbers": self.numbers[rows]}
        )
        return replace(self, locate=lambda row: self.locate(int(rows[row])), **cells)

    def respelt(self, respell: Callable[[str], str | None]) -> Self:
        """With each value changed, or emptied by None, and the values in order."""
        spelt = [*map(respell, self.values)]
        values = tuple(sorted({text for text in spelt if text is not None}))
        if values == self.values == tuple(spelt):
            return self
        places = {None: -1} | {text: place for place, text in enumerate(values)}
        codes = np.array([*map(places.get, spelt), -1], np.int32)[self.codes]
        return replace(self, codes=codes, values=values)


Columns = dict[str, Column]

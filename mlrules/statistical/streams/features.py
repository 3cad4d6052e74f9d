"""`Feature`: what a stream has shown so far of one column.

Every cell is kept as a float: a number, a day or the code of a category, and NaN if it is empty.
"""

import re
from dataclasses import dataclass, field
from datetime import date
from math import inf, nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.fitting.column import Column, Kind, day_of
from mlrules.learner import saved
from mlrules.statistical.bins import MAX_BINS, roundest
from mlrules.statistical.roles import is_identifier, why_incomparable
from mlrules.statistical.rule_text import constant
from mlrules.tables.keywords import respeller, unifier

EMPTY, OTHER, FIRST = 0, 1, 2  # The codes of no value, of unnamed categories, and of a first bin
CODES, RANGES = FIRST + MAX_BINS, 62
_CROWDED, _MOSTLY, _MAX_SPELLINGS = 0.1, 0.8, 2048
_NUMERAL = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?")
_EPOCH, _trimmed = day_of(0), respeller(())


class NotPlainError(Exception):
    """Only the reader of tables can tell what these cells mean, or what is wrong with them."""


def plain_cell(cell: Any, kind: Kind | None) -> Any:
    """`cell` as a float or as text, according to its column's `kind`, or None if it is empty."""
    sort = type(cell)
    if cell is None or (sort is float and cell != cell) or (sort is str and not cell):
        return None
    if kind == "text":
        if sort is str and cell.isprintable():
            return cell
        if sort in (bool, int):
            return str(cell).lower()
    elif kind == "number":
        if sort in (float, int, np.float64, np.int64) and -1e300 < cell < 1e300:
            return float(cell)
        if sort is str and _NUMERAL.fullmatch(cell):
            return float(cell)
    elif kind == "date" and sort is date:
        return float((cell - _EPOCH).days)
    raise NotPlainError


@saved
@dataclass(eq=False)
class Feature:
    """It has no `kind` until a cell is filled. `cuts` has the upper ends of its ranges but the
    last, `values` its categories as they came, and `spellings` the code of texts that it has met.
    """

    name: str
    kind: Kind | None = None
    is_reviewed: bool = False
    is_left_out: bool = False
    cuts: Floats = field(default_factory=lambda: np.zeros(0))
    values: list[str] = field(default_factory=list)
    spellings: dict[str, float] = field(default_factory=dict)

    @property
    def is_in_use(self) -> bool:
        return self.is_reviewed and not self.is_left_out

    def code(self, text: str) -> float:
        """The code of a category, which may be new."""
        if (code := self.spellings.get(text)) is None:
            if len(self.spellings) >= _MAX_SPELLINGS:
                self.spellings.clear()
            code = self.spellings[text] = self._look_up(text)
        return code

    def _look_up(self, given: str) -> float:
        text = _trimmed(given)
        if text is not None and not (self.is_left_out and len(self.values) == MAX_BINS):
            text = unifier([*self.values, text])(text)
        if text is None:
            return nan
        if text not in self.values:
            if len(self.values) == MAX_BINS:
                return OTHER
            self.values.append(text)
            if text.lower() in ("yes", "no", "是", "否"):  # beside these, `unknown` is empty
                self.spellings.clear()
        return FIRST + self.values.index(text)

    def encoded(self, column: Column) -> Floats:
        """New categories are numbered in the order of the rows."""
        if column.kind != "text":
            return column.numbers
        codes = [*map(self.spellings.get, column.values), nan]
        if None in codes:
            for place in dict.fromkeys(column.codes[column.codes >= 0].tolist()):
                codes[place] = self.code(column.values[place])
        return np.array(codes, np.float64).take(column.codes)

    def decoded(self, cells: Floats) -> Column:
        if self.kind != "text":
            return Column(self.kind or "number", cells)
        unnamed = max(self.values, default="") + "?"
        codes = np.fmax(cells, EMPTY).astype(np.int32) - OTHER
        return Column("text", codes=codes, values=(unnamed, *self.values))

    def become_text(self, cells: Floats) -> None:
        """Take the numbers so far, of which `cells` are changed in place, for categories."""
        self.kind, self.cuts = "text", np.zeros(0)
        cells[:] = [self.code(str(constant(cell))) if cell == cell else nan for cell in cells]

    def binned(self, cells: Floats) -> NDArray[Any]:
        if not self.is_in_use:
            return np.full(len(cells), EMPTY)
        if self.kind == "text":
            return np.fmax(cells, EMPTY)
        return np.where(cells == cells, self.cuts.searchsorted(cells) + FIRST, EMPTY)

    def review(self, cells: Floats, has_name: bool) -> bool:
        """Judge its use and its ranges by recent `cells`. True if its bins now mean other cells."""
        cells, was_in_use = cells[cells == cells], self.is_in_use
        if not len(cells):
            return False
        self.is_reviewed, self.is_left_out = True, self._is_useless(cells, has_name)
        is_recut = self.kind != "text" and self.is_in_use and self._recut(np.sort(cells))
        return is_recut or self.is_in_use != was_in_use

    def has_woken(self, cells: Floats) -> bool:
        """Whether recent `cells` are the first that are filled, or the first numbers to vary."""
        if not self.is_reviewed:
            return not np.isnan(cells).all()
        is_constant = self.kind != "text" and self.is_in_use and not len(self.cuts)
        return is_constant and bool(np.fmin.reduce(cells) < np.fmax.reduce(cells))

    def _is_useless(self, cells: Floats, has_name: bool) -> bool:
        if self.kind != "text":
            return has_name and is_identifier(self.name, self.decoded(cells), False)
        if np.count_nonzero(cells == OTHER) > _MOSTLY * len(cells):
            return True
        counts = np.bincount(cells.astype(np.intp))[FIRST:]
        values = tuple(self.values[code] for code in counts.nonzero()[0].tolist())
        column = Column(
            "text",
            codes=np.arange(len(values), dtype=np.int32).repeat(counts[counts > 0]),
            values=values,
        )
        return bool(why_incomparable(column)) or is_identifier(self.name, column, False)

    def _recut(self, cells: Floats) -> bool:
        """If one range has too many of the values. Half of the shares are of distinct values."""
        starts = np.flatnonzero(np.diff(cells, prepend=-inf))
        values = cells[starts]
        if np.bincount(self.cuts.searchsorted(values)).max() <= max(1, _CROWDED * len(values)):
            return False
        is_whole = not (values % 1).any()
        ends = np.arange(1, len(values))
        if len(values) > RANGES:
            ranks = starts / len(cells) + np.arange(len(values)) / len(values)
            ends = np.unique(ranks.searchsorted(np.linspace(0, ranks[-1], RANGES, False)[1:]))
        highs = values[ends]
        lows = np.append(values[0], highs[:-1]) / 2 + highs / 2
        self.cuts = np.unique(roundest(np.minimum(lows, values[ends - 1]), highs, is_whole))
        return True

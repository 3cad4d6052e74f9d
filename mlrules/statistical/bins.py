"""`Bins`: each cell as one byte, so that learners count rather than sort."""

from collections.abc import Iterable
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.fitting.column import Column, Columns
from mlrules.statistical.conditions import Condition

MAX_BINS = 254
_TENS = 10 ** np.arange(302.0)


class Bins:
    """`codes[j]` has a code below `sizes[j]` for a value, `sizes[j]` for an empty cell, and one
    more for a category too rare to name. `cuts[j]` has the upper ends of a number's bins but the
    last, and `values[j]` the categories.
    """

    def __init__(self, columns: Columns) -> None:
        self.names, self.kinds = [*columns], [column.kind for column in columns.values()]
        self.codes = np.empty((len(columns), len(next(iter(columns.values())))), np.uint8)
        self.cuts = [_cuts(column) for column in columns.values()]
        self.values: list[tuple[str, ...]] = []
        for codes, column, cuts in zip(self.codes, columns.values(), self.cuts, strict=True):
            if column.kind == "text":
                codes[:], values = _categories(column)
            else:  # NaN sorts after infinity
                ends = np.append(cuts, inf).astype(column.numbers.dtype)
                codes[:], values = _places(ends, column.numbers), ()
            self.values.append(values)
        self.is_ordered = np.array([kind != "text" for kind in self.kinds])
        lengths = [(len(c) + 1, len(v)) for c, v in zip(self.cuts, self.values, strict=True)]
        self.sizes = np.where(self.is_ordered, *np.array(lengths).T)

    def between(self, j: int, first: int, last: int, if_missing: bool = False) -> Condition:
        """The code of column `j` is from `first` to `last`."""
        cuts = self.cuts[j]
        low = float(cuts[first - 1]) if first > 0 else -inf
        high = float(cuts[last]) if last < len(cuts) else inf
        return Condition(self.names[j], self.kinds[j], low, high, if_missing=bool(if_missing))

    def among(
        self, j: int, codes: Iterable[int], if_missing: bool = False, is_negated: bool = False
    ) -> Condition:
        values = tuple(self.values[j][code] for code in sorted(codes))
        return Condition(
            self.names[j], "text", -inf, inf, values, bool(is_negated), bool(if_missing)
        )


def _places(ends: NDArray[Any], cells: NDArray[Any]) -> NDArray[Any]:
    """`searchsorted`, which whole numbers of a short range do sooner by a table."""
    low, high = cells.min(), cells.max()
    if (
        0 <= low <= high < min(len(cells), 2**20)
        and ((whole := cells.astype(np.intp)) == cells).all()
    ):
        return ends.searchsorted(np.arange(high + 1)).astype(np.uint8)[whole]
    return ends.searchsorted(cells)


def _categories(column: Column) -> tuple[NDArray[np.uint8], tuple[str, ...]]:
    counts = column.counts
    named = np.sort(np.argsort(-counts, kind="stable")[: min(MAX_BINS, np.count_nonzero(counts))])
    codes = np.full(len(counts) + 1, len(named) + 1, np.uint8)
    codes[named], codes[-1] = np.arange(len(named)), len(named)
    return codes[column.codes], tuple(column.values[code] for code in named)


def _cuts(column: Column) -> Floats:
    """A round number in each gap between values or, if they are many, in each of equal shares."""
    cells = np.sort(column.numbers)
    cells = cells[: cells.searchsorted(inf)].astype(np.float64)
    values = cells[np.diff(cells, prepend=-inf) > 0]
    if len(values) < 2:
        return np.zeros(0)
    is_whole = not (values % 1).any()
    if len(values) > MAX_BINS:  # half of the shares are of cells, and half of distinct values
        ranks = cells.searchsorted(values) / len(cells) + np.arange(len(values)) / len(values)
        ends = values[np.unique(ranks.searchsorted(np.linspace(0, ranks[-1], MAX_BINS)))]
        return roundest(ends[:-1], ends[1:], is_whole)
    margins = np.diff(values) / 10
    cuts = roundest(values[:-1] + margins, values[1:] - margins, is_whole)
    return np.where((cuts >= values[:-1]) & (cuts < values[1:]), cuts, values[:-1])


def roundest(lows: NDArray[Any], highs: NDArray[Any], is_whole: bool = False) -> Floats:
    """For each range from a low to below a high, its number with the fewest digits."""
    powers = np.clip(np.floor(np.log10(np.fmax(highs - lows, 1e-300))), -20, 300)[:, None]
    powers, fives = powers.astype(np.intp) + np.array([1, 0, 0, -1, -1]), np.array([1, 5, 1, 5, 1])
    up, down = _TENS.take(powers, mode="clip"), _TENS.take(-powers, mode="clip")
    middles = (lows / 2 + highs / 2)[:, None]
    near = np.round(middles / up * down / fives) * fives * up / down + 0.0
    fits = (near >= lows[:, None]) & (near < highs[:, None])
    cuts = np.where(fits.any(axis=1), near[np.arange(len(near)), fits.argmax(axis=1)], lows)
    return np.asarray(np.floor(cuts) if is_whole else cuts)

"""The training rows of a rule list, and the tests that can be put to them.

A set of rows is an integer with a bit for each row, so that a whole list is judged in microseconds.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from math import comb, log2
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.statistical.bins import Bins
from mlrules.statistical.conditions import Condition

Rows: TypeAlias = int

_CACHED_BYTES = 100_000_000
_THRESHOLD_SHARE = 0.5  # neighbouring thresholds are nearly the same test, so a choice costs less
_SET_SHARE = 1.25  # a set is picked to fit the rows, and is harder to read
OR_EMPTY = 3.0  # the bits of "or missing"


class Test(NamedTuple):
    """It passes the rows whose code in the `column` is one of `codes`."""

    column: int
    codes: frozenset[int]


Tests: TypeAlias = tuple[Test, ...]


def as_rows(mask: NDArray[np.bool_]) -> Rows:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def positions(rows: Rows) -> NDArray[np.intp]:
    packed = np.frombuffer(rows.to_bytes((rows.bit_length() + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, bitorder="little").view(np.bool_).nonzero()[0]


class Examples:
    """Binned rows, shuffled so that the first few of any set are a fair sample of it.

    Weights are scaled to add up to the number of equal rows that would be as much evidence.
    `present` has the codes that a test of each column may pass: no empty cell, if it is `derived`.
    """

    def __init__(
        self,
        bins: Bins,
        labels: NDArray[np.intp],
        weights: Floats,
        generator: np.random.Generator,
        derived: Iterable[int] = (),
    ) -> None:
        order, weights = generator.permutation(len(labels)), weights / weights.max()
        self.bins, self.size = bins, len(order)
        self.codes: NDArray[np.uint8] = bins.codes.take(order, axis=1)
        self.weights: Floats = weights[order] * (weights.sum() / np.square(weights).sum())
        self.all: Rows = as_rows(self.weights > 0)
        labels = labels[order]
        self.classes = [as_rows(labels == label) & self.all for label in range(labels.max() + 1)]
        self._alike = [(float(w), as_rows(self.weights == w)) for w in np.unique(self.weights)]
        self.is_weighted = len(self._alike) > 1
        self.present = [np.flatnonzero(np.bincount(codes)) for codes in self.codes]
        for column in derived:
            filled = np.setdiff1d(self.present[column], [bins.sizes[column]])
            self.present[column] = filled if len(filled) else self.present[column]
        cached = lru_cache(_CACHED_BYTES * 8 // self.size)
        self.passing: Callable[[Test], Rows] = cached(self._passing)
        self.covered: Callable[[Tests], Rows] = cached(self._covered)
        self.bits: Callable[[Test], float] = lru_cache(None)(self._bits)

    def weight(self, rows: Rows) -> float:
        if not self.is_weighted:
            return rows.bit_count()
        return sum(weight * (rows & alike).bit_count() for weight, alike in self._alike)

    def filled(self, test: Test) -> Test:
        """`test` without "or missing"."""
        codes = test.codes - {int(self.bins.sizes[test.column])}
        return Test(test.column, codes or test.codes)

    def common(self, ours: Tests, theirs: Tests) -> Tests:
        """The tests that pass the rows of both: a union of sets, or the looser of two bounds."""
        joined = (
            Test(a.column, a.codes | b.codes)
            for a in ours
            for b in theirs
            if a.column == b.column
            and (not self.bins.is_ordered[a.column] or a.codes <= b.codes or b.codes <= a.codes)
        )
        return tuple({t: None for t in joined if len(t.codes) < len(self.present[t.column])})

    def condition(self, test: Test) -> Condition:
        """`test` in the table's own terms, naming as few categories as it can."""
        bins, column = self.bins, test.column
        empty = int(bins.sizes[column])
        codes, if_missing = test.codes - {empty}, empty in test.codes
        if bins.is_ordered[column]:
            if not codes:
                return ~bins.between(column, 0, empty - 1)
            return bins.between(column, min(codes), max(codes), if_missing)
        others = {*self.present[column].tolist()} - codes - {empty}
        rare = empty + 1
        is_negated = rare in codes or (rare not in others and len(others) < len(codes) > 1)
        return bins.among(column, others if is_negated else codes, if_missing, is_negated)

    def set_bits(self, column: int, named: int) -> float:
        """What it takes to pick a column of categories, and so many of its values."""
        values = len(self.present[column])
        choices = comb(values, named) if values > 2 else 1
        return log2(len(self.codes)) + 1 + _SET_SHARE * log2(choices)

    def bound_bits(self, column: int) -> float:
        """What it takes to pick a column of numbers, and a threshold."""
        places = max(self.bins.sizes[column] - 1, 1)
        return log2(len(self.codes)) + 1 + _THRESHOLD_SHARE * log2(places)

    def _covered(self, tests: Tests) -> Rows:
        rows = self.all
        for test in tests:
            rows &= self.passing(test)
        return rows

    def _passing(self, test: Test) -> Rows:
        table = bytearray(256)
        for code in test.codes:
            table[code] = 1
        cells = self.codes[test.column].tobytes().translate(table)
        return as_rows(np.frombuffer(cells, np.bool_))

    def _bits(self, test: Test) -> float:
        """The length of the description of `test`."""
        column, codes = test
        empty = int(self.bins.sizes[column])
        if not self.bins.is_ordered[column]:
            is_mixed = empty in codes and len(codes) > 1
            return self.set_bits(column, len(codes)) + OR_EMPTY * is_mixed
        if not (values := codes - {empty}) or len(values) == empty:
            return self.bound_bits(column)
        bounds = (min(values) > 0) + (max(values) < empty - 1)
        return bounds * self.bound_bits(column) + OR_EMPTY * (empty in codes)

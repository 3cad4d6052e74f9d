"""Trainable thresholds: while they move, each is a sigmoid unit over the rank of its number."""

from collections.abc import Sequence

import numpy as np

from mlrules.fitting.arrays import Floats
from mlrules.fitting.column import Column, Columns
from mlrules.hybrid.kbann.cells import round_between
from mlrules.hybrid.kbann.circuit import ABSENT, COMPARISONS, Circuit, Test
from mlrules.language.terms import Value


class Scale:
    """Ranks, from 0 to 1 and rising towards passing, make a threshold's steps the same in any unit.

    `margins` has each row's rank above the threshold's.
    """

    def __init__(self, test: Test, column: Column) -> None:
        self._test, self._kind, cells = test, column.kind, column.numbers
        is_known = np.isfinite(cells)
        values, places, counts = np.unique(
            test.direction * cells[is_known], return_inverse=True, return_counts=True
        )
        self._values = test.direction * values
        self._failing = int((~COMPARISONS[test.relation](self._values, test.value)).sum())
        ranks = np.cumsum(counts) - counts / 2 - counts[: self._failing].sum()
        self._ranks = ranks / max(counts.sum(), 1)
        self.margins = np.where(cells == ABSENT, -2.0, 0.0)
        self.margins[is_known] = self._ranks[places]

    def bound(self, shift: float) -> Value:
        """The threshold that passes the rows whose margin is over `-shift`."""
        failing = int((self._ranks + shift <= 0).sum())
        if failing == self._failing or len(self._values) < 2:
            return self._test.value
        beyond = np.pad(self._values, 1, "reflect", reflect_type="odd")
        fails, passes = beyond[failing : failing + 2]
        is_strict = self._test.relation in ("<", ">")
        excluded, included = (passes, fails) if is_strict else (fails, passes)
        return round_between(excluded, included, self._kind)

    def best(self, gains: Floats) -> Value:
        """The threshold with which the rows gain most, if each has its `gains` by passing."""
        margins, places = np.unique(self.margins, return_inverse=True)
        passing = np.append(np.bincount(places, gains)[::-1].cumsum()[::-1], 0)
        failed = np.append(-1, margins)[passing == passing.max()]  # the highest that fails
        return self.bound(-failed[abs(failed).argmin()])


class Thresholds:
    def __init__(self, circuit: Circuit, columns: Columns) -> None:
        self._movable, self._tests = circuit.movable, len(circuit.tests)
        tests = [circuit.tests[index] for index in circuit.movable]
        self._scales = [Scale(test, columns[test.column]) for test in tests]

    @property
    def margins(self) -> Floats:
        return np.column_stack([scale.margins for scale in self._scales])

    def bounds(self, shifts: Floats) -> list[float]:
        return [*map(Scale.bound, self._scales, shifts)]

    def softened(self, given: Sequence[Floats], gain: float, biases: Floats) -> list[Floats]:
        """With a first layer that turns margins into truths, which the others then read."""
        first = np.zeros((self._tests + 1, len(biases)))
        first[self._movable, np.arange(len(biases))], first[-1] = gain, biases
        rest = [np.insert(m, [self._tests] * len(biases), m[self._movable], axis=0) for m in given]
        for matrix in rest:
            matrix[self._movable] = 0
        return [first, *rest]

    def hardened(self, given: Sequence[Floats]) -> list[Floats]:
        """The inverse of `softened`."""
        units = slice(self._tests, self._tests + len(self._movable))
        rest = [np.delete(matrix, units, axis=0) for matrix in given[1:]]
        for matrix, soft in zip(rest, given[1:], strict=True):
            matrix[self._movable] = soft[units]
        return rest

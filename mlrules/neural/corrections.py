"""The epochs of a perceptron. A unit is a row of weights, and then its threshold."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.fitting.kernels import Kernel

MAX_TRACE = 1000
_MAX_TRACE_CELLS = 1_000_000
_Counts = NDArray[np.int64]


class Training:
    """`desired` has a column for each unit."""

    def __init__(
        self,
        rows: Floats,
        desired: NDArray[np.bool_],
        start: Floats,
        rule: str,
        rate: float | None,
        epochs: int,
    ) -> None:
        self._rows, self._desired, self._rule = rows, desired, rule
        self._is_delta = rule == "delta"
        self._rate = rate or (0.2 / (1 + (rows**2).sum(axis=1).max()) if self._is_delta else 1.0)
        count = desired.shape[1]
        self.units = np.tile(start, (count, 1))
        self._start, self._pocket = start, self.units.copy()
        self._pocket_errors = np.full(count, len(rows) + 1)
        self._aged, self._steps = np.zeros_like(self.units), 0
        self._active, self._errors = np.arange(count), np.zeros(count, np.int64)
        self._visited = {self.units.tobytes()}
        self._has_cycled = False
        self._trace = np.empty((min(MAX_TRACE, _MAX_TRACE_CELLS // len(start)), 3 + len(start)))
        self._traced = 0
        self._epoch = _epoch.sized(rows.size * count * epochs)

    @property
    def is_over(self) -> bool:
        return not len(self._active)

    def run_epoch(self, epoch: int, order: _Counts) -> int:
        """Present the rows in `order` to the units that still err, and count their errors."""
        errors = np.zeros_like(self._errors)
        survivors = self.units.copy() if self._rule == "pocket" else self.units[:0]
        indices = order.astype(np.uintp), self._active.astype(np.uintp)  # spares tests of the sign
        with np.errstate(all="ignore"):
            self._traced = self._epoch(
                *(self._rows, self._desired, *indices, self.units, self._aged),
                *(survivors, errors, self._trace, self._traced),
                *(epoch, self._steps, float(self._rate), self._is_delta),
            )
        self._steps += len(order)
        self._errors += errors
        if self._rule == "pocket":
            for candidates in (survivors, self.units):
                wrong = self._wrong(candidates)
                is_better = wrong < self._pocket_errors
                self._pocket[is_better] = candidates[is_better]
                self._pocket_errors[is_better] = wrong[is_better]
        if not self._is_delta:
            self._active = np.flatnonzero(errors)
            self._has_cycled |= (state := self.units.tobytes()) in self._visited
            if len(self._visited) * self.units.size < _MAX_TRACE_CELLS:
                self._visited.add(state)
        return int(errors.sum())

    def result(self) -> Floats:
        """The rule `auto` is the last weights if they are right, and else the average."""
        if self._rule == "averaged" or (self._rule == "auto" and not self.has_converged):
            return self.units - self._aged / self._steps
        return self._pocket if self._rule == "pocket" else self.units

    @cached_property
    def has_converged(self) -> bool:
        """To be asked only after the last epoch."""
        return not self._wrong(self.units).any()

    def widest_margin(self) -> float:
        """What no boundary can exceed, since each correction moves a unit along any that separates
        the rows by its margin at least. It is 0 if a unit came back to earlier weights.
        """
        if self._is_delta or self.is_over:
            return float("inf")
        return 0.0 if self._has_cycled else float(self._margins().min())

    def hardest(self) -> int:
        """The unit that `widest_margin` speaks of, or else the one with the most errors."""
        if self._is_delta or self.is_over:
            return int(self._wrong(self.units).argmax())
        return int(self._active[self._margins().argmin()])

    def _margins(self) -> Floats:
        moved = np.linalg.norm(self.units - self._start, axis=1)[self._active]
        return np.asarray(moved / (self._rate * self._errors[self._active]))

    def corrections(self) -> Floats:
        """For each: the unit, the epoch, the row, and then the unit's weights and threshold."""
        return self._trace[: self._traced].copy()

    def _wrong(self, units: Floats) -> Any:
        return ((self._rows @ units[:, :-1].T > units[:, -1]) != self._desired).sum(axis=0)


@Kernel
def _epoch(
    rows: Floats,
    desired: NDArray[np.bool_],
    order: NDArray[np.uintp],
    active: NDArray[np.uintp],
    units: Floats,
    aged: Floats,
    survivors: Floats,
    errors: _Counts,
    trace: Floats,
    traced: int,
    epoch: int,
    steps: int,
    rate: float,
    is_delta: bool,
) -> int:
    """`aged` sums each change times its step, which gives the average weights without a pass for
    each row. `survivors`, unless it is empty, gets the weights that were right for longest.
    """
    width = rows.shape[1]
    erred, longest = np.zeros(len(units), np.int64), np.zeros(len(units), np.int64)
    nets, last = np.zeros(len(units)), len(active) - 1
    for step, row in enumerate(order):
        for first in range(0, len(active), 4):  # four sums share each input that is loaded
            a, b = active[first], active[min(first + 1, last)]
            c, d = active[min(first + 2, last)], active[min(first + 3, last)]
            net_a = net_b = net_c = net_d = 0.0
            for i in range(width):
                x = rows[row, i]
                net_a, net_b = net_a + units[a, i] * x, net_b + units[b, i] * x
                net_c, net_d = net_c + units[c, i] * x, net_d + units[d, i] * x
            nets[a], nets[b], nets[c], nets[d] = net_a, net_b, net_c, net_d
        for unit in active:
            net = nets[unit] - units[unit, width]
            is_wrong = (net > 0) != desired[row, unit]
            if not (is_wrong or is_delta):
                continue
            errors[unit] += is_wrong
            sign = 2.0 * desired[row, unit] - 1
            if len(survivors) and step - erred[unit] > longest[unit]:
                longest[unit] = step - erred[unit]
                for i in range(width + 1):
                    survivors[unit, i] = units[unit, i]
            erred[unit] = step
            change = rate * (sign - net if is_delta else sign)
            late = (steps + step) * change
            for i in range(width):
                units[unit, i] += change * rows[row, i]
            for i in range(width):
                aged[unit, i] += late * rows[row, i]
            units[unit, width] -= change
            aged[unit, width] -= late
            if traced < len(trace):
                trace[traced, 0], trace[traced, 1], trace[traced, 2] = unit, epoch, row
                for i in range(width + 1):
                    trace[traced, 3 + i] = units[unit, i]
                traced += 1
    return traced

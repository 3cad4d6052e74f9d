"""How the states of a Hopfield network change, one unit at a time or all at once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.fitting.kernels import Kernel
from mlrules.neural.energy import energies

Order = NDArray[np.intp]


@dataclass(frozen=True)
class Recall:
    """`states` has the probe and the result of each sweep that changed it. `energies` has the
    energy of the probe and after each change: of one unit, or of all if they update together.
    """

    state: Floats
    outcome: Literal["stable", "cycle", "limit"]
    states: Floats = field(repr=False)
    energies: Floats = field(repr=False)


class Dynamics(NamedTuple):
    """A unit goes to 1 if its input is over its threshold and to `off` if under, and else stays.

    A difference within `tolerance` is a tie. A unit that is midway goes to `off` on a tie.
    """

    weights: Floats
    thresholds: Floats
    off: float
    tolerance: float
    is_synchronous: bool

    def step(self, states: Floats) -> Floats:
        """The states after all units update at once."""
        fields = states @ self.weights
        fields -= self.thresholds
        is_on = (fields > self.tolerance) | ((fields >= -self.tolerance) & (states == 1))
        return np.asarray(is_on * (1 - self.off) + self.off)

    def settle(self, states: Floats, orders: Iterable[Order]) -> None:
        """Update each row in place until it is stable or in a cycle, or `orders` run out."""
        for _ in self._sweeps(states, orders):
            pass

    def trace(self, probe: Floats, orders: Iterable[Order]) -> Recall:
        state, states = probe[None].copy(), [probe]
        levels = [float(energies(probe, self.weights, self.thresholds))]
        for order in self._sweeps(state, orders):
            if (state[0] != states[-1]).any():
                levels += self._descent(states[-1], state[0], order, levels[-1])
                states.append(state[0].copy())
        outcome: Literal["stable", "cycle", "limit"] = "limit"
        if (self.step(state) == state).all():
            outcome = "stable"
        elif len(states) > 2 and (states[-1] == states[-3]).all():
            outcome = "cycle"
        return Recall(state[0], outcome, np.array(states), np.array(levels))

    def _descent(self, before: Floats, after: Floats, order: Order, level: float) -> list[float]:
        """The energy after each change of a sweep that began at `level`."""
        if self.is_synchronous:
            return [float(energies(after, self.weights, self.thresholds))]
        state, levels = before.copy(), []
        for unit in order[before[order] != after[order]]:
            net = self.weights[unit] @ state - self.thresholds[unit]
            level -= (after[unit] - state[unit]) * net
            state[unit] = after[unit]
            levels.append(level)
        return levels

    def _sweeps(self, states: Floats, orders: Iterable[Order]) -> Iterator[Order]:
        return (self._together if self.is_synchronous else self._in_turn)(states, orders)

    def _together(self, states: Floats, orders: Iterable[Order]) -> Iterator[Order]:
        """With symmetric weights no cycle is longer than two, so two states are remembered."""
        rows, now = np.arange(len(states)), states.copy()
        before = now
        for order in orders:
            states[rows] = after = self.step(now)
            yield order
            is_moving = (after != now).any(axis=1) & (after != before).any(axis=1)
            if not is_moving.any():
                return
            rows, before, now = rows[is_moving], now[is_moving], after[is_moving]

    def _in_turn(self, states: Floats, orders: Iterable[Order]) -> Iterator[Order]:
        fields = states @ self.weights
        fields -= self.thresholds
        is_moving = np.ones(len(states), np.bool_)
        sweep = _sweep.sized(states.size * (4 + len(self.weights) / 4))
        for order in orders:
            sweep(states, fields, is_moving, self.weights, order, self.off, self.tolerance)
            yield order
            if not is_moving.any():
                return


@Kernel
def _sweep(
    states: Floats,
    fields: Floats,
    is_moving: NDArray[np.bool_],
    weights: Floats,
    order: Order,
    off: float,
    tolerance: float,
) -> None:
    """`fields` follows the states, so a unit that does not change costs one comparison."""
    for row in range(len(states)):
        if not is_moving[row]:
            continue
        is_moving[row] = False
        state, net = states[row], fields[row]
        for unit in order:
            is_on = net[unit] > (-tolerance if state[unit] == 1 else tolerance)
            change = off + is_on * (1 - off) - state[unit]
            if change != 0:
                is_moving[row] = True
                state[unit] += change
                links = weights[unit]
                for other in range(len(net)):
                    net[other] += change * links[other]

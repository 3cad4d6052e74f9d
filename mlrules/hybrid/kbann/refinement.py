"""Reading a network back: the circuit nearest to the theory that says what the network says.

A unit's weights suggest small whole ones for its gate. Among those, each gate in turn takes the
ones with which the whole circuit agrees best with the network, less a price for each edit.
Last, the real rows settle the thresholds, and an edit that they do not bear out is taken back.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.fitting.column import Columns
from mlrules.hybrid.kbann.network import RuleNetwork
from mlrules.hybrid.kbann.thresholds import Scale

_PRICE = 0.002  # of an edit, as a share of the rows
_HEAVIEST, _LINKS, _SWEEPS = 3, 24, 4


class Count(NamedTuple):
    """A gate: true where `signals @ weights >= least`."""

    weights: Floats
    least: float

    @property
    def needed(self) -> int:
        """How many of its conditions must hold."""
        return int(self.least - self.weights[self.weights < 0].sum())


class Refinement(NamedTuple):
    counts: list[Count]
    thresholds: list[float]


def searched(network: RuleNetwork, columns: Columns, is_late: Callable[[], bool]) -> "Search":
    """The better of two searches: from the theory, and from each gate imitating its unit."""
    searches = Search(network, columns, is_late), Search(network, columns, is_late)
    searches[1].imitate()
    for search in searches:
        search.improve()
    return max(searches, key=Search.merit)


class Search:
    def __init__(self, network: RuleNetwork, columns: Columns, is_late: Callable[[], bool]) -> None:
        self._network, self._columns, self._is_late = network, columns, is_late
        self._circuit = circuit = network.circuit
        self._tests = len(circuit.tests)
        truths = network.truths(columns)
        self._worth = network.shares(truths) / len(truths) / _PRICE
        self._activations = network.activations(truths)
        self._signals = np.array(self._activations.T, np.float32)
        self._given = [*map(Count, circuit.weights.T, circuit.least)]
        self._open: list[int] = np.flatnonzero(circuit.links().any(axis=0)).tolist()
        self.counts, self.thresholds = [*self._given], [*network.thresholds]
        for gate in range(len(self.counts)):
            self._signals[self._tests + gate] = self._truth(gate)

    def merit(self) -> float:
        edits = np.sum([self._edits(gate, *self.counts[gate]) for gate in self._open])
        moved = np.not_equal(self.thresholds, self._circuit.bounds).sum()
        return float(self._agreement().sum() - edits - moved)

    def imitate(self) -> None:
        for gate in self._open:
            margins = self._activations[:, self._tests + gate] - 0.5
            self._refit(gate, 2 * margins / len(margins) / _PRICE)

    def improve(self) -> None:
        for _ in range(_SWEEPS):
            before = self.merit()
            for gate in self._open:
                self._refit(gate, self._gains(self._tests + gate))
            self._restore_thresholds()
            if self.merit() <= before:
                break

    def borne_out(self, labels: NDArray[np.intp]) -> Refinement:
        """With only the edits that put more of the first rows right, by their `labels`."""
        for _ in range(2 if len(labels) else 0):  # one edit may leave an earlier one idle
            for place in range(len(self.thresholds)):
                self._settle(place, labels)
            for gate in self._open:
                self._take_back(gate, labels)
            for place, given in enumerate(self._circuit.bounds):
                moved, right = self.thresholds[place], self._right(labels)
                self._move(place, given)
                if _is_evident(right - self._right(labels), 1):
                    self._move(place, moved)
        return Refinement(self.counts, self.thresholds)

    def _take_back(self, gate: int, labels: NDArray[np.intp]) -> None:
        """A gate's edits, if moving its own thresholds does about as well."""
        learned, bounds, right = self.counts[gate], [*self.thresholds], self._right(labels)
        own = np.flatnonzero(self._given[gate].weights[self._circuit.movable]).tolist()
        self._recount(gate, self._given[gate])
        for place in own:
            self._settle(place, labels)
        if _is_evident(right - self._right(labels), 1):
            self._recount(gate, learned)
            for place in own:
                self._move(place, bounds[place])

    def _right(self, labels: NDArray[np.intp]) -> Floats:
        return np.asarray(self.classes()[: len(labels)] == labels, np.float64)

    def _settle(self, place: int, labels: NDArray[np.intp]) -> None:
        """Weak links may have done a threshold's work in the network, and less exactly."""
        signal, bound = self._circuit.movable[place], self.thresholds[place]
        test, before = self._circuit.tests[signal], self._right(labels)
        self._set(signal, 0)
        without = self._right(labels)
        self._set(signal, 1)
        real = self._columns[test.column].take(np.arange(len(labels)))
        self._move(place, Scale(test, real).best(self._right(labels) - without))
        gains = self._right(labels) - before
        if not (_is_evident(gains, 2) if bound == test.value else gains.sum() > 0):
            self._move(place, bound)

    def _recount(self, gate: int, count: Count) -> None:
        self.counts[gate] = count
        self._set(self._tests + gate, self._truth(gate))

    def _move(self, place: int, bound: float) -> None:
        signal, self.thresholds[place] = self._circuit.movable[place], bound
        self._set(signal, replace(self._circuit.tests[signal], value=bound).truth(self._columns))

    def _truth(self, gate: int) -> Floats:
        weights, least = self.counts[gate]
        read = np.flatnonzero(weights)
        return np.asarray(weights[read] @ self._signals[read] >= least, np.float64)

    def _set(self, signal: int, truths: Floats | float) -> None:
        """Change one signal, and the gates above it."""
        self._signals[signal], changed = truths, [signal]
        for gate in range(max(signal + 1 - self._tests, 0), len(self.counts)):
            if self.counts[gate].weights[changed].any():
                self._signals[self._tests + gate] = self._truth(gate)
                changed.append(self._tests + gate)

    def classes(self) -> NDArray[np.intp]:
        """The output that the circuit gives each row."""
        outputs = self._signals[self._circuit.outputs]
        return np.asarray(outputs.argmax(axis=0) if len(outputs) > 1 else outputs[0], np.intp)

    def _agreement(self) -> Floats:
        """For each row, the network's belief in the class that the circuit gives."""
        return np.asarray(self._worth[np.arange(len(self._worth)), self.classes()])

    def _gains(self, signal: int) -> Floats:
        """What each row gains by a signal's being true. The signal is left to be set again."""
        self._set(signal, 0)
        without = self._agreement()
        self._set(signal, 1)
        return self._agreement() - without

    def _restore_thresholds(self) -> None:
        for place, given in enumerate(self._circuit.bounds):
            if (moved := self.thresholds[place]) != given:
                before = self._agreement().sum()
                self._move(place, given)
                if self._agreement().sum() + 1 < before:
                    self._move(place, moved)

    def _refit(self, gate: int, gains: Floats) -> None:
        """Start from the best of some guesses, and change one weight at a time while that pays."""
        if self._is_late():
            self._recount(gate, self.counts[gate])
            return
        trained, given = self._network.weights[:-1, gate], self._given[gate].weights
        strongest = np.argsort(-abs(trained) * (given == 0), kind="stable")[:_LINKS]
        pool = np.union1d(np.flatnonzero(given), strongest[trained[strongest] != 0])
        rows = np.flatnonzero(gains)
        signals, gains = self._signals[np.ix_(pool, rows)], gains[rows]

        def judged(part: Floats) -> tuple[float, Count]:
            weights, lowest = np.zeros(len(given)), part[part < 0].sum()
            weights[pool] = part
            leasts = lowest + np.arange(abs(part).sum() + 2)
            counts = (part.astype(np.float32) @ signals - lowest).astype(np.intp)
            passing = np.bincount(counts, gains, len(leasts))[::-1].cumsum()[::-1]
            merits = passing - self._edits(gate, weights, leasts)
            return merits.max(), Count(weights, leasts[merits.argmax()])

        guesses = [given[pool], self.counts[gate].weights[pool], *_rounded(trained[pool])]
        best, merit = max(map(judged, guesses), key=lambda pair: pair[0]), -np.inf
        while best[0] > merit + 1e-9:
            merit, steps = best[0], _steps(best[1].weights[pool], trained[pool])
            best = max([best, *map(judged, steps)], key=lambda pair: pair[0])
        self._recount(gate, best[1])

    def _edits(self, gate: int, weights: Floats, least: Floats | float) -> Floats:
        """One for each condition that comes or goes, and one for a count that was not there."""
        given, total = self._given[gate], abs(weights).sum()
        needed = least - weights[weights < 0].sum()
        was_plain = given.needed >= abs(given.weights).sum()
        is_like = needed == (total if was_plain and total else given.needed)
        edits = abs(weights - given.weights).sum() + ~is_like
        return np.where(needed > total, not self._circuit.gates[gate].is_spare, edits)


def _is_evident(gains: Floats, deviations: float) -> bool:
    """Whether an edit's fixes, less its breaks, are over its price and what chance would give."""
    return bool(gains.sum() > max(deviations * np.sqrt(abs(gains).sum()), _PRICE * len(gains)))


def _rounded(trained: Floats) -> Iterator[Floats]:
    """The weights as whole numbers, from coarse to fine."""
    if heaviest := abs(trained).max(initial=0):
        for steps in range(1, _HEAVIEST + 1):
            yield np.round(trained * steps / heaviest)


def _steps(weights: Floats, trained: Floats) -> Iterator[Floats]:
    """With one weight changed by 1, but not against the sign that it has in the network."""
    for place, weight in enumerate(weights):
        for other in (weight - 1, weight + 1):
            if abs(other) <= _HEAVIEST and other * trained[place] >= 0:
                yield np.where(np.arange(len(weights)) == place, other, weights)

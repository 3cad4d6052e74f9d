"""Reading a network back: the circuit nearest to the theory that says what the network says.

A unit's weights suggest small whole ones for its gate. Among those, each gate in turn takes the
ones with which the whole circuit agrees best with the network, less a price for each edit.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mlrules.fitting.arrays import Floats
from mlrules.fitting.column import Columns
from mlrules.hybrid.kbann.network import RuleNetwork

_PRICE = 0.002  # of an edit, as a share of the rows
_INVENTED, _BORROWED = 3000, 0.2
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


def extracted(network: RuleNetwork, columns: Columns, generator: np.random.Generator) -> Refinement:
    """The better of two searches: from the theory, and from each gate imitating its unit."""
    columns = _with_neighbours(columns, generator)
    searches = Search(network, columns), Search(network, columns)
    searches[1].imitate()
    for search in searches:
        search.improve()
    best = max(searches, key=Search.merit)
    return Refinement(best.counts, best.thresholds)


def _with_neighbours(columns: Columns, generator: np.random.Generator) -> Columns:
    """A few rows say little about a network, so more are made: each borrows cells from another."""
    size = len(next(iter(columns.values())))
    own, other = generator.integers(size, size=(2, max(_INVENTED - size, 0)))
    return {
        name: column.take(
            np.append(np.arange(size), np.where(generator.random(len(own)) < _BORROWED, other, own))
        )
        for name, column in columns.items()
    }


class Search:
    def __init__(self, network: RuleNetwork, columns: Columns) -> None:
        self._network, self._columns = network, columns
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

    def _agreement(self) -> Floats:
        """For each row, the network's belief in the class that the circuit gives."""
        outputs = self._signals[self._circuit.outputs]
        chosen = outputs.argmax(axis=0) if len(outputs) > 1 else outputs[0].astype(np.intp)
        return np.asarray(self._worth[np.arange(len(chosen)), chosen])

    def _gains(self, signal: int) -> Floats:
        """What each row gains by a signal's being true. The signal is left to be set again."""
        self._set(signal, 0)
        without = self._agreement()
        self._set(signal, 1)
        return self._agreement() - without

    def _restore_thresholds(self) -> None:
        for place, signal in enumerate(self._circuit.movable):
            if self.thresholds[place] != (test := self._circuit.tests[signal]).value:
                moved, before = self._signals[signal].copy(), self._agreement().sum()
                self._set(signal, test.truth(self._columns))
                if self._agreement().sum() + 1 >= before:
                    self.thresholds[place] = test.value
                else:
                    self._set(signal, moved)

    def _refit(self, gate: int, gains: Floats) -> None:
        """Start from the best of some guesses, and change one weight at a time while that pays."""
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
        self.counts[gate] = best[1]
        self._set(self._tests + gate, self._truth(gate))

    def _edits(self, gate: int, weights: Floats, least: Floats | float) -> Floats:
        """One for each condition that comes or goes, and one for a count that was not there."""
        given, total = self._given[gate], abs(weights).sum()
        needed = least - weights[weights < 0].sum()
        was_plain = given.needed >= abs(given.weights).sum()
        is_like = needed == (total if was_plain and total else given.needed)
        edits = abs(weights - given.weights).sum() + ~is_like
        return np.where(needed > total, not self._circuit.gates[gate].is_spare, edits)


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

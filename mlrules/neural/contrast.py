"""The Boltzmann rule: Δwij = rate · (⟨si·sj⟩ with the data clamped − ⟨si·sj⟩ running free)."""

from collections.abc import Iterator, Sequence

import numpy as np

from mlrules.fitting.arrays import Floats
from mlrules.neural.machines import Full, Restricted, Singles, noise

_CERTAIN = 30
_NOISE_AT_ONCE = 30_000


class Annealing:
    """Trains a full machine in place. Both phases are annealed for every batch.

    States are measured from their mean. That has the same fixed points as the plain rule, under
    which hidden units tend to stick on or off before they have learned anything.
    """

    def __init__(
        self,
        machine: Full,
        chains: int,
        temperatures: Sequence[float],
        generator: np.random.Generator,
        updates: int,
    ) -> None:
        self.machine, self._temperatures = machine, temperatures
        self._generator, self._updates = generator, updates
        self._free = np.zeros((chains, len(machine.thresholds)))

    def learn(self, rows: Floats, rate: float) -> None:
        machine, free, v = self.machine, self._free, self.machine.visible
        clamped = np.zeros((len(rows), free.shape[1]))
        clamped[:, :v] = rows
        machine.anneal(clamped, self._temperatures, self._generator, v, self._updates)
        machine.anneal(free, self._temperatures, self._generator, 0, self._updates)
        centre = (clamped.mean(axis=0) + free.mean(axis=0)) / 2
        clamped, free = clamped - centre, free - centre
        change = clamped.T @ clamped * (rate / len(rows)) - free.T @ free * (rate / len(free))
        np.fill_diagonal(change, 0)
        machine.weights += change
        machine.thresholds += change @ centre - 2 * rate * clamped.mean(axis=0)


class Persistent:
    """Trains a restricted machine by persistent contrastive divergence, in single precision.

    Each layer has a last unit that is always on, whose weights are the other layer's thresholds,
    negated. The free chains and the data share one matrix, so a batch takes three products.
    """

    def __init__(
        self, machine: Restricted, chains: int, batch_size: int, generator: np.random.Generator
    ) -> None:
        v, h = machine.weights.shape
        self._links = links = np.zeros((v + 1, h + 1), np.float32)
        links[:v, :h] = machine.weights
        links[:v, h], links[v, :h] = -machine.thresholds[:v], -machine.thresholds[v:]
        self._change = np.empty_like(links)
        self._visible_bars, self._hidden_bars = (_bars(generator, chains, n) for n in links.shape)
        self._visible = np.ones((chains + batch_size, v + 1), np.float32)
        self._scales = np.empty((chains + batch_size, 1), np.float32)
        self._hidden = np.zeros((chains, h + 1), np.float32)
        self._hidden[:, h] = 1

    @property
    def machine(self) -> Restricted:
        links = self._links
        return Restricted(links[:-1, :-1], -np.concatenate([links[:-1, -1], links[-1, :-1]]))

    def learn(self, rows: Singles, rate: float) -> None:
        """The caller lets `exp` overflow quietly, which gives a chance of 0."""
        links, hidden, chains = self._links, self._hidden, len(self._hidden)
        visible, scales = self._visible[: chains + len(rows)], self._scales[: chains + len(rows)]
        visible[:chains] = hidden.dot(links.T) > next(self._visible_bars)
        visible[chains:, :-1] = rows
        net = visible.dot(links)
        net[:, -1] = _CERTAIN
        hidden[:] = net[:chains] > next(self._hidden_bars)
        np.exp(np.negative(net, out=net), out=net)
        net += 1
        scales[:chains], scales[chains:] = -rate / chains, rate / len(rows)
        links += visible.T.dot(np.divide(scales, net, out=net), out=self._change)


def _bars(generator: np.random.Generator, chains: int, units: int) -> Iterator[Singles]:
    """For each batch, the inputs over which the units of a layer turn on. The last always does."""
    batches = 1 + _NOISE_AT_ONCE // (chains * units)
    while True:
        bars = noise(generator, batches * chains, units)
        bars[:, -1] = -np.inf
        yield from bars.reshape(batches, chains, units)

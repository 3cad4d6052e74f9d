"""The network of a circuit: a sigmoid unit for each gate, which starts out computing it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlrules.fitting.arrays import Floats
from mlrules.fitting.column import Columns
from mlrules.hybrid.kbann.circuit import Circuit, Test
from mlrules.hybrid.kbann.translation import Derived
from mlrules.language.printer import term_text
from mlrules.language.terms import Term, chain
from mlrules.neural.mlp_layers import Design, Layers

_DOUBT = 0.12  # how far from 0 or 1 a unit may start
_MARGIN = 0.3  # the share of the step from false to true that its inputs' doubts leave a gate
_CERTAINTY = 6.0  # no class gets much over 95%, so a wrong label costs little


def first_weights(circuit: Circuit) -> Floats:
    """A column for each gate: its weights, and last its bias.

    Each unit is as gentle as it can be, given that the doubts of its inputs must never add up to
    change the truth of a gate above it. So the network agrees with the theory on any row.
    """
    sizes = abs(circuit.weights).astype(int)
    needed = (circuit.least - circuit.weights.clip(max=0).sum(axis=0)).astype(int)
    # So many conditions decide that a gate is true, and so many that it is false.
    deciding = np.column_stack([needed, sizes.sum(axis=0) - needed + 1]).clip(0)
    below = sizes[len(circuit.tests) :].T
    doubts, weights = np.full(len(circuit.gates), _DOUBT), list[Floats]()
    for counts, sides in zip(below[::-1], deciding[::-1], strict=True):
        terms = max(sides.clip(max=counts.sum()).sum(), 1)
        doubts[counts > 0] = doubts[counts > 0].clip(max=(1 - _MARGIN) / terms)
    for gate, own in enumerate(circuit.weights.T):
        worst = np.sort(np.repeat(doubts, below[gate]))[::-1]
        lost, gained = (worst[:side].sum() for side in deciding[gate])
        scale = 2 * np.log(1 / doubts[gate] - 1) / (1 - lost - gained)
        weights.append(scale * np.append(own, 0.5 - circuit.least[gate] + (lost - gained) / 2))
    return np.column_stack(weights)


def matrices(circuit: Circuit, weights: Floats) -> list[Floats]:
    """`weights` by layer, and then the fixed layer that gives each class its share."""
    found, start = [], 0
    for size in Counter(gate.depth for gate in circuit.gates).values():
        read = [*range(len(circuit.tests) + start), -1]
        found.append(weights[read, start : start + size])
        start += size
    shares = np.zeros((len(weights), max(2, len(circuit.outputs))))
    shares[circuit.outputs, -np.arange(len(circuit.outputs), 0, -1)] = _CERTAINTY
    shares[-1, 0] = _CERTAINTY / 2 if len(circuit.outputs) == 1 else 0
    return [*found, shares]


def layers_of(given: Sequence[Floats]) -> Layers:
    sizes = (len(given[0]) - 1, *(matrix.shape[1] for matrix in given))
    layers = Layers(Design(sizes, "sigmoid", "softmax", "cross_entropy", shortcuts=True))
    layers.assign(given)
    return layers


def joined(given: Sequence[Floats]) -> Floats:
    """The inverse of `matrices`."""
    height = len(given[-1])
    padded = [np.insert(m, [-1] * (height - len(m)), 0, axis=0) for m in given[:-1]]
    return np.hstack(padded)


@dataclass(frozen=True, eq=False, repr=False)
class RuleNetwork:
    """`weights` has a column for each of `units`: a weight for each of `signals`, and a bias."""

    circuit: Circuit
    derived: Mapping[str, Derived]
    weights: Floats
    thresholds: Sequence[float]

    @property
    def signals(self) -> list[str]:
        """The tests, and then the units."""
        return [*map(self._test_name, self.circuit.moved(self.thresholds)), *self.units]

    @property
    def units(self) -> list[str]:
        return [*map(str, self.circuit.gates)]

    def _test_name(self, test: Test) -> str:
        if test.column not in self.derived:
            return str(test)
        goals, number, _ = self.derived[test.column]
        comparison = [] if number is None else [Term(test.relation, number, test.value)]
        return term_text(chain([*goals, *comparison]))

    def __repr__(self) -> str:
        return f"<RuleNetwork of {len(self.circuit.tests):,} tests and {len(self.units):,} units>"

    def truths(self, columns: Columns) -> Floats:
        return self.circuit.truths(columns, self.thresholds)

    def shares(self, truths: Floats) -> Floats:
        return self._layers.outputs(truths)

    def activations(self, truths: Floats) -> Floats:
        """A column for each of `signals`."""
        return self._layers.forward(truths)[-2]

    @cached_property
    def _layers(self) -> Layers:
        return layers_of(matrices(self.circuit, self.weights))

"""Training by `MLP`'s descent, with each weight drawn back to what the theory says."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.fitting.column import Columns
from mlrules.hybrid.kbann.circuit import Circuit
from mlrules.hybrid.kbann.network import first_weights, joined, layers_of, matrices
from mlrules.hybrid.kbann.thresholds import Thresholds
from mlrules.neural.mlp_descent import Descent, Rows
from mlrules.neural.mlp_optimizers import Anchored


class Reading(NamedTuple):
    """What is taken to be wrong with a theory: the factor of its weights, how freely the weights of
    its `own` conditions, the biases and the `weak` links change, and the factor of the rate.
    """

    firmness: float
    own: float
    bias: float
    weak: float
    pace: float


class Stage(NamedTuple):
    """The steepness of thresholds, or 0 for steps, and the factors of the penalty and the rate."""

    gain: float
    pull: float
    pace: float


READINGS = {
    "strict": Reading(firmness=1, own=6, bias=2, weak=0.5, pace=1),  # a few conditions are wrong
    "lenient": Reading(firmness=0.5, own=0.5, bias=20, weak=0.25, pace=0.6),  # not all are needed
}
_STAGES = Stage(15, 0.1, 1), Stage(40, 1, 1), Stage(100, 1, 0.5), Stage(0, 1, 0.3)
_SHIFT = 0.1  # a threshold's freedom, as a share of the rows
_BATCH = 512
_ABOVE_CHANCE = 0.05


def reading_for(circuit: Circuit, columns: Columns, labels: NDArray[np.intp]) -> str:
    """A theory that does no better than chance if it is taken strictly is not so meant."""
    if not any(gate.conditions for gate in circuit.gates if gate.role == "rule"):
        return "strict"
    layers = layers_of(matrices(circuit, first_weights(circuit)))
    is_right = layers.outputs(circuit.truths(columns, circuit.bounds)).argmax(axis=1) == labels
    recalls = [is_right[labels == label].mean() for label in np.unique(labels)]
    return "strict" if np.mean(recalls) > 1 / len(recalls) + _ABOVE_CHANCE else "lenient"


@dataclass
class Trainer:
    """The penalty does not grow with the rows, so the theory counts for less among many."""

    epochs: int
    learning_rate: float
    trust: float
    reading: Reading
    generator: np.random.Generator
    count: Callable[[int], Iterator[int]]

    def __call__(
        self, circuit: Circuit, columns: Columns, targets: Floats
    ) -> tuple[Floats, list[float], list[float]]:
        """The weights, the thresholds and the loss of each epoch."""
        weights, bounds, curve = first_weights(circuit), circuit.bounds, list[float]()
        if not self.epochs:
            return weights, bounds, curve
        weights *= [1 if gate.is_spare else self.reading.firmness for gate in circuit.gates]
        anchor, freedom = matrices(circuit, weights), self._freedom(circuit)
        found, thresholds, shifts = anchor, Thresholds(circuit, columns), np.zeros(len(bounds))
        for place, stage in enumerate(_STAGES):
            if not (epochs := (self.epochs + place) // len(_STAGES)):
                continue
            parts, rows = [found, anchor, freedom], Rows(circuit.truths(columns, bounds), targets)
            if gain := stage.gain if bounds else 0:
                rows.inputs[:, circuit.movable] = thresholds.margins
                biases = gain * shifts, 0 * shifts, np.full(len(shifts), gain * _SHIFT)
                parts = [*map(thresholds.softened, parts, (gain, gain, 0), biases)]
            found, losses = self._descend(parts, rows, epochs, stage)
            if gain:
                shifts, found = found[0][-1] / gain, thresholds.hardened(found)
                bounds = thresholds.bounds(shifts)
            curve += losses
        return joined(found), bounds, curve

    def _freedom(self, circuit: Circuit) -> list[Floats]:
        reading, links = self.reading, circuit.links()
        weights = np.where(circuit.weights != 0, reading.own, reading.weak) * links
        *hidden, last = matrices(circuit, np.vstack([weights, reading.bias * links.any(axis=0)]))
        return [*hidden, 0 * last]

    def _descend(
        self, parts: Sequence[list[Floats]], rows: Rows, epochs: int, stage: Stage
    ) -> tuple[list[Floats], list[float]]:
        layers, anchor, freedom = map(layers_of, parts)
        size = len(rows.inputs)
        rate = self.learning_rate * self.reading.pace * stage.pace
        descent = Descent(
            Anchored(layers, rate, stage.pull * self.trust / size, anchor.vector, freedom.vector),
            rows,
            None,
            self.generator,
            batch_size=-(-size // -(-size // _BATCH)),  # of equal sizes
            shuffle=True,
            adaptive=False,
            target_loss=None,
            patience=None,
            epochs=lambda: self.count(epochs),
            check_finite=lambda *_: None,  # the outputs are bounded, and so is the loss
        )
        curve = descent(layers.vector.copy()).curve
        return layers.matrices(), curve

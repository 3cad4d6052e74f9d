"""Training by `MLP`'s descent, with each weight drawn back to what the theory says."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from mlrules.fitting.arrays import Floats
from mlrules.fitting.column import Columns
from mlrules.hybrid.kbann.cells import taken
from mlrules.hybrid.kbann.circuit import Circuit
from mlrules.hybrid.kbann.network import first_weights, joined, layers_of, matrices
from mlrules.hybrid.kbann.thresholds import Thresholds
from mlrules.neural.mlp_descent import Descent, Rows
from mlrules.neural.mlp_optimizers import Anchored


class Freedom(NamedTuple):
    """How freely the weights of a rule's `own` conditions, its bias and its `weak` links change."""

    own: float
    bias: float
    weak: float


class Stage(NamedTuple):
    """The steepness of thresholds, or 0 for steps, and the factors of the penalty and the rate."""

    gain: float
    pull: float
    pace: float


FAULTS = {
    "conditions": Freedom(own=6, bias=2, weak=0.5),  # a few of them are wrong
    "counts": Freedom(own=0.5, bias=20, weak=0.25),  # they are right, but not all are needed
}
GRID: tuple[dict[str, Any], ...] = (  # each of the faults, with the settings that suit it
    {"faults": "conditions", "firmness": 1.0, "weight_decay": 1.0},
    {"faults": "counts", "firmness": 0.5, "weight_decay": 0.3},
)
_STAGES = Stage(15, 0.1, 1), Stage(40, 1, 1), Stage(100, 1, 0.5), Stage(0, 1, 0.3)
_SHIFT = 0.1  # a threshold's freedom, as a share of the rows
_BATCH = 512
_FOLDS, _FEWEST_VALIDATED, _MOST_VALIDATED = 5, 30, 1000
_ENOUGH_TESTED = 200
_SHARPNESSES = 1, 1.5, 2, 3, 4


@dataclass(frozen=True, kw_only=True)
class Trainer:
    """The penalty does not grow with the rows, so the theory counts for less among many."""

    epochs: int
    learning_rate: float
    weight_decay: float
    faults: str
    firmness: float
    generator: np.random.Generator
    count: Callable[[int], Iterator[int]]
    is_late: Callable[[], bool]

    def __call__(
        self, circuit: Circuit, columns: Columns, targets: Floats
    ) -> tuple[Floats, list[float], list[float]]:
        """The weights, the thresholds and the loss of each epoch."""
        weights, bounds, curve = first_weights(circuit), circuit.bounds, list[float]()
        if not self.epochs:
            return weights, bounds, curve
        weights *= [1 if g.is_spare or g.role == "fixed" else self.firmness for g in circuit.gates]
        anchor, freedom = matrices(circuit, weights), self._freedom(circuit)
        found, thresholds, shifts = anchor, Thresholds(circuit, columns), np.zeros(len(bounds))
        truths = circuit.truths(columns, bounds)
        for place, stage in enumerate(_STAGES):
            if not (epochs := (self.epochs + place) // len(_STAGES)):
                continue
            parts, rows = [found, anchor, freedom], Rows(truths, targets)
            if gain := stage.gain if bounds else 0:
                rows.inputs[:, circuit.movable] = thresholds.margins
                biases = gain * shifts, 0 * shifts, np.full(len(shifts), gain * _SHIFT)
                parts = [*map(thresholds.softened, parts, (gain, gain, 0), biases)]
            found, losses = self._descend(parts, rows, epochs, stage)
            if gain:
                shifts, found = found[0][-1] / gain, thresholds.hardened(found)
                bounds = thresholds.bounds(shifts)
                tests = circuit.moved(bounds)
                for index in circuit.movable:
                    truths[:, index] = tests[index].truth(columns)
            curve += losses
        return joined(found), bounds, curve

    def _freedom(self, circuit: Circuit) -> list[Floats]:
        freedom, links = FAULTS[self.faults], circuit.links()
        weights = np.where(circuit.weights != 0, freedom.own, freedom.weak) * links
        *hidden, last = matrices(circuit, np.vstack([weights, freedom.bias * links.any(axis=0)]))
        return [*hidden, 0 * last]

    def _descend(
        self, parts: Sequence[list[Floats]], rows: Rows, epochs: int, stage: Stage
    ) -> tuple[list[Floats], list[float]]:
        layers, anchor, freedom = map(layers_of, parts)
        size = len(rows.inputs)
        rate, pull = self.learning_rate * stage.pace, stage.pull * self.weight_decay / size
        descent = Descent(
            Anchored(layers, rate, pull, anchor.vector, freedom.vector),
            rows,
            None,
            self.generator,
            batch_size=-(-size // -(-size // _BATCH)),  # of equal sizes
            shuffle=True,
            adaptive=False,
            target_loss=None,
            patience=None,
            epochs=lambda: takewhile(lambda n: n == 1 or not self.is_late(), self.count(epochs)),
            check_finite=lambda *_: None,  # the outputs are bounded, and so is the loss
        )
        curve = descent(layers.vector.copy()).curve
        return layers.matrices(), curve


def chosen(
    trainers: Sequence[Trainer], circuit: Circuit, columns: Columns, targets: Floats
) -> Trainer:
    """The one that does best on held-out rows; the first, if rows or time are too few to tell."""
    first = trainers[0]
    if len(trainers) == 1 or not first.epochs or len(targets) < _FEWEST_VALIDATED:
        return first
    rows = first.generator.permutation(len(targets))[:_MOST_VALIDATED]
    rows = rows[np.argsort(targets[rows].argmax(axis=1), kind="stable")]
    merits = [_validated(each, circuit, taken(columns, rows), targets[rows]) for each in trainers]
    return first if first.is_late() else trainers[int(np.argmax(merits))]


def _validated(trainer: Trainer, circuit: Circuit, columns: Columns, targets: Floats) -> float:
    """The likelihood of held-out labels. A gentle network is never sure, however well it parts the
    classes, so its answers are sharpened as much as suits them.
    """
    quiet = replace(trainer, count=lambda epochs: iter(range(1, epochs + 1)))
    shares, folds = np.zeros(targets.shape), np.arange(len(targets)) % _FOLDS
    needed = min(-(-_ENOUGH_TESTED * _FOLDS // len(targets)), _FOLDS)
    for is_left in (folds == fold for fold in range(needed)):
        weights, bounds, _ = quiet(circuit, taken(columns, ~is_left), targets[~is_left])
        truths = circuit.truths(taken(columns, is_left), bounds)
        shares[is_left] = layers_of(matrices(circuit, weights)).outputs(truths)
    shares, targets = shares[folds < needed], targets[folds < needed]
    sharpened = (shares**power for power in _SHARPNESSES)
    return max(float(np.log((s * targets).sum(axis=1) / s.sum(axis=1)).sum()) for s in sharpened)

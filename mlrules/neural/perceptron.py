"""`Perceptron`: Rosenblatt's rule of error correction."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mlrules.language.errors import InputError
from mlrules.learner import Learner
from mlrules.neural.arrays import Floats, classes, matrix

MAX_TRACE = 1000
_LOOK_AHEAD = 64


@dataclass(frozen=True)
class Correction:
    """The weights and threshold of a unit after its error on a row. Epochs count from 1."""

    unit: int
    epoch: int
    row: int
    weights: tuple[float, ...]
    threshold: float


class Perceptron(Learner):
    """A unit gives 1 when `weights · x − threshold > 0`. After an error, each weight changes by
    `learning_rate · (desired − actual) · input`, the threshold's input being −1.

    Two classes share one unit; more have one each. Rows come in their order, or shuffled in each
    epoch if there is a `random_state`. `weights` and `threshold` are where the units start.
    """

    classes_: NDArray[Any]
    weights_: Floats
    threshold_: Floats
    converged_: bool
    trace_: list[Correction]

    def __init__(
        self,
        learning_rate: float = 1.0,
        epochs: int = 100,
        weights: Any = None,
        threshold: float = 0.0,
        random_state: int | None = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.weights = weights
        self.threshold = threshold
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        if not (isinstance(self.epochs, int | np.integer) and self.epochs > 0):
            raise InputError(f"epochs must be a positive whole number, not {self.epochs!r}")
        if not (isinstance(self.learning_rate, int | float) and self.learning_rate > 0):
            raise InputError(f"learning_rate must be above 0, not {self.learning_rate!r}")
        if not isinstance(self.random_state, int | np.integer | None):
            raise InputError(f"random_state must be a whole number, not {self.random_state!r}")
        rows = matrix(X)
        labels, indices = classes(len(rows), y)
        inputs = np.column_stack([rows, np.full(len(rows), -1.0)])
        wanted = range(len(labels)) if len(labels) > 2 else [1]
        units = np.tile(self._start(rows.shape[1]), (len(wanted), 1))
        trace: list[Correction] = []
        converged = [
            self._train(unit, units[unit], inputs, indices == label, trace)
            for unit, label in enumerate(wanted)
        ]
        units = units if len(labels) > 2 else units[0]
        self.weights_, self.threshold_ = units[..., :-1], units[..., -1][()]
        self.classes_, self.converged_, self.trace_ = labels, all(converged), trace
        return self

    def decision_function(self, X: Any) -> Floats:
        """The net input for each row: one column for each unit, if there are several."""
        return matrix(X, self.weights_.shape[-1]) @ self.weights_.T - self.threshold_

    def predict(self, X: Any) -> NDArray[Any]:
        net = self.decision_function(X)
        chosen = net.argmax(axis=1) if net.ndim == 2 else (net > 0).astype(int)
        return np.asarray(self.classes_[chosen])

    def _start(self, columns: int) -> Floats:
        weights = np.zeros(columns) if self.weights is None else self.weights
        if np.shape(weights) != (columns,):
            raise InputError(f"weights must hold one number for each of the {columns} columns")
        return matrix([[*weights, self.threshold]])[0]  # type: ignore[no-any-return]

    def _train(
        self, unit: int, weights: Floats, inputs: Floats, desired: Any, trace: list[Correction]
    ) -> bool:
        """Correct `weights` in place. True when an epoch passes without an error."""
        shuffler = None if self.random_state is None else np.random.default_rng(self.random_state)
        for epoch in range(1, self.epochs + 1):
            order = shuffler.permutation(len(inputs)) if shuffler else np.arange(len(inputs))
            rows, targets, start, is_right = inputs[order], desired[order], 0, True
            while start < len(rows):
                ahead = slice(start, start + _LOOK_AHEAD)  # the weights hold until the next error
                wrong = (rows[ahead] @ weights > 0) != targets[ahead]
                if not wrong[first := int(wrong.argmax())]:
                    start += _LOOK_AHEAD
                    continue
                row, start, is_right = start + first, start + first + 1, False
                weights += self.learning_rate * (1 if targets[row] else -1) * rows[row]
                if len(trace) < MAX_TRACE:
                    *now, threshold = weights.tolist()
                    trace.append(Correction(unit, epoch, int(order[row]), tuple(now), threshold))
            if is_right:
                return True
        return False

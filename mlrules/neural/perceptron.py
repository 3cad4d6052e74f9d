"""`Perceptron`: Rosenblatt's rule of error correction, and its variants."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from mlrules.language.errors import InputError
from mlrules.neural import settings
from mlrules.neural.arrays import Floats, classes, matrix
from mlrules.neural.corrections import Training
from mlrules.neural.network import Network

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from mlrules.render.figures import Destination


@dataclass(frozen=True)
class Correction:
    """The weights and threshold of a unit after its error on a row. Epochs count from 1."""

    unit: int
    epoch: int
    row: int
    weights: tuple[float, ...]
    threshold: float


class Perceptron(Network):
    """A unit gives 1 when `weights · x − threshold > 0`. After an error, each weight changes by
    `learning_rate · (desired − actual) · input`, the threshold's input being −1.

    Two classes share one unit; more have one each. With `weights` to start from, rows are taken as
    they are and in their order. Otherwise they are scaled and shuffled.
    """

    classes_: NDArray[Any]
    weights_: Floats
    threshold_: Floats
    converged_: bool
    separable_: bool | None
    errors_: NDArray[np.int64]
    margin_: float
    corrections_: Floats

    _ALLOWED: ClassVar = {
        "learning_rate": settings.either(settings.POSITIVE, settings.NONE),
        "epochs": settings.COUNT,
        "threshold": settings.NUMBER,
        "variant": settings.one_of("auto", "plain", "pocket", "averaged", "delta"),
        "random_state": settings.SEED,
    }

    def __init__(
        self,
        learning_rate: float | None = None,
        epochs: int = 100,
        weights: Any = None,
        threshold: float = 0.0,
        variant: str = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.weights = weights
        self.threshold = threshold
        self.variant = variant
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        is_given = self.weights is not None
        rows, y = self._begin(X, y, None if is_given else "standard")
        labels, indices = classes(len(rows), y)
        wanted = np.arange(len(labels)) if len(labels) > 2 else np.ones(1, int)
        start = self._start(rows.shape[1])
        training = Training(
            rows, indices[:, None] == wanted, start, self.variant, self.learning_rate, self.epochs
        )
        generator, errors = self._generator(), []
        for epoch in self._epochs(self.epochs):
            order = np.arange(len(rows)) if is_given else generator.permutation(len(rows))
            errors.append(training.run_epoch(epoch, order))
            self._check_finite(epoch, training.units)
            if training.is_over:
                break
        units = self._in_data_units(training.result())
        units = units if len(labels) > 2 else units[0]
        self.weights_, self.threshold_ = units[..., :-1], units[..., -1][()]
        self.classes_, self.errors_ = labels, np.array(errors)
        self.converged_, self.margin_ = training.has_converged(), training.widest_margin()
        self.separable_ = True if self.converged_ else False if self.margin_ == 0 else None
        self.corrections_ = training.corrections()
        return self

    @property
    def trace_(self) -> list[Correction]:
        """The first corrections, step by step."""
        events, units = self.corrections_[:, :3], self._in_data_units(self.corrections_[:, 3:])
        return [
            Correction(int(unit), int(epoch), int(row), tuple(state[:-1]), state[-1])
            for (unit, epoch, row), state in zip(events.tolist(), units.tolist(), strict=True)
        ]

    @property
    def report_(self) -> str:
        """Whether a straight boundary separates the classes, as far as learning has shown."""
        epochs, advice = len(self.errors_), "MLP can learn a boundary that bends."
        if self.separable_:
            return f"The classes are linearly separable: no row is wrong after epoch {epochs}."
        if self.separable_ is False:
            return f"The classes are not linearly separable: the corrections cancel out. {advice}"
        bound = f" by a margin above {self.margin_:.2g}" if np.isfinite(self.margin_) else ""
        verdict = "are not" if bound else "may not be"
        return (
            f"Epoch {epochs} still had {self.errors_[-1]:,} errors. "
            f"The classes {verdict} linearly separable{bound}. {advice}"
        )

    def decision_function(self, X: Any) -> Floats:
        """The net input for each row: one column for each unit, if there are several."""
        return self.encoding_.restore(self._inputs(X)) @ self.weights_.T - self.threshold_

    def predict(self, X: Any) -> NDArray[Any]:
        net = self.decision_function(X)
        chosen = net.argmax(axis=1) if net.ndim == 2 else (net > 0).astype(int)
        return np.asarray(self.classes_[chosen])

    def plot(self, X: Any = None, y: Any = None, path: "Destination" = None) -> "Figure":
        """The errors in each epoch, and the boundary if rows are given."""
        from mlrules.render.boundaries import draw_boundary
        from mlrules.render.figures import drawing

        with drawing(path, 6 if X is None else 10) as figure:
            axes = figure.subplots(1, 1 if X is None else 2, squeeze=False)[0]
            axes[0].plot(range(1, len(self.errors_) + 1), self.errors_, ".-")
            axes[0].set(title="Errors", xlabel="epoch", ylim=0)
            axes[0].locator_params(integer=True)
            if X is not None:
                draw_boundary(axes[1], self, X, y)
        return figure

    def _start(self, columns: int) -> Floats:
        weights = np.zeros(columns) if self.weights is None else self.weights
        if np.shape(weights) != (columns,):
            raise InputError(f"weights must hold one number for each of the {columns} inputs")
        return np.asarray(matrix([[*weights, self.threshold]])[0])

    def _in_data_units(self, units: Floats) -> Floats:
        weights = units[:, :-1] / self.encoding_.spread
        return np.column_stack([weights, units[:, -1] + weights @ self.encoding_.centre])

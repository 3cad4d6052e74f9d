"""`Perceptron`: Rosenblatt's rule of error correction, and its variants."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting import settings
from mlrules.fitting.arrays import Floats, matrix
from mlrules.fitting.labels import are_quantities, as_array, classes
from mlrules.language.errors import InputError
from mlrules.neural.boundary import regions
from mlrules.neural.corrections import Training
from mlrules.neural.encoding import Scaling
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
    they are and in their order. Otherwise they are scaled and shuffled. `scaling` and
    `shuffle` overrule this; `weights` are in the units of the data all the same.
    """

    classes_: NDArray[Any]
    weights_: Floats
    threshold_: Floats
    converged_: bool
    separable_: bool | None
    loss_curve_: NDArray[np.int64]
    margin_: float
    wrong_: int
    hardest_: int
    corrections_: Floats

    _ALLOWED: ClassVar = {
        "learning_rate": settings.either(settings.POSITIVE, settings.NONE),
        "epochs": settings.COUNT,
        "threshold": settings.NUMBER,
        "rule": settings.one_of("auto", "plain", "pocket", "averaged", "delta"),
        "scaling": settings.one_of("auto", "standard", "unit", None),
        "shuffle": settings.one_of("auto", True, False),
        "random_state": settings.SEED,
    }

    def __init__(
        self,
        learning_rate: float | None = None,
        *,
        epochs: int = 100,
        weights: Any = None,
        threshold: float = 0.0,
        rule: str = "auto",
        scaling: Scaling | Literal["auto"] = "auto",
        shuffle: bool | Literal["auto"] = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.weights = weights
        self.threshold = threshold
        self.rule = rule
        self.scaling = scaling
        self.shuffle = shuffle
        self.random_state = random_state

    def _fit(self, X: Any, y: Any) -> None:
        is_free = self.weights is None
        usual: Scaling = "standard" if is_free else None
        rows, y = self._begin(X, y, usual if self.scaling == "auto" else self.scaling)
        shuffle = is_free if self.shuffle == "auto" else self.shuffle
        labels, indices = classes(y := as_array(len(rows), y))
        if len(labels) > len(rows) / 10 and are_quantities(y):
            message = f"y looks like quantities, but is learned as {len(labels):,} classes"
            warnings.warn(f"{message}: MLP learns to predict numbers", stacklevel=3)
        wanted = np.arange(len(labels)) if len(labels) > 2 else np.ones(1, int)
        start = self._start(rows.shape[1])
        training = Training(
            rows, indices[:, None] == wanted, start, self.rule, self.learning_rate, self.epochs
        )
        generator, errors = self._generator(), []
        for epoch in self._epochs(self.epochs):
            order = generator.permutation(len(rows)) if shuffle else np.arange(len(rows))
            errors.append(training.run_epoch(epoch, order))
            self._check_finite(epoch, training.units)
            if training.is_over:
                break
        kept = training.result()
        nets = rows @ kept[:, :-1].T - kept[:, -1]
        self.wrong_ = int((_chosen(nets if len(labels) > 2 else nets[:, 0]) != indices).sum())
        self.hardest_ = training.hardest()
        units = self._in_data_units(kept)
        units = units if len(labels) > 2 else units[0]
        self.weights_, self.threshold_ = units[..., :-1], units[..., -1][()]
        self.classes_, self.loss_curve_ = labels, np.array(errors)
        self.converged_, self.margin_ = training.has_converged, training.widest_margin()
        self.separable_ = True if self.converged_ else False if self.margin_ == 0 else None
        self.corrections_ = training.corrections()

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
        epochs, advice = len(self.loss_curve_), "MLP can learn a boundary that bends."
        if self.separable_ and self.wrong_:
            kept = f"the weights that were kept get {self.wrong_:,} of the rows wrong"
            return f'The classes are linearly separable, but {kept}. rule="plain" gets none wrong.'
        if self.separable_:
            return f"The classes are linearly separable: no row is wrong after epoch {epochs}."
        subject, verb, rest = "The classes", "are", ""
        if len(self.classes_) > 2:
            subject, verb, rest = f"Class {self.classes_[self.hardest_]}", "is", " from the rest"
        if self.separable_ is False:
            claim = f"{subject} {verb} not linearly separable{rest}"
            return f"{claim}: the corrections cancel out. {advice}"
        bound = f" by a margin above {self.margin_:.2g}" if np.isfinite(self.margin_) else ""
        verdict = f"{verb} not" if bound else "may not be"
        return (
            f"Epoch {epochs} still had {self.loss_curve_[-1]:,} errors. "
            f"{subject} {verdict} linearly separable{rest}{bound}. {advice}"
        )

    def decision_function(self, X: Any) -> Floats:
        """The net input for each row: one column for each unit, if there are several."""
        return self.encoding_.restore(self._inputs(X)) @ self.weights_.T - self.threshold_

    def predict(self, X: Any) -> NDArray[Any]:
        return np.asarray(self.classes_[_chosen(self.decision_function(X))])

    def plot(self, X: Any = None, y: Any = None, *, path: "Destination" = None) -> "Figure":
        """The errors in each epoch, and the boundary if rows are given."""
        from mlrules.render.losses import plot_errors

        return plot_errors(self.loss_curve_, None if X is None else regions(self, X, y), path)

    def _start(self, columns: int) -> Floats:
        weights = np.zeros(columns) if self.weights is None else self.weights
        if np.shape(weights) != (columns,):
            raise InputError(f"weights must hold one number for each of the {columns} inputs")
        unit, encoding = matrix([[*weights, self.threshold]])[0], self.encoding_
        return np.append(unit[:-1] * encoding.spread, unit[-1] - unit[:-1] @ encoding.centre)

    def _in_data_units(self, units: Floats) -> Floats:
        weights = units[:, :-1] / self.encoding_.spread
        return np.column_stack([weights, units[:, -1] + weights @ self.encoding_.centre])


def _chosen(net: Floats) -> NDArray[np.intp]:
    return np.asarray(net.argmax(axis=1) if net.ndim == 2 else net > 0, np.intp)

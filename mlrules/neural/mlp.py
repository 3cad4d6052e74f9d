"""`MLP`: a feed-forward network that learns by back-propagation."""

from collections.abc import Callable
from copy import deepcopy
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from mlrules.fitting.kernels import WORTH_COMPILING
from mlrules.fitting.labels import are_quantities, as_array, classes
from mlrules.language.errors import InputError
from mlrules.neural import mlp_targets as targets
from mlrules.neural.boundary import regions
from mlrules.neural.encoding import Scaling
from mlrules.neural.mlp_descent import Descent, Outcome, Rows
from mlrules.neural.mlp_fused import FusedLayers
from mlrules.neural.mlp_layers import Array, Design, Layers
from mlrules.neural.mlp_optimizers import OPTIMIZERS
from mlrules.neural.mlp_search import SEARCHES
from mlrules.neural.mlp_settings import ALLOWED, shapes_of
from mlrules.neural.mlp_starts import checked_weights, fitted_source
from mlrules.neural.network import Network

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from mlrules.render.figures import Destination

_ROWS_TO_SPARE = 200
_TOY_ROWS = 32


class MLP(Network):
    """A multilayer perceptron for classes or numbers. docs/mlp.md describes each setting.

    `weights_` has a matrix for each layer, with a column for each unit: its weights, and last its
    bias. `weights` gives the start in the same form, and then decides the sizes of the layers.
    """

    classes_: Array
    task_: str
    output_: str
    activation_: str
    weights_: list[Array]
    hidden_: tuple[int, ...]
    target_centre_: Array
    target_spread_: Array
    loss_curve_: list[float]
    validation_curve_: list[float]
    search_curve_: list[float]
    hidden_losses_: list[tuple[tuple[int, ...], float]]
    stopped_: str
    n_iter_: int

    SCORE = "R²"
    _ALLOWED: ClassVar = ALLOWED

    def __init__(
        self,
        hidden: Any = (64,),
        *,
        activation: str = "relu",
        output: str | None = None,
        loss: str | None = None,
        task: str | None = None,
        optimizer: str = "adam",
        learning_rate: float | None = None,
        momentum: float = 0.9,
        adaptive: bool = False,
        weight_decay: float = 1e-4,
        batch_size: int | None = 32,
        shuffle: bool = True,
        epochs: int = 200,
        target_loss: float | None = None,
        validation: float | None = None,
        patience: int | None = 10,
        search: str | None = None,
        attempts: int = 10,
        weights: Any = None,
        source: Any = None,
        frozen: int = 0,
        scaling: Scaling = "standard",
        random_state: int | None = 0,
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.output = output
        self.loss = loss
        self.task = task
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.momentum = momentum
        self.adaptive = adaptive
        self.weight_decay = weight_decay
        self.batch_size = batch_size
        self.shuffle = shuffle
        self.epochs = epochs
        self.target_loss = target_loss
        self.validation = validation
        self.patience = patience
        self.search = search
        self.attempts = attempts
        self.weights = weights
        self.source = source
        self.frozen = frozen
        self.scaling = scaling
        self.random_state = random_state

    def _fit(self, X: Any, y: Any) -> None:
        dtype = np.float32 if getattr(X, "dtype", None) == np.float32 else np.float64
        if source := fitted_source(self, y):
            self._fine_tune(source, X, y, dtype)
            return
        inputs, y = self._begin(X, y, self.scaling, dtype)
        wanted, groups = self._targets(as_array(len(inputs), y))
        self.activation_ = self.activation
        self._train(Rows(inputs, np.ascontiguousarray(wanted, dtype)), groups, self.weights)

    def _fine_tune(self, source: "MLP", X: Any, y: Any, dtype: Any) -> None:
        """Train the layers above the frozen ones on what those give, under a new output layer."""
        self.encoding_, self.n_features_in_ = source.encoding_, source.n_features_in_
        self.activation_, self.target_ = source.activation_, y if isinstance(y, str) else None
        inputs, y = self._examples(X, y)
        wanted, groups = self._targets(as_array(len(inputs), y))
        signals = source._layers().forward(inputs)[self.frozen] if self.frozen else inputs
        blank = np.zeros((source.hidden_[-1] + 1, wanted.shape[1]))
        rows = Rows(*(np.ascontiguousarray(part, dtype) for part in (signals, wanted)))
        self._train(rows, groups, [*source.weights_[self.frozen : -1], blank])
        self.weights_[:0], self.hidden_ = deepcopy(source.weights_[: self.frozen]), source.hidden_
        self.hidden_losses_ = [(self.hidden_, loss) for _, loss in self.hidden_losses_]

    def predict(self, X: Any) -> Array:
        outputs = self._outputs(X)
        if self.task_ == "regression":
            outputs = outputs.reshape(len(outputs), *np.shape(self.target_centre_))
            return np.asarray(outputs * self.target_spread_ + self.target_centre_)
        if outputs.shape[1] == 1:
            is_second = outputs[:, 0] > (1 + targets.lowest(self.output_)) / 2
            return np.asarray(self.classes_[is_second.astype(int)])
        return np.asarray(self.classes_[outputs.argmax(axis=1)])

    @property
    def predict_proba(self) -> Callable[[Any], Array]:
        """`predict_proba(X)` has a column for each of `classes_`. A regressor lacks this method."""
        if self._is_regressor():
            raise AttributeError("predict_proba")
        return self._probabilities

    def activations(self, X: Any) -> list[Array]:
        """The outputs of each layer for the rows of `X`, the output layer last."""
        layers, inputs = self._layers(), self._inputs(X)
        return [*layers.forward(inputs)[1:-1], layers.outputs(inputs)]

    def score(self, X: Any, y: Any = None) -> float:
        """The share of right classes or, for regression, R²."""
        if self.task_ != "regression":
            return super().score(X, y)
        predictions, labels = self._answers(X, y)
        return targets.r_squared(predictions, targets.as_numbers(labels))

    def plot(self, X: Any = None, y: Any = None, *, path: "Destination" = None) -> "Figure":
        """The loss in each epoch. With `X`, also the boundary or, for regression, the fit."""
        from mlrules.render.losses import Fit, plot_training

        curves = self.loss_curve_, self.validation_curve_
        if X is None or self.task_ != "regression":
            return plot_training(*curves, None if X is None else regions(self, X, y), path)
        if y is None:
            return plot_training(*curves, Fit(self.predict(X)), path)
        return plot_training(*curves, Fit(*self._answers(X, y), self.score(X, y)), path)

    def _layers(self) -> Layers:
        return Layers.of(self.weights_, self.activation_, self.output_)

    def _outputs(self, X: Any) -> Array:
        return self._layers().outputs(self._inputs(X))

    def _probabilities(self, X: Any) -> Array:
        outputs, low = self._outputs(X), targets.lowest(self.output_)
        shares = (outputs - low) / (1 - low)
        shares = np.hstack([1 - shares, shares]) if shares.shape[1] == 1 else shares
        shares = np.maximum(shares, 1e-300)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def _targets(self, y: Array) -> tuple[Array, Array]:
        """What the output units should give for each row, and the row's class, or 0."""
        is_numeric = self.task == "regression" or (not self.task and are_quantities(y))
        self.task_ = "regression" if is_numeric else "classification"
        self.output_ = self.output or ("linear" if is_numeric else "softmax")
        if self.loss == "cross_entropy" and self.output_ == "linear":
            raise InputError("a linear output has no cross-entropy", "use loss='squared'")
        if not is_numeric:
            self.classes_, indices = classes(y)
            return targets.class_targets(indices, len(self.classes_), self.output_), indices
        if self.output_ == "softmax":
            raise InputError("a softmax cannot predict numbers", "use output='linear'")
        y = targets.as_numbers(y)
        plain = np.zeros(y.shape[1:]), np.ones(y.shape[1:])
        centre, spread = targets.target_scale(y, self.output_) if self.scaling else plain
        self.target_centre_, self.target_spread_ = centre[()], spread[()]
        return ((y - centre) / spread).reshape(len(y), -1), np.zeros(len(y), np.intp)

    def _train(self, rows: Rows, groups: Array, weights: Any) -> None:
        ends = rows.inputs.shape[1], rows.targets.shape[1]
        given = None if weights is None else checked_weights(weights, *ends)
        shapes = [tuple(each.shape[1] for each in given[:-1])] if given else shapes_of(self.hidden)
        generator, held_out = self._generator(), None
        share = self.validation
        if share is None:
            can_spare = len(groups) >= _ROWS_TO_SPARE and self.target_loss is None
            share = 0.2 if len(shapes) > 1 else 0.1 if can_spare else 0
        if share and (mask := targets.held_out(groups, share, generator)).any():
            rows, held_out = rows.take(np.flatnonzero(~mask)), rows.take(np.flatnonzero(mask))
        elif self.validation:
            raise InputError(f"validation={share} holds out none of the {len(groups)} rows")
        self.hidden_losses_ = []
        for shape in shapes:
            descend = self._descent((ends[0], *shape, ends[1]), rows, held_out, generator)
            descend.is_compared = len(shapes) > 1 or self.search is not None
            layers = descend.layers
            if given:
                layers.assign(given)
            start = layers.vector.copy() if given else layers.random_vector(generator)
            best, losses = self._search(descend, start)
            if all(best.loss < loss for _, loss in self.hidden_losses_):
                layers.vector[:] = best.vector
                self.weights_, self.hidden_, self.search_curve_ = layers.matrices(), shape, losses
                self.loss_curve_, self.validation_curve_ = best.curve, best.validation_curve
                self.stopped_, self.n_iter_ = best.stopped, len(best.curve)
            self.hidden_losses_.append((shape, best.loss))

    def _search(self, descend: Descent, start: Array) -> tuple[Outcome, list[float]]:
        """The best descent, and the loss of each."""
        search = SEARCHES.get(self.search or "")
        outcomes = search(descend, start, self.attempts) if search else iter([descend(start)])
        best, losses = Outcome(start), []
        for outcome in islice(outcomes, self.attempts):
            losses.append(outcome.loss)
            if outcome.stopped == "target_loss":
                return outcome, losses
            best = outcome if outcome.loss < best.loss else best
        return best, losses

    def _descent(
        self,
        sizes: tuple[int, ...],
        rows: Rows,
        held_out: Rows | None,
        generator: np.random.Generator,
    ) -> Descent:
        loss = self.loss or ("cross_entropy" if self.output_ == "softmax" else "squared")
        count, design = len(rows.inputs), Design(sizes, self.activation_, self.output_, loss)
        batch_size = int(self.batch_size or count)
        batches = -(-count // batch_size)
        # What compiling saves, in steps of a plain loop: a toll for each batch, and its updates.
        saved = self.epochs * batches * (50 + design.links / 25)
        kind = FusedLayers if count > _TOY_ROWS and saved > WORTH_COMPILING else Layers
        layers = kind(design, rows.inputs.dtype)
        rate = self.learning_rate or self._usual_rate(batch_size, batches)
        return Descent(
            OPTIMIZERS[self.optimizer](layers, rate, self.momentum, self.weight_decay),
            rows,
            held_out,
            generator,
            batch_size=batch_size,
            shuffle=self.shuffle,
            adaptive=self.adaptive,
            target_loss=self.target_loss,
            patience=self.patience,
            epochs=lambda: self._epochs(self.epochs),
            check_finite=self._check_finite,
        )

    def _usual_rate(self, batch_size: int, batches: int) -> float:
        """Many small batches call for small steps, and so does an output without bounds."""
        if self.optimizer == "adam":
            return float(max(0.001, 0.02 / batches**0.5))
        return (0.01 if self.output_ == "linear" else 0.1) * min(1, batch_size / 32)

    def _is_regressor(self) -> bool:
        return bool(vars(self).get("task_", self.task) == "regression")

    def __sklearn_clone__(self) -> Self:
        """Unlike scikit-learn's own way, it leaves `source` fitted."""
        return type(self)(**deepcopy(self.get_params()))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags

        tags = super().__sklearn_tags__()
        if self._is_regressor():
            tags.estimator_type, tags.classifier_tags = "regressor", None
            tags.regressor_tags, tags.target_tags.multi_output = RegressorTags(), True
        return tags

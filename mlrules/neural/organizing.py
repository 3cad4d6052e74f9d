"""What the self-organizing networks share: schedules, starting weights and the use of labels."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats, Indices, matrix
from mlrules.fitting.labels import are_continuous, as_array, classes
from mlrules.fitting.settings import POSITIVE, Allowed
from mlrules.language.errors import InputError
from mlrules.neural.nearest import distances, nearest
from mlrules.neural.network import UnsupervisedNetwork

STEP = Allowed("above 0 and at most 1", lambda value: POSITIVE.holds(value) and value <= 1)

_LARGEST = 1e140
_POWER_STEPS = 6
_MOST_EXACT_AXES = 500


class OrganizingNetwork(UnsupervisedNetwork):
    """Labels never change the weights. If `fit` has some, they name what the network has found:
    `predict` then gives labels, and `score` with labels gives the share that is right.
    """

    weights_: Floats
    classes_: NDArray[Any] | None

    @abstractmethod
    def _choices(self, inputs: Floats) -> Indices:
        """For each row, the index of its class, or of its unit if there are no classes."""

    @abstractmethod
    def _quality(self, inputs: Floats) -> float:
        """How well the weights stand for the rows. More is better."""

    def predict(self, X: Any) -> NDArray[Any]:
        chosen = self._choices(self._inputs(X))
        return chosen if self.classes_ is None else np.asarray(self.classes_[chosen])

    def score(self, X: Any, y: Any = None) -> float:
        """The share of right labels. If the fit or this call has none, how well rows are kept."""
        if y is None or self.classes_ is None:
            return self._quality(self._inputs(X))
        return super().score(X, y)

    def _start(self, X: Any, y: Any) -> tuple[Floats, Indices | None]:
        """The inputs, and the index of each row's class if there are classes."""
        inputs, y = self._begin(X, y, self.scaling)
        if max(inputs.max(), -inputs.min()) > _LARGEST:
            raise InputError("X has numbers too large to square", 'give scaling="standard"')
        self.classes_, indices = _classes(len(inputs), y)
        return inputs, indices

    def _given_weights(self, units: int | None, inputs: Floats) -> Floats:
        """A copy of the setting `weights`."""
        try:
            weights = matrix(self.weights).astype(np.float64, order="C")
        except InputError:
            weights = np.empty((0, 0))
        if weights.shape != (units or len(weights), inputs.shape[1]):
            wanted = f"a row of {inputs.shape[1]} numbers for each {'of the ' * bool(units)}"
            raise InputError(f"weights must hold {wanted}{f'{units} units' if units else 'unit'}")
        return weights


class PrototypeNetwork(OrganizingNetwork):
    """Each unit is a point among the inputs, and wins the rows that lie nearest to it."""

    counts_: Indices
    unit_classes_: Indices | None

    @property
    def centres_(self) -> Floats:
        """`weights_` in the units of the data."""
        return self.encoding_.restore(self.weights_)

    def winners(self, X: Any) -> Indices:
        """The index of the nearest unit, for each row."""
        return self._winners(self._inputs(X))

    def quantization_error(self, X: Any) -> float:
        """The mean distance from the scaled rows to their winners."""
        return -self._quality(self._inputs(X))

    def _points(self) -> Floats:
        return self.weights_.reshape(-1, self.weights_.shape[-1])

    def _winners(self, inputs: Floats) -> Indices:
        return np.asarray(nearest(inputs, self._points())[0])

    def _choices(self, inputs: Floats) -> Indices:
        winners = self._winners(inputs)
        return winners if self.unit_classes_ is None else self.unit_classes_[winners]

    def _quality(self, inputs: Floats) -> float:
        return -float(distances(inputs, self._points()[self._winners(inputs)]).mean())

    def _finish(self, weights: Floats, inputs: Floats, indices: Indices | None) -> None:
        """Count each unit's rows, and give it their commonest class, or its nearest row's."""
        self.weights_, self.unit_classes_ = weights, None
        points, winners = self._points(), self._winners(inputs)
        counts = np.bincount(winners, minlength=len(points))
        self.counts_ = counts.reshape(weights.shape[:-1])
        if indices is not None:
            votes = np.zeros((len(points), indices.max() + 1), np.intp)
            np.add.at(votes, (winners, indices), 1)
            self.unit_classes_ = chosen = votes.argmax(axis=1)
            chosen[counts == 0] = indices[nearest(points[counts == 0], inputs)[0]]

    def _unit_names(self) -> list[str] | None:
        if self.classes_ is None:
            return None
        return [str(label) for label in self.classes_[self.unit_classes_]]


def _classes(count: int, y: Any) -> tuple[NDArray[Any] | None, Indices | None]:
    """Targets that are not classes are meant for a later step of a pipeline."""
    if y is None:
        return None, None
    labels = as_array(count, y)
    if are_continuous(labels) or (labels == labels[0]).all():
        return None, None
    return classes(labels)


def decay(first: float, last: float, epoch: int, epochs: int, steps: int) -> Floats:
    """The `steps` values of an epoch, in a geometric fall from `first` to `last` over them all."""
    total = epochs * steps
    left = np.arange(total - (epoch - 1) * steps - 1, total - epoch * steps - 1, -1)
    return np.asarray(last * (first / last) ** (left / max(total - 1, 1)))


def principal_axes(inputs: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, the principal axes as rows, and the standard deviation along each.

    Wide inputs get only an estimate of the first few. A single input gets a second axis of 0.
    """
    centred = inputs - (mean := inputs.mean(axis=0))
    basis = None
    if len(mean) > _MOST_EXACT_AXES:
        basis = np.random.default_rng(0).normal(size=(len(mean), 4))
        for _ in range(_POWER_STEPS):
            basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
        centred = centred @ basis
    variances, turns = np.linalg.eigh(centred.T @ centred / len(inputs))
    axes, spreads = (turns if basis is None else basis @ turns).T[::-1], abs(variances[::-1]) ** 0.5
    if len(mean) == 1:
        return mean, np.eye(2, 1), np.append(spreads, 0)
    return mean, np.ascontiguousarray(axes), spreads


def class_means(rows: Floats, indices: Indices) -> Floats:
    """The mean of each class's rows."""
    sums = np.column_stack([np.bincount(indices, column) for column in rows.T])
    return np.asarray(sums / np.bincount(indices)[:, np.newaxis])

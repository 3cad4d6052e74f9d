"""`Network`: what the neural learners share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mlrules.fitting.columns import read
from mlrules.fitting.estimator import Estimator
from mlrules.fitting.labels import as_array, as_labels
from mlrules.language.errors import Error, InputError
from mlrules.neural.encoding import Encoding, Scaling, figures


class DivergenceError(Error):
    """The weights of a network grew without bound."""


class Network(Estimator):
    """A learner whose inputs are numbers, into which `encoding_` turns a table."""

    encoding_: Encoding
    n_features_in_: int
    target_: str | None

    def _begin(
        self, X: Any, y: Any, scaling: Scaling, dtype: DTypeLike = np.float64
    ) -> tuple[NDArray[Any], Any]:
        """Learn the encoding. Gives the inputs, read only, and the labels.

        Whatever `scaling` says, a column that already lies in the wanted range is left as it is.
        """
        target = y if isinstance(y, str) else None
        data, y = read(X, y)
        encoding, values = Encoding.learn(data, scaling)
        self.encoding_, self.target_ = encoding, target
        self.n_features_in_ = data.shape[1] if isinstance(data, np.ndarray) else len(data)
        return encoding.inputs(values, dtype), y

    def _inputs(self, X: Any, dtype: DTypeLike = np.float64) -> NDArray[Any]:
        return self._examples(X, None, dtype)[0]

    def _examples(self, X: Any, y: Any, dtype: DTypeLike = np.float64) -> tuple[NDArray[Any], Any]:
        """Inputs, read only, as in the fit, and the labels."""
        encoding = self.encoding_
        data, y = read(X, y, encoding.needs, vars(self).get("classes_"))
        if not encoding.columns and not isinstance(data, np.ndarray):
            for fault in encoding.faults(data).values():
                raise InputError(fault)
            data = np.column_stack([figures(column) for column in data.values()])
        if isinstance(data, np.ndarray) and data.shape[1] != len(encoding.fill):
            wanted = f"{type(self).__name__} is expecting {len(encoding.fill)} features as input"
            raise InputError(f"X has {data.shape[1]} features, but {wanted}")
        return encoding.inputs(encoding.values(data), dtype), y

    def _answers(self, X: Any, y: Any) -> tuple[NDArray[Any], NDArray[Any]]:
        """The predictions for the rows that have labels, and those labels."""
        if isinstance(y, str):
            X, y = read(X, y, self.encoding_.needs, vars(self).get("classes_"))
        predictions = np.asarray(self.predict(X))
        return predictions, as_array(len(predictions), y)

    def score(self, X: Any, y: Any = None) -> float:
        predictions, labels = self._answers(X, y)
        return float(np.mean(predictions == as_labels(labels)))

    def perceive(self, row: Sequence[Any]) -> Any:
        """The prediction for one row, as plain values. `Engine.register` makes it a predicate."""
        return np.asarray(self.predict([row])).tolist()[0]

    def _check_finite(self, epoch: int, *values: Any) -> None:
        if not all(np.isfinite(each).all() for each in values):
            message = f"{type(self).__name__} diverged in epoch {epoch}"
            raise DivergenceError(message, "lower learning_rate")


class UnsupervisedNetwork(Network):
    """A network that needs no labels. `transform` gives its view of each row."""

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[Any]:
        return np.asarray(self.fit(X, y).transform(X))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags, tags.target_tags.required = None, None, False
        tags.transformer_tags = TransformerTags()
        return tags

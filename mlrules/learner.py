"""`Learner`: the one interface of symbolic and neural learners."""

from abc import ABC, abstractmethod
from inspect import signature
from os import PathLike
from typing import Any, Self, TypeVar

from mlrules.language.errors import Error, InputError, suggest

Record = TypeVar("Record", bound=type)
SAVED: dict[str, type] = {}


def saved(kind: Record) -> Record:
    """Lets model files hold a dataclass or named tuple that is not public, under its name."""
    if SAVED.setdefault(kind.__name__, kind).__module__ != kind.__module__:
        raise TypeError(f"two saved records are called {kind.__name__}")
    return kind


class NotFittedError(Error, AttributeError):
    """A result was asked of a learner before `fit`."""


class Learner(ABC):
    """Prior knowledge and settings go to the constructor, which only stores them: its signature is
    the schema. `fit` learns, and leaves its results in attributes whose names end in `_`.
    """

    @abstractmethod
    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from a table, or from a sequence of goals or examples, forgetting earlier fits."""

    @abstractmethod
    def predict(self, X: Any) -> Any:
        """One prediction for each row or goal of `X`."""

    def score(self, X: Any, y: Any = None) -> float:
        """The share of predictions that equal their labels."""
        predictions = self.predict(X)
        labels = labels_for(len(predictions), y)
        if not labels:
            raise InputError("there is nothing to score")
        return sum(bool(a == b) for a, b in zip(predictions, labels, strict=True)) / len(labels)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        for name in params.keys() - known.keys():
            raise InputError(f"{type(self).__name__} has no setting {name}", suggest(name, known))
        vars(self).update(params)
        return self

    def save(self, path: str | PathLike[str]) -> None:
        """Write the settings and what was learned, atomically, for `mlrules.load_model`."""
        from mlrules.models import save_model

        save_model(self, path)

    def __getattr__(self, name: str) -> Any:
        if name.endswith("_") and not name.startswith("_") and not self._results():
            raise NotFittedError(f"this {type(self).__name__} has no {name} yet", "call fit first")
        return object.__getattribute__(self, name)  # its own error, which may be a property's

    def _results(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name.endswith("_")}

    def __repr__(self) -> str:
        changed = (
            f"{name}={value!r}"
            for name, parameter in signature(type(self)).parameters.items()
            if repr(value := getattr(self, name)) != repr(parameter.default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def _repr_html_(self) -> str:
        from mlrules.render.pages import learner_html

        return learner_html(repr(self), bool(self._results()), getattr(self, "rules_", None))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())


def labels_for(count: int, y: Any) -> list[Any]:
    """`y` as a list of `count` labels."""
    if y is None or isinstance(y, str) or not hasattr(y, "__iter__"):
        raise InputError("y must hold one label for each row of X")
    labels = list(y)
    if len(labels) != count:
        raise InputError(f"X has {count} rows, but y has {len(labels)} labels")
    return labels

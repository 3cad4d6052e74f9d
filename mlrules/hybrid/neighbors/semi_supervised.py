"""`SemiSupervised`: learning from a few labelled rows and many without a label."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from mlrules.fitting.arrays import Indices
from mlrules.fitting.columns import is_table, read
from mlrules.fitting.estimator import Estimator
from mlrules.fitting.labels import classes
from mlrules.fitting.settings import COUNT, NONE, SEED, Allowed, either, one_of
from mlrules.hybrid.neighbors.graph import approximation, distinct, neighbors_within
from mlrules.hybrid.neighbors.learner import AUTO_SCALING, AutoScaling, NeighborLearner
from mlrules.hybrid.neighbors.partial_labels import known_labels, split_column
from mlrules.hybrid.neighbors.propagation import (
    FOLDS,
    averaged,
    held_out_accuracy,
    propagate,
    seeded,
)
from mlrules.hybrid.neighbors.search import Neighbors, search
from mlrules.hybrid.neighbors.self_training import SelfTraining, fresh
from mlrules.language.errors import InputError, LimitError
from mlrules.learner import Learner
from mlrules.neural.nearest import Array
from mlrules.statistical.classifier import RuleClassifier
from mlrules.statistical.conditions import TableRule
from mlrules.statistical.sample import Sample, read_sample, usable_name

MAX_SHARES = 50_000_000
_NAMED = {"rules": "RuleList", "tree": "DecisionTree", "mlp": "MLP", "perceptron": "Perceptron"}
_BORROWED = ("rules_", "decision_list_", "left_out_", "explain")
_CLASSIFIER = Allowed(
    "a classifier, such as DecisionTree()",
    lambda it: hasattr(it, "fit") and hasattr(it, "predict") and not isinstance(it, type),
)


class SemiSupervised(NeighborLearner):
    """Without a `learner`, labels spread along the graph of `neighbors`. With one, a copy of it
    is trained on its own surest guesses for some `rounds`, and becomes `learner_`.
    """

    classes_: Array
    transduction_: Array
    labelled_: Array
    learner_: Any
    guessed_: int
    is_encoded_: bool
    points_: Array
    places_: Indices
    links_: Neighbors
    shares_: Array
    recall_: float

    _ALLOWED: ClassVar[dict[str, Allowed]] = {
        "learner": either(_CLASSIFIER, one_of(*_NAMED), NONE),
        "neighbors": COUNT,
        "rounds": COUNT,
        "scaling": AUTO_SCALING,
        "random_state": SEED,
    }

    def __init__(
        self,
        learner: Any = None,
        *,
        neighbors: int = 7,
        rounds: int = 4,
        scaling: AutoScaling = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.learner = learner
        self.neighbors = neighbors
        self.rounds = rounds
        self.scaling = scaling
        self.random_state = random_state

    def _fit(self, X: Any, y: Any) -> None:
        data, target, y = split_column(X, y) if isinstance(y, str) else (read(X)[0], None, y)
        inputs = self._begin(data, None, self.scaling)[0]
        rows, labels = known_labels(len(inputs), y)
        self.target_, given = target, np.full(len(inputs), -1)
        self.classes_, given[rows] = classes(labels)
        if len(given) * len(self.classes_) > MAX_SHARES:
            size = f"{len(given):,} rows times {len(self.classes_):,} classes"
            raise LimitError(f"{size} are over {MAX_SHARES:,}", "is it the right column?")
        self.labelled_, self.learner_ = given >= 0, None
        if self.learner is None:
            self.transduction_ = self._propagate(inputs, given)
        else:
            self.transduction_ = self._self_train(X, data, inputs, given)
        self.transduction_[rows] = labels

    def _propagate(self, inputs: Array, given: Indices) -> Array:
        self.points_, self.places_ = points, places = distinct(inputs)
        shape = len(points), len(self.classes_)
        seeds = seeded(shape, places[self.labelled_], given[self.labelled_])
        self.links_ = neighbors_within(points, self.neighbors)
        self.recall_ = self.links_.recall
        self.shares_, parts = propagate(points, self.links_, seeds)
        if parts > 1:
            apart = f"the graph of neighbours has {parts:,} parts"
            warnings.warn(f"{apart}; those without a label take the nearest", stacklevel=4)
        return np.asarray(self.classes_[self.shares_.argmax(axis=1)[places]])

    def _self_train(self, X: Any, data: Any, inputs: Array, given: Indices) -> Array:
        learner = _resolved(self.learner)
        _check_takes_columns(learner)
        is_frame = hasattr(X, "iloc") and not self.target_
        self.is_encoded_ = not (isinstance(learner, Learner) or is_frame or not is_table(X))
        if isinstance(learner, RuleClassifier):
            rows: Any = _sample(X, self.target_)
        elif isinstance(learner, Learner):
            rows = data
        else:
            rows = inputs if self.is_encoded_ else X if is_frame else np.asarray(X)
        points, places = distinct(inputs)
        near = neighbors_within(points, self.neighbors)
        self.recall_ = near.recall
        run = SelfTraining(learner, rows, given, self.classes_, near, places, self._generator()).run
        self.learner_, labels = run(self.rounds)
        self.guessed_ = int(np.count_nonzero(labels != given))
        if isinstance(learner, RuleClassifier):  # a guess is no evidence that a rule is right
            _recount(self.learner_, rows, given)
        return np.array(self.learner_.predict(rows), self.classes_.dtype).ravel()

    def predict(self, X: Any) -> Array:
        if self.learner_ is None:
            return np.asarray(self.classes_[self._probabilities(X).argmax(axis=1)])
        return np.asarray(self.learner_.predict(self._for_learner(X)))

    @property
    def predict_proba(self) -> Callable[[Any], Array]:
        """`predict_proba(X)` has a column for each of `classes_`, unless the learner lacks it."""
        if self.learner is not None and not hasattr(_resolved(self.learner), "predict_proba"):
            raise AttributeError(f"{self.learner!r} has no predict_proba")
        return self._probabilities

    def _probabilities(self, X: Any) -> Array:
        if self.learner_ is not None:
            return np.asarray(self.learner_.predict_proba(self._for_learner(X)))
        near = search(self.points_, self._inputs(X), self.neighbors)
        shares, is_known = averaged(near, self.shares_).astype(float), near.distances[:, 0] == 0
        shares[is_known] = self.shares_[near.indices[is_known, 0]]
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def _for_learner(self, X: Any) -> Any:
        return self._inputs(X) if self.is_encoded_ else X

    def score(self, X: Any, y: Any = None) -> float:
        """The share of right predictions, among the rows that have a label."""
        predictions = self.predict(X)
        y = split_column(X, y, self.classes_)[2] if isinstance(y, str) else y
        rows, labels = known_labels(len(predictions), y, self.classes_)
        return float(np.mean(predictions[rows] == labels))

    @property
    def held_out_accuracy_(self) -> float | None:
        """Of propagation, on given labels that are hidden in turn. It is worked out on demand."""
        if self.learner_ is not None:
            return None
        labels = self.classes_.searchsorted(self.transduction_[self.labelled_])
        places = self.places_[self.labelled_]
        return held_out_accuracy(self.points_, self.links_, places, labels, self._generator())

    @property
    def report_(self) -> str:
        remarks = [f"{self.labelled_.sum():,} of {len(self.labelled_):,} rows had a label."]
        if (accuracy := self.held_out_accuracy_) is not None:
            remarks.append("The rest took theirs from their neighbours.")
            remarks.append(f"Accuracy on labels held out in {FOLDS} folds: {accuracy:.1%}.")
        else:
            name = type(self.learner_).__name__
            remarks.append(f"{name} also learned from {self.guessed_:,} guesses.")
            if isinstance(self.learner_, RuleClassifier):
                remarks.append("The figures of its rules count only the given labels.")
            elif hasattr(self, "rules_"):
                remarks.append("The figures of its rules include them.")
            remarks.append("No labels were held out to measure its accuracy.")
        return " ".join(remarks + approximation(self.recall_))

    def __getattr__(self, name: str) -> Any:
        if name in _BORROWED and (learner := vars(self).get("learner_")) is not None:
            return getattr(learner, name)
        return super().__getattr__(name)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        is_nested = deep and _CLASSIFIER.holds(self.learner) and hasattr(self.learner, "get_params")
        inner = self.learner.get_params() if is_nested else {}
        return super().get_params() | {f"learner__{name}": each for name, each in inner.items()}

    def set_params(self, **params: Any) -> Self:
        """`learner__max_depth` sets `max_depth` in a copy of the learner."""
        names = [name for name in params if name.startswith("learner__")]
        if inner := {name.removeprefix("learner__"): params.pop(name) for name in names}:
            if not hasattr(learner := _resolved(params.get("learner", self.learner)), "set_params"):
                raise InputError(f"{names[0]} needs a learner with settings, not {learner!r:.80}")
            params["learner"] = fresh(learner).set_params(**inner)
        return super().set_params(**params)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if hasattr(self.learner, "__sklearn_tags__"):
            tags.input_tags.allow_nan = self.learner.__sklearn_tags__().input_tags.allow_nan
        return tags


def _resolved(learner: Any) -> Any:
    import mlrules

    is_named = isinstance(learner, str) and learner in _NAMED
    return getattr(mlrules, _NAMED[learner])() if is_named else learner


def _check_takes_columns(learner: Any) -> None:
    is_symbolic = isinstance(learner, Learner) and not isinstance(learner, Estimator)
    if is_symbolic or getattr(learner, "REPAIRS", False):
        hint = "give a classifier of tables, such as DecisionTree() or KBANN(theory)"
        raise InputError(f"{type(learner).__name__} cannot be trained on its own guesses", hint)


def _recount(learner: RuleClassifier, rows: Sample, given: Indices) -> None:
    """Make the figures of its rules those of the rows that were `given` a label."""

    def rules(is_taken: Array) -> list[TableRule]:
        return learner.recounted(rows.take(is_taken), learner.classes_[given[is_taken]])

    each_class = (rules(given == index) for index in range(len(learner.classes_)))
    learner.class_counts_ = np.transpose([[rule.support for rule in each] for each in each_class])
    learner.decision_list_ = rules(given >= 0)


def _sample(X: Any, target: str | None) -> Sample:
    """All rows as a learner of rules reads them, without the column of labels."""
    sample = read_sample(X)
    if target is None:
        return sample
    target = usable_name(target)
    columns = {name: column for name, column in sample.columns.items() if name != target}
    names = tuple(name for name in sample.names if name != target)
    return replace(sample, columns=columns, names=names, target=target)

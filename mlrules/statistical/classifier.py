"""`RuleClassifier`: what the learners share whose result is an ordered list of rules."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.fitting.estimator import Estimator
from mlrules.fitting.labels import as_array, as_labels, classes
from mlrules.fitting.settings import NONE, NOT_NEGATIVE, Allowed, either, one_of
from mlrules.language.errors import InputError, LimitError, suggest
from mlrules.language.explanations import Explanation
from mlrules.language.theory import Theory
from mlrules.render.counts import counted
from mlrules.statistical.conditions import TableRule
from mlrules.statistical.explaining import as_table, explain_row
from mlrules.statistical.rule_text import constant, decision_list, needs_of
from mlrules.statistical.sample import Sample, read_rows, read_sample
from mlrules.statistical.validation import Validation, cross_validate

MAX_CLASSES = 500
_WEIGHTS = Allowed(
    "a dict from labels to weights of 0 or more",
    lambda value: isinstance(value, Mapping) and all(map(NOT_NEGATIVE.holds, value.values())),
)
CLASS_WEIGHT = either(NONE, one_of("balanced"), _WEIGHTS)


class RuleClassifier(Estimator):
    """The first rule of `decision_list_` that applies gives the label. `class_counts_` has, for
    each rule, the training rows of each class that it decides.
    """

    classes_: NDArray[Any]
    decision_list_: list[TableRule]
    class_counts_: NDArray[np.intp]
    class_weights_: Floats
    target_: str
    columns_: tuple[str, ...]
    left_out_: tuple[str, ...]
    n_features_in_: int

    @abstractmethod
    def _learn(self, sample: Sample, labels: NDArray[np.intp], weights: Floats) -> list[TableRule]:
        """Rules, of which the last has no conditions. Labels are indices into `classes_`."""

    def _fit(self, X: Any, y: Any) -> None:
        sample = read_sample(X, y)
        self.classes_, labels = classes(as_array(sample.size, sample.y))
        if (count := len(self.classes_)) > MAX_CLASSES:
            hint = "is it the right column? LawDiscovery and MLP predict numbers"
            raise LimitError(f"{sample.target} has {count:,} classes, over {MAX_CLASSES}", hint)
        self.target_, self.columns_, self.left_out_ = sample.target, sample.names, sample.left_out
        self.n_features_in_ = len(sample.names)
        self.class_weights_ = self._class_weights(labels)
        self._adopt(self._learn(sample, labels, self.class_weights_[labels]), sample, labels)

    def _adopt(self, rules: Sequence[TableRule], sample: Sample, labels: NDArray[np.intp]) -> None:
        """Keep `rules`, with the figures that they give as `decide` would run them."""
        self.decision_list_ = [*rules]
        shape = len(rules), len(self.classes_)
        pairs = self._places(self._read(sample)) * shape[1] + labels
        self.class_counts_ = np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape)
        names = self.classes_.tolist()
        self.decision_list_ = [
            replace(rule, label=names[rule.label], support=sum(counts), correct=counts[rule.label])
            for rule, counts in zip(rules, self.class_counts_.tolist(), strict=True)
        ]

    def recounted(self, X: Any, y: Any = None) -> list[TableRule]:
        """`decision_list_`, with the support and precision that it has on other rows."""
        rows = self._read(X, y)
        places, count = self._places(rows), len(self.decision_list_)
        is_right = self._labels(rows) == as_labels(as_array(rows.size, rows.y))
        figures = (
            np.bincount(each, minlength=count).tolist() for each in (places, places[is_right])
        )
        return [
            replace(rule, support=support, correct=correct)
            for rule, support, correct in zip(self.decision_list_, *figures, strict=True)
        ]

    def _class_weights(self, labels: NDArray[np.intp]) -> Floats:
        given, names = getattr(self, "class_weight", None), self.classes_.tolist()
        if given == "balanced":
            return len(labels) / len(names) / np.bincount(labels).astype(np.float64)
        spellings = [str(constant(name)).casefold() for name in names]
        weights = np.ones(len(names))
        for label, weight in (given or {}).items():
            if (spelt := str(constant(label)).casefold()) not in spellings:
                hint = suggest(spelt, spellings) or f"they are {', '.join(spellings):.200}"
                raise InputError(f"class_weight names {label!r}, which is not a class", hint)
            weights[names.index(label) if label in names else spellings.index(spelt)] = weight
        if not weights.any():
            raise InputError("class_weight gives no class any weight")
        return weights

    @property
    def rules_(self) -> Theory:
        return decision_list(self.target_, self.decision_list_)

    @property
    def report_(self) -> str:
        rules = self.decision_list_
        conditions = sum(len(rule.conditions) for rule in rules)
        right = sum(rule.correct for rule in rules) / sum(rule.support for rule in rules)
        size = f"{counted(len(rules), 'rule')} with {conditions:,} conditions"
        return f"{size}, right on {right:.1%} of the training rows"

    def _read(self, X: Any, y: Any = None) -> Sample:
        needs = needs_of(each for rule in self.decision_list_ for each in rule.conditions)
        return read_rows(X, needs, self.columns_, y, self.classes_)

    def _places(self, rows: Sample) -> NDArray[np.intp]:
        """For each row, the index of the first rule that applies."""
        last = len(self.decision_list_) - 1
        places, undecided = np.full(rows.size, last), np.arange(rows.size)
        for place, rule in enumerate(self.decision_list_[:last]):
            places[rule.select(rows.columns, undecided)] = place
            undecided = undecided[places[undecided] == last]
        return places

    def _labels(self, rows: Sample) -> NDArray[Any]:
        labels = np.array([rule.label for rule in self.decision_list_], self.classes_.dtype)
        return np.asarray(labels[self._places(rows)])

    def predict(self, X: Any) -> NDArray[Any]:
        return self._labels(self._read(X))

    def predict_proba(self, X: Any) -> Floats:
        """The weighted, smoothed shares of `classes_` in the training rows of each row's rule."""
        mass = self.class_counts_ * self.class_weights_ + 1 / len(self.classes_)
        for row, rule in zip(mass, self.decision_list_, strict=True):
            own = self.classes_.searchsorted(rule.label)
            row[own] = max(row[own], np.delete(row, own).max() * (1 + 1e-9))  # as `predict` says
        return np.asarray((mass / mass.sum(axis=1, keepdims=True))[self._places(self._read(X))])

    def score(self, X: Any, y: Any = None) -> float:
        rows = self._read(X, y)
        return float(np.mean(self._labels(rows) == as_labels(as_array(rows.size, rows.y))))

    def explain(self, row: Any) -> Explanation:
        """The proof of one row's label. The row is a dict, a series, a sequence or a table."""
        cells = self._read(as_table(row))
        return explain_row(self.rules_, cells, self.target_, self._labels(cells)[0])

    def validate(self, X: Any, y: Any = None) -> Validation:
        """The accuracy of these settings on rows that they did not learn from."""
        return cross_validate(self, read_sample(X, y))

"""Self-training: a learner labels the rows that it is surest of, and learns from those too."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlrules.fitting.arrays import Indices
from mlrules.hybrid.neighbors.propagation import averaged
from mlrules.hybrid.neighbors.search import Neighbors
from mlrules.learner import Learner
from mlrules.neural.nearest import Array
from mlrules.statistical.classifier import RuleClassifier
from mlrules.statistical.sample import Sample

_COMMITTEE = 7
_RESAMPLED = 0.7
_LAST_SHARE = 0.9


def fresh(learner: Any) -> Any:
    """An unfitted copy."""
    if isinstance(learner, Learner):
        return type(learner)(**deepcopy(learner.get_params(deep=False)))
    is_clonable = hasattr(learner, "__sklearn_clone__")
    return learner.__sklearn_clone__() if is_clonable else deepcopy(learner)


def take(X: Any, rows: Indices) -> Any:
    """Some rows of a sample, a frame, columns or an array."""
    if isinstance(X, dict):
        return {name: column.take(rows) for name, column in X.items()}
    return X.take(rows) if isinstance(X, Sample) or hasattr(X, "iloc") else X[rows]


@dataclass
class SelfTraining:
    """`given` has each row's index in `classes`, or −1. `near` links the distinct rows, among
    which each row has one of `places`.
    """

    learner: Any
    X: Any
    given: Indices
    classes: Array
    near: Neighbors
    places: Indices
    generator: np.random.Generator

    def run(self, rounds: int) -> tuple[Any, Indices]:
        """The last fit, and the labels that it learned from. Each round guesses anew, so that an
        early mistake can be undone, and keeps a larger share of its guesses.
        """
        labels = self.given
        for done in range(1, rounds + 1 if (labels < 0).any() else 0):
            shares = self._with_neighbors(self._opinions(labels))
            labels = self._surest(shares, _LAST_SHARE * done / rounds)
        return self._fitted(labels, np.flatnonzero(labels >= 0)), labels

    def _fitted(self, labels: Indices, rows: Indices) -> Any:
        learner = fresh(self.learner)
        settings = learner.get_params() if hasattr(learner, "get_params") else {}
        for name, value in settings.items():
            if name.endswith("random_state") and value is None:
                learner.set_params(**{name: int(self.generator.integers(2**31))})
        learner.fit(take(self.X, rows), self.classes[labels[rows]])
        return learner

    def _opinions(self, labels: Indices) -> Array:
        """The learner's probabilities. If it has none, or only one for each rule, or is never in
        doubt, the votes of fits to resampled rows.
        """
        if hasattr(self.learner, "predict_proba") and not isinstance(self.learner, RuleClassifier):
            fit = self._fitted(labels, np.flatnonzero(labels >= 0))
            if (shares := np.array(fit.predict_proba(self.X), np.float32)).max(axis=1).min() < 1:
                return shares
        votes = np.zeros((len(labels), len(self.classes)), np.float32)
        for _ in range(_COMMITTEE):
            chosen = self._best(labels, self.generator.random(len(labels)), _RESAMPLED)
            guesses = self._fitted(labels, chosen).predict(self.X)
            votes += np.reshape(guesses, (-1, 1)) == self.classes
        return votes / _COMMITTEE

    def _with_neighbors(self, shares: Array) -> Array:
        """A learner gains little from its own opinions, so each is blended with those nearby."""
        is_given = self.given >= 0
        shares[is_given] = self.given[is_given, np.newaxis] == np.arange(len(self.classes))
        if not self.near.indices.size:
            return shares
        of_points = np.zeros((len(self.near.indices), len(self.classes)), np.float32)
        np.add.at(of_points, self.places, shares)
        of_points /= np.bincount(self.places)[:, np.newaxis]
        return np.asarray(shares + averaged(self.near, of_points)[self.places])

    def _surest(self, shares: Array, share: float) -> Indices:
        guesses = np.where(self.given < 0, shares.argmax(axis=1), -1)
        labels, rows = self.given.copy(), self._best(guesses, shares.max(axis=1), share)
        labels[rows] = guesses[rows]
        return labels

    def _best(self, labels: Indices, merits: Array, share: float) -> Indices:
        """The same `share` of each class, so that an easy one does not crowd out the others."""
        order = np.lexsort((self.generator.random(len(labels)), -merits))
        groups = [order[labels[order] == index] for index in range(len(self.classes))]
        return np.sort(np.concatenate([rows[: int(np.ceil(share * len(rows)))] for rows in groups]))

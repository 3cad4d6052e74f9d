"""Cross-validation of a classifier on a sample that is read only once."""

from copy import copy
from dataclasses import dataclass

import numpy as np

from mlrules.fitting.labels import as_array, classes
from mlrules.learner import Learner
from mlrules.render.counts import counted
from mlrules.statistical.sample import Sample

_FOLDS, _ENOUGH_TESTED = 10, 20_000


@dataclass(frozen=True)
class Validation:
    """The `accuracy` on so many `rows`, each held out in one of the `folds`. `baseline` is the
    share of the commonest class, and `recalls` the accuracy within each class.
    """

    accuracy: float
    rows: int
    folds: int
    baseline: float
    recalls: tuple[tuple[object, float], ...]

    def __str__(self) -> str:
        low, high = _interval(self.accuracy, self.rows)
        how = f"{self.rows:,} rows held out in {counted(self.folds, 'fold')}"
        each = ", ".join(f"{label} {recall:.1%}" for label, recall in self.recalls)
        return (
            f"Validated accuracy: {self.accuracy:.1%} ({how})\n"
            f"  95% interval: {low:.1%} to {high:.1%}\n"
            f"  by class: {each:.500}\n  always guessing the commonest: {self.baseline:.1%}"
        )


def _interval(share: float, count: int, z: float = 1.96) -> tuple[float, float]:
    """Wilson's, which also holds for few rows and for shares near 1."""
    middle = (count * share + z * z / 2) / (count + z * z)
    half = z * (count * share * (1 - share) + z * z / 4) ** 0.5 / (count + z * z)
    return max(middle - half, 0), middle + half


def cross_validate(learner: Learner, sample: Sample, enough: int = _ENOUGH_TESTED) -> Validation:
    """Ten stratified folds, or as few of them as test `enough` rows."""
    y = as_array(sample.size, sample.y).ravel()
    names, labels = classes(y)
    order = np.lexsort((np.random.default_rng(0).random(sample.size), labels))
    folds = [order[start::_FOLDS] for start in range(min(_FOLDS, sample.size))]
    folds = folds[: -(-enough // len(folds[0]))]
    verdicts = []
    for held_out in folds:
        rest = np.delete(np.arange(sample.size), held_out)
        if np.ptp(labels[rest]):
            guesses = copy(learner).fit(sample.take(rest)).predict(sample.take(held_out))
        else:
            guesses = y[rest[0]]
        verdicts.append(guesses == y[held_out])
    is_right, tested = np.concatenate(verdicts), labels[np.concatenate(folds)]
    recalls = [(names[c].item(), float(is_right[tested == c].mean())) for c in np.unique(tested)]
    baseline = float(np.bincount(tested).max() / len(tested))
    return Validation(float(is_right.mean()), len(tested), len(folds), baseline, tuple(recalls))

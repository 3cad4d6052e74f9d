"""What is measured of a classifier, whoever made it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

import mlrules as ml
from benchmarks.classifiers.data import Fold, Task
from benchmarks.measure import best


class Score(NamedTuple):
    accuracy: float
    size: float  # leaves, or rules with the default one
    conditions: float  # in all the rules; 0 for a tree
    seconds: float  # to train, warm


def mean(scores: Iterable[Score]) -> Score:
    return Score(*np.mean(list(scores), axis=0).tolist())


def score(learner: str, task: Task, rounds: int = 1) -> Score:
    """The mean of one of our learners over the task's folds, timed from the frame as it is."""
    return mean(_score(getattr(ml, learner)(), task, fold, rounds) for fold in task.folds)


def _score(model, task: Task, fold: Fold, rounds: int) -> Score:
    train, test = ((task.X.iloc[rows], task.y[rows]) for rows in fold)
    seconds = best(lambda: model.fit(*train), rounds)
    if isinstance(model, ml.DecisionTree):
        return Score(model.score(*test), model.n_leaves_, 0, seconds)
    rules = model.decision_list_
    return Score(model.score(*test), len(rules), sum(len(r.conditions) for r in rules), seconds)

"""Speed, accuracy and size on the fixed split of adult."""

import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from benchmarks.classifiers import data, weka
from benchmarks.classifiers.scores import Score, score
from benchmarks.measure import best, faster, row


def scikit_learn(task: data.Task) -> Score:
    """Its tree takes only numbers. The time to encode the categories is not counted."""
    X = pd.get_dummies(task.X).to_numpy("float32")
    train, test = ((X[rows], task.y[rows]) for rows in task.folds[0])
    model = DecisionTreeClassifier(random_state=0)
    seconds = best(lambda: model.fit(*train))
    return Score(model.score(*test), model.get_n_leaves(), 0, seconds)


def quality(work: str, ours: Score, peer: str, theirs: Score, least: float, most: int) -> None:
    mine, other = (f"{each.accuracy:.2%} from {each.size:.0f}" for each in (ours, theirs))
    result = f"{100 * (ours.accuracy - theirs.accuracy):+.2f} points"
    is_met = ours.accuracy >= least and ours.size <= most
    row(work, mine, f"{peer}: {other}", result, f"{least:.1%} from ≤ {most}", is_met)


def tree() -> None:
    task = data.split("adult")
    ours, theirs = score("DecisionTree", task, 9), scikit_learn(task)
    faster("DecisionTree, adult", ours.seconds, "scikit-learn", theirs.seconds, 5)
    quality("DecisionTree, adult: accuracy and leaves", ours, "scikit-learn", theirs, 0.858, 60)


def rule_list() -> None:
    task = data.split("adult")
    ours, theirs = score("RuleList", task, 9), weka.score("JRip", task, 3)
    faster("RuleList, adult", ours.seconds, "JRip", theirs.seconds, 15)
    quality("RuleList, adult: accuracy and rules", ours, "JRip", theirs, 0.85, 15)

"""Isomap and learning from few labels, beside scikit-learn."""

import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from time import process_time
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.datasets import load_digits, make_classification, make_swiss_roll
from sklearn.linear_model import LogisticRegression
from sklearn.manifold import Isomap, trustworthiness
from sklearn.neighbors import KNeighborsClassifier
from sklearn.semi_supervised import LabelPropagation, LabelSpreading, SelfTrainingClassifier
from sklearn.svm import LinearSVC

import mlrules as ml
from benchmarks.measure import duration, faster, row

SEEDS = range(10)
LARGE, SAMPLE = 100_000, 2000


def run() -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        embedding("swiss roll of 3,000", make_swiss_roll(3000, noise=0.05, random_state=0)[0])
        embedding("digits", load_digits().data)
        propagation()
        for learner in (ml.DecisionTree(), LogisticRegression(max_iter=300), LinearSVC()):
            self_training(learner)
        large()


def spent(work: Callable[[], object]) -> float:
    start = process_time()
    work()
    return process_time() - start


def embedding(name: str, X: Any) -> None:
    """The peer runs at its default of 5 neighbours, and at ours."""
    ours = np.mean([trustworthiness(X, ml.Isomap(random_state=s).fit_transform(X)) for s in SEEDS])
    seconds = spent(partial(ml.Isomap().fit_transform, X))
    for peer in (Isomap(), Isomap(n_neighbors=ml.Isomap().neighbors)):
        who = f"scikit-learn, {peer.n_neighbors} neighbours"
        faster(f"Isomap, {name}", seconds, who, spent(partial(peer.fit_transform, X)), 15)
        theirs = trustworthiness(X, peer.embedding_)
        figures = f"{ours:.5f}", f"{who}: {theirs:.5f}", f"{ours - theirs:+.5f}"
        row(f"Trustworthiness, {name}", *figures, "no lower", ours >= theirs)


def hidden(y: Any, seed: int, share: float = 0.05) -> Any:
    few = np.full(len(y), -1)
    rows = np.random.default_rng(seed).permutation(len(y))[: round(share * len(y))]
    few[rows] = y[rows]
    return few


def on_digits(*labellers: Callable[[Any, Any], Any]) -> list[tuple[float, float]]:
    """For each, in alternation, the accuracy where labels were hidden, and the median seconds."""
    X, y = load_digits(return_X_y=True)
    scores, times = np.empty((2, len(labellers), len(SEEDS)))
    for seed in SEEDS:
        few = hidden(y, seed)
        for place, label in enumerate(labellers):
            start = process_time()
            labels = label(X, few)
            times[place, seed] = process_time() - start
            scores[place, seed] = np.mean((labels == y)[few < 0])
    return [*zip(scores.mean(axis=1), np.median(times, axis=1), strict=True)]


def transduce(learner: Any, X: Any, few: Any) -> Any:
    learner.fit(X, few)
    return learner.predict(X) if hasattr(learner, "labeled_iter_") else learner.transduction_


def propagation() -> None:
    trainer = SelfTrainingClassifier(LogisticRegression(max_iter=300))
    for peer in (LabelSpreading("knn"), LabelPropagation("knn"), trainer):
        (ours, seconds), (theirs, time) = on_digits(
            *(partial(transduce, each) for each in (ml.SemiSupervised(), peer))
        )
        name = type(peer).__name__
        figures = f"{ours:.1%}", f"{name}: {theirs:.1%}", f"{100 * (ours - theirs):+.1f} points"
        row("Digits, 5% labelled", *figures, "no lower", ours >= theirs)
        faster("Label propagation, digits", seconds, name, time, 2)


def self_training(learner: Any) -> None:
    (ours, _), (alone, _) = on_digits(
        partial(transduce, ml.SemiSupervised(learner)),
        lambda X, few: clone(learner).fit(X[few >= 0], few[few >= 0]).predict(X),
    )
    figures = f"{ours:.1%}", f"labelled rows alone: {alone:.1%}", f"{100 * (ours - alone):+.1f}"
    row(f"Self-training {type(learner).__name__}, digits", *figures, "higher", ours > alone)


def large() -> None:
    """The peers cannot take so many rows, so they get a sample, on which both are judged."""
    roll = make_swiss_roll(LARGE, noise=0.05, random_state=0)[0]
    X, y = make_classification(LARGE, 64, n_informative=12, n_classes=5, random_state=0)
    for name, rows in {"Isomap, 3 columns": roll, "Isomap, 64 columns": X}.items():
        places = (
            fitted(name, ml.Isomap(), rows).embedding_[:SAMPLE],
            Isomap().fit_transform(rows[:SAMPLE]),
        )
        ours, theirs = (trustworthiness(rows[:SAMPLE], each) for each in places)
        figures = (
            f"{ours:.4f}",
            f"scikit-learn on {SAMPLE:,}: {theirs:.4f}",
            f"{ours - theirs:+.4f}",
        )
        row(f"{name}, {LARGE:,} rows: trustworthiness", *figures, "no lower", ours >= theirs)
    few, name = hidden(y, 0), "Label propagation, 64 columns"
    judged = np.flatnonzero(few < 0)[:SAMPLE]
    ours = np.mean(fitted(name, ml.SemiSupervised(), X, few).transduction_[judged] == y[judged])
    theirs = KNeighborsClassifier().fit(X[few >= 0], y[few >= 0]).score(X[judged], y[judged])
    other = f"neighbours among the labelled rows: {theirs:.1%}"
    figures = f"{ours:.1%}", other, f"{100 * (ours - theirs):+.1f} points"
    row(f"{name}, {LARGE:,} rows: accuracy", *figures, "no lower", ours >= theirs)


def fitted(name: str, learner: Any, *data: Any) -> Any:
    tracemalloc.start()
    seconds, peak = spent(partial(learner.fit, *data)), tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    ours = f"{duration(seconds)}, finding {learner.recall_:.0%} of the neighbours"
    row(f"{name}, {LARGE:,} rows", ours, "", f"{peak:.0f} MB", "2 GB", peak < 2048)
    return learner

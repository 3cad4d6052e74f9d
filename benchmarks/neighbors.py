"""Isomap and learning from few labels, beside scikit-learn."""

import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.datasets import load_digits, make_classification, make_swiss_roll
from sklearn.linear_model import LogisticRegression
from sklearn.manifold import Isomap, trustworthiness
from sklearn.semi_supervised import LabelPropagation, LabelSpreading, SelfTrainingClassifier
from sklearn.svm import LinearSVC

import mlrules as ml
from benchmarks.measure import best, duration, faster, row

SEEDS = range(10)
LARGE = 100_000


def run() -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        embedding("swiss roll of 3,000", make_swiss_roll(3000, noise=0.05, random_state=0)[0])
        embedding("digits", load_digits().data)
        propagation()
        for learner in (ml.DecisionTree(), LogisticRegression(max_iter=300), LinearSVC()):
            self_training(learner)
        large()


def embedding(name: str, X: Any) -> None:
    """The peer runs at its default of 5 neighbours, and at ours."""
    ours = np.mean([trustworthiness(X, ml.Isomap(random_state=s).fit_transform(X)) for s in SEEDS])
    seconds = best(partial(ml.Isomap().fit_transform, X))
    for peer in (Isomap(), Isomap(n_neighbors=ml.Isomap().neighbors)):
        who = f"scikit-learn, {peer.n_neighbors} neighbours"
        faster(f"Isomap, {name}", seconds, who, best(partial(peer.fit_transform, X), 2), 15)
        theirs = trustworthiness(X, peer.embedding_)
        figures = f"{ours:.4f}", f"{who}: {theirs:.4f}", f"{ours - theirs:+.4f}"
        row(f"Trustworthiness, {name}", *figures, "within 0.005", ours >= theirs - 0.005)


def hidden(y: Any, seed: int, share: float = 0.05) -> Any:
    few = np.full(len(y), -1)
    rows = np.random.default_rng(seed).permutation(len(y))[: round(share * len(y))]
    few[rows] = y[rows]
    return few


def on_digits(label: Callable[[Any, Any], Any]) -> tuple[float, float]:
    """The accuracy on the rows whose labels were hidden, and the median seconds."""
    (X, y), scores, times = load_digits(return_X_y=True), [], []
    for few in (hidden(y, seed) for seed in SEEDS):
        start = perf_counter()
        labels = label(X, few)
        times.append(perf_counter() - start)
        scores.append(np.mean((labels == y)[few < 0]))
    return float(np.mean(scores)), float(np.median(times))


def transduce(learner: Any, X: Any, few: Any) -> Any:
    learner.fit(X, few)
    return learner.predict(X) if hasattr(learner, "labeled_iter_") else learner.transduction_


def propagation() -> None:
    ours, seconds = on_digits(partial(transduce, ml.SemiSupervised()))
    trainer = SelfTrainingClassifier(LogisticRegression(max_iter=300))
    for peer in (LabelSpreading("knn"), LabelPropagation("knn"), trainer):
        (theirs, time), name = on_digits(partial(transduce, peer)), type(peer).__name__
        figures = f"{ours:.1%}", f"{name}: {theirs:.1%}", f"{100 * (ours - theirs):+.1f} points"
        row("Digits, 5% labelled", *figures, "no lower", ours >= theirs)
        faster("Label propagation, digits", seconds, name, time, 2)


def self_training(learner: Any) -> None:
    ours = on_digits(partial(transduce, ml.SemiSupervised(learner)))[0]
    alone = on_digits(lambda X, few: clone(learner).fit(X[few >= 0], few[few >= 0]).predict(X))[0]
    figures = f"{ours:.1%}", f"labelled rows alone: {alone:.1%}", f"{100 * (ours - alone):+.1f}"
    row(f"Self-training {type(learner).__name__}, digits", *figures, "higher", ours > alone)


def large() -> None:
    roll = make_swiss_roll(LARGE, noise=0.05, random_state=0)[0]
    X, y = make_classification(LARGE, 64, n_informative=12, n_classes=5, random_state=0)
    for name, work in {
        "Isomap, 3 columns": partial(ml.Isomap().fit, roll),
        "Isomap, 64 columns": partial(ml.Isomap().fit, X),
        "Label propagation, 64 columns": partial(ml.SemiSupervised().fit, X, hidden(y, 0)),
    }.items():
        tracemalloc.start()
        seconds, peak = best(work, 1), tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        row(f"{name}, {LARGE:,} rows", duration(seconds), "", f"{peak:.0f} MB", "2 GB", peak < 2048)

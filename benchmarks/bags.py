"""`MultiInstance` on Musk1, and on bags with a planted instance."""

from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import mlrules as ml
from benchmarks.classifiers.data import DATA
from benchmarks.measure import duration, row

MUSK = DATA / "mil" / "musk1.data.gz"


def musk() -> tuple[list[Any], Any]:
    molecules = [rows for _, rows in pd.read_csv(MUSK, header=None).groupby(0)]
    labels = np.array([rows.iloc[0, -1] for rows in molecules], int)
    return [rows.iloc[:, 2:-1].to_numpy(float) for rows in molecules], labels


def planted(kind: str, count: int, seed: int) -> tuple[list[Any], Any, Any]:
    """Bags of noise, their labels, and where the odd instance is in those labelled 1."""
    rng = np.random.default_rng(seed)
    bags = [rng.normal(size=(size, 10)) for size in rng.integers(5, 20, count)]
    labels, places = np.arange(count) % 2, np.array([rng.integers(len(bag)) for bag in bags])
    for bag, label, place in zip(bags, labels, places, strict=True):
        if kind == "corner":
            bag[(bag[:, :2] > 0.5).all(axis=1), 0] *= -1
        if label and kind == "corner":
            bag[place, :2] = 0.5 + rng.exponential(0.6, 2)
        elif label:
            bag[place] = np.resize([1, -1], 10) + rng.normal(0, 0.3, 10)
    return bags, labels, places


def summary(bags: list[Any]) -> Any:
    return np.array([np.append(bag.min(axis=0), bag.max(axis=0)) for bag in bags])


def run() -> None:
    peer, name = make_pipeline(StandardScaler(), SVC(C=10)), "SVM on each bag's extremes"
    if MUSK.exists():
        bags, labels = musk()
        folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=10, random_state=0)
        ours = cross_val_score(ml.MultiInstance(), bags, labels, cv=folds).mean()
        theirs = f"{name}: {cross_val_score(peer, summary(bags), labels, cv=folds).mean():.1%}"
        note = "Musk1 was in view when the defaults were chosen"
        row("Musk1, 10 × 10 folds", f"{ours:.1%}", theirs, note, "90%", ours >= 0.9)
    for kind, count in (("cluster", 200), ("corner", 200), ("corner", 5000)):
        bags, labels, _ = planted(kind, count, 1)
        new, truth, places = planted(kind, 1000, 2)
        start = perf_counter()
        model = ml.MultiInstance().fit(bags, labels)
        seconds = duration(perf_counter() - start)
        is_found = (model.witnesses(new) == places) & (model.predict(new) == 1)
        found, accuracy = is_found[truth == 1].mean(), model.score(new, truth)
        theirs = f"{name}: {peer.fit(summary(bags), labels).score(summary(new), truth):.1%}"
        ours = f"{accuracy:.1%} in {seconds}"
        work = f"{count:,} bags, a planted {kind}"
        result = f"label and witness right in {found:.1%} of the positive bags"
        row(work, ours, theirs, result, "both 90%", min(found, accuracy) >= 0.9)


if __name__ == "__main__":
    run()

"""`Ranker` against LightGBM's ranker, and against regression on the grades, on synthetic lists."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np
from lightgbm import LGBMRanker, LGBMRegressor
from sklearn.metrics import ndcg_score

import mlrules as ml
from benchmarks.measure import duration, row

RELEVANCE: dict[str, Callable[[Any], Any]] = {
    "linear": lambda x: x[:8].T @ np.linspace(1, -1, 8),
    "smooth": lambda x: np.sin(2 * x[0]) + x[1] * x[2] - x[3] ** 2 / 2 + x[4],
    "steps": lambda x: 2.0 * (x[0] > 0.5) + (x[1] > -0.3) + 1.5 * (abs(x[2]) < 0.6) - (x[3] > 1),
    "tree": lambda x: np.where(
        x[0] > 0, 3.0 * (x[1] > 0.4) + (x[2] > 0), 2.0 * ((x[3] < -0.2) & (x[4] > -0.5))
    ),
}
SEEDS = range(3)


def lists(kind: str, count: int, length: int, seed: int) -> tuple[Any, Any, Any]:
    """Items of 20 features, their grades from 0 to 4, and their lists."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count * length, 20))
    merit = RELEVANCE[kind](X.T)
    merit = merit + rng.normal(0, 0.3 * merit.std(), len(X))
    grades = np.digitize(merit, np.quantile(merit, [0.5, 0.75, 0.9, 0.97]))
    return X, grades, np.arange(count).repeat(length)


def rescaled(grades: Any, groups: Any, seed: int) -> Any:
    """Each list is graded on a scale of its own."""
    scales = np.random.default_rng(seed).lognormal(0, 1.5, groups.max() + 1)[groups]
    return (grades + 1) * scales


def quality(model: Any, kind: str, length: int, seed: int) -> float:
    X, grades, _ = lists(kind, 20_000 // length, length, 1000 + seed)
    return float(ndcg_score(grades.reshape(-1, length), model.predict(X).reshape(-1, length), k=10))


def against_lightgbm(kind: str, count: int, length: int) -> None:
    results = []
    for seed in SEEDS:
        X, grades, groups = lists(kind, count, length, seed)
        start = perf_counter()
        ranker = ml.Ranker().fit(X, grades, groups)
        middle = perf_counter()
        peer = LGBMRanker(n_jobs=1, verbose=-1).fit(X, grades, group=[length] * count)
        times = middle - start, perf_counter() - middle
        results.append([*(quality(each, kind, length, seed) for each in (ranker, peer)), *times])
    ours, theirs, our_time, their_time = np.mean(results, axis=0)
    row(
        f"NDCG@10, synthetic {kind}, {count:,} lists of {length:,}",
        f"{ours:.3f} in {duration(our_time)}",
        f"LightGBM: {theirs:.3f} in {duration(their_time)}",
        f"{ours - theirs:+.3f}",
        "−0.02",
        ours >= theirs - 0.02,
    )


def normalised(grades: Any, length: int) -> Any:
    """As `Ranker` sees them: the height over the lowest of the list, in units of the mean."""
    heights = grades.reshape(-1, length) - grades.reshape(-1, length).min(axis=1, keepdims=True)
    return (heights / heights.mean(axis=1, keepdims=True).clip(1e-12)).ravel()


def against_regression(kind: str) -> None:
    results = []
    for seed in SEEDS:
        X, grades, groups = lists(kind, 200, 25, seed)
        y = rescaled(grades, groups, seed)
        peers = [
            peer.fit(X, target)
            for target in (y, normalised(y, 25))
            for peer in (ml.MLP(task="regression"), LGBMRegressor(n_jobs=1, verbose=-1))
        ]
        results.append(
            [quality(m, kind, 25, seed) for m in (ml.Ranker().fit(X, y, groups), *peers)]
        )
    ours, *theirs = np.mean(results, axis=0)
    for grades, (network, trees) in (("raw", theirs[:2]), ("normalised", theirs[2:])):
        other = f"regression on {grades} grades: MLP {network:.3f}, LightGBM {trees:.3f}"
        work, gain = f"NDCG@10, synthetic {kind}, scales differ", ours - max(network, trees)
        row(work, f"{ours:.3f}", other, f"{gain:+.3f}", "> 0", gain > 0)


def run() -> None:
    for kind in RELEVANCE:
        against_lightgbm(kind, 300, 25)
    against_lightgbm("tree", 3000, 25)
    against_lightgbm("smooth", 10, 5000)
    for kind in ("smooth", "steps"):
        against_regression(kind)


if __name__ == "__main__":
    run()

"""A million rows beside 100,000, in a process of its own so that its peak memory is known."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pandas as pd

import mlrules as ml
from benchmarks.measure import best, duration, row

SMALL, LARGE = 100_000, 1_000_000
ABOUT_LINEAR = 1.3 * LARGE / SMALL


def generated(size: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Ten columns of numbers and five of words, with 2% of cells empty and 5% of labels wrong."""
    rng = np.random.default_rng(0)
    words = pd.array([f"kind_{i}" for i in range(12)], "str")
    X = pd.DataFrame({f"n{j}": rng.normal(50, 15, size).round(2) for j in range(10)})
    X = X.assign(**{f"w{j}": words.take(rng.integers(len(words), size=size)) for j in range(5)})
    holds = (
        (X.n0 > 60) & X.w0.isin(words[:4]) | (X.n1 + X.n2 < 75) | (X.w1 == words[0]) & (X.n3 < 45)
    )
    y = np.where(holds ^ (rng.random(size) < 0.05), "yes", "no")
    return X.mask(rng.random(X.shape) < 0.02), y


def measured(learner: str) -> tuple[float, float, int]:
    """Seconds for each size, and the most bytes that the process held, with its frames."""
    model = getattr(ml, learner)()
    small, large = (best(partial(model.fit, *generated(size)), 2) for size in (SMALL, LARGE))
    unit = 1 if sys.platform == "darwin" else 1024
    return small, large, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def run() -> None:
    for learner in ("DecisionTree", "RuleList"):
        # A child's peak starts from its parent's, so it comes from a small server.
        with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
            small, large, peak = pool.submit(measured, learner).result()
        result = f"{large / small:.1f}× the time, {peak / 1e6:.0f} MB"
        figures = duration(large), f"{SMALL:,}: {duration(small)}", result
        is_met = large / small <= ABOUT_LINEAR and peak < 2e9
        row(f"{learner}, {LARGE:,} rows", *figures, f"≤ {ABOUT_LINEAR:g}×, 2 GB", is_met)

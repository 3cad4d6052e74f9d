"""A self-organizing map of the digits, beside MiniSom.

Both use one thread and double precision, see the same rows for the same number of epochs, and
start on the principal plane. A row counts as met only if neither of our errors is larger.
"""

from collections.abc import Callable
from functools import partial
from time import process_time
from typing import Any

import numpy as np
from minisom import MiniSom
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

import mlrules as ml
from benchmarks.measure import duration, row

SIDE, EPOCHS, RADIUS = 20, 10, 3.0
TARGETS = {"online": 25, "batch": 50}
FINAL_RADII = {"online": 1.0, "batch": 1.2}  # these trade one error for the other as MiniSom does


def ours(X: np.ndarray, mode: str) -> ml.SOM:
    som = ml.SOM(
        (SIDE, SIDE),
        mode=mode,
        epochs=EPOCHS,
        radius=RADIUS,
        final_radius=FINAL_RADII[mode],
        scaling=None,
    )
    return som.set_params(random_state=0).fit(X)


def theirs(X: np.ndarray, mode: str) -> MiniSom:
    rate = 0.5 if mode == "online" else 1.0
    som = MiniSom(SIDE, SIDE, X.shape[1], RADIUS, rate, random_seed=0)
    som.pca_weights_init(X)
    if mode == "online":
        som.train(X, EPOCHS * len(X), random_order=True)
    else:
        som.train_batch_offline(X, EPOCHS)
    return som


def timed(fit: Callable[[], Any], rounds: int) -> tuple[float, Any]:
    """The least processor time of a fit, and its map."""
    times = []
    for _ in range(rounds):
        start = process_time()
        som = fit()
        times.append(process_time() - start)
    return min(times), som


def errors(som: Any, X: np.ndarray) -> np.ndarray:
    return np.array([som.quantization_error(X), som.topographic_error(X)])


def run() -> None:
    X = load_digits().data / 16
    for mode, target in TARGETS.items():
        with threadpool_limits(1):
            quick, our_map = timed(partial(ours, X, mode), 7)
            slow, their_map = timed(partial(theirs, X, mode), 2)
        a, b = errors(our_map, X), errors(their_map, X)
        quality = f"quantization error {a[0]:.3f} to {b[0]:.3f}"
        quality += f", topographic error {a[1]:.1%} to {b[1]:.1%}"
        row(
            f"SOM {SIDE}×{SIDE} on digits, {EPOCHS} epochs, {mode}",
            duration(quick),
            f"MiniSom: {duration(slow)}",
            f"{slow / quick:.1f}× faster; {quality}",
            f"{target}×, no larger errors",
            slow >= target * quick and all(a <= b),
        )


if __name__ == "__main__":
    run()

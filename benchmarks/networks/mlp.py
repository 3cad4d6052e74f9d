"""Training an MLP, beside scikit-learn, PyTorch if it is installed, and the bare matrix products.

All have one thread, single precision, Adam, and the same batches and epochs.

python -m benchmarks.networks.mlp [ROUNDS]
"""

import subprocess
import sys
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from time import process_time
from typing import NamedTuple

import numpy as np
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

import mlrules as ml
from benchmarks.measure import best, costs, duration, faster, row

HIDDEN, CLASSES, RATE = 128, 10, 0.001
Predict = Callable[[np.ndarray], np.ndarray]


class Work(NamedTuple):
    name: str
    X: np.ndarray
    y: np.ndarray
    batch: int
    epochs: int
    unseen: tuple[np.ndarray, np.ndarray]


def digits() -> Work:
    X, y = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(y))
    X, y = (X[order] / 16).astype(np.float32), y[order]
    return Work("MLP 64-128-10 on digits", X[:1500], y[:1500], 32, 30, (X[1500:], y[1500:]))


def images() -> Work:
    """Ten patterns of 784 pixels, faint under their noise."""
    rng = np.random.default_rng(0)
    y = rng.integers(CLASSES, size=22_000)
    patterns = rng.random((CLASSES, 784), np.float32) - 0.5
    X = 0.15 * patterns[y] + rng.random((len(y), 784), np.float32) - 0.5
    unseen = X[20_000:], y[20_000:]
    return Work("MLP 784-128-10 on 20,000 rows", X[:20_000], y[:20_000], 200, 3, unseen)


def ours(work: Work) -> Predict:
    network = ml.MLP(HIDDEN, learning_rate=RATE, weight_decay=0, validation=0, random_state=0)
    return network.set_params(batch_size=work.batch, epochs=work.epochs).fit(work.X, work.y).predict


def scikit_learn(work: Work) -> Predict:
    network = MLPClassifier((HIDDEN,), learning_rate_init=RATE, alpha=0, random_state=0)
    network.set_params(batch_size=work.batch, max_iter=work.epochs, n_iter_no_change=work.epochs)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return network.fit(work.X, work.y).predict


def pytorch(work: Work) -> Predict:
    import torch
    from torch import nn

    torch.set_num_threads(1)
    torch.manual_seed(0)
    X, y = torch.from_numpy(work.X), torch.from_numpy(work.y)
    network = nn.Sequential(nn.Linear(X.shape[1], HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, CLASSES))
    optimizer = torch.optim.Adam(network.parameters(), RATE, fused=True)
    for _ in range(work.epochs):
        for batch in torch.randperm(len(y)).split(work.batch):
            optimizer.zero_grad()
            nn.functional.cross_entropy(network(X.index_select(0, batch)), y[batch]).backward()
            optimizer.step()
    return lambda rows: network(torch.from_numpy(rows)).argmax(1).numpy()


def products(work: Work) -> None:
    """The five products of each batch, with no shuffling."""
    first = np.full((work.X.shape[1], HIDDEN), 0.01, np.float32)
    second = np.full((HIDDEN, CLASSES), 0.01, np.float32)
    first_gradient, second_gradient = np.empty_like(first), np.empty_like(second)
    for _ in range(work.epochs):
        for start in range(0, len(work.X), work.batch):
            inputs = work.X[start : start + work.batch]
            hidden = np.dot(inputs, first)
            error = np.dot(hidden, second)
            np.dot(hidden.T, error, second_gradient)
            np.dot(inputs.T, np.dot(error, second.T), first_gradient)


def compare(work: Work, goals: dict[str, float], rounds: int, overhead: float | None) -> None:
    systems = {"mlrules": ours, "scikit-learn": scikit_learn}
    systems |= {"PyTorch": pytorch} if find_spec("torch") else {}
    X, y = work.unseen
    accuracy = {name: np.mean(train(work)(X) == y) for name, train in systems.items()}
    times = dict.fromkeys([*systems, "products"], np.inf)
    for _ in range(rounds):  # in turns and by CPU time, so that other load falls on all alike
        for name, train in (systems | {"products": products}).items():
            start = process_time()
            train(work)
            times[name] = min(times[name], process_time() - start)
    for peer in [*systems][1:]:
        title = f"{work.name}, {accuracy['mlrules']:.1%} right"
        faster(title, times["mlrules"], f"{peer}, {accuracy[peer]:.1%}", times[peer], goals[peer])
    if overhead:
        costs(work.name, times["mlrules"], "its matrix products", times["products"], overhead)


def cold() -> None:
    xor = "ml.MLP().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])"
    large = "y = np.arange(1500) % 10; ml.MLP(128, epochs=30, validation=0).fit(np.eye(64)[y], y)"
    for name, code, limit in (("XOR", xor, 0.5), ("64-128-10, kernels cached", large, 2)):
        words = [sys.executable, "-c", f"import mlrules as ml, numpy as np; {code}"]
        seconds = best(lambda words=words: subprocess.run(words, check=True), 2)
        title = f"MLP in a new process: {name}"
        row(title, duration(seconds), "", "", f"< {limit} s", seconds < limit)


def run(rounds: int = 5) -> None:
    with threadpool_limits(1):
        compare(digits(), {"scikit-learn": 6, "PyTorch": 6}, rounds, None)
        compare(images(), {"scikit-learn": 1.8, "PyTorch": 1.4}, rounds, 1.25)
    cold()


if __name__ == "__main__":
    run(*map(int, sys.argv[1:]))

"""The perceptron beside scikit-learn's, for equal epochs and equal accuracy; and cold times."""

import os
import subprocess
import sys
from tempfile import TemporaryDirectory

from sklearn.datasets import load_digits, make_classification
from sklearn.linear_model import Perceptron
from sklearn.model_selection import train_test_split

import mlrules as ml
from benchmarks.measure import best, duration, faster, row

EPOCHS = 20
AND = "ml.Perceptron().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1])"
LARGE = "x = numpy.random.rand(2000, 64); ml.Perceptron(epochs=20).fit(x, x[:, 0] > x[:, 1])"


def compare(name, X, y) -> None:
    X, unseen, y, answers = train_test_split(X, y, random_state=0)
    usual = Perceptron().fit(X, y)
    for epochs in range(1, 101):
        if ml.Perceptron(epochs=epochs).fit(X, y).score(unseen, answers) >= usual.score(
            unseen, answers
        ):
            break
    data = X, y, unseen, answers
    equal = ml.Perceptron(epochs=EPOCHS), Perceptron(max_iter=EPOCHS, tol=None)
    race(f"{name}, {EPOCHS} epochs each", *equal, *data)
    race(
        f"{name}, until as accurate as the peer's defaults",
        ml.Perceptron(epochs=epochs),
        usual,
        *data,
    )


def race(name, ours, theirs, X, y, unseen, answers) -> None:
    times = [best(lambda each=each: each.fit(X, y), 9) for each in (ours, theirs)]
    scores = " against ".join(f"{each.score(unseen, answers):.1%}" for each in (ours, theirs))
    faster(f"Perceptron, {name}, {scores}", times[0], "scikit-learn", times[1], 8)


def process(code: str, cache: str) -> float:
    command = [sys.executable, "-c", f"import numpy, mlrules as ml; {code}"]
    settings = {**os.environ, "NUMBA_CACHE_DIR": cache}
    return best(lambda: subprocess.run(command, check=True, env=settings), 1)


def run() -> None:
    images, digits = load_digits(return_X_y=True)
    compare("digits", images / 16, digits)
    made = make_classification(20_000, 40, n_informative=30, n_classes=8, random_state=0)
    compare("15,000 rows of 8 overlapping classes", *made)
    with TemporaryDirectory() as cache:
        for work, code in [("AND", AND), ("first large job", LARGE), ("later large job", LARGE)]:
            row(
                f"Perceptron, cold process: {work}",
                duration(process(code, cache)),
                "",
                "",
                "",
                True,
            )

"""`HoeffdingTree` beside river: accuracy and speed on adult, a planted drift, and memory."""

import tracemalloc
from functools import partial
from operator import itemgetter
from time import process_time

import numpy as np
import pandas as pd
from river.tree import HoeffdingAdaptiveTreeClassifier, HoeffdingTreeClassifier

import mlrules as ml
from benchmarks.classifiers import data
from benchmarks.measure import duration, faster, row
from mlrules.fitting.columns import read_columns

BATCH = 1000


def adult(part):
    columns = read_columns(data.DATA / "split" / f"adult.{part}.arff.gz", None)
    frame = pd.DataFrame({n: c.cells() if c.values else c.numbers for n, c in columns.items()})
    return frame, frame.pop(frame.columns[-1]).tolist()


def dicts(frame):
    return [{k: v for k, v in each.items() if v == v} for each in frame.to_dict("records")]


def methods(model):
    if isinstance(model, ml.HoeffdingTree):
        return lambda x: model.predict(x)[0], model.partial_fit
    return model.predict_one, model.learn_one


def train(model, rows, labels):
    _, learn = methods(model)
    for x, y in zip(rows, labels, strict=True):
        learn(x, y)


def test_then_train(model, rows, labels):
    (predict, learn), verdicts = methods(model), []
    for x, y in zip(rows, labels, strict=True):
        verdicts.append(bool(verdicts and predict(x) == y))
        learn(x, y)
    return np.array(verdicts)


def race(*entries, rounds=3):
    """For each of (make, work, arguments), in alternation, the least processor time of `work` on a
    new model, with that model and the result.
    """
    runs = [[] for _ in entries]
    for _ in range(rounds):
        for (make, work, *arguments), each in zip(entries, runs, strict=True):
            model, start = make(), process_time()
            result = work(model, *arguments)
            each.append((process_time() - start, model, result))
    return [min(each, key=itemgetter(0)) for each in runs]


def accuracy(work, ours, theirs):
    gap = f"{100 * (ours - theirs):+.1f} points"
    row(work, f"{ours:.1%}", f"river: {theirs:.1%}", gap, "≥ -0.5", ours >= theirs - 0.005)


def on_adult():
    (frame, labels), (unseen, truth) = adult("train"), adult("test")
    rows, nominal = dicts(frame), [*frame.select_dtypes(exclude="number")]
    batches = [(frame[i : i + BATCH], labels[i : i + BATCH]) for i in range(0, len(rows), BATCH)]

    river = partial(HoeffdingTreeClassifier, nominal_attributes=nominal)
    alike = partial(river, leaf_prediction="mc", grace_period=ml.HoeffdingTree().grace_period)
    (theirs, peer, _), (lean, *_), (ours, tree, _), (single, *_) = race(
        (river, train, rows, labels),
        (alike, train, rows, labels),
        (ml.HoeffdingTree, train, *zip(*batches, strict=True)),
        (ml.HoeffdingTree, train, rows, labels),
    )
    for how, time, target in (("in frames of 1,000 rows", ours, 20), ("row by row", single, 2)):
        faster(work := f"HoeffdingTree, adult {how}", time, "river", theirs, target)
        other = f"river with our leaves and period: {duration(lean)}"
        row(work, duration(time), other, f"{lean / time:.1f}× its speed", "none", True)
    (ours, _, our_verdicts), (theirs, _, verdicts) = race(
        *((make, test_then_train, rows, labels) for make in (ml.HoeffdingTree, river))
    )
    faster("HoeffdingTree, adult, test then train", ours, "river", theirs, 2)
    accuracy(
        "HoeffdingTree, adult: accuracy, test then train", our_verdicts.mean(), verdicts.mean()
    )
    guesses = np.array([*map(peer.predict_one, dicts(unseen))])
    held_out = tree.score(unseen, truth), np.mean(guesses == truth)
    accuracy("HoeffdingTree, adult: accuracy, held out", *held_out)


def planted(random, size, has_drifted):
    """Two of six numbers decide, and 5% of the labels are wrong."""
    X = random.random((size, 6))
    y = X[:, 2] > X[:, 3] if has_drifted else X[:, 0] + X[:, 1] > 1
    return X, y ^ (random.random(size) < 0.05)


def on_drift(size=15_000):
    random = np.random.default_rng(0)
    X, y = map(np.concatenate, zip(*(planted(random, size, d) for d in (0, 1)), strict=True))
    rows = dicts(pd.DataFrame(X, columns=[*"abcdef"]))
    models = ml.HoeffdingTree(), HoeffdingAdaptiveTreeClassifier(seed=0)
    verdicts = [test_then_train(model, rows, y.tolist()) for model in models]
    for start, end in ((0, 3000), (size - 3000, size)):
        shares = (each[size + start : size + end].mean() for each in verdicts)
        accuracy(f"HoeffdingTree, rows {start:,} to {end:,} after a drift", *shares)


def on_exclusive_or(size=20_000):
    frame = pd.DataFrame(np.random.default_rng(0).random((size, 6)), columns=[*"abcdef"])
    rows, labels = dicts(frame), ((frame.a > 0.5) ^ (frame.b > 0.5)).tolist()
    models = ml.HoeffdingTree(), HoeffdingTreeClassifier()
    shares = (test_then_train(model, rows, labels).mean() for model in models)
    accuracy("HoeffdingTree, exclusive or: accuracy, test then train", *shares)


def on_memory(millions=3):
    random, tree, peaks = np.random.default_rng(0), ml.HoeffdingTree(), []
    tracemalloc.start()
    for _ in range(millions):
        tracemalloc.reset_peak()
        for _ in range(100):
            tree.partial_fit(*planted(random, 10_000, False))
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
    tracemalloc.stop()
    work, growth = f"HoeffdingTree, peak memory in million {millions}", peaks[-1] / peaks[0]
    first = f"in the first: {peaks[0]:.1f} MB"
    row(work, f"{peaks[-1]:.1f} MB", first, f"{growth:.2f}×", "≤ 1.1×", growth <= 1.1)


def run():
    on_adult()
    on_drift()
    on_exclusive_or()
    on_memory()

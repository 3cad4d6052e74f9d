"""Learning from few examples, with and without what another task has taught."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits

import mlrules as ml
from benchmarks.measure import row

SEEDS = range(20)
PEOPLE = Path(__file__).parent.parent / "examples" / "people_and_firms.rules"
FIRM = "revenue(acme, 900). liabilities(acme, 200). rating(acme, 750). late_filings(acme, 1)."


def digits(is_regrouped: bool, seed: int) -> list[float]:
    """From 30 images: which half of ten known digits each is in, or which of five new digits."""
    X, y = load_digits(return_X_y=True)
    X, rng = X / 16, np.random.default_rng(seed)
    is_old = np.isin(y, rng.permutation(10)[:5])
    is_known = rng.random(len(y)) < 0.5 if is_regrouped else is_old
    source = ml.MLP((128,), random_state=seed).fit(X[is_known], y[is_known])
    few, rest = np.split(rng.permutation(np.flatnonzero(~is_known)), [30])
    y = is_old if is_regrouped else y
    scratch = (ml.MLP((128,), scaling=how, random_state=seed) for how in ("standard", None))
    learners = ml.MLP(source=source, random_state=seed), *scratch
    return [each.fit(X[few], y[few]).score(X[rest], y[rest]) for each in learners]


def shared_factors(seed: int) -> list[float]:
    """Both tasks depend on the same three mixtures of 40 inputs, in different ways."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(4000, 40))
    factors = X @ np.linalg.qr(rng.normal(size=(40, 3)))[0]
    source = ml.MLP(random_state=seed).fit(X[:2000], (factors[:2000] > 0) @ [1, 2, 4])
    y = factors @ rng.normal(size=3) > 0
    scratch = (ml.MLP(scaling=how, random_state=seed) for how in ("standard", None))
    learners = ml.MLP(source=source, frozen=1, random_state=seed), *scratch
    return [each.fit(X[-30:], y[-30:]).score(X[2000:-30], y[2000:-30]) for each in learners]


def firms(count: int, rng: Any) -> Any:
    """They differ from people in the rating that they need, and in the debt that they can bear."""
    ranges = {"revenue": (500, 1000), "liabilities": (0, 500), "rating": (500, 850)}
    ranges |= {"late_filings": (0, 3), "staff": (1, 200)}
    table = pd.DataFrame({name: rng.integers(*ends, count) for name, ends in ranges.items()})
    rule = "liabilities <= 0.5 * revenue and rating >= 600 and late_filings < 2"
    return table.assign(sound=table.eval(rule))


def rules(carried: ml.Theory, seed: int) -> list[float]:
    rng = np.random.default_rng(seed)
    few, rest = firms(30, rng), firms(1000, rng)
    learners = ml.Revision(carried), ml.RuleList(), ml.DecisionTree()
    scores = [each.fit(few, "sound").score(rest, "sound") for each in learners]
    return [
        *scores,
        np.mean(ml.decide(carried, rest.drop(columns="sound")).to_list() == rest.sound),
    ]


def compare(work: str, trial: Callable[[int], list[float]], *others: str) -> None:
    scores = np.array([*map(trial, SEEDS)])
    ours, *theirs = scores.mean(axis=0)
    gains = scores[:, 0] - scores[:, 1 + np.argmax(theirs)]
    other = ", ".join(f"{name}: {score:.1%}" for name, score in zip(others, theirs, strict=True))
    result = f"{100 * gains.mean():+.1f} ± {100 * gains.std(ddof=1) / len(gains) ** 0.5:.1f} points"
    row(f"{work}, from 30 examples", f"{ours:.1%}", other, result, "> 0", gains.mean() > 0)


def run() -> None:
    scratch = "from scratch", "also unscaled"
    compare("Layers: digits regrouped", partial(digits, True), *scratch)
    compare("Layers: new digits", partial(digits, False), *scratch)
    compare("Frozen layers: shared factors", shared_factors, *scratch)
    mappings = ml.map_analogy(ml.load(PEOPLE), ml.parse(FIRM))
    carried = ml.parse("@target sound/1.") + ml.transfer(mappings).rules
    others = "RuleList", "DecisionTree", "not revised"
    compare("Rules: people to firms", partial(rules, carried), *others)


if __name__ == "__main__":
    run()

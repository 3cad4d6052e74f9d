"""Revision of theories with planted faults, and learning curves with and without the theory."""

import os
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np

import mlrules as ml
from benchmarks.measure import duration, row
from benchmarks.revision.faults import Trial, trial
from benchmarks.revision.populations import POPULATIONS
from mlrules.render.figures import drawing

__all__ = ["Trial", "run", "trial"]

SIZES = (25, 50, 100, 250, 500, 1000, 2000)
LEARNERS: dict[str, Callable[[ml.Theory], Any]] = {
    "Revision": lambda theory: ml.Revision(theory),
    "KBANN": lambda theory: ml.KBANN(theory),
    "RuleList": lambda _: ml.RuleList(),
    "MLP": lambda _: ml.MLP(),
}
Curves = dict[str, list[float]]


def run(plot: str | None = None) -> None:
    """The curves are also drawn in the file `plot`, or else in $MLRULES_PLOT, if either is set."""
    for name in POPULATIONS:
        targets(name)
    found = {name: curves(name) for name in POPULATIONS}
    if path := plot or os.environ.get("MLRULES_PLOT"):
        _plot(found, path)


def targets(name: str, seeds: range = range(10)) -> None:
    met, times = 0, []
    for seed in seeds:
        case = trial(name, seed)
        revision = ml.Revision(case.faulty)
        agreement, ours = _fitted(revision, case)
        met += agreement >= 0.99 and len(revision.edits_) <= 2 * case.faults
        times.append((ours, _fitted(ml.RuleList(), case)[1]))
    work = f"Revise {name}: 99% agreement, at most 2 edits a fault"
    row(
        work,
        f"{met} of {len(seeds)}",
        "",
        f"{met / len(seeds):.0%}",
        "90%",
        met >= 0.9 * len(seeds),
    )
    ours, theirs = max(times, key=lambda pair: pair[0] / (10 * pair[1] + 2))
    work, other = f"Revise {name}: the worst time", f"RuleList: {duration(theirs)}"
    share = ours / (10 * theirs + 2)
    row(work, duration(ours), other, f"{share:.0%} of the limit", "< 10× + 2 s", share < 1)


def curves(name: str, seeds: range = range(5)) -> Curves:
    """Each learner's mean agreement with the true theory, at each of `SIZES`."""
    cases = [trial(name, seed, max(SIZES)) for seed in seeds]
    found: Curves = {learner: [] for learner in LEARNERS}
    for size in SIZES:
        for learner, make in LEARNERS.items():
            scores = [_fitted(make(case.faulty), case, size)[0] for case in cases]
            found[learner].append(float(np.mean(scores)))
        means = [curve[-1] for curve in found.values()]
        texts = [f"{learner}: {curve[-1]:.1%}" for learner, curve in found.items()]
        lead, has_target = min(means[:2]) - max(means[2:]), size == 100
        ours, others = ", ".join(texts[:2]), ", ".join(texts[2:])
        result, target = f"{100 * lead:+.1f} points", "both ahead" * has_target
        row(f"{name} from {size} rows", ours, others, result, target, lead > 0 or not has_target)
    return found


def _fitted(learner: Any, case: Trial, rows: int | None = None) -> tuple[float, float]:
    """The agreement on unseen rows, and the seconds that fitting took."""
    start = perf_counter()
    learner.fit(*case.split(case.train[:rows]))
    seconds = perf_counter() - start
    unseen, truth = case.split(case.unseen)
    return float(np.mean(learner.predict(unseen) == truth.to_numpy())), seconds


def _plot(found: dict[str, Curves], path: str) -> None:
    with drawing(path, width=12) as figure:
        panels = figure.subplots(1, len(found), sharey=True)
        for axes, (name, lines) in zip(panels, found.items(), strict=True):
            for learner, curve in lines.items():
                axes.plot(SIZES, curve, marker="o", label=learner)
            axes.set(title=name, xscale="log", xlabel="training rows")
        panels[0].set_ylabel("agreement with the true theory")
        panels[0].legend()

"""Revision of theories with planted faults, and learning curves with and without the theory."""

import os
from collections.abc import Callable, Sequence
from random import randrange
from time import perf_counter
from typing import Any

import numpy as np

import mlrules as ml
from benchmarks.measure import duration, row
from benchmarks.revision.faults import OTHER_KINDS, Trial, decisions, trial
from benchmarks.revision.populations import POPULATIONS
from mlrules.render.figures import drawing

__all__ = ["Trial", "run", "trial"]

SIZES = (25, 100, 500, 2000)
LEARNERS: dict[str, Callable[[ml.Theory], Any]] = {
    "Revision": lambda theory: ml.Revision(theory),
    "KBANN": lambda theory: ml.KBANN(theory),
    "RuleList": lambda _: ml.RuleList(),
    "MLP": lambda _: ml.MLP(),
}
UNREPAIRED = "unrepaired"
Curves = dict[str, list[float]]


def run(plot: str | None = None) -> None:
    """Every run plants fresh faults, unless $MLRULES_SEED gives the first seed of an earlier one.

    The curves are also drawn in the file `plot`, or else in $MLRULES_PLOT, if either is set.
    """
    first = int(os.environ.get("MLRULES_SEED") or randrange(10**6))
    found = {}
    for name in POPULATIONS:
        cases = [trial(name, seed) for seed in range(first, first + 10)]
        targets(f"{name} (seed {first})", cases)
        other_faults(name, [trial(name, first + n, kinds=OTHER_KINDS) for n in range(2)])
        found[name] = curves(name, cases[:2])
    if path := plot or os.environ.get("MLRULES_PLOT"):
        _plot(found, path)


def targets(name: str, cases: Sequence[Trial]) -> None:
    met, times = 0, []
    for case in cases:
        revision = ml.Revision(case.faulty)
        agreement, ours = _fitted(revision, case)
        met += agreement >= 0.99 and len(revision.edits_) <= 2 * case.faults
        times.append((ours, _fitted(ml.RuleList(), case)[1]))
    work = f"Revise {name}: 99% agreement, at most 2 edits a fault"
    row(
        work,
        f"{met} of {len(cases)}",
        "",
        f"{met / len(cases):.0%}",
        "90%",
        met >= 0.9 * len(cases),
    )
    ours, theirs = max(times, key=lambda pair: pair[0] / (10 * pair[1] + 2))
    work, other = f"Revise {name}: the worst time", f"RuleList: {duration(theirs)}"
    share = ours / (10 * theirs + 2)
    row(work, duration(ours), other, f"{share:.0%} of the limit", "< 10× + 2 s", share < 1)


def other_faults(name: str, cases: Sequence[Trial]) -> None:
    """Faults that the target does not name, in rows with empty cells."""
    ours = np.mean([_fitted(ml.Revision(case.faulty), _with_gaps(case))[0] for case in cases])
    work, before = f"Revise {name}: other faults, 2% of cells empty", _unrepaired(cases)
    row(
        work,
        f"{ours:.1%}",
        f"{UNREPAIRED}: {before:.1%}",
        f"{100 * (ours - before):+.1f} points",
        "",
        True,
    )


def _with_gaps(case: Trial) -> Trial:
    rows, labels = case.split(case.train)
    gaps = np.random.default_rng(0).random(rows.shape) < 0.02
    return case._replace(train=rows.mask(gaps).join(labels))


def curves(name: str, cases: Sequence[Trial]) -> Curves:
    """The mean agreement with the true theory at each of `SIZES`, and that of doing nothing."""
    found: Curves = {learner: [] for learner in LEARNERS}
    found[UNREPAIRED] = [_unrepaired(cases)] * len(SIZES)
    for at, size in enumerate(SIZES):
        for learner, make in LEARNERS.items():
            scores = [_fitted(make(case.faulty), case, size)[0] for case in cases]
            found[learner].append(float(np.mean(scores)))
        means = [found[learner][at] for learner in LEARNERS]
        texts = [f"{learner}: {curve[at]:.1%}" for learner, curve in found.items()]
        lead, has_target = min(means[:2]) - max(means[2:]), size == 100
        ours, others = ", ".join(texts[:2]), ", ".join(texts[2:])
        result, target = f"{100 * lead:+.1f} points", "both ahead of no theory" * has_target
        row(f"{name} from {size} rows", ours, others, result, target, lead > 0 or not has_target)
    return found


def _unrepaired(cases: Sequence[Trial]) -> float:
    marks = [decisions(case.faulty, case.unseen) == case.unseen[case.target] for case in cases]
    return float(np.mean(marks))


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

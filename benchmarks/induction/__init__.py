"""Induction beside Popper and Aleph, as whole processes. docs/induction-files.md has the set-up."""

import os
import subprocess
import sys
from compileall import compile_dir
from fnmatch import fnmatch
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import mlrules as ml
from benchmarks.induction import systems
from benchmarks.measure import row
from mlrules.engine.wire import encode
from mlrules.language.terms import conjuncts

SLACK = 0.02  # of accuracy, where no system is perfect


class Result(NamedTuple):
    cpu: float
    wall: float
    literals: int
    accuracy: float
    balanced: float
    is_late: bool

    def __str__(self) -> str:
        time = f"{self.cpu:.2f} s CPU, {self.wall:.2f} s wall" + ", stopped" * self.is_late
        size = f"{self.literals} literals" if self.literals else "no rules"
        return f"{time}, {size}, {self.accuracy:.3f} ({self.balanced:.3f} balanced)"


def scored(run: systems.Run, task: ml.Task, tests: list[ml.Example], scratch: Path) -> Result:
    """Every system's rules are tested alike, by plain SWI-Prolog."""
    held = [False] * len(tests)
    if run.rules.clauses:
        (scratch / "learned.pl").write_text((task.theory + run.rules).to_prolog(), "utf-8")
        (scratch / "goals.pl").write_text("".join(f"{encode(e.goal)}.\n" for e in tests), "utf-8")
        words = ["swipl", str(Path(__file__).with_name("scoring.pl"))]
        done = subprocess.run(words, cwd=scratch, stdin=subprocess.DEVNULL, capture_output=True)
        held = [mark == ord("1") for mark in done.stdout]
    right = [(e.positive, e.positive == holds) for e, holds in zip(tests, held, strict=True)]
    classes = [[ok for label, ok in right if label == each] for each in (True, False)]
    rates = [sum(each) / len(each) for each in classes if each]
    accuracy = sum(ok for _, ok in right) / len(right)
    size = sum(1 + (c.body != "true") * len(conjuncts(c.body)) for c in run.rules.clauses)
    return Result(run.cpu, run.wall, size, accuracy, sum(rates) / len(rates), run.is_late)


def compare(folder: Path, limit: float) -> float | None:
    """Prints the row of a task. Returns the speed-up on the fastest of the most accurate peers."""
    task, tests = ml.load_task(folder), ml.load_examples(folder / "test.pl")
    results = {}
    for name, system in systems.available().items():
        with TemporaryDirectory() as scratch:
            run = system(systems.Job(folder, task, Path(scratch), limit))
            results[name] = scored(run, task, tests, Path(scratch))
    ours = results.pop("mlrules")
    beside = "; ".join(f"{name}: {result}" for name, result in results.items())
    peers = [result for result in results.values() if result.literals]
    if not peers:
        row(folder.name, str(ours), beside, "", "0.8 balanced", ours.balanced >= 0.8)
        return None
    best = max(peer.accuracy for peer in peers)
    needed = best if best == 1 else best - SLACK
    rival = min((peer for peer in peers if peer.accuracy >= needed), key=lambda peer: peer.cpu)
    ratio, most = rival.cpu / ours.cpu, int(1.25 * rival.literals)
    is_met = ours.accuracy >= needed and ratio >= 1 and ours.literals <= most
    target = f"≥ {needed:.3f}, ≤ {most} literals, not slower"
    row(folder.name, str(ours), beside, f"{ratio:.1f}× faster", target, is_met)
    return ratio


def run() -> None:
    if not (root := os.environ.get("MLRULES_ILP")):
        print("induction: set MLRULES_ILP to a folder of tasks", file=sys.stderr)
        return
    compile_dir(Path(ml.__file__).parent, quiet=1)  # as installing does
    patterns = os.environ.get("MLRULES_ILP_ONLY", "*").split(",")
    limit = float(os.environ.get("MLRULES_PEER_SECONDS", 30))
    folders = [test.parent for test in sorted(Path(root).absolute().glob("*/test.pl"))]
    chosen = [each for each in folders if any(fnmatch(each.name, p) for p in patterns)]
    if ratios := [ratio for folder in chosen if (ratio := compare(folder, limit))]:
        mean = geometric_mean(ratios)
        work = f"Induction, geometric mean of {len(ratios)} tasks"
        row(work, "", "", f"{mean:.1f}× faster", "3×", mean >= 3)

"""Running each system on a task, and reading the rules that it gives."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import mlrules as ml
from benchmarks.induction.translation import for_aleph, for_popper
from mlrules.language.terms import indicator

GRACE = 15
OUR_LIMIT = 60


class Job(NamedTuple):
    folder: Path
    task: ml.Task
    scratch: Path
    limit: float


class Run(NamedTuple):
    cpu: float
    wall: float
    is_late: bool
    rules: ml.Theory


def available() -> dict[str, Callable[[Job], Run]]:
    peers = {"Popper": popper, "Aleph": aleph}
    named = {name: peer for name, peer in peers.items() if os.getenv(f"MLRULES_{name.upper()}")}
    return {"mlrules": mlrules, **named}


def timed(job: Job, limit: float, *words: object) -> tuple[Run, str, str]:
    """A run without its rules, and what it printed: the result, and the remarks."""
    launch = [sys.executable, "-I", Path(__file__).with_name("timed.py"), limit + GRACE, *words]
    done = subprocess.run([*map(str, launch)], cwd=job.scratch, capture_output=True, text=True)
    cpu, wall = map(float, (job.scratch / "times.txt").read_text().split())
    if done.returncode and wall < limit:
        print(f"{job.folder.name}: {words[0]}: {done.stderr[-300:]}", file=sys.stderr)
    return Run(cpu, wall, wall >= limit, ml.Theory()), done.stdout, done.stderr


def with_rules(run: Run, text: str, job: Job) -> Run:
    (job.scratch / "rules.pl").write_text(text, "utf-8")
    return run._replace(rules=ml.load(job.scratch / "rules.pl"))


def mlrules(job: Job) -> Run:
    run, printed, _ = timed(job, OUR_LIMIT, sys.executable, "-m", "mlrules", "learn", job.folder)
    target = indicator(job.task.examples[0].goal)  # the other clauses are copies of the background
    rules = [clause for clause in ml.parse(printed).clauses if indicator(clause.head) == target]
    return run._replace(rules=ml.Theory(rules))


def popper(job: Job) -> Run:
    """Where it fits the examples only in part, it runs with --noisy, and that run alone counts."""
    folder = for_popper(job.folder, job.task, job.scratch)
    words = [*shlex.split(os.environ["MLRULES_POPPER"]), folder, "--timeout", int(job.limit)]
    run, *streams = timed(job, job.limit, *words)
    if not re.search(r"\* SOLUTION.*\n.*FN:0 .*FP:0 ", "".join(streams)):
        run, *streams = timed(job, job.limit, *words, "--noisy")
    last = re.split(r"\*+ SOLUTION|New best hypothesis", "".join(streams))[1:][-1:]
    return with_rules(run, "\n".join(re.findall(r"[a-z]\w*\(.*:-.*\.", "".join(last))), job)


def aleph(job: Job) -> Run:
    """Examples that it keeps as facts are not counted as rules."""
    stem = for_aleph(job.folder, job.task, job.scratch)
    learn = f"ignore(catch(call_with_time_limit({job.limit}, induce), _, true))"
    goal = f"read_all('{stem}'), {learn}, ignore(write_rules('found.pl'))"
    run, *_ = timed(job, job.limit, "swipl", "-g", goal, "-t", "halt", os.environ["MLRULES_ALEPH"])
    found = job.scratch / "found.pl"
    run = with_rules(run, found.read_text("utf-8") if found.exists() else "", job)
    memorized = {example.goal for example in job.task.examples}
    return run._replace(rules=ml.Theory(c for c in run.rules.clauses if c.head not in memorized))

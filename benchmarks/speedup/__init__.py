"""`Speedup`, timed in plain swipl on `once(Goal)` for unseen goals, failing ones included."""

import random
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import mlrules as ml
from benchmarks.measure import duration, faster, row

HERE = Path(__file__).parent
SEED = 11
TIMING = """findall(G, goal(G), Goals), length(Goals, N),
    findall(T-Proved, ( between(1, 7, _), statistics(cputime, A),
                        findall(G, (member(G, Goals), once(G)), Proved),
                        statistics(cputime, B), T is (B-A)/N ), Runs),
    msort(Runs, [Least-Answers|_]), variant_sha1(Answers, Hash), format("~e ~w", [Least, Hash])"""


class Work(NamedTuple):
    """A `theory` is learned from, and `baseline` is what it is compared with."""

    name: str
    theory: Path
    baseline: Path
    facts: Path
    training: list[str]
    unseen: list[str]
    target: float | None


def timed(folder: Path, goals: list[str], *files: Path) -> tuple[float, str]:
    (folder / "goals.pl").write_text("".join(f"goal({goal}).\n" for goal in goals))
    words = ["swipl", "-q", "-g", TIMING, "-t", "halt", *files, folder / "goals.pl"]
    seconds, answers = subprocess.run(words, capture_output=True, check=True).stdout.split()
    return float(seconds), answers


def compare(folder: Path, work: Work) -> None:
    theory, start = ml.load(work.theory) + ml.load(work.facts), perf_counter()
    learner = ml.Speedup(theory).fit(work.training)
    learning = perf_counter() - start
    learner.theory_.save(folder / "learned.pl")
    ours, answers = timed(folder, work.unseen, folder / "learned.pl")
    theirs, expected = timed(folder, work.unseen, work.baseline, work.facts)
    assert answers == expected
    if work.target is None:
        other = f"as given: {duration(theirs)}"
        kept = f"{theirs / ours:.1f}× faster" if learner.theory_ != theory else "nothing paid"
        row(work.name, duration(ours), other, kept, "none", True)
        return
    faster(work.name, ours, work.baseline.name, theirs, work.target)
    allowed = 20 * len(work.training) * ours + 10
    goals = f"{len(work.training):,} goals"
    row("… learning it", duration(learning), goals, "", f"≤ {allowed:.0f} s", learning <= allowed)


def grammars(folder: Path) -> list[Work]:
    subprocess.run([sys.executable, HERE / "sentences.py", folder, str(SEED)], check=True)
    goals = [(folder / name).read_text().splitlines() for name in ("train.txt", "test.txt")]
    return [
        Work(f"The {style} grammar", path, path, folder / "lexicon.pl", *goals, target)
        for style, target in (("plain", 20), ("tuned", 2))
        for path in [HERE / f"grammar_{style}.pl"]
    ]


def policies(folder: Path, cases: str, target: float) -> list[Work]:
    folder /= cases
    words = [sys.executable, HERE / "layered_policy.py", folder, cases, str(SEED)]
    subprocess.run(words, check=True)
    goals = [f"eligible({number})" for number in range(7000)]
    given = folder / "tuned.pl", folder / "cases.pl", goals[:2000], goals[2000:], target
    return [
        Work(f"The {cases} policy, {style}", folder / f"{style}.pl", *given)
        for style in ("plain", "tuned")
    ]


def searches(folder: Path) -> list[Work]:
    rng = random.Random(SEED)

    def integrand() -> str:
        function = rng.choice(["sin(x)", "cos(x)", "exp(x)", "exp(x)", "log(x)"])
        power = f"x^{rng.randint(1, 3)}"
        return rng.choice(
            [function, power, f"{rng.randint(2, 9)}*{function}", f"{power}*{function}"]
        )

    sums = [" + ".join(integrand() for _ in range(rng.randint(1, 3))) for _ in range(4000)]
    integrals = [f"integrable({each})" for each in sums]
    slots = (f"free(s{n}, {slot}).\n" for n in range(60) for slot in rng.sample(range(12), 5))
    (folder / "free.pl").write_text("".join(slots))
    speakers = (", ".join(f"s{n}" for n in rng.sample(range(60), 5)) for _ in range(1500))
    timetables = [f"timetable([{each}], _)" for each in speakers]
    return [
        Work(name, HERE / file, HERE / file, folder / "free.pl", goals[500:], goals[:500], None)
        for name, file, goals in (
            ("Symbolic integration", "integration.pl", integrals),
            ("A timetable, by generate and test", "timetable.pl", timetables),
        )
    ]


def run() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        skewed, uniform = policies(folder, "skewed", 2), policies(folder, "uniform", 0.9)
        for work in (*grammars(folder), *skewed, *uniform, *searches(folder)):
            compare(folder, work)

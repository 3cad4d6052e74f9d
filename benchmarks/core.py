"""The engine beside pyswip used directly, the cost of proofs, and the time to start."""

import random
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter

import psutil

import mlrules as ml
from benchmarks.measure import best, costs, duration, faster, row
from mlrules.engine.session import Session
from mlrules.language.parser import parse_goal

ROOT = Path(__file__).parent.parent
PROOF_WORKLOADS = {
    "Safe-To-Stack, 90,000 pairs": (
        """
        safe_to_stack(X, Y) if lighter(X, Y).
        lighter(X, Y) if weight(X, A), weight(Y, B), A < B.
        weight(P, W) if volume(P, V), density(P, D), W is V * D.
        """
        + "".join(f"volume(o{i}, {i % 17 + 1}). density(o{i}, {i % 7 + 1}).\n" for i in range(300)),
        "safe_to_stack(_, _)",
    ),
    "nine queens": (
        """
        queens(N, Qs) if numlist(1, N, Ns), place(Ns, [], Qs).
        place([], Qs, Qs).
        place(Ns, Placed, Qs) if pick(Q, Ns, Rest), safe(Q, 1, Placed), place(Rest, [Q|Placed], Qs).
        pick(X, [X|Xs], Xs).
        pick(X, [Y|Xs], [Y|Ys]) if pick(X, Xs, Ys).
        safe(_, _, []).
        safe(Q, D, [P|Ps]) if Q =\\= P + D, Q =\\= P - D, E is D + 1, safe(Q, E, Ps).
        """,
        "queens(9, _)",
    ),
    "closure of 300 nodes, tabled": (
        "path(X, Y) if edge(X, Y). path(X, Y) if path(X, Z), edge(Z, Y).\n"
        + "".join(f"edge({i}, {(i * k + 1) % 300}).\n" for i in range(300) for k in (1, 7)),
        "path(_, _)",
    ),
}


def edges(count: int) -> list[tuple[str, int]]:
    rng = random.Random(count)
    return [(f"n{i}", rng.randrange(10**6)) for i in range(count)]


def with_pyswip() -> tuple[float, float, float]:
    """Runs in a process of its own, because pyswip cannot be unloaded."""
    from pyswip import Prolog

    facts = [f"edge({a}, {b})" for a, b in edges(100_000)]

    def load() -> float:
        Prolog.retractall("edge(_, _)")
        return best(lambda: [Prolog.assertz(fact) for fact in facts], 1)

    return (
        min(load() for _ in range(3)),
        best(lambda: list(Prolog.query("edge(X, Y)")), 3),
        best(lambda: list(Prolog.query("edge(n7, Y)")), repeat=5000),
    )


def with_mlrules() -> tuple[float, float, float]:
    rows, loads = edges(100_000), []
    for _ in range(3):
        engine = ml.Engine()
        loads.append(best(lambda engine=engine: engine.add_facts("edge", rows), 1))
    assert len(engine.ask("edge(X, Y)")) == len(rows)
    fetch = best(lambda: engine.ask("edge(X, Y)"), 3)
    return min(loads), fetch, best(lambda: engine.ask("edge(n7, Y)"), repeat=5000)


def load_file(path: Path) -> tuple[float, float]:
    """Seconds, and the megabytes of host and worker together. Runs in a process of its own."""
    start = perf_counter()
    with ml.Engine(ml.load(path)) as engine:
        assert engine.holds("edge(n7, _)")
        seconds, host = perf_counter() - start, psutil.Process()
        return seconds, sum(p.memory_info().rss for p in [host, *host.children()]) / 2**20


def apart(function, *args):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def proof_cost(text: str, goal: str) -> list[float]:
    """Seconds inside Prolog for all solutions, without and with their proofs."""
    timer = f":- use_module({str(ROOT / 'benchmarks' / 'proving')!r}).\n"
    with Session(ml.parse(text + timer), trusted=True) as session:
        return session.service("proving", ml.Term("seconds", parse_goal(goal)))


def run() -> None:
    theirs, ours = apart(with_pyswip), with_mlrules()
    faster("Load 100,000 facts", ours[0], "pyswip `assertz`", theirs[0], 6)
    faster("Fetch 100,000 answers", ours[1], "pyswip `query`", theirs[1], 25)
    faster("A small repeated query", ours[2], "pyswip `query`", theirs[2], 1)

    with tempfile.TemporaryDirectory() as folder:
        measured = []
        for count in (100_000, 1_000_000):
            path = Path(folder, "facts.rules")
            path.write_text("".join(f"edge({a}, {b}).\n" for a, b in edges(count)))
            measured.append(apart(load_file, path))
    (tenth, _), (whole, megabytes) = measured
    result = f"{whole / tenth:.1f}× the time, {megabytes:.0f} MB"
    is_met = whole < 12 * tenth and megabytes < 1024
    beside = f"100,000: {duration(tenth)}"
    row("A million facts from a file", duration(whole), beside, result, "linear, 1 GB", is_met)

    for name, workload in PROOF_WORKLOADS.items():
        plain, recorded = proof_cost(*workload)
        costs(f"Recording proofs: {name}", recorded, "plain", plain, 1.5)

    def command(*words: object) -> float:
        return best(lambda: subprocess.run(words, check=True, capture_output=True), 10)

    learn = command(ROOT / "run", "learn", ROOT / "examples" / "safe_to_stack.rules")
    costs("`./run learn`", learn, "`import lark`", command(sys.executable, "-c", "import lark"), 8)

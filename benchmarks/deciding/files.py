"""`mlrules decide` from CSV file to CSV file: the cost of `--why`, and memory."""

import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from time import perf_counter, sleep
from typing import NamedTuple

import duckdb
import psutil

import mlrules as ml
from benchmarks.deciding import for_mlrules
from benchmarks.deciding.workload import TARGET, Workload
from benchmarks.measure import costs, duration, row

ROWS = 1_000_000
COPIES = 10


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int


def resident(process: psutil.Process) -> int:
    with suppress(psutil.NoSuchProcess):
        return sum(p.memory_info().rss for p in [process, *process.children(recursive=True)])
    return 0


def decide(folder: Path, *options: str) -> Usage:
    """Run the command, and sample the memory of its whole process tree."""
    words = ["decide", "policy.rules", "in.csv", "--quiet", "-o", "out.csv", *options]
    start, peak = perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "mlrules", *words], cwd=folder, stdin=subprocess.DEVNULL
    )
    while process.poll() is None:
        peak = max(peak, resident(process))
        sleep(0.02)
    assert process.returncode == 0
    return Usage(perf_counter() - start, peak)


def write_table(workload: Workload, copies: int, path: Path) -> None:
    """The same rows several times over, each with an id of its own."""
    duckdb.execute("SET enable_progress_bar = false")
    rows = duckdb.from_df(workload.frame(ROWS))
    query = f"SELECT rows.* REPLACE (id + range * {ROWS} AS id) FROM rows, range({copies})"
    rows.query("rows", query).write_csv(str(path))


def totals(path: Path) -> tuple[int, int]:
    """The number of rows decided, and of those approved."""
    decisions = duckdb.read_csv(str(path), all_varchar=True)
    return decisions.aggregate(f"count(*), count_if({TARGET} = 'true')").fetchall()[0]


def compare(workload: Workload) -> None:
    text = for_mlrules.text(workload)
    approved = sum(ml.decide(ml.parse(text), workload.frame(ROWS)).to_list())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "policy.rules").write_text(text)

        def usage(copies: int, *options: str) -> Usage:
            used = decide(folder, *options)
            assert totals(folder / "out.csv") == (copies * ROWS, copies * approved)
            return used

        write_table(workload, 1, folder / "in.csv")
        plain, why = (min(usage(1, *options) for _ in range(2)) for options in ([], ["--why"]))
        work = f"{workload.name}, a file of {ROWS:,} rows, `--why`"
        costs(work, why.seconds, "without", plain.seconds, 3)

        write_table(workload, COPIES, folder / "in.csv")
        seconds, peak = usage(COPIES)
        work = f"{workload.name}, a file of {COPIES * ROWS:,} rows"
        row(work, duration(seconds), "", f"{peak / 1e6:.0f} MB at most", "< 1 GB", peak < 1e9)

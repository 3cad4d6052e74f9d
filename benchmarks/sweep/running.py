"""One case at one size, by each route, in new processes."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, sleep
from typing import NamedTuple

import psutil

from benchmarks.sweep.cases import Case

PATIENCE = 120  # seconds


class Cost(NamedTuple):
    """CPU seconds and peak megabytes of a process tree, and its steps or else why it failed."""

    seconds: float
    megabytes: float
    steps: dict[str, float] = {}  # noqa: RUF012
    failure: str = ""


def routes(case: Case) -> list[str]:
    given = {"python": case.python, "command": case.commands, "repl": case.repl}
    return [route for route, text in given.items() if text]


def cost(case: Case, route: str, size: int) -> Cost:
    """Of several commands, the dearest."""
    statuses = case.statuses if route == "command" else (0,)
    with TemporaryDirectory() as folder:
        for name, text in (case.files(size) | {"typed": case.repl + "\n"}).items():
            Path(folder, name).write_text(text)
        costs = [
            _measure([word.replace("{n}", str(size)) for word in words], Path(folder), statuses)
            for words in _arguments(case, route)
        ]
        dearest = max(costs, key=lambda each: (each.failure, each.seconds))
        if route == "python" and not dearest.failure:
            return dearest._replace(steps=json.loads(Path(folder, "out").read_text()))
        return dearest


def _arguments(case: Case, route: str) -> Iterator[list[str]]:
    if route == "python":
        yield ["-P", str(Path(__file__).with_name("steps.py")), json.dumps(case.python)]
    else:
        for command in (case.commands if route == "command" else "repl t.rules").split(";"):
            yield ["-m", "mlrules", *command.split()]


def _measure(arguments: list[str], folder: Path, statuses: tuple[int, ...]) -> Cost:
    with (
        (folder / "typed").open() as typed,
        (folder / "out").open("w") as out,
        (folder / "err").open("w") as err,
    ):
        words = [sys.executable, *arguments]
        child = subprocess.Popen(words, stdin=typed, stdout=out, stderr=err, cwd=folder)
    peak, deadline = 0, monotonic() + PATIENCE
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        peak = max(peak, _resident(child.pid))
        if monotonic() > deadline:
            os.kill(child.pid, signal.SIGKILL)
        sleep(0.03)
    child.returncode = status = os.waitstatus_to_exitcode(ended[1])
    failure = _failure(status, statuses, (folder / "err").read_text())
    return Cost(ended[2].ru_utime + ended[2].ru_stime, peak / 2**20, failure=failure)


def _resident(pid: int) -> int:
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        return sum(each.memory_info().rss for each in (root, *root.children(recursive=True)))
    return 0


def _failure(status: int, expected: tuple[int, ...], remarks: str) -> str:
    if status < 0:
        return "stopped"
    if status in expected and "Traceback" not in remarks:
        return ""
    lines = (line for line in reversed(remarks.splitlines()) if not line.startswith("hint:"))
    return next(filter(None, lines), f"status {status}")

"""What went wrong, as a row of the report."""

import sys
import traceback
from collections import Counter
from contextlib import suppress

import psutil

from benchmarks.measure import row


def described(error: BaseException) -> str:
    """The exception, and the last line of mlrules that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    last = next((f for f in reversed(frames) if "/mlrules/" in f.filename), frames[-1])
    return f"{type(error).__name__} at {last.filename}:{last.lineno}: {error!s:.120}"


def report(work: str, done: str, faults: list[str]) -> None:
    for fault, count in Counter(faults).most_common(40):
        print(f"{count} × {fault}", file=sys.stderr)
    row(work, done, "", f"{len(faults)} faults", "none", not faults)


def workers(host: int | None = None) -> list[psutil.Process]:
    """The living Prolog workers that `host` started. By default it is this process."""
    found = []
    for child in psutil.Process(host).children():
        with suppress(psutil.Error):
            if any(word.endswith("worker_main.py") for word in child.cmdline()):
                found.append(child)
    return found


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False

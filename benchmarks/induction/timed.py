"""python timed.py SECONDS COMMAND...: writes the CPU and wall seconds of a command to times.txt.

The CPU time counts workers that outlive the command too, on Linux, where this adopts them.
"""

import ctypes
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from threading import Timer
from time import perf_counter

PR_SET_CHILD_SUBREAPER = 36


def main(limit: str, *command: str) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    start = perf_counter()
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    (timer := Timer(float(limit), process.kill)).start()
    status = process.wait()
    wall = perf_counter() - start
    timer.cancel()
    with suppress(ChildProcessError):
        while True:
            os.wait()
    used = getrusage(RUSAGE_CHILDREN)
    Path("times.txt").write_text(f"{used.ru_utime + used.ru_stime} {wall}")
    sys.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])

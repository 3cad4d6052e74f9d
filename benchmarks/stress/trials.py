"""Reading files in a child process under a memory cap, where a crash or a hang can be counted."""

import multiprocessing
import resource
import shutil
import sys
import tempfile
import warnings
from collections import Counter
from multiprocessing.connection import Connection
from pathlib import Path
from time import monotonic

import mlrules as ml
from benchmarks.stress.faults import described
from benchmarks.stress.readers import READERS, Files

CAP_MEGABYTES = 2048
_LONGEST_MESSAGE = 5000


class Trials:
    """The input of each fault is kept, in a folder that the fault names."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self.slowest = seconds, 0.0
        self.outcomes: Counter[str] = Counter()
        self.faults: list[str] = []
        self._scratch = tempfile.TemporaryDirectory(prefix="stress-")
        self._start()

    def read(self, reader: str, files: Files, label: str) -> None:
        folder = Path(tempfile.mkdtemp(prefix="stress-input-"))
        for name, data in files.items():
            (folder / name).write_bytes(data)
        start = monotonic()
        outcome = self._outcome(reader, folder / next(iter(files)))
        if outcome in ("read", "refused"):
            self.slowest = max(self.slowest, monotonic() - start)
            self.outcomes[outcome] += 1
            shutil.rmtree(folder)
        else:
            self.faults.append(f"{label}: {outcome}")
            print(f"{self.faults[-1]} ({folder})", file=sys.stderr)

    def summary(self) -> str:
        read, refused = self.outcomes["read"], self.outcomes["refused"]
        return f"{read:,} read, {refused:,} refused, the slowest in {self.slowest:.1f} s"

    def __enter__(self) -> "Trials":
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        self._scratch.cleanup()

    def _outcome(self, reader: str, path: Path) -> str:
        self._pipe.send((reader, path))
        try:
            if self._pipe.poll(self.seconds):
                return self._pipe.recv()
            outcome = f"no end within {self.seconds:g} s"
        except (EOFError, ConnectionError):
            outcome = "the process died"
        self._stop()
        self._start()
        return outcome

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._child = context.Process(target=_serve, args=[theirs, self._scratch.name])
        self._child.start()
        theirs.close()
        self._pipe.recv()

    def _stop(self) -> None:
        self._child.kill()
        self._child.join()
        self._pipe.close()


def _serve(pipe: Connection, scratch: str) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_MEGABYTES * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    warnings.simplefilter("ignore")
    tempfile.tempdir = scratch
    pipe.send("ready")
    while True:
        reader, path = pipe.recv()
        pipe.send(_attempt(reader, path))


def _attempt(reader: str, path: Path) -> str:
    try:
        try:
            READERS[reader](path)
        except ml.Error as error:
            size = len(str(error))
            return "refused" if size <= _LONGEST_MESSAGE else f"{size:,} characters: {error!s:.80}"
    except BaseException as error:  # a panic in a library's Rust is no Exception
        return described(error)
    return "read"

"""A worker process as the host sees it: send a request, and get a reply or give up in time."""

import atexit
import os
import select
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from time import monotonic
from weakref import WeakSet

from mlrules.language.errors import Error, LimitError

INSTALL_HINT = (
    "install SWI-Prolog 9.0.4 or later: `sudo apt install swi-prolog-nox`, "
    "`brew install swi-prolog` or `conda install -c conda-forge swi-prolog`"
)
_GRACE_MS = 500
_CHECK_MS = 50
_SPIN_SECONDS = 150e-6
_SPARES = 2
_SPARE_MEGABYTES = 60

_spare: list["Worker"] = []
_running: WeakSet["Worker"] = WeakSet()


class Overdue(Exception):
    """No reply came by the deadline."""


class Worker:
    """One SWI-Prolog process. It is not safe from threads; `Session` adds that."""

    def __init__(self) -> None:
        if not shutil.which("swipl"):
            raise Error("SWI-Prolog was not found: there is no swipl on the PATH", INSTALL_HINT)
        their_requests, self._requests = os.pipe()
        self._replies, their_replies = os.pipe()
        their_control, self._control = os.pipe()
        self._acknowledgements, their_acknowledgements = os.pipe()
        theirs = (their_requests, their_replies, their_control, their_acknowledgements)
        self._last_words = tempfile.TemporaryFile()  # noqa: SIM115
        script = Path(__file__).with_name("worker_main.py")
        serve = files("mlrules.prolog") / "serve.pl"
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(script), str(serve), *map(str, theirs)],
            stdin=subprocess.DEVNULL,
            stdout=2,  # what a trusted theory prints is a remark, not a result
            stderr=self._last_words,
            pass_fds=theirs,
            env=_environment(),
            start_new_session=True,  # Ctrl-C goes to the host, which decides
        )
        for descriptor in theirs:
            os.close(descriptor)
        self._readable = select.poll()
        self._readable.register(self._replies, select.POLLIN)
        self.alive = True
        self.reusable = True
        self._unwatched = 0.0
        _running.add(self)

    def send(self, request: bytes) -> None:
        try:
            sent = os.write(self._requests, request)
            while sent < len(request):
                sent += os.write(self._requests, memoryview(request)[sent:])
        except BrokenPipeError:
            raise self._death() from None
        except BaseException:
            self.kill()  # half a request cannot be taken back
            raise

    def receive(self, deadline: float, memory: int) -> bytes:
        """The next reply. Waking from sleep takes longer than a small query, so poll at first."""
        if self._unwatched > _CHECK_MS / 1000:
            self._watch(memory)
        poll, start = self._readable.poll, monotonic()
        patience = start + _SPIN_SECONDS
        while not poll(0):
            if monotonic() > patience:
                self._wait(deadline, memory)
                break
            os.sched_yield()
        try:
            chunks = [os.read(self._replies, 65536)]
            while chunks[-1] and chunks[-1][-1] != 10:
                self._wait(deadline + _GRACE_MS / 1000, memory)
                chunks.append(os.read(self._replies, 65536))
        except BaseException:
            self.kill()
            raise
        if not chunks[-1]:
            raise self._death()
        self._unwatched += monotonic() - start
        return b"".join(chunks)

    def _wait(self, deadline: float, memory: int) -> None:
        while not self._readable.poll(max(0, min(_CHECK_MS, (deadline - monotonic()) * 1000))):
            if monotonic() >= deadline:
                raise Overdue
            self._watch(memory)

    def _watch(self, memory: int) -> None:
        """Look at the memory in use, as is done after every 50 ms of work."""
        import psutil

        self._unwatched = 0.0
        with suppress(psutil.Error):
            used = psutil.Process(self._process.pid).memory_info().rss / 2**20
            self.reusable &= used < _SPARE_MEGABYTES
            if used > memory:
                self.kill()
                raise out_of_memory(memory)

    def cancel(self) -> None:
        """Abandon the request in progress, and kill the worker unless it stops at once."""
        stopped = False
        try:
            if self.alive:
                os.write(self._control, b"\n")
                acknowledged = select.poll()
                acknowledged.register(self._acknowledgements, select.POLLIN)
                if acknowledged.poll(_GRACE_MS) and os.read(self._acknowledgements, 1):
                    reply = self.receive(monotonic() + _GRACE_MS / 1000, sys.maxsize)
                    stopped = reply.startswith(b'["error","cancelled"')
        except (Overdue, Error, OSError):
            pass
        finally:
            if not stopped:
                self.kill()

    def _death(self) -> Error:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self._last_words.seek(0)
        said = self._last_words.read().decode(errors="replace").strip().splitlines()[-1:]
        self.kill()
        status = f"status {self._process.returncode}" + "".join(f": {line}" for line in said)
        hint = "the engine restarts on its next call; if this repeats, run `mlrules doctor`"
        return Error(f"SWI-Prolog stopped ({status})", hint)

    def is_idle(self) -> bool:
        """False once the process has gone, which shows as a hang-up between requests."""
        return self.alive and not self._readable.poll(0)

    def kill(self) -> None:
        if self.alive:
            self._process.kill()
            self._process.wait()
            self.disown()

    def strike(self) -> None:
        """Kill the process, and leave its pipes to the thread that is reading them."""
        self.reusable = False  # it can look idle for a moment longer
        self._process.kill()

    def disown(self) -> None:
        """Let go of the process without touching it, as a forked child must."""
        if self.alive:
            self.alive = False
            self._process.returncode = self._process.returncode or 0
            self._last_words.close()
            for pipe in (self._requests, self._replies, self._control, self._acknowledgements):
                os.close(pipe)

    def release(self) -> None:
        """Close the theory, and keep the process warm for the next one if it is fit for that."""
        if self.alive and self._unwatched > _CHECK_MS / 1000:
            self._watch(sys.maxsize)
        if self.reusable and len(_spare) < _SPARES and self.is_idle():
            with suppress(Error):
                self.send(b"close.\n")
                _spare.append(self)
        else:
            self.kill()


def acquire() -> Worker:
    """A worker with no theory: a warm one if there is one."""
    with suppress(IndexError):
        while not (worker := _spare.pop()).is_idle():
            worker.kill()
        return worker
    return Worker()


def warm_up() -> None:
    """Start a worker now, so that it is ready by the time the theory has been read."""
    with suppress(Error):
        _spare.append(acquire())


def out_of_memory(memory: int) -> LimitError:
    hint = "look for a recursion that never ends, or raise the limit with memory= or --memory"
    return LimitError(f"the memory limit of {memory} MB was reached", hint)


def _environment() -> dict[str, str]:
    """A stray SWI_HOME_DIR aborts SWI-Prolog, and its letter case follows the locale."""
    kept = {k: v for k, v in os.environ.items() if k not in ("SWI_HOME_DIR", "SWIPL")}
    return kept | {"LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"}


@atexit.register
def _kill_all() -> None:
    for worker in list(_running):
        worker.kill()


def _disown_all() -> None:
    for worker in list(_running):
        worker.disown()


os.register_at_fork(after_in_child=_disown_all)

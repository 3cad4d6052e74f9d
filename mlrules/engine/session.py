"""A theory held in a worker: limits, locking, and recovery when the worker is lost."""

import os
import threading
from collections.abc import Callable, Iterable
from math import inf
from time import monotonic
from weakref import WeakSet

from mlrules.engine import wire, worker
from mlrules.engine.imports import Tables, import_requests, sources
from mlrules.engine.items import Places, load_requests
from mlrules.engine.messages import error_from
from mlrules.language.errors import Error, InputError, LimitError
from mlrules.language.inputs import Inputs
from mlrules.language.terms import Term, Value, is_term
from mlrules.language.theory import Theory

TIMEOUT = 30.0
MEMORY = 2048
_START_SECONDS = 60
_LOAD_SECONDS = 10
_TRANSACTION_BYTES = 50_000  # past this, starting afresh after an error is the cheaper way back
_COLUMNS = b"load([0-directive(create_prolog_flag(mlrules_columns, true, []))]).\n"  # see exact.pl

Function = Callable[[list[Value], bool], list[list[Value]]]
"""From a goal's inputs, and whether it has an output, to the outputs of each of its answers."""

_sessions: WeakSet["Session"] = WeakSet()


def check_timeout(timeout: object) -> None:
    """Refuse all but a positive number of seconds, or None for no limit."""
    if not (timeout is None or (isinstance(timeout, int | float) and timeout > 0)):
        raise InputError(f"timeout must be a positive number of seconds, not {timeout!r}")


class Session:
    """The journal holds every request that built the theory, so a new worker can replay it.

    Without `read_imports`, imported predicates are declared and have no rows.
    """

    def __init__(
        self,
        theory: Theory,
        timeout: float | None = TIMEOUT,
        memory: int = MEMORY,
        trusted: bool = False,
        has_columns: bool = False,
        tables: Tables | None = None,
        read_imports: bool = True,
    ) -> None:
        self._worker: worker.Worker | None = None
        if not isinstance(theory, Theory):
            hint = "read a file with mlrules.load, or text with mlrules.parse"
            raise InputError(f"expected a Theory, not {type(theory).__name__}", hint)
        check_timeout(timeout)
        if not (isinstance(memory, int) and memory >= 64):
            raise InputError(f"memory must be a number of megabytes, from 64, not {memory!r}")
        found = sources(theory, tables) if read_imports else {}
        self.inputs = Inputs().extended(theory.statements)
        self.timeout, self.memory, self.trusted = timeout or inf, memory, bool(trusted)
        self.places = Places()
        self.functions: dict[str, Function] = {}
        self.journal = [_COLUMNS] if has_columns or self.inputs else []
        self.journal += load_requests(theory.statements, self.places)
        self.lock = threading.RLock()
        self.abandoned: list[bytes] = []  # clean-ups from finalizers, which must not call
        self._busy = self._closed = False
        _sessions.add(self)
        self.change(self.table_requests(theory, found))
        self.call(b"prepare.\n", max(self.timeout, _START_SECONDS))

    def table_requests(self, theory: Theory, found: Tables) -> Iterable[bytes]:
        """The requests that load the tables `found` for the imports of `theory`."""
        if not found:
            return ()
        return import_requests(theory, found, {each.args for each in self.predicates()[1]})

    def call(self, request: bytes, timeout: float | None = None) -> list[Value]:
        """The terms of the reply to a request that changes nothing."""
        with self.lock:
            if self._busy:
                raise Error("a registered function cannot call its own engine", "use a second one")
            if not (self._worker and self._worker.is_idle()):
                self._start()
            while self.abandoned:
                self._exchange(self.abandoned.pop(), _LOAD_SECONDS)
            return self._exchange(request, timeout or self.timeout)

    def service(self, module: str, closure: Value, timeout: float | None = None) -> Value:
        """The result of `call(Module:Closure, Theory, Result)`, for a module in prolog/."""
        return self.call(wire.request(wire.encode(Term("service", module, closure))), timeout)[0]

    def predicates(self) -> list[list[Term]]:
        """The theory's own predicates, and then the built-ins, as `name/arity`."""
        return self.call(b"names.\n", _LOAD_SECONDS)

    def change(self, requests: Iterable[bytes]) -> list[Value]:
        """Apply all of `requests` or, after any error, none. Returns the last one's reply."""
        requests, reply = list(requests), []
        is_small = len(requests) == 1 and len(requests[0]) < _TRANSACTION_BYTES
        with self.lock:
            try:
                for request in requests:
                    sent = b"atomically(%s).\n" % request[:-2] if is_small else request
                    reply = self.call(sent, max(self.timeout, _LOAD_SECONDS))
                self.journal += requests
            except BaseException as error:
                rolled_back = is_small and type(error) is Error
                if not (rolled_back or self._busy):
                    self._drop_worker()
                raise
        return reply

    def close(self) -> None:
        with self.lock:
            self._closed = True
            self._drop_worker()

    def abort(self) -> None:
        """Close, while another thread may be in a call: that then ends with an error."""
        self._closed = True
        if process := self._worker:
            process.strike()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self._drop_worker()

    def _drop_worker(self) -> None:
        lost, self._worker = self._worker, None
        if lost:
            lost.release()

    def _start(self) -> None:
        if self._closed:
            raise Error("this engine is closed", "make a new one")
        self._drop_worker()
        self._worker = worker.acquire()
        self._worker.reusable = not self.trusted
        try:
            opening = wire.encode(Term("open", self.trusted, self.memory * 2**20))
            self._exchange(wire.request(opening), _START_SECONDS)
            for request in self.journal:
                self._exchange(request, max(self.timeout, _LOAD_SECONDS))
        except BaseException:
            self._drop_worker()
            raise

    def _exchange(self, request: bytes, timeout: float) -> list[Value]:
        process, deadline = self._worker, monotonic() + timeout
        assert process
        try:
            process.send(request)
            reply = wire.decode(process.receive(deadline, self.memory))
            while reply[0] == "call":
                self._answer(process, deadline, *reply[1:])
                reply = wire.decode(process.receive(deadline, self.memory))
        except worker.Overdue:
            process.cancel()
            hint = "look for a recursion that never ends, or allow more with timeout= or --timeout"
            raise LimitError(f"the time limit of {timeout:g} s was reached", hint) from None
        except BaseException:
            process.cancel()
            raise
        if reply[0] == "error":
            raise self.error(*reply[1:])
        return reply[1:]

    def _answer(
        self, process: worker.Worker, deadline: float, name: str, output: list[Value], *given: Value
    ) -> None:
        """Run a registered function for the worker, which waits."""
        answer = b"failed.\n"
        self._busy = True
        try:
            results = self.functions[name](list(given), bool(output))
            if monotonic() > deadline:
                raise worker.Overdue
            answer = wire.request(wire.encode(results))
        finally:
            self._busy = False
            process.send(answer)

    def error(self, formal: Value, place: Value) -> Error:
        if self._worker and is_term(formal, "thrown", 1) and _is_fatal(formal.args[0]):
            self._worker.kill()
        if is_term(formal, "resource_error", 1):
            if self._worker:
                self._worker.reusable = False
            return worker.out_of_memory(self.memory)
        where, goal = place.args if place else (None, None)
        try:
            return error_from(formal, goal, self.places.source(where), self._names)
        except (TypeError, LookupError, ValueError):  # a theory's own ball that looks like ours
            return error_from(Term("thrown", formal), None, None, self._names)

    def _names(self) -> list[tuple[str, int]]:
        own, builtins = self._exchange(b"names.\n", _LOAD_SECONDS)  # this may be during a start
        return [predicate.args for predicate in own + builtins]


def _is_fatal(ball: Value) -> bool:
    """SWI-Prolog throws these again after any `catch`."""
    return ball == "$aborted" or is_term(ball, "unwind", 1)


def _unlock_all() -> None:
    """A thread that held a lock does not exist in a forked child."""
    for session in _sessions:
        session.lock, session._busy = threading.RLock(), False


os.register_at_fork(after_in_child=_unlock_all)

"""Rows as text, put to prolog/rows.pl in batches, here or wherever an executor runs them."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlrules.decisions.outcomes import Failed, Unknown
from mlrules.engine import wire
from mlrules.engine.messages import cell_text, named_cells
from mlrules.engine.session import Session
from mlrules.language.errors import LimitError
from mlrules.language.terms import Value
from mlrules.language.theory import Theory

_BATCH_SECONDS = 0.1
_MAX_BATCH = 5000
_MAX_STUCK = 3
_FIRST = 0x4E00  # the character for outcome 0; none of the next 20,000 needs an escape
_AHEAD = 64  # tasks, for an executor whose size is not known

_latest: "Job | None" = None


class Limits(NamedTuple):
    timeout: float | None
    memory: int
    trusted: bool

    def session(self, theory: Theory) -> Session:
        return Session(theory, *self, has_columns=True, read_imports=False)


class Decided(NamedTuple):
    """Each row's index among the distinct `outcomes`: a list of answers, or a failure."""

    indices: NDArray[np.int32]
    outcomes: list[list[Value] | Failed]


@dataclass
class Job:
    """All that a worker needs: `requests` load the tables and pose the questions."""

    theory: Theory
    limits: Limits
    requests: list[bytes]
    name: str = field(default_factory=lambda: os.urandom(8).hex())
    stuck: int = 0
    is_over: bool = False

    def __post_init__(self) -> None:
        self._sessions: list[Session] = []
        self._idle: list[Session] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return _revived, (self.theory, self.limits, self.requests, self.name)

    def decide(self, lines: Sequence[str]) -> Decided:
        try:
            session = self._idle.pop()
        except IndexError:
            self._sessions.append(session := self.limits.session(self.theory))
            session.change(self.requests)
        decided = self._batches(session, lines)
        self._idle.append(session)
        return decided

    def _batches(self, session: Session, lines: Sequence[str]) -> Decided:
        """The limits are for one row. Batches grow while they are quick, and one that reaches
        a limit is done again row by row, to find the row at fault.
        """
        decided = Decided(np.zeros(len(lines), np.int32), [])
        start, size, suspect = 0, 16, 0
        while start < len(lines) and not self.is_over:
            batch, began = lines[start : start + (1 if start < suspect else size)], monotonic()
            try:
                text, *distinct = session.call(wire.request(f"whole(rows([{','.join(batch)}]))"))
                outcomes = [_outcome(session, each) for each in distinct]
            except LimitError as limit:
                if len(batch) > 1:
                    size, suspect = 1, start + len(batch)
                    continue
                self.stuck += 1
                if self.stuck == _MAX_STUCK:
                    raise LimitError(f"{limit.message} for {_MAX_STUCK} rows", limit.hint) from None
                text, outcomes = chr(_FIRST), [Failed(limit.message)]
            indices = np.frombuffer(text.encode("utf-32-le"), "<i4") - _FIRST
            decided.indices[start : start + len(batch)] = indices + len(decided.outcomes)
            decided.outcomes.extend(outcomes)
            start += len(batch)
            is_quick = monotonic() - began < min(_BATCH_SECONDS, session.timeout / 20)
            size = min(size * 4, _MAX_BATCH) if is_quick else max(1, size // 2)
        return decided

    def results(
        self, tasks: Iterable[tuple[Any, Sequence[str]]], jobs: int, executor: Executor | None
    ) -> Iterator[tuple[Any, Decided]]:
        """Each task's tag with the decisions for its lines, in order."""
        pending: deque[Any] = deque()
        ahead = 2 * jobs if executor is None else max(2 * jobs, _AHEAD)
        with ExitStack() as stack:
            if executor is None and jobs > 1:
                executor = stack.enter_context(ThreadPoolExecutor(jobs))
            stack.callback(self._finish, pending)
            for tag, lines in tasks:
                if executor is None:
                    yield tag, self.decide(lines)
                    continue
                pending.append((tag, executor.submit(self.decide, lines)))
                if len(pending) > ahead:
                    tag, future = pending.popleft()
                    yield tag, future.result()
            for tag, future in pending:
                yield tag, future.result()

    def _finish(self, pending: Iterable[Any]) -> None:
        self.is_over = True
        for _, future in pending:
            future.cancel()
        for session in self._sessions:
            if session in self._idle:
                session.close()
            else:
                session.abort()


def _revived(theory: Theory, limits: Limits, requests: list[bytes], name: str) -> Job:
    """Another process keeps its latest job, with its sessions, since loading can take long."""
    global _latest
    if (job := _latest) is None or job.name != name:
        job = _latest = Job(theory, limits, requests, name)
    return job


def _outcome(session: Session, outcome: Value) -> list[Value] | Failed:
    if isinstance(outcome, list):
        return [_answer(each.name, *each.args) for each in outcome]
    error = session.error(*outcome.args)
    return Failed(f"{error.message} ({error.source})" if error.source else error.message)


def _answer(kind: str, result: Value) -> Value:
    if kind == "known":
        return result
    return Unknown(tuple(sorted(map(cell_text, named_cells(result)))))

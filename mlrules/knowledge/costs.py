"""The log of what each goal cost. It is no part of the knowledge, so it may lose lines."""

import json
import os
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from time import time
from typing import NamedTuple

from mlrules.language.errors import Error
from mlrules.language.parser import parse_goal
from mlrules.language.printer import term_text
from mlrules.language.statements import Example
from mlrules.language.terms import Value, substitute

MOST_BYTES = 1_000_000  # in each of the two files
_BATCH = 200
_BATCH_SECONDS = 1
_LONGEST_GOAL = 2000


class Cost(NamedTuple):
    """A `goal` that took `seconds`, or with no `seconds`, the name of a learner that learned."""

    time: float
    seconds: float | None
    goal: str
    case: str | None = None
    given: Mapping[str, str] = {}

    def example(self) -> Example | None:
        with suppress(Error):
            given = {name: parse_goal(text) for name, text in self.given.items()}
            goal = substitute(parse_goal(self.goal), lambda v: given.get(v.name, v))
            return Example(goal, case=self.case)
        return None


class CostLog:
    """Each line is a batch, in JSON. A full file takes the place of the one before it."""

    def __init__(self, folder: Path) -> None:
        self._files = folder / "costs.old.log", folder / "costs.log"
        self._pending: deque[tuple[object, ...]] = deque()
        self._due = 0.0

    def asked(
        self, seconds: float, goal: Value, case: str | None, given: Mapping[str, Value]
    ) -> None:
        text, now = goal if isinstance(goal, str) else term_text(goal), time()
        values = {name: term_text(value) for name, value in given.items()} if given else given
        if len(text) + sum(map(len, values.values())) > _LONGEST_GOAL:
            text, values = "", {}
        self._pending.append((int(now), int(seconds * 1e6), text, case, values))
        if len(self._pending) >= _BATCH or now > self._due:
            self.flush()

    def learned(self, learner: str) -> None:
        self._pending.append((int(time()), None, learner))
        self.flush()

    def flush(self) -> None:
        self._due, batch = time() + _BATCH_SECONDS, []
        with suppress(IndexError):
            while True:
                batch.append(self._pending.popleft())
        if not batch:
            return
        old, new = self._files
        with suppress(OSError), new.open("ab", buffering=0) as file:
            file.write(b"\n" + json.dumps(batch).encode())  # a torn line spoils only itself
            if file.tell() > MOST_BYTES:
                os.replace(new, old)

    def __iter__(self) -> Iterator[Cost]:
        self.flush()
        for path in self._files:
            with suppress(OSError):
                for line in path.read_bytes().splitlines():
                    with suppress(ValueError, TypeError):
                        for when, micros, *rest in json.loads(line):
                            yield Cost(when, None if micros is None else micros / 1e6, *rest)

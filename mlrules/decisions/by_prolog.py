"""Rows decided in Prolog: the tables and the questions as requests, and each row as a term."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import cached_property
from itertools import chain, starmap
from typing import NamedTuple

import numpy as np

from mlrules.decisions.dataset import Dataset, Rows, rows_of
from mlrules.decisions.jobs import Decided, Job, Limits
from mlrules.engine import wire
from mlrules.engine.imports import table_requests
from mlrules.language.targets import ROW, VALUE, Target
from mlrules.language.terms import Term, Value
from mlrules.language.theory import Theory
from mlrules.sql.answers import Question, Tree, subtrees
from mlrules.tables.mixed import is_date, is_number
from mlrules.tables.table import Field

_FETCHED = 100_000
_MOST_JOBS = 4
_TASK = 20_000
_FEWEST = 100  # rows in a task, however many workers wait


class Workers(NamedTuple):
    limits: Limits
    jobs: int | None
    executor: Executor | None


class PrologRoute:
    def __init__(self, theory: Theory, dataset: Dataset, workers: Workers) -> None:
        self._theory, self._dataset, self._workers = theory, dataset, workers

    def decide(
        self, questions: Sequence[Question], parts: Iterator[Rows]
    ) -> Iterator[tuple[Rows, Decided]]:
        """Nothing is loaded until there is a row to decide."""
        if (first := next(parts, None)) is None:
            return
        limits, jobs, executor = self._workers
        jobs = jobs or self._usual_jobs(len(first))
        shares = 4 * jobs if jobs > 1 or executor else 1
        posing = _service(wire.encode(_posing(questions)))
        job = Job(self._theory, limits, [*self._loading, posing])
        fields = self._dataset.table.fields.values() if self._dataset.is_local else ()
        tasks = self._tasks(chain([first], parts), [*fields], shares)
        yield from job.results(tasks, jobs, executor)

    def _usual_jobs(self, rows: int) -> int:
        """Each worker holds its own copy of the tables, so there are several only without any."""
        is_light = self._dataset.is_local and not self._dataset.imported
        return max(1, min(os.cpu_count() or 1, _MOST_JOBS, rows // _TASK)) if is_light else 1

    @cached_property
    def _loading(self) -> list[bytes]:
        dataset, table = self._dataset, self._dataset.table
        requests = [each for pair in dataset.imported.items() for each in table_requests(*pair)]
        opening = Term("open_rows", list(table.fields), "own" if dataset.is_local else "all")
        requests.append(_service(wire.encode(opening)))
        if not dataset.is_local:
            query = f"SELECT position FROM {table.relation} WHERE {table.key.sql} IS NOT NULL"
            rows = np.sort(table.database.execute(query).fetchnumpy()["position"])
            for _, lines in self._tasks([rows], [*table.fields.values()], 1):
                requests.append(_service(f"store_rows([{','.join(lines)}])"))
        return requests

    def _tasks(
        self, parts: Iterable[Rows], fields: list[Field], shares: int
    ) -> Iterator[tuple[Rows, list[str]]]:
        table = self._dataset.table
        line = _line(table.key, fields)
        for rows in (each for part in parts for each in _cut(part, _FETCHED)):
            query = f"SELECT position, {line} AS line FROM ({rows_of(table, rows)})"
            found = table.database.execute(query).fetchnumpy()
            lines = found["line"][np.argsort(found["position"], kind="stable")]
            size = max(_FEWEST, min(_TASK, len(rows) // shares))
            for some, texts in zip(_cut(rows, size), _cut(lines, size), strict=True):
                yield some, texts.tolist()


def _cut(rows: Rows, size: int) -> Iterator[Rows]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def _service(closure: str) -> bytes:
    return wire.request(f"whole(service(rows,{closure}))")


def _posing(questions: Sequence[Question]) -> Term:
    roots = [tree for each in questions if not isinstance(each, Target) for tree in each]
    numbers = {tree: number for number, tree in enumerate(subtrees(roots))}

    def branch(goal: Value, is_sure: bool, then: Tree) -> Term:
        return Term("branch", "sure" if is_sure else "possible", ROW, goal, numbers[then])

    trees = [Term("tree", n, [*starmap(branch, t.branches)], t.label) for t, n in numbers.items()]
    asked = [
        Term("target", each.mode, ROW, each.goal, VALUE)
        if isinstance(each, Target)
        else Term("labels", [numbers[tree] for tree in each])
        for each in questions
    ]
    return Term("pose", asked, trees)


def _line(key: Field, fields: Iterable[Field]) -> str:
    """The SQL that writes a row as Prolog reads it."""
    cells = [f"coalesce({_term(key)}, 'record')", *(f"coalesce({_term(f)}, '_')" for f in fields)]
    return f"concat('r(', concat_ws(',', {', '.join(cells)}), ')')"


def _term(field: Field) -> str:
    cell, text = field.sql, f"to_json({field.sql})::VARCHAR"
    match field.kind:
        case "whole":
            return f"{cell}::VARCHAR"
        case "number":
            is_whole = f"{cell} = floor({cell}) AND abs({cell}) < {2**53}"
            return f"if({is_whole}, {cell}::BIGINT::VARCHAR, {cell}::VARCHAR)"
        case "date":
            return _date_term(cell)
        case "mixed":
            day = _date_term(f"{cell}::DATE")
            return f"if({is_number(cell)}, {cell}, if({is_date(cell)}, {day}, {text}))"
    return text


def _date_term(day: str) -> str:
    return f"'date(' || year({day}) || ',' || month({day}) || ',' || day({day}) || ')'"

"""The columns in use, in a relation with positions that is cheap to scan again.

A file is scanned once, on the guess that its columns are as clean as its first rows.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import duckdb
from duckdb import DuckDBPyConnection

from mlrules.language.needs import Need
from mlrules.tables.database import one_row, unique_name
from mlrules.tables.keywords import EMPTY_MARKS
from mlrules.tables.numbers import MARKS
from mlrules.tables.raw import RawColumn, Request, Source
from mlrules.tables.sql import among, matches

_CLEAN = {
    "BIGINT": r"0|-?[1-9][0-9]{0,17}",
    "DOUBLE": r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?",
    "DATE": r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}",
}
_GUESSES = {
    "key": ("BIGINT",),
    "number": ("BIGINT", "DOUBLE"),
    "date": ("DATE",),
    "any": ("BIGINT", "DOUBLE", "DATE"),
}
_FEW_VALUES = 64


@dataclass(frozen=True)
class Use:
    """A column of the source, and what it is read as. One that is kept as it is has no need."""

    index: int
    need: Need | None
    is_key: bool = False


@dataclass(frozen=True)
class Places:
    """Where rows stand in their file: each run of unbroken rows, by its position and line."""

    name: str
    runs: Sequence[tuple[int, int]]

    def locate(self, position: int) -> str:
        if not self.runs:
            return f"{self.name}, data row {position + 1}"
        start, line = self.runs[bisect_right(self.runs, position, key=lambda run: run[0]) - 1]
        return f"{self.name}, row {line + position - start}"


@dataclass(frozen=True)
class Stage:
    """`relation` has `position`, `fault`, and a column for each use. `table` holds it, if any."""

    request: Request
    source: Source
    relation: str
    table: str | None
    columns: list[RawColumn]
    size: int
    places: Places


class _Guess(NamedTuple):
    kind: str
    empty_marks: tuple[str, ...]


def _sampled(source: Source, use: Use) -> set[str]:
    return {row[use.index] for row in source.sample if use.index < len(row)}


def _guess(use: Use, source: Source, request: Request) -> _Guess | None:
    """The type that all the text of a column will probably be cast to as it stands."""
    if use.need is None or source.columns[use.index].type != "VARCHAR":
        return None
    marks = EMPTY_MARKS if use.need.kind in ("number", "date") and not use.is_key else ()
    cells = {cell for cell in _sampled(source, use) if cell and cell.lower() not in marks}
    for kind in _GUESSES.get("key" if use.is_key or use.need.is_key else use.need.kind, ()):
        if cells and all(re.fullmatch(_CLEAN[kind], cell) for cell in cells):
            mark = request.spelling.decimal or MARKS.shown_by(cells)
            return _Guess(kind, marks) if kind != "DOUBLE" or mark == "." else None
    return None


def _cast(i: int, guess: _Guess | None) -> str:
    """DuckDB's casts take too much, such as 1.5 for 2. Writing one back is the quickest check."""
    text, value = f"s{i}", f"v{i}"
    if guess is None:
        return f"{text} AS {value}"
    kind, marks = guess
    is_right = matches(text, _CLEAN[kind]) if kind == "DOUBLE" else f"{value}::VARCHAR = {text}"
    is_empty = f"{text} IS NULL OR {value} IS NULL AND {among(f'lower({text})', marks)}"
    is_wrong = f"if({is_right}, false, NOT ({is_empty}))"
    return f"try_cast({text} AS {kind}) AS {value}, {is_wrong} AS is_wrong{i}"


def _load(
    database: DuckDBPyConnection,
    table: str,
    source: Source,
    columns: list[RawColumn],
    guesses: dict[int, _Guess],
) -> set[int]:
    """Fill `table`, and return the guesses that proved wrong."""
    texts = [f"{column.sql} AS s{i}" for i, column in enumerate(columns)]
    texts += [f"{source.line or 'NULL'} AS line", f"({source.fault or 'NULL'})::VARCHAR AS fault"]
    values = [_cast(i, guesses.get(i)) for i in range(len(columns))]
    database.execute(f"""CREATE OR REPLACE TEMP TABLE {table} AS
        SELECT {", ".join([*values, "line", "fault"])}
        FROM (SELECT {", ".join(texts)} FROM {source.scan})""")
    if not guesses:
        return set()
    checks = ", ".join(f"bool_or(is_wrong{i})" for i in guesses)
    failures = one_row(database, f"SELECT {checks} FROM {table}")
    return {i for i, failed in zip(guesses, failures, strict=True) if failed}


def _runs(database: DuckDBPyConnection, table: str, source: Source, size: int) -> Places:
    if source.line is None:
        first = source.first_line(size)
        return Places(source.name, [] if first is None else [(0, first)])
    query = f"SELECT min(rowid), min(line) FROM {table} GROUP BY line - rowid ORDER BY 1"
    return Places(source.name, database.execute(query).fetchall())


def _glance(source: Source, use: Use, cell: str, guess: _Guess | None) -> str | None:
    """An aggregate that may spare a column its own surveys, which are slow in a wide table."""
    if guess:
        return f"bool_or({cell} <> trunc({cell}))" if guess.kind == "DOUBLE" else None
    if use.need is None or use.is_key or source.columns[use.index].type != "VARCHAR":
        return None
    is_repetitive = 0 < len(_sampled(source, use)) < _FEW_VALUES
    return f"approx_top_k({cell}, {_FEW_VALUES})" if is_repetitive else None  # exact, if fewer


def _staged(column: RawColumn, cell: str, guess: _Guess | None, seen: Any) -> RawColumn:
    if guess:
        return replace(column, sql=cell, type=guess.kind, is_fractional=bool(seen))
    return replace(column, sql=cell, values=seen if seen and len(seen) < _FEW_VALUES else None)


def stage(source: Source, uses: Sequence[Use], request: Request) -> Stage:
    database = request.database
    columns = [source.columns[use.index] for use in uses]
    if source.size is not None:
        values = "".join(f", {column.sql} AS v{i}" for i, column in enumerate(columns))
        relation = f"(SELECT position, NULL AS fault{values} FROM {source.scan})"
        columns = [replace(column, sql=f"v{i}") for i, column in enumerate(columns)]
        places = Places(source.name, [(0, 1)])
        return Stage(request, source, relation, None, columns, source.size, places)
    table = unique_name("cells")
    guesses = {i: guess for i, use in enumerate(uses) if (guess := _guess(use, source, request))}
    try:
        if wrong := _load(database, table, source, columns, guesses):
            guesses = {i: guess for i, guess in guesses.items() if i not in wrong}
            _load(database, table, source, columns, guesses)
    except duckdb.InvalidInputException:
        if source.fallback is None:
            raise
        return stage(source.fallback(), uses, request)
    glances = (_glance(source, u, f"v{i}", guesses.get(i)) or "NULL" for i, u in enumerate(uses))
    size, *seen = one_row(database, f"SELECT {', '.join(['count(*)', *glances])} FROM {table}")
    columns = [_staged(c, f"v{i}", guesses.get(i), seen[i]) for i, c in enumerate(columns)]
    relation = f"(SELECT rowid AS position, * FROM {table})"
    places = _runs(database, table, source, size)
    return Stage(request, source, relation, table, columns, size, places)

"""The one reader of tables: any file or frame, as the typed columns that a theory needs."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from duckdb import DuckDBPyConnection

from mlrules.language.errors import InputError
from mlrules.language.inputs import plain_cell
from mlrules.language.needs import Need
from mlrules.tables.cells import keywords_of, read_as_given, read_cells, read_key
from mlrules.tables.database import connect, one_row, reporting, unique_name
from mlrules.tables.keywords import EMPTY_MARKS, is_typo
from mlrules.tables.mixed import is_number, mixed_value
from mlrules.tables.names import find_column, letters, predicate_name, require_column
from mlrules.tables.raw import Request, Source, Spelling
from mlrules.tables.reading import FieldKind, Reading, layered
from mlrules.tables.sources import TABLE_SUFFIXES, open_source
from mlrules.tables.sql import among, literal, number_text
from mlrules.tables.staging import Stage, Use, stage

__all__ = ["TABLE_SUFFIXES", "Field", "Spelling", "Table", "predicate_name", "read_table"]

_MOST_PLACES = 9


@dataclass(frozen=True)
class Field:
    """A column of `Table.relation`: BIGINT, DOUBLE, DATE or VARCHAR, by its kind.

    In a `mixed` one, text such as 12, -3 or 0.5 stands for that number, but not 007 or 12.0.
    """

    header: str
    sql: str
    kind: FieldKind


@dataclass(eq=False)
class Table:
    """`relation` has `position`, from 0 in the order of the file, `problem`, and each field.

    NULL is an empty cell, or a bad one: then `problem` tells of the row's first.
    """

    database: DuckDBPyConnection
    relation: str
    size: int
    name: str
    headers: list[str]
    fields: dict[str, Field]
    key: Field
    kept: list[Field]
    locate: Callable[[int], str]  # the row at a position, as a user would find it
    _keywords: dict[Field, tuple[str, ...]]

    def __post_init__(self) -> None:
        self._places: dict[Field, int | None] = {}

    def places(self, field: Field) -> int | None:
        """The most decimal places of any number in `field`, or None if that is over 9."""
        if field.kind == "whole":
            return 0
        if field not in self._places:
            query = f"SELECT coalesce(max({_places(field)}), 0) FROM {self.relation}"
            (most,) = one_row(self.database, query)
            self._places[field] = most if most <= _MOST_PLACES else None
        return self._places[field]

    def typos(self) -> list[tuple[str, str, int, str]]:
        """The header, value, count and keyword of cells that look like a misspelt keyword."""
        found: dict[tuple[str, str], tuple[int, str]] = {}
        for field, keywords in self._keywords.items():
            near = self.database.execute(f"""
                SELECT value, count, keyword,
                    damerau_levenshtein(lower(value), lower(keyword)) AS edits
                FROM (SELECT {field.sql} AS value, count(*) AS count FROM {self.relation}
                      WHERE NOT {among(field.sql, keywords)} GROUP BY ALL),
                     (SELECT unnest([{", ".join(map(literal, keywords))}]) AS keyword)
                WHERE if(abs(strlen(value) - strlen(keyword)) <= 2, edits <= 2, false)
                ORDER BY count DESC, value, edits, keyword""")
            for value, count, keyword, edits in near.fetchall():
                if is_typo(value, keyword, edits):
                    found.setdefault((field.header, value), (count, keyword))
        return [(*cell, *finding) for cell, finding in found.items()]

    def cells(
        self, fields: Iterable[Field], positions: Iterable[int] | None = None
    ) -> list[tuple[Any, ...]]:
        """The values that the engine takes, for all rows or for those at `positions`, in order."""
        fields = list(fields)
        listed = ", ".join(["position", *(field.sql for field in fields)])
        query = f"SELECT {listed} FROM {self.relation} WHERE {_is_among(positions)} ORDER BY 1"
        with reporting(f"cannot read {self.name}"):
            rows = self.database.execute(query).fetchall()
        if not rows or not fields:
            return [()] * len(rows)
        columns = list(zip(*rows, strict=True))[1:]
        return list(zip(*map(_values, fields, columns), strict=True))


def _places(field: Field) -> str:
    """Arithmetic finds the places of most doubles, and far sooner than their text does."""
    x = field.sql
    if field.kind == "mixed":
        return f"if({is_number(x)}, length(split_part({x}, '.', 2)), 0)"
    cases = " ".join(
        f"WHEN abs({x}) < 1e{15 - p} AND round({x} * 1e{p}) / 1e{p} = {x} THEN {p}"
        for p in range(_MOST_PLACES + 1)
    )
    return f"CASE {cases} ELSE length(split_part({number_text(x)}, '.', 2)) END"


def _is_among(positions: Iterable[int] | None) -> str:
    if positions is None:
        return "true"
    if isinstance(positions, range) and positions.step == 1:
        return f"position >= {positions.start} AND position < {positions.stop}"
    listed = ",".join(str(int(position)) for position in positions)
    return f"position IN (SELECT unnest('[{listed}]'::BIGINT[]))"


def _values(field: Field, cells: Sequence[Any]) -> Iterable[Any]:
    convert = {"number": plain_cell, "mixed": mixed_value}.get(field.kind)
    return map(convert, cells) if convert else cells


def read_table(
    source: object,
    needs: Mapping[str, Need] | None = None,
    *,
    optional: Collection[str] = (),
    key: str | None = None,
    key_need: Need = Need(),  # noqa: B008  (it is immutable)
    keep: Sequence[str] = (),
    spelling: Spelling = Spelling(),  # noqa: B008
    database: DuckDBPyConnection | None = None,
) -> Table:
    """The columns of `source` that `needs` names, or all. `optional` ones may be absent."""
    database = database or connect()
    names = frozenset(map(letters, [*(needs or ()), *keep, *([key] if key else [])]))
    name = os.fsdecode(source) if isinstance(source, str | os.PathLike) else "the table"
    with TemporaryDirectory(prefix="mlrules-") as scratch, reporting(f"cannot read {name}"):
        request = Request(database, names, needs is None, spelling, Path(scratch))
        opened = open_source(source, request)
        headers = [column.header for column in opened.columns]
        needed = _needed(opened, needs, optional)
        kept = [Use(require_column(header, headers, opened.name), None) for header in keep]
        index = (require_column if key else find_column)(key or "id", headers, opened.name)
        keys = [] if index is None else [Use(index, key_need, is_key=True)]
        uses = [*needed.values(), *kept, *keys]
        staged = stage(opened, uses, request)
        readings = [_read(staged, i, use) for i, use in enumerate(uses)]
        relation = _create(staged, uses, readings)
    fields = [Field(r.column.header, r.name, r.kind) for r in readings]
    return Table(
        database,
        relation,
        staged.size,
        opened.name,
        headers,
        dict(zip(needed, fields, strict=False)),
        fields[-1] if keys else Field("row", "row_number", "whole"),
        fields[len(needed) : len(needed) + len(kept)],
        staged.places.locate,
        {
            field: keywords
            for field, use in zip(fields, needed.values(), strict=False)
            if field.kind in ("text", "mixed") and use.need and (keywords := keywords_of(use.need))
        },
    )


def _needed(
    source: Source, needs: Mapping[str, Need] | None, optional: Collection[str]
) -> dict[str, Use]:
    headers = [column.header for column in source.columns]
    if needs is not None:
        found = {
            name: (find_column if name in optional else require_column)(name, headers, source.name)
            for name in needs
        }
        return {name: Use(index, needs[name]) for name, index in found.items() if index is not None}
    uses: dict[str, Use] = {}
    for index, header in enumerate(headers):
        name = predicate_name(header)
        if name in uses:
            both = f"{headers[uses[name].index]!r} and {header!r}"
            raise InputError(f"{source.name} has two columns for {name}: {both}", "rename one")
        if name:
            uses[name] = Use(index, Need())
    return uses


def _read(staged: Stage, index: int, use: Use) -> Reading:
    reading = Reading(staged, staged.columns[index], f"c{index}")
    if use.need is None:
        read_as_given(reading)
    elif use.is_key or use.need.is_key:
        read_key(reading, use.need, () if use.is_key else EMPTY_MARKS)
    else:
        read_cells(reading, use.need)
    return reading


def _create(staged: Stage, uses: list[Use], readings: list[Reading]) -> str:
    """A view if no cell needs work, and else a table, so that the work is done only once."""
    values, problems = [], ["fault::VARCHAR"]
    for use, reading in sorted(zip(uses, readings, strict=True), key=lambda pair: pair[0].index):
        is_doubtful = staged.source.fault and use.need and not use.is_key
        value = f"if(fault IS NULL, {reading.value}, NULL)" if is_doubtful else reading.value
        values.append(f"{value} AS {reading.name}")
        problems += reading.problems
    if not any(use.is_key for use in uses):
        values.append("position + 1 AS row_number")
    steps = [reading.steps for reading in readings]
    database, relation = staged.request.database, unique_name("table")
    database.execute(f"""CREATE TEMP {"TABLE" if any(steps) else "VIEW"} {relation} AS
        SELECT position, coalesce({", ".join(problems)}) AS problem, {", ".join(values)}
        FROM {layered(staged.relation, steps)}""")
    if any(steps) and staged.table:
        database.execute(f"DROP TABLE {staged.table}")
    return relation

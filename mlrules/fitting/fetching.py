"""From the fields of a table in DuckDB to `Column`s, in few queries and with few Python objects."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.column import Column, Columns
from mlrules.language.needs import Need
from mlrules.tables.database import one_row, reporting, unique_name
from mlrules.tables.dates import with_month_name
from mlrules.tables.table import Field, Table

_CELLS_A_QUERY = 500_000
_LONG = 50_000  # rows, from which DuckDB codes the text
_TEXTUAL = ("text", "mixed")
_SINCE = " - DATE '1970-01-01'"
_MAY_BE_DATE = re.compile(r"(?=.*[a-z]{3})(?=.*\b[12]\d{3}\b).{,40}", re.IGNORECASE)


def columns_of(
    table: Table, fields: Mapping[str, Field], needs: Mapping[str, Need] | None
) -> Columns:
    with reporting(f"cannot read {table.name}"):
        columns = {name: c for name, f in fields.items() if (c := _coded(table, f)) is not None}
        rest = {name: field for name, field in fields.items() if name not in columns}
        for name, cells in zip(rest, _fetched(table, [*map(_cell, rest.values())]), strict=True):
            columns[name] = _column(table, fields[name], cells)
        return {
            name: _dated(table, field, columns[name], (needs or {}).get(name, Need()))
            for name, field in fields.items()
        }


def _fetched(table: Table, cells: Sequence[str]) -> Iterator[NDArray[Any]]:
    """Rows nearly always come in order, so DuckDB is spared the sorting."""
    step = max(1, _CELLS_A_QUERY // max(table.size, 1))
    for start in range(0, len(cells), step):
        listed = ", ".join(f"{cell} AS f{i}" for i, cell in enumerate(cells[start : start + step]))
        query = f"SELECT position, {listed} FROM {table.relation}"
        positions, *arrays = table.database.execute(query).fetchnumpy().values()
        order = np.argsort(positions) if (np.diff(positions) < 0).any() else slice(None)
        yield from (np.asanyarray(array)[order] for array in arrays)


def _cell(field: Field) -> str:
    if field.kind in _TEXTUAL:
        return f"{field.sql}::VARCHAR"
    return _number(field.sql + _SINCE if field.kind == "date" else field.sql)


def _number(cell: str) -> str:
    return f"coalesce(({cell})::DOUBLE, 'NaN'::DOUBLE)"


def _column(table: Table, field: Field, cells: NDArray[Any]) -> Column:
    if field.kind in _TEXTUAL:
        is_mixed = field.kind == "mixed"
        return Column.of_texts(cells.tolist(), is_mixed=is_mixed, locate=table.locate).respelt(str)
    return Column("date" if field.kind == "date" else "number", cells, locate=table.locate)


def _coded(table: Table, field: Field) -> Column | None:
    """A long column of text that repeats, without a Python string for each cell."""
    if field.kind not in _TEXTUAL or table.size < _LONG:
        return None
    cell, database, kind = _cell(field), table.database, unique_name("texts")
    query = f"SELECT approx_count_distinct({cell}) FROM {table.relation}"
    if not 0 < one_row(database, query)[0] < _LONG:
        return None
    texts = f"SELECT DISTINCT {cell} FROM {table.relation} WHERE {cell} IS NOT NULL"
    database.execute(f"CREATE TEMP TYPE {kind} AS ENUM ({texts})")
    (values,) = one_row(database, f"SELECT enum_range(NULL::{kind})")
    (codes,) = _fetched(table, [f"coalesce(enum_code({cell}::{kind})::INTEGER, -1)"])
    database.execute(f"DROP TYPE {kind}")
    is_mixed = field.kind == "mixed"
    column = Column("text", codes=codes, values=(*values,), is_mixed=is_mixed, locate=table.locate)
    return column.respelt(str)


def _dated(table: Table, field: Field, column: Column, need: Need) -> Column:
    """Text becomes dates if each cell is one, with its month in words."""
    if column.values and need.kind == "any" and all(map(_MAY_BE_DATE.fullmatch, column.values)):
        (days,) = _fetched(table, [_number(with_month_name(field.sql) + _SINCE)])
        if (np.isnan(days) == column.is_empty).all():
            return Column("date", days, locate=table.locate)
    return column

"""The rows of a table as cases."""

import os
from collections import abc
from collections.abc import Iterator
from datetime import date
from numbers import Real
from typing import Any

from mlrules.language.errors import InputError
from mlrules.language.terms import Term, Value
from mlrules.symbolic.analogy.library import of_facts
from mlrules.symbolic.analogy.mapping import Inference, Mapping
from mlrules.symbolic.analogy.situations import Situation

_BANDS = 8  # into which a column of numbers is cut

Columns = list[tuple[str, list[Any]]]
"""The columns of a table, each with the values at which it is cut, if it is ordered."""


def is_table(X: Any) -> bool:
    """True for a table's file, a frame, records, and rows or columns of plain values."""
    if isinstance(X, str | os.PathLike):
        from mlrules.tables.table import TABLE_SUFFIXES

        return os.fspath(X).lower().endswith(tuple(TABLE_SUFFIXES))
    if isinstance(X, abc.Mapping | list | tuple):
        return any(map(_holds_cells, X.values() if isinstance(X, abc.Mapping) else X))
    return hasattr(X, "columns") or getattr(X, "ndim", 0) == 2


def _holds_cells(line: Any) -> bool:
    if isinstance(line, abc.Mapping) or getattr(line, "ndim", 0) == 1:
        return True
    if not (isinstance(line, list | tuple) and line):
        return False
    return not any(isinstance(v, Term) or (isinstance(v, str) and "(" in v) for v in line)


def columns_of(X: Any) -> dict[str, tuple[Any, ...]]:
    """The cells of each column but the key."""
    from mlrules.tables.table import read_table

    if isinstance(X, list | tuple) and not isinstance(X[0], abc.Mapping):
        if not all(hasattr(row, "__len__") and len(row) == len(X[0]) for row in X):
            raise InputError("the rows of X must all be of one length")
        X = {f"x{n}": column for n, column in enumerate(zip(*X, strict=True), 1)}
    table = read_table(X)
    fields = {n: field for n, field in table.fields.items() if field.header != table.key.header}
    return dict(zip(fields, zip(*table.cells(fields.values()), strict=True), strict=False))


def cuts_of(cells: tuple[Any, ...]) -> list[Any]:
    """The quantiles of a column of numbers or dates that has more than two values."""
    known = [_position(cell) for cell in cells if cell is not None]
    if None in known or len(set(known)) < 3:
        return []
    known.sort()
    return sorted({known[len(known) * n // _BANDS] for n in range(1, _BANDS)} - {known[0]})


def _position(cell: Any) -> Any:
    return cell.isoformat() if isinstance(cell, date) else cell if isinstance(cell, Real) else None


def row_cases(table: dict[str, tuple[Any, ...]], columns: Columns, before: int) -> list[Situation]:
    present = [column for column in columns if column[0] in table]
    rows = zip(*(table[name] for name, _ in present), strict=True)
    return [of_facts(f"row{n}", _facts(row, present)) for n, row in enumerate(rows, before + 1)]


def _facts(row: tuple[Any, ...], columns: Columns) -> Iterator[Value]:
    """Values go in the names of attributes, since any entity may match any other. A number also
    has its side of each cut, so that near numbers share more.
    """
    for cell, (name, cuts) in zip(row, columns, strict=True):
        if cell is not None:
            yield Term(f"{name} = {cell}", "row")
        place = _position(cell)
        for cut in cuts if place is not None else ():
            if isinstance(place, str) == isinstance(cut, str):
                yield Term(f"{name} {'<' if place < cut else '>='} {cut}", "row")


def filled_cells(mapping: Mapping) -> list[Inference]:
    """The conjectures that give a value to a cell which the target leaves empty."""
    filled = {fact.name.split()[0] for fact in mapping.target.facts}
    parts = ((each, each.name.split()) for each in mapping.inferences)
    return [each for each, (column, sign, *_) in parts if sign == "=" and column not in filled]

"""Single rows, given as dicts, and the slips that leaving out empty cells would hide."""

import re
import warnings
from difflib import get_close_matches
from typing import Any

import numpy as np

from mlrules.language.errors import InputError
from mlrules.statistical.streams.stream import Stream
from mlrules.tables.names import letters

_ALIKE = 0.65


def as_row(X: Any) -> dict[Any, Any] | None:
    """`X` as a dict of cells if it is one row, rather than columns or rows."""
    if isinstance(X, dict):
        cell = next(iter(X.values()), None)
        return X if isinstance(cell, str) or not hasattr(cell, "__len__") else None
    if hasattr(X, "iloc") and X.ndim == 1 and all(isinstance(key, str) for key in X.index):
        return dict(X.to_dict())
    return None


def is_empty_batch(X: Any, y: Any) -> bool:
    def is_empty(each: Any) -> bool:
        shape = (len(each),) if isinstance(each, list | tuple) else getattr(each, "shape", ())
        return shape[:1] == (0,)

    columns = [*X.values()] if isinstance(X, dict) and X else [X]
    return all(map(is_empty, columns)) and (y is None or isinstance(y, str) or is_empty(y))


def headers_of(table: Any) -> list[tuple[Any, ...]]:
    """Each different list of headers in a frame, a dict of columns or a list of dicts."""
    if type(table) is list:
        return [*{tuple(record): None for record in table if isinstance(record, dict)}]
    if hasattr(table, "iloc") and table.ndim == 2:
        return [tuple(table.columns.tolist())]
    return [tuple(table)] if isinstance(table, dict) else []


def unknown_headers(stream: Stream, headers: tuple[Any, ...], label: str) -> list[str]:
    """Those that are new. One that looks like a usual column that is left out is refused."""
    schema = stream.schema
    places = {header: schema.find(header) for header in headers}
    new = [str(h) for h, place in places.items() if place is None and letters(h) != letters(label)]
    if new:
        is_usual = np.isnan(stream.cells[:, stream.recent()]).mean(axis=1) < 0.5
        absent = [
            schema.names[j] for j in {*np.flatnonzero(is_usual).tolist()} - {*places.values()}
        ]
        for header in new:
            _refuse_slip(header, absent)
    return new


def completed(stream: Stream, rows: list[dict[Any, Any]], label: str) -> list[dict[Any, Any]]:
    """With the columns that `rows` leave out as empty ones, unless they leave out all."""
    schema, spelt = stream.schema, headers_of(rows)
    if (given := {schema.find(header) for headers in spelt for header in headers}) == {None}:
        return rows
    tested = {branch.condition.column for branch in stream.nodes.branches}
    for headers in spelt:
        if unknown := unknown_headers(stream, headers, label):
            present = {*map(letters, headers)}
            for name in sorted(name for name in tested if letters(name) not in present)[:1]:
                message = f"{unknown[0]} is no known column, and {name} is taken as empty"
                warnings.warn(message, stacklevel=5)
    absent = (name for place, name in enumerate(schema.names) if place not in given)
    return [rows[0] | dict.fromkeys(absent), *rows[1:]]


def _refuse_slip(header: str, absent: list[str]) -> None:
    numbers = re.findall(r"\d+", header)
    alike = {letters(name): name for name in absent if re.findall(r"\d+", name) == numbers}
    for name in map(alike.get, get_close_matches(letters(header), alike, 1, _ALIKE)):
        hint = f"did you mean {name}? If {header} is new, give {name} too, as None"
        raise InputError(f"X has the unknown column {header}, but lacks {name}", hint)

"""Rows of Python values as facts, in bulk."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from mlrules.engine import wire
from mlrules.language.errors import InputError
from mlrules.language.inputs import Inputs
from mlrules.language.terms import Value

_ROWS_PER_REQUEST = 10_000


def table(name: object, rows: Any) -> list[Sequence[Value]]:
    """The rows of an iterable, an array or a frame. A single value is a row of one cell."""
    if not isinstance(name, str) or isinstance(rows, str) or not isinstance(rows, Iterable):
        raise InputError(f"the facts for {name} must be rows", "as in [(1, 2), (2, 3)]")
    if hasattr(rows, "itertuples"):
        rows = rows.itertuples(index=False, name=None)
    elif hasattr(rows, "tolist"):
        rows = rows.tolist()
    return [row if isinstance(row, list | tuple) else _single(name, row) for row in rows]


def _single(name: str, value: Value) -> Sequence[Value]:
    if isinstance(value, Mapping):
        raise InputError(f"a row of {name} must list its values in order, not by name")
    return (value,)


def row_requests(name: str, rows: Any, inputs: Inputs) -> Iterator[bytes]:
    found = table(name, rows)
    if len(set(map(len, found))) > 1:
        odd = next(i for i, row in enumerate(found) if len(row) != len(found[0]))
        raise InputError(f"row {odd} of {name} has {len(found[odd])} values, not {len(found[0])}")
    if (column := inputs.get(name)) and found and len(found[0]) == 2:
        found = [(key, column.cell(value)) for key, value in found]
        if blank := [key for key, cell in found if cell is None]:
            yield wire.request(f"load([0-blank({wire.encode(blank)})])")
            found = [row for row in found if row[1] is not None]
    for start in range(0, len(found), _ROWS_PER_REQUEST):
        batch = wire.encode_rows(found[start : start + _ROWS_PER_REQUEST])
        yield wire.request(f"load([0-rows({wire.encode(name)},{batch})])")


def relation_requests(
    name: str, columns: Sequence[str], rows: Iterable[Sequence[Value]]
) -> Iterator[bytes]:
    """The requests that add a table's rows as facts. None is an empty cell of its column."""
    opening, rest = f"{wire.encode(name)},{wire.encode(columns)}", iter(rows)
    while batch := list(islice(rest, _ROWS_PER_REQUEST)):
        yield wire.request(f"load([0-relation({opening},{wire.encode_table(batch)})])")

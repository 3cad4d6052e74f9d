"""A short cut past the table reader, for those columns in memory that need no parsing."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from mlrules.fitting.column import Column
from mlrules.language.needs import Need
from mlrules.tables.keywords import respeller
from mlrules.tables.names import letters, predicate_name, require_column

# Text with no digit, or with a lower-case word or a comparison but no year, is no number or date.
_SURELY_TEXT = re.compile(r"\D*|(?!.*\d{4}).*([a-df-z]|[<>=]).*", re.DOTALL)
_NUMBERS = {int, float, np.int64, np.float64, type(None)}


def plain_columns(table: Any, needs: Mapping[str, Need] | None) -> dict[str, Column | None]:
    """Each column that `needs` names, or all, with None for those that the reader must see to.

    It is empty if the reader must see to the whole table.
    """
    given = given_columns(table)
    headers, cells = [str(header) for header, _ in given], [each for _, each in given]
    names = [*map(predicate_name, headers)]
    if not given or len({*map(letters, headers), ""}) <= len(headers):
        return {}
    if needs is None:
        return {name: _plain(each, Need()) for name, each in zip(names, cells, strict=True)}
    places = {name: place for place, name in enumerate(names)}
    places |= {name: require_column(name, headers, "the table") for name in needs.keys() - names}
    return {name: _plain(cells[places[name]], need) for name, need in needs.items()}


def given_columns(table: Any) -> list[tuple[Any, Any]]:
    """The headers and cells of a pandas frame, a list of dicts or a dict of columns."""
    if type(table).__name__ == "DataFrame" and hasattr(table, "iloc"):
        return [*table.items()] if len(table) and not any(table.index.names) else []
    if type(table) is list and all(type(record) is dict for record in table):
        headers = {header: None for record in table for header in record}
        return [(header, [record.get(header) for record in table]) for header in headers]
    if type(table) is dict and all(type(each) in (list, np.ndarray) for each in table.values()):
        shapes = {getattr(each, "shape", None) or (len(each),) for each in table.values()}
        return [*table.items()] if [len(s) == 1 and s[0] > 0 for s in shapes] == [True] else []
    return []


def _plain(cells: Any, need: Need) -> Column | None:
    if need.is_key or need.declared:
        return None
    if need.kind in ("any", "number") and (numbers := numeric_cells(cells)) is not None:
        return None if np.isinf(numbers).any() else Column("number", numbers)
    if need.kind not in ("any", "text") or (coded := coded_cells(cells)) is None:
        return None
    codes, values = coded[0], [str(v).lower() if type(v) is bool else v for v in coded[1]]
    if not all(isinstance(value, str) and value.isprintable() for value in values):
        return None
    if need.kind == "any" and not all(map(_SURELY_TEXT.fullmatch, values)):
        return None
    column = Column("text", codes=np.asarray(codes, np.int32), values=(*map(str, values),))
    return column.respelt(respeller(need.keywords))


def numeric_cells(cells: Any) -> Any:
    if type(cells) is list:
        is_numeric = {*map(type, cells)} <= _NUMBERS and all(
            not c or -1e300 < c < 1e300 or c != c for c in cells
        )
        return np.array(cells, np.float64) if is_numeric else None
    if not isinstance(cells.dtype, np.dtype) or cells.dtype.kind not in "iuf":
        return None
    return np.asarray(cells, np.float32 if cells.dtype == np.float32 else np.float64)


def coded_cells(cells: Any) -> tuple[Any, list[Any]] | None:
    """A code for each cell, which is -1 for an empty one, and the value of each code."""
    try:
        if hasattr(cells, "factorize"):
            codes, values = cells.factorize()
            return codes, values.tolist()
        places: dict[Any, int] = {None: -1}
        listed = cells if type(cells) is list else cells.tolist()
        codes = [places.setdefault(c if c == c else None, len(places) - 1) for c in listed]
    except (TypeError, ValueError):  # a cell holds a list or an array
        return None
    return codes, [*places][1:]

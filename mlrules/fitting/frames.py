"""A short cut past the table reader, for the columns of a pandas frame that need no parsing."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from mlrules.fitting.column import Column
from mlrules.language.needs import Need
from mlrules.tables.keywords import respeller
from mlrules.tables.names import predicate_name, require_column

# Text with no digit, or with a lower-case word or a comparison but no year, is no number or date.
_SURELY_TEXT = re.compile(r"\D*|(?!.*\d{4}).*([a-df-z]|[<>=]).*", re.DOTALL)


def plain_columns(frame: Any, needs: Mapping[str, Need] | None) -> dict[str, Column | None]:
    """Each column that `needs` names, or all, with None for those that the reader must see to.

    It is empty if the reader must see to the whole table.
    """
    if type(frame).__name__ != "DataFrame" or not hasattr(frame, "iloc") or not len(frame):
        return {}
    headers = [*map(str, frame.columns)]
    names = [*map(predicate_name, headers)]
    if any(frame.index.names) or len({*names, ""}) <= len(names):
        return {}
    if needs is None:
        return {
            name: _plain(series, Need())
            for name, (_, series) in zip(names, frame.items(), strict=True)
        }
    places = {name: require_column(name, headers, "the table") for name in needs}
    return {name: _plain(frame.iloc[:, places[name]], needs[name]) for name in needs}


def _plain(series: Any, need: Need) -> Column | None:
    if need.is_key or (need.declared and need.declared.kind not in ("number", "text")):
        return None
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf":
        is_single = series.dtype == np.float32
        numbers = series.to_numpy(np.float32 if is_single else np.float64)
        is_plain = need.kind in ("any", "number") and not np.isinf(numbers).any()
        return Column("number", numbers) if is_plain else None
    if need.kind not in ("any", "text"):
        return None
    try:
        codes, distinct = series.factorize()
    except TypeError:  # a cell holds a list
        return None
    values = [str(value).lower() if type(value) is bool else value for value in distinct.tolist()]
    if not all(type(value) is str and value.isprintable() for value in values):
        return None
    if need.kind == "any" and not all(map(_SURELY_TEXT.fullmatch, values)):
        return None
    column = Column("text", codes=codes.astype(np.int32), values=tuple(values))
    return column.respelt(respeller(need.keywords))

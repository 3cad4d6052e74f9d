"""Rows that lack some columns, and tables whose empty cells are filled."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.column import Column
from mlrules.fitting.columns import is_table, read_columns
from mlrules.language.needs import Need
from mlrules.statistical.concepts.coding import empty_column
from mlrules.statistical.sample import Sample, read_rows
from mlrules.tables.names import letters, predicate_name


def read_partial(
    X: Any, needs: Mapping[str, Need], names: Sequence[str], y: Any = None, classes: Any = None
) -> Sample:
    """`read_rows`, but a key that all dicts of a list lack is a column of empty cells."""
    given = needs
    if isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X):
        keys = {_key(header) for header in set().union(*X)}
        given = {name: need for name, need in needs.items() if letters(name) in keys} or needs
    rows = read_rows(X, given, names, y, classes)
    columns = {
        name: rows.columns[name] if name in given else empty_column(_kind(need), rows.size)
        for name, need in needs.items()
    }
    return replace(rows, columns=columns)


def _kind(need: Need) -> Any:
    return "text" if need.kind == "any" else need.kind


def _key(header: Any) -> str:
    return letters(predicate_name(str(header)))


def completed(
    X: Any, rows: Sample, guesses: Mapping[str, NDArray[Any]], names: Sequence[str]
) -> Any:
    """A pandas frame or an array as its like, and any other table as a dict of columns."""
    if hasattr(X, "iloc"):
        return _completed_frame(X, rows, guesses)
    cells = {name: _cells(column) for name, column in rows.columns.items()}
    for name, guess in guesses.items():
        cells[name] = np.where(rows.columns[name].is_empty, guess, cells[name])
    if is_table(X):
        own = {letters(name): name for name in cells}
        given = {own.get(letters(n), n): _cells(c) for n, c in read_columns(X, None).items()}
        return given | cells
    is_numeric = all(column.kind == "number" for column in rows.columns.values())
    array = np.array(X, np.float64 if is_numeric and len(cells) == len(names) else object)
    for name in guesses:
        array[:, names.index(name)] = cells[name]
    return array


def _cells(column: Column) -> NDArray[Any]:
    if column.kind == "text":
        return np.asarray(np.array([*column.values, None], object)[column.codes])
    return column.numbers.astype("datetime64[D]" if column.kind == "date" else np.float64)


def _completed_frame(X: Any, rows: Sample, guesses: Mapping[str, NDArray[Any]]) -> Any:
    frame, headers = X.copy(), {_key(header): header for header in X.columns}
    for name, guess in guesses.items():
        column = rows.columns[name]
        if not (is_empty := column.is_empty).any():
            continue
        header = headers[letters(name)]
        cells = _cells(column)
        if column.kind == "text":  # the frame's own cell, such as True for "true"
            texts, cells = cells[~is_empty], frame[header].to_numpy(object, copy=True)
            own = dict(zip(texts, cells[~is_empty], strict=True))
            cells[is_empty] = [own.get(text, text) for text in guess[is_empty]]
        else:
            cells[is_empty] = guess[is_empty]
        frame[header] = cells
    return frame

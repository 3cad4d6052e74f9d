"""Labels that only some rows have."""

from typing import Any

import numpy as np

from mlrules.fitting.columns import Columns, is_table, name_of, read_columns, split_labels
from mlrules.fitting.labels import as_array, as_labels
from mlrules.language.errors import InputError
from mlrules.learner import labels_for
from mlrules.neural.nearest import Array
from mlrules.tables.keywords import respeller
from mlrules.tables.names import require_column

_spelt = respeller(())


def split_column(X: Any, target: str, classes: Any = None) -> tuple[Columns, str, Array]:
    """The other columns, the target's name as it is read, and its cells: None if empty."""
    if not is_table(X):
        raise InputError(f"X has no column {target}, since its columns have no names")
    columns = read_columns(X, None)
    name = [*columns][require_column(target, [*columns], name_of(X))]
    cells, is_given = np.full(len(columns[name]), None), ~columns[name].is_empty
    if is_given.any():
        given = {name: columns[name].take(is_given)}
        cells[is_given] = split_labels(given, name, classes, name_of(X))[1]
    del columns[name]
    return columns, name, cells


def known_labels(count: int, y: Any, classes: Array | None = None) -> tuple[Array, Array]:
    """The rows that have a label, and their labels. `classes` are those of an earlier fit."""
    if y is None:
        hint = "give the labels, or the name of their column"
        raise InputError("this learner requires y to be passed, but the target y is None", hint)
    cells = np.asarray(y) if hasattr(y, "__array__") else None
    if cells is None or cells.shape[:1] != (count,):
        cells = np.fromiter(labels_for(count, y if cells is None else cells.tolist()), object)
    cells = as_labels(cells)
    is_numeric = cells.dtype.kind in "biuf"
    is_empty = cells != cells if is_numeric else np.array([*map(_is_empty, cells.tolist())], bool)
    is_mark = cells == -1 if is_numeric else np.isin(cells.astype(str), ("-1", "-1.0"))
    if classes is None:
        is_class = is_empty.any() or _are_signed(cells[~is_mark])
    else:
        is_class = np.isin(classes.astype(str), ("-1", "-1.0")).any()
    if not len(rows := np.flatnonzero(~is_empty if is_class else ~is_empty & ~is_mark)):
        raise InputError("no row has a label", "label some rows of each class")
    labels = as_labels(as_array(len(rows), cells[rows]))
    is_padded = labels.dtype.kind == "f" and is_empty.any() and (abs(labels) < 2**53).all()
    return rows, labels.astype(np.int64) if is_padded and not (labels % 1).any() else labels


def _is_empty(cell: Any) -> bool:
    """As in a table, where `?`, `NA` and the like mark an empty cell."""
    if isinstance(cell, str | bytes):
        return _spelt(cell if isinstance(cell, str) else cell.decode(errors="replace")) is None
    if isinstance(cell, float | np.floating):
        return bool(cell != cell)
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")


def _are_signed(others: Array) -> bool:
    """Whether −1 is plainly a class beside the other labels: they are all 1, or some negative."""
    texts = np.unique(others.astype(str)).tolist()
    return texts in (["1"], ["1.0"], ["+1"]) or any(text.startswith("-") for text in texts)

"""`Sample`: a table as the learners of rules see it, which is as `decide` will."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import matrix
from mlrules.fitting.column import Column, Columns
from mlrules.fitting.columns import (
    is_table,
    name_of,
    positional_names,
    read_columns,
    split_labels,
    unnamed_cells,
)
from mlrules.fitting.labels import as_array
from mlrules.language.errors import InputError
from mlrules.language.needs import Need
from mlrules.statistical.roles import is_identifier, second_reading, why_incomparable
from mlrules.tables.keywords import EMPTY_MARKS, FALSE, TRUE, respeller, unifier
from mlrules.tables.names import letters, predicate_name, require_column

_TAKEN = ("missing", "member", "is", "not", "if", "and", "or")
_TRUTHS = dict.fromkeys(TRUE, "true") | dict.fromkeys(FALSE, "false")


@dataclass(frozen=True, eq=False)
class Sample:
    """`names` has all of the table's columns but the label's, in order, and `columns` those to
    learn from. `target` names the predicate that gives the label.
    """

    columns: Columns
    size: int
    y: NDArray[Any] | None = None
    target: str = "label"
    names: tuple[str, ...] = ()

    @property
    def left_out(self) -> tuple[str, ...]:
        return tuple(name for name in self.names if name not in self.columns)

    def take(self, rows: NDArray[Any]) -> Self:
        """The rows at some positions, or those that a mask selects."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return replace(
            self, columns=columns, size=len(rows), y=None if self.y is None else self.y[rows]
        )


def read_sample(X: Any, y: Any = None, *, keep_counters: bool = False) -> Sample:
    """All columns but identifiers. One that only counts the rows is one, unless `keep_counters`."""
    if isinstance(X, Sample):
        return X if y is None else replace(X, y=as_array(X.size, y))
    is_named, X = has_names(X), as_named(X, y)
    columns = read_columns(X, None)
    label = [*columns][require_column(y, [*columns], name_of(X))] if isinstance(y, str) else None
    if needs := {n: need for n, c in columns.items() if n != label and (need := second_reading(c))}:
        columns |= read_columns(X, needs)
    sample = labelled(columns, y, X, None)
    columns = {usable_name(name): _unified(column) for name, column in sample.columns.items()}
    learnable = {
        name: column
        for name, column in columns.items()
        if _is_comparable(name, column)
        and not (is_named and is_identifier(name, column, keep_counters))
    }
    if not learnable:
        hint = f"no rule can use {', '.join(columns):.200}" if columns else ""
        raise InputError(f"{name_of(X)} has no column to learn from", hint)
    target = target_name(label or getattr(y, "name", None), columns, sample.y)
    return replace(sample, columns=learnable, target=target, names=tuple(columns))


def _is_comparable(name: str, column: Column) -> bool:
    if cause := why_incomparable(column):
        warnings.warn(f"{name} is left out: {cause}", stacklevel=6)
    return not cause


def target_name(given: object, columns: Columns, y: Any) -> str:
    """A series that was computed from a column keeps that column's name."""
    target = usable_name(predicate_name(given) if given and isinstance(given, str) else "label")
    for name, column in columns.items():
        if letters(name) == letters(target):
            if given and column.cells() == y.tolist():
                raise InputError(f"X still holds the labels, as {given}", f"give y={given!r} alone")
            return f"predicted_{target}"
    return target


def read_rows(
    X: Any, needs: Mapping[str, Need], names: Sequence[str], y: Any = None, classes: Any = None
) -> Sample:
    """The columns that `needs` names, as `decide` reads them. An array has those of `names`."""
    if isinstance(X, Sample):
        columns = {name: _respelt(X.columns[name], need) for name, need in needs.items()}
        return replace(X, columns=columns, y=X.y if y is None else as_array(X.size, y))
    X = as_named(X, y, names)
    if isinstance(X, dict) and isinstance(next(iter(X.values()), None), Column):
        if all(need.kind == X[name].kind for name, need in needs.items()):
            return labelled(X, y, X, classes)
        X = {name: column.numbers for name, column in X.items()}
    wanted = {**needs, y: Need()} if isinstance(y, str) else needs
    return labelled(read_columns(X, wanted or None), y, X, classes)


def has_names(X: Any) -> bool:
    return is_table(X) or type(X).__name__ == "DataFrame"


def as_named(X: Any, y: Any, names: Sequence[str] = ()) -> Any:
    """`X` as a table. The columns of an array get `names`, or else x1, x2 and so on."""
    if has_names(X):
        return X
    cells = unnamed_cells(X, y)
    if cells.ndim != 2 or not cells.size or cells.dtype.kind not in "OUS":
        cells = matrix(cells, may_lack=True)
    if names and len(names) != cells.shape[1]:
        wanted = f"is expecting {len(names)} features as input: {', '.join(names):.200}"
        raise InputError(f"X has {cells.shape[1]} features, but the learner {wanted}")
    is_numeric = cells.dtype.kind == "f"
    columns = [Column("number", each) for each in cells.T] if is_numeric else cells.T.tolist()
    return dict(zip(names or positional_names(cells), columns, strict=True))


def labelled(columns: Columns, y: Any, X: Any, classes: Any) -> Sample:
    size = len(next(iter(columns.values()), ()))
    if isinstance(y, str):
        columns, y = split_labels(columns, y, classes, name_of(X))
        if not (size := len(y)):
            raise InputError(f"{name_of(X)} has no row with a label")
    return Sample(columns, size, None if y is None else as_array(size, y))


def usable_name(name: str) -> str:
    """A name that learned rules need for themselves gets a `_`, which spells the same column."""
    return f"{name}_" if name in _TAKEN else name


def _unified(column: Column) -> Column:
    """With one spelling for each category, the commonest."""
    if column.kind != "text":
        return column
    return column.respelt(
        unifier([column.values[i] for i in np.argsort(-column.counts, kind="stable")])
    )


def _respelt(column: Column, need: Need) -> Column:
    if need.declared and need.kind in ("text", "boolean") and column.kind != "text":
        texts = (None if cell is None else str(cell) for cell in column.cells())
        column = Column.of_texts(texts, locate=column.locate)
    if need.declared and need.kind == "boolean":
        return column.respelt(lambda text: _TRUTHS.get(text.lower()))
    if column.kind != "text":
        return column
    declared = (value for value in column.values if value.lower() in EMPTY_MARKS)
    return column.respelt(respeller((*need.keywords, *declared)))

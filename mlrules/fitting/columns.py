"""Reading the `X` of a learner: an array of numbers as it is, and anything else as columns."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import matrix
from mlrules.fitting.column import Column as Column
from mlrules.fitting.column import Columns as Columns
from mlrules.language.errors import InputError
from mlrules.language.needs import Need

if TYPE_CHECKING:
    from mlrules.tables.table import Spelling, Table


@dataclass(frozen=True)
class TableFile:
    """A table's path, with what settles its doubts, and the columns to leave out."""

    path: str
    spelling: "Spelling"
    exclude: Sequence[str] = ()


def is_table(X: Any) -> bool:
    """Whether the columns of `X` have names."""
    if hasattr(X, "toarray"):
        return False
    if isinstance(X, list | tuple):
        return bool(X) and isinstance(X[0], Mapping)
    if hasattr(X, "columns") and not isinstance(X, np.ndarray):
        return type(X).__name__ != "DataFrame" or any(isinstance(name, str) for name in X.columns)
    is_records = bool(getattr(getattr(X, "dtype", None), "names", None))
    return is_records or isinstance(X, str | PathLike | Mapping | TableFile)


def read(
    X: Any, y: Any = None, needs: Mapping[str, Need] | None = None, classes: Any = None
) -> tuple[Columns | NDArray[Any], Any]:
    """The columns of `X` that `needs` names, or all, and the labels. `y` may name their column.

    Its labels are then spelt as in `classes`, or else in their commonest letter case.
    """
    y = np.asarray(y) if hasattr(y, "__array__") else y
    if not is_table(X):
        cells, names = unnamed_cells(X, y), [*(needs or ())]
        if cells.ndim != 2 or not cells.size or not (names or cells.dtype.kind in "OUS"):
            return matrix(cells, may_lack=True), y
        if names and len(names) != cells.shape[1]:
            raise InputError(f"X has {cells.shape[1]} columns, but must have {', '.join(names)}")
        X = dict(zip(names or positional_names(cells), cells.T.tolist(), strict=True))
    if not isinstance(y, str):
        return read_columns(X, needs or None), y
    columns = read_columns(X, {**needs, y: Need()} if needs else None)
    return split_labels(columns, y, classes, name_of(X))


def name_of(X: Any) -> str:
    source = X.path if isinstance(X, TableFile) else X
    return str(source) if isinstance(source, str | PathLike) else "the table"


def positional_names(cells: NDArray[Any]) -> list[str]:
    return [f"x{index + 1}" for index in range(cells.shape[1])]


def unnamed_cells(X: Any, y: Any) -> NDArray[Any]:
    """An `X` that is not a table, as an array of numbers if it can be, and else of objects."""
    if hasattr(X, "toarray"):
        raise InputError("X is a sparse matrix, which is not supported", "give X.toarray()")
    if isinstance(y, str):
        raise InputError(f"X has no column {y}, since its columns have no names", "give the labels")
    if isinstance(X, np.ndarray) and X.dtype.kind != "O":
        return np.asarray(X)
    try:
        return np.asarray(X, dtype=np.float64)
    except (TypeError, ValueError):
        return np.asarray(X, dtype=object)


def read_columns(X: Any, needs: Mapping[str, Need] | None) -> Columns:
    """The columns of a table that `needs` names, or all. A cell that is no value is an error."""
    if isinstance(X, dict) and isinstance(next(iter(X.values()), None), Column):
        return dict(X)
    from mlrules.fitting.frames import plain_columns

    plain = plain_columns(X, needs)
    found = {name: column for name, column in plain.items() if column is not None}
    if plain and len(found) == len(plain):
        return found
    rest = {name: (needs or {}).get(name, Need()) for name in plain if name not in found}
    table = open_table(X, rest or needs)
    if not (size := data_rows(table)):
        raise InputError(f"{table.name} has no rows")
    from mlrules.fitting.fetching import columns_of

    found |= columns_of(table, table.fields, needs)
    if size < table.size:
        found = {name: column.take(np.arange(size)) for name, column in found.items()}
    return {name: found[name] for name in plain or found}


def open_table(X: Any, needs: Mapping[str, Need] | None) -> "Table":
    from mlrules.tables.names import require_column
    from mlrules.tables.table import read_table

    if not isinstance(X, TableFile):
        return read_table(X, needs)
    table = read_table(X.path, needs, spelling=X.spelling)
    unwanted = {table.headers[require_column(n, table.headers, table.name)] for n in X.exclude}
    table.fields = {name: f for name, f in table.fields.items() if f.header not in unwanted}
    return table


def split_labels(
    columns: Columns, target: str, classes: Any, table: str
) -> tuple[Columns, NDArray[Any]]:
    """The other columns and the labels, of the rows that have one."""
    from mlrules.tables.names import require_column

    label = columns.pop(target := [*columns][require_column(target, [*columns], table)])
    if left_out := int(label.is_empty.sum()):
        warnings.warn(f"left out {left_out:,} of the rows, where {target} is empty", stacklevel=5)
        rows = np.flatnonzero(~label.is_empty)
        label, columns = label.take(rows), {name: c.take(rows) for name, c in columns.items()}
    is_text = classes is not None and np.asarray(classes).dtype.kind == "U"
    if label.kind == "number" and not is_text:
        is_whole = (label.numbers % 1 == 0).all() and (abs(label.numbers) < 2**53).all()
        return columns, label.numbers.astype(np.int64) if is_whole else label.numbers
    if label.kind != "text":
        label = Column.of_texts(str(label.cell(row)) for row in range(len(label)))
    if not is_text and {text.lower() for text in label.values} <= {"true", "false"}:
        return columns, np.array([text.lower() == "true" for text in label.values])[label.codes]
    usual = [label.values[code] for code in np.argsort(-label.counts, kind="stable")]
    known = [] if classes is None else [*map(str, classes)]
    spellings = {text.casefold(): text for text in reversed([*known, *usual])}
    return columns, np.array([spellings[text.casefold()] for text in label.values])[label.codes]


def data_rows(table: "Table") -> int:
    """How many rows come before any totals and notes. Any other row's problem is an error."""
    from mlrules.tables.grids import FOOTER

    found = problems(table)
    for position, problem in found.items():
        if not problem.startswith(f"{table.locate(position)}: {FOOTER}"):
            raise InputError(problem)
    for problem in found.values():
        warnings.warn(f"left out {problem.removesuffix('; remove it')}", stacklevel=1)
    return table.size - len(found)


def problems(table: "Table") -> dict[int, str]:
    """What is wrong with each row that could not be read."""
    query = f"SELECT position, problem FROM {table.relation} WHERE problem IS NOT NULL ORDER BY 1"
    found = table.database.execute(query).fetchall()
    return {position: f"{table.locate(position)}: {problem}" for position, problem in found}

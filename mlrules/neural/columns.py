"""Reading the `X` of a network: an array of numbers as it is, and anything else as columns."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from mlrules.language.errors import InputError
from mlrules.language.needs import Need
from mlrules.neural.arrays import Floats, matrix

if TYPE_CHECKING:
    from mlrules.tables.table import Field, Table

_SINCE = " - DATE '1970-01-01'"
_MAY_BE_DATE = re.compile(r"|(?=.*[a-z]{3})(?=.*\b[12]\d{3}\b).{,40}")


class Column(NamedTuple):
    """Each cell as a number or NaN and, unless all are numbers, as text in lower case."""

    numbers: Floats
    texts: NDArray[np.object_] | None
    locate: Callable[[int], str]
    is_date: bool

    def as_texts(self) -> NDArray[np.object_]:
        if self.texts is not None:
            return self.texts
        spelt = ("" if number != number else f"{number:.15g}" for number in self.numbers.tolist())
        return np.array([*spelt], dtype=object)


Columns = dict[str, Column]


def is_table(X: Any) -> bool:
    """Whether the columns of `X` have names."""
    if isinstance(X, list | tuple):
        return bool(X) and isinstance(X[0], Mapping)
    if hasattr(X, "columns") and not isinstance(X, np.ndarray):
        return type(X).__name__ != "DataFrame" or any(isinstance(name, str) for name in X.columns)
    is_records = bool(getattr(getattr(X, "dtype", None), "names", None))
    return is_records or isinstance(X, str | PathLike | Mapping) or hasattr(X, "relation")


def read(
    X: Any, y: Any = None, needs: Mapping[str, Need] | None = None, classes: Any = None
) -> tuple[Columns | NDArray[Any], Any]:
    """The columns of `X` that `needs` names, or all, and the labels. `y` may name their column.

    Its labels are then spelt as in `classes`, or else in their commonest letter case.
    """
    if hasattr(X, "toarray"):
        raise InputError("X is a sparse matrix, which is not supported", "give X.toarray()")
    y = np.asarray(y) if hasattr(y, "__array__") else y
    if isinstance(X, dict) and isinstance(next(iter(X.values()), None), Column):
        return X, y
    if is_table(X):
        return _from_table(X, y, needs, classes)
    if isinstance(y, str):
        raise InputError(f"X has no column {y}, since its columns have no names", "give the labels")
    cells, names = _array(X), [*(needs or ())]
    if cells.ndim == 2 and cells.size and (names or cells.dtype.kind in "OUS"):
        if names and len(names) != cells.shape[1]:
            raise InputError(f"X has {cells.shape[1]} columns, but must have {', '.join(names)}")
        names = names or [f"x{index}" for index in range(cells.shape[1])]
        return _from_table(dict(zip(names, cells.T.tolist(), strict=True)), y, needs, classes)
    return matrix(cells, may_lack=True), y


def _array(X: Any) -> NDArray[Any]:
    if isinstance(X, np.ndarray) and X.dtype.kind != "O":
        return np.asarray(X)
    try:
        return np.asarray(X, dtype=np.float64)
    except (TypeError, ValueError):
        return np.asarray(X, dtype=object)


def _from_table(
    X: Any, y: Any, needs: Mapping[str, Need] | None, classes: Any
) -> tuple[Columns, Any]:
    from mlrules.tables.names import require_column
    from mlrules.tables.table import Table, read_table

    target = [y] if isinstance(y, str) else []
    wanted = {**needs, **dict.fromkeys(target, Need())} if needs else None
    table = X if isinstance(X, Table) else read_table(X, wanted)
    if not table.size:
        raise InputError(f"{table.name} has no rows")
    for problem in problems(table).values():
        raise InputError(problem)
    fields, rows = dict(table.fields), np.arange(table.size)
    if target:
        headers = [field.header for field in fields.values()]
        label = fields.pop([*fields][require_column(y, headers, table.name)])
        labels = [cell for (cell,) in table.cells([label])]
        rows = np.flatnonzero([cell is not None for cell in labels])
        if left_out := table.size - len(rows):
            remark = f"left out {left_out:,} of the rows, where {label.header} is empty"
            warnings.warn(remark, stacklevel=5)
        y = _respelt([labels[row] for row in rows], classes)
    for name in needs or ():
        require_column(name, [*fields], table.name)
    return columns_of(table, fields, rows), y


def _respelt(labels: list[Any], classes: Any) -> list[Any]:
    """Labels that are not all numbers or all text, such as 1, 2 and "more", become text."""
    if all(isinstance(label, int | float) for label in labels):
        is_text = classes is not None and np.asarray(classes).dtype.kind == "U"
        if not is_text:
            return labels
    texts = [*map(str, labels)]
    known = [] if classes is None else [*map(str, classes)]
    usual = [*known, *(text for text, _ in Counter(texts).most_common())]
    spellings = {text.casefold(): text for text in reversed(usual)}
    return [spellings[text.casefold()] for text in texts]


def problems(table: "Table") -> dict[int, str]:
    """What is wrong with each row that could not be read."""
    query = f"SELECT position, problem FROM {table.relation} WHERE problem IS NOT NULL ORDER BY 1"
    found = table.database.execute(query).fetchall()
    return {position: f"{table.locate(position)}: {problem}" for position, problem in found}


def columns_of(table: "Table", fields: Mapping[str, "Field"], rows: NDArray[np.intp]) -> Columns:
    return {name: _column(table, field, rows) for name, field in fields.items()}


def _column(table: "Table", field: "Field", rows: NDArray[np.intp]) -> Column:
    def fetched(sql: str) -> NDArray[Any]:
        query = f"SELECT {sql} AS cell FROM {table.relation} ORDER BY position"
        return np.asarray(table.database.execute(query).fetchnumpy()["cell"])[rows]

    def locate(row: int) -> str:
        return table.locate(int(rows[row]))

    def numbers(cell: str) -> Floats:
        number = f"try_cast({cell} AS DOUBLE)"
        return fetched(f"if(isfinite({number}), {number}, 'NaN'::DOUBLE)")

    if field.kind not in ("text", "mixed"):
        is_date = field.kind == "date"
        return Column(numbers(field.sql + _SINCE * is_date), None, locate, is_date)
    cells = fetched(f"coalesce({field.sql}, '')").tolist()
    folded = {cell: normalize("NFKC", cell).strip().casefold() for cell in set(cells)}
    if all(_MAY_BE_DATE.fullmatch(text) for text in folded.values()):
        from mlrules.tables.dates import with_month_name

        days = numbers(with_month_name(field.sql) + _SINCE)
        if 0 < np.isfinite(days).sum() == sum(map(bool, cells)):
            return Column(days, None, locate, True)
    texts = np.array([folded[cell] for cell in cells], dtype=object)
    return Column(numbers(field.sql), texts, locate, False)

"""Tables in memory. None of their libraries is imported unless the caller has done so."""

import os
import sys
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from mlrules.language.errors import InputError
from mlrules.tables.database import unique_name
from mlrules.tables.raw import RawColumn, Request, Source, check_width
from mlrules.tables.rows import from_records, spelled, typed_column

NAME = "the table"
_TEXT_DTYPES = ("str", "string", "category")
_ONLY_IN_POLARS = {"Object", "Int128", "UInt128"}
_FEW = 200


def _is(value: object, library: str, kind: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(library), kind, ()))


def open_frame(frame: Any, request: Request) -> Source:
    if _is(frame, "polars", "LazyFrame"):
        frame = frame.collect()
    if _is(frame, "polars", "DataFrame"):
        has_arrow = find_spec("pyarrow") and _ONLY_IN_POLARS.isdisjoint(map(str, frame.dtypes))
        frame = frame.to_arrow() if has_arrow else frame.to_dict()
    if _is(frame, "pandas", "DataFrame"):
        return _from_pandas(frame, request)
    if _is(frame, "numpy", "ndarray"):
        return _from_columns(_array_columns(frame), request)
    if isinstance(frame, Mapping):
        return _from_columns(frame, request)
    if hasattr(frame, "__arrow_c_stream__") and hasattr(frame, "schema"):
        return _from_arrow(frame, request)
    if isinstance(frame, Iterable) and not isinstance(frame, bytes) and not hasattr(frame, "read"):
        return from_records(NAME, enumerate(frame, 1), request)
    hint = "give a path, a data frame, a dict of columns or a list of dicts"
    raise InputError(f"{type(frame).__name__} is not a table", hint)


class _Columns:
    """The arrays for DuckDB to scan, which are only those that were asked for."""

    def __init__(self, headers: Iterable[object], request: Request) -> None:
        self._database = request.database
        self._headers = [str(header) for header in headers]
        self._spelled: dict[int, RawColumn] = {}
        self.wanted = [i for i, header in enumerate(self._headers) if request.wants(header)]
        self.arrays: dict[str, Any] = {}
        check_width(NAME, len(self.wanted))

    def add(self, index: int, array: Any) -> None:
        self.arrays[f"r{index}"] = array

    def add_texts(self, index: int, array: Any) -> None:
        self.add(index, array)
        column = RawColumn(self._headers[index], f"r{index}::VARCHAR", values=_few_values(array))
        self._spelled[index] = column

    def add_objects(self, index: int, values: Iterable[Any]) -> None:
        """DuckDB would judge the type of Python objects from a sample, so it gets their text."""
        import numpy as np

        types: set[str] = set()
        texts = [spelled(v, types).encode(errors="backslashreplace").decode() for v in values]
        self.add(index, np.array(texts, dtype=object))
        self._spelled[index] = typed_column(self._headers[index], f"r{index}::VARCHAR", types)

    def add_positions(self, size: int) -> None:
        import numpy as np

        self.arrays["position"] = np.arange(size, dtype=np.int64)

    def source(self, frame: Any) -> Source:
        view = unique_name("frame")
        self._database.register(view, frame)
        described = self._database.table(view)
        types = dict(zip(described.columns, map(str, described.types), strict=True))
        columns = [
            self._spelled.get(i) or RawColumn(header, f"r{i}", types.get(f"r{i}", ""))
            for i, header in enumerate(self._headers)
        ]
        return Source(NAME, columns, view, size=len(self.arrays["position"]))


def _from_pandas(frame: Any, request: Request) -> Source:
    import pandas as pd

    levels = [n for n in frame.index.names if n is not None and n not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    frame = frame.set_axis(pd.RangeIndex(len(frame)))  # a shallow copy, safe from later writes
    columns = _Columns(frame.columns, request)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        scannable = pool.map(_scannable, [frame.iloc[:, index] for index in columns.wanted])
    for index, series in zip(columns.wanted, scannable, strict=True):
        if series.dtype.name in _TEXT_DTYPES:
            columns.add_texts(index, series)
        elif _is_plain(series.dtype):
            columns.add(index, series)
        else:
            columns.add_objects(index, series.to_numpy())
    columns.add_positions(len(frame))
    return columns.source(pd.DataFrame(columns.arrays, copy=False))


def _scannable(series: Any) -> Any:
    """The same values, in a dtype that DuckDB can scan if there is one."""
    import pandas as pd

    if isinstance(series.dtype, pd.CategoricalDtype):
        return series if series.cat.categories.inferred_type == "string" else series.astype(object)
    if isinstance(series.dtype, pd.DatetimeTZDtype):
        return series.dt.tz_localize(None)
    if isinstance(series.dtype, pd.SparseDtype):
        return series.sparse.to_dense()
    if pd.api.types.infer_dtype(series) == "string" and series.dtype.name not in _TEXT_DTYPES:
        with suppress(UnicodeError):
            series = series.astype("string")
    if series.dtype.name in _TEXT_DTYPES and _seems_to_repeat(series):  # DuckDB compares the codes
        codes, values = series.factorize()
        if 0 < len(values) <= _FEW:
            return pd.Series(pd.Categorical.from_codes(codes, values, validate=False))
    return series


def _seems_to_repeat(texts: Any) -> bool:
    return len(texts) >= 10_000 and len(texts[:2000].unique()) <= _FEW


def _few_values(texts: Any) -> list[str] | None:
    """The values of a long column that has few. pandas and Arrow find them sooner than DuckDB."""
    if not _seems_to_repeat(texts):
        return None
    values = texts.unique()
    return [v for v in values.tolist() if isinstance(v, str)] if len(values) <= _FEW else None


def _is_plain(dtype: Any) -> bool:
    """True for the types that DuckDB scans as they are."""
    if dtype.kind == "M":
        return dtype.name in ("datetime64[s]", "datetime64[ms]", "datetime64[us]", "datetime64[ns]")
    is_native = getattr(dtype, "isnative", True)
    return is_native and (dtype.kind in "iub" or (dtype.kind == "f" and dtype.itemsize in (4, 8)))


def _from_arrow(frame: Any, request: Request) -> Source:
    import pyarrow as pa

    table = pa.table(frame)
    columns = _Columns(table.column_names, request)
    for index in columns.wanted:
        array = table.column(index)
        if getattr(array.type, "tz", None):
            import pyarrow.compute

            array = pyarrow.compute.local_timestamp(array)
        if array.type == "string_view":
            array = array.cast(pa.large_string())
        is_text = array.type in (pa.string(), pa.large_string())
        (columns.add_texts if is_text else columns.add)(index, array)
    columns.add_positions(len(table))
    return columns.source(pa.table(columns.arrays))


def _array_columns(array: Any) -> dict[str, Any]:
    """`A` is the plain array of a `numpy.matrix`, whose columns would have two axes."""
    if array.dtype.names and array.ndim == 1:
        return {name: array[name] for name in array.dtype.names}
    if array.ndim != 2:
        raise InputError(f"an array of shape {array.shape} is not a table", "give it two axes")
    return {f"x{i + 1}": column for i, column in enumerate(getattr(array, "A", array).T)}


def _from_columns(given: Mapping[Any, Any], request: Request) -> Source:
    values = list(given.values())
    for header, column in given.items():
        if isinstance(column, str | bytes | Mapping) or not hasattr(column, "__len__"):
            hint = "for one record, give a list that holds it"
            raise InputError(f"{NAME}: {header} must be a column of values", hint)
        if len(column) != len(values[0]):
            first = next(iter(given))
            raise InputError(
                f"{NAME}: {header} has {len(column)} values, but {first} has {len(values[0])}"
            )
    columns = _Columns(given, request)
    for index in columns.wanted:
        column = values[index]
        if _is(column, "numpy", "ndarray") and hasattr(column, "mask"):
            columns.add_objects(index, column.tolist())
        elif _is(column, "numpy", "ndarray") and column.ndim == 1 and _is_plain(column.dtype):
            columns.add(index, column.copy())
        else:
            columns.add_objects(index, getattr(column, "to_pylist", column.__iter__)())
    columns.add_positions(len(values[0]) if values else 0)
    return columns.source(columns.arrays)

"""Writing the result of a query, so that a spreadsheet never takes its text for a formula."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from duckdb import DuckDBPyConnection

from mlrules.language.errors import InputError, LimitError
from mlrules.language.files import replacing
from mlrules.tables.database import one_row, reporting, unique_name
from mlrules.tables.sources import suffix_of
from mlrules.tables.sql import identifier, literal, matches, number_text
from mlrules.tables.text import blocks

_FORMULA = "[-=+@\t\r]"
_HARMLESS = r"[-+]|[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"  # a sign, or a number
_TEXT_SUFFIXES = (".csv", ".tsv", ".jsonl")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 1_048_576, 16_384, 32_767
_NUMERIC = re.compile(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|DECIMAL\(.*\)")


def check_output(path: str | os.PathLike[str] | None) -> None:
    """Refuse, before any work is done, a path that `write_table` would."""
    if path is None:
        return
    if suffix_of(path) not in _TEXT_SUFFIXES and not str(path).lower().endswith(
        (".xlsx", ".parquet")
    ):
        hint = "end its name with .csv, .tsv, .jsonl (each also with .gz), .xlsx or .parquet"
        raise InputError(f"cannot tell in what format to write {path}", hint)
    if not os.path.isdir(Path(path).parent) or os.path.isdir(path):
        raise InputError(f"cannot write {path}", "name a file in a folder that exists")


def write_table(
    database: DuckDBPyConnection, query: str, path: str | os.PathLike[str] | None
) -> None:
    """Replace the file at `path` with the rows of `query`, or print them as CSV."""
    check_output(path)
    with reporting(f"cannot write {path or 'the result'}"):
        result = _Result(database, query)
        if path is None:
            _print(result)
            return
        compression = "gzip" if str(path).lower().endswith(".gz") else "none"
        with replacing(path) as draft:
            match suffix_of(path):
                case ".xlsx":
                    _write_sheet(result, draft)
                case ".parquet":
                    result.copy(query, draft, "FORMAT parquet")
                case ".jsonl":
                    options = f"FORMAT json, COMPRESSION {compression}"
                    result.copy(result.select(_json_cell, result.headers), draft, options)
                case suffix:
                    _write_delimited(result, draft, "\t" if suffix == ".tsv" else ",", compression)


class _Result:
    def __init__(self, database: DuckDBPyConnection, query: str) -> None:
        described = database.sql(query)
        self.database, self._query = database, query
        self.headers, self.types = described.columns, [str(kind) for kind in described.types]

    def select(self, cell: Callable[[str, str], str], headers: list[str]) -> str:
        """The query, with `cell` applied to each column and its type."""
        names = [f"c{i}" for i in range(len(headers))]
        cells = map(cell, names, self.types)
        listed = ", ".join(f"{c} AS {identifier(h)}" for c, h in zip(cells, headers, strict=True))
        return f"SELECT {listed} FROM ({self._query}) AS result({', '.join(names)})"

    def copy(self, query: str, path: Path, options: str) -> None:
        self.database.execute(
            f"COPY ({query}) TO {literal(str(path))} ({options}, USE_TMP_FILE false)"
        )


def _delimited_cell(cell: str, kind: str) -> str:
    if kind in ("DOUBLE", "FLOAT"):
        return number_text(cell if kind == "DOUBLE" else f"{cell}::VARCHAR::DOUBLE")
    if _NUMERIC.fullmatch(kind) or kind in ("BOOLEAN", "DATE"):
        return cell
    text = f"{cell}::VARCHAR"
    starts = f"{text} < 'A' AND regexp_matches({text}, {literal('^' + _FORMULA)})"
    return f"if({starts} AND NOT {matches(text, _HARMLESS)}, '''' || {text}, {text})"


def _json_cell(cell: str, kind: str) -> str:
    if kind == "DOUBLE":
        return f"if(isfinite({cell}), {number_text(cell)}, NULL)::JSON"
    return cell


def _write_delimited(result: _Result, path: Path, separator: str, compression: str) -> None:
    headers = [
        f"'{header}"
        if re.match(_FORMULA, header) and not re.fullmatch(_HARMLESS, header)
        else header
        for header in result.headers
    ]
    options = f"FORMAT csv, HEADER, DELIMITER '{separator}', COMPRESSION {compression}"
    result.copy(result.select(_delimited_cell, headers), path, options)


def _print(result: _Result) -> None:
    """By way of a file, since DuckDB cannot write to whatever Python's `sys.stdout` is."""
    with TemporaryDirectory(prefix="mlrules-") as scratch:
        path = Path(scratch, "result.csv")
        _write_delimited(result, path, ",", "none")
        try:
            sys.stdout.flush()
            if hasattr(sys.stdout, "buffer"):
                sys.stdout.buffer.writelines(blocks(path))
            else:
                sys.stdout.write(path.read_bytes().decode())
            sys.stdout.flush()
        except BrokenPipeError:  # the reader has had enough; Python would try again at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except OSError as error:
            raise InputError(f"cannot write the result: {error.strerror}") from None


def _sheet_cell(cell: str, kind: str) -> str:
    if kind == "FLOAT":
        return f"{cell}::VARCHAR::DOUBLE"
    is_known = _NUMERIC.fullmatch(kind) or re.fullmatch(
        "DOUBLE|BOOLEAN|DATE|TIMESTAMP|UNION.*", kind
    )
    return cell if is_known else f"{cell}::VARCHAR"


def _write_sheet(result: _Result, path: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    query = result.select(_sheet_cell, result.headers)
    rows = unique_name("sheet")
    hint = "write .csv or .parquet instead"
    result.database.execute(f"CREATE TEMP TABLE {rows} AS {query} LIMIT {_SHEET_ROWS}")
    try:
        (size,) = one_row(result.database, f"SELECT count(*) FROM {rows}")
        if size >= _SHEET_ROWS or len(result.headers) > _SHEET_COLUMNS:
            limits = f"{_SHEET_ROWS - 1:,} rows and {_SHEET_COLUMNS:,} columns"
            raise LimitError(f"a sheet holds at most {limits}", hint)
        cursor = result.database.execute(f"FROM {rows}")
        batches = iter(lambda: cursor.fetchmany(10_000), [])
        with (
            TemporaryDirectory(prefix="mlrules-") as scratch,
            Workbook(path, {"constant_memory": True, "tmpdir": scratch}) as book,
        ):
            _fill(book, chain([result.headers], chain.from_iterable(batches)))
    except FileCreateError as error:
        raise error.args[0] from None
    finally:
        result.database.execute(f"DROP TABLE {rows}")


def _fill(book: Any, rows: Iterable[Sequence[Any]]) -> None:
    """What a sheet would round or cannot hold, such as a 20-digit id, goes in as text."""
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    formats = {
        date: book.add_format({"num_format": "yyyy-mm-dd"}),
        datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
    }
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if row == 0:
                sheet.set_column(column, column, min(max(len(cell) + 2, 12), 40))
            if isinstance(cell, bool):
                sheet.write_boolean(row, column, cell)
            elif isinstance(cell, int | float | Decimal) and abs(float(cell)) < 1e15:
                sheet.write_number(row, column, cell)
            elif isinstance(cell, date) and cell.year > 1900:
                sheet.write_datetime(row, column, cell, formats[type(cell)])
            elif cell is not None:
                _write_text(sheet, row, column, str(cell))


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if len(text) > _CELL_LENGTH:
        message = f"row {row + 1} has a cell of over {_CELL_LENGTH:,} characters"
        raise LimitError(f"{message}, which a sheet cannot hold", "write .csv or .parquet instead")
    if text.startswith("<r>") and text.endswith("</r>"):  # xlsxwriter would take it for markup
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, column, text)

"""Opening a file by its suffix, with the formats that a library reads for us."""

import json
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from mlrules.language.errors import InputError, suggest
from mlrules.language.files import check_unpacked
from mlrules.tables import grids
from mlrules.tables.datasets import open_arff, open_c45
from mlrules.tables.delimited import open_delimited
from mlrules.tables.frames import open_frame
from mlrules.tables.raw import SAMPLE_ROWS, RawColumn, Request, Source, check_width
from mlrules.tables.rows import Row, from_records, spool
from mlrules.tables.sql import file_literal, identifier
from mlrules.tables.text import lines, plain_text
from mlrules.tables.workbooks import check_sheet, check_workbook, unreadable


def _choose(name: str, what: str, parts: Sequence[str], chosen: str) -> str:
    for part in sorted(parts, key=lambda part: part != chosen):
        if part.casefold() == chosen.casefold():
            return part
    hint = suggest(chosen, parts) or f"it has {', '.join(parts):.300}"
    raise InputError(f"{name} has no {what} {chosen}", hint)


def _only(name: str, what: str, parts: Sequence[str]) -> str:
    if len(parts) > 1:
        hint = f"choose one with --sheet, or as in {name}:{parts[0]}"
        raise InputError(f"{name} has several {what}s: {', '.join(parts):.300}", hint)
    if not parts:
        raise InputError(f"{name} is empty")
    return parts[0]


def _open_workbook(path: Path, name: str, request: Request) -> Source:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    def rows(title: str) -> Iterator[Row]:
        check(title)
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        if sheet.start is not None:
            yield from (Row(line, cells) for line, cells in enumerate(sheet.iter_rows(), 1))

    def merit(title: str) -> int:
        scores = (request.score(row.cells) for row in islice(rows(title), SAMPLE_ROWS))
        return max(scores, default=-1)

    check_workbook(path, name)
    check = cache(partial(check_sheet, path, name))
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            titles = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            if request.spelling.sheet is not None:
                titles = [_choose(name, "sheet", book.sheet_names, request.spelling.sheet)]
            elif len(titles) > 1:
                merits = {title: merit(title) for title in titles}
                titles = [title for title in titles if merits[title] == max(merits.values())]
            title = _only(name, "sheet", titles)
            name = f"{name}:{title}" if len(book.sheet_names) > 1 else name
            return _from_sheet(name, rows(title), request)
    except CalamineError as error:
        raise unreadable(name, error) from None


def _from_sheet(name: str, rows: Iterator[Row], request: Request) -> Source:
    sample = list(islice(rows, SAMPLE_ROWS))
    index = grids.find_header(sample, request)
    headers = grids.headers_of(name, sample, index)
    below = grids.body(chain(sample[(index or 0) + 1 :], rows))
    source = grids.without_repeated_header(spool(name, headers, below, request, typed=True))
    return replace(source, is_typed_by_hand=True, has_serial_dates=True)


def _open_sqlite(path: Path, name: str, request: Request) -> Source:
    import sqlite3

    listing = """SELECT name FROM sqlite_master
        WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"""
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            tables = [table for (table,) in database.execute(listing)]
            chosen = request.spelling.sheet
            table = (
                _choose(name, "table", tables, chosen) if chosen else _only(name, "table", tables)
            )
            cursor = database.execute(f"SELECT * FROM {identifier(table)}")
            headers = [column[0] for column in cursor.description]
            rows = (Row(line, cells) for line, cells in enumerate(cursor, 1))
            return spool(f"{name}:{table}", headers, rows, request, typed=True)
    except sqlite3.Error as error:
        raise InputError(f"cannot read {name}: {error}") from None


def _open_parquet(path: Path, name: str, request: Request) -> Source:
    scan = f"read_parquet({file_literal(path)}, hive_partitioning = false)"
    described = request.database.sql(f"FROM {scan}")
    columns = [
        RawColumn(header, identifier(header), str(kind))
        for header, kind in zip(described.columns, described.types, strict=True)
    ]
    check_width(name, sum(request.wants(column.header) for column in columns))
    return Source(name, columns, scan)


def _open_json(path: Path, name: str, request: Request) -> Source:
    """An object on each line, or one array of them."""

    def parsed(text: str, line: int) -> Any:
        try:
            return json.loads(text)
        except (ValueError, RecursionError) as error:
            line += getattr(error, "lineno", 1) - 1
            cause = getattr(error, "msg", error)
            raise InputError(f"{name}, line {line}: this is not JSON: {cause}") from None

    packed, path = path.stat().st_size, plain_text(path, name, request.scratch)
    if next(filter(None, map(str.strip, lines(path, name))), "").startswith("["):
        check_unpacked(name, packed, path.stat().st_size)  # an array is loaded whole
        return from_records(name, enumerate(parsed("".join(lines(path, name)), 1), 1), request)
    numbered = enumerate(map(str.strip, lines(path, name)), 1)
    return from_records(name, ((n, parsed(text, n)) for n, text in numbered if text), request)


_Opener = Callable[[Path, str, Request], Source]
_WITH_PARTS: dict[str, _Opener] = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), _open_workbook),
    **dict.fromkeys((".sqlite", ".sqlite3", ".db"), _open_sqlite),
}
_OPENERS: dict[str, _Opener] = {
    **_WITH_PARTS,
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), open_delimited),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), _open_json),
    **dict.fromkeys((".names", ".data", ".test"), open_c45),
    ".parquet": _open_parquet,
    ".arff": open_arff,
}
_SIGNATURES: dict[bytes, _Opener] = {
    b"PK\x03\x04": _open_workbook,
    b"\xd0\xcf\x11\xe0": _open_workbook,
    b"PAR1\x15": _open_parquet,
    b"SQLite format 3\0": _open_sqlite,
}
TABLE_SUFFIXES = tuple(_OPENERS)  # those of text formats may be followed by .gz


def suffix_of(path: str | os.PathLike[str]) -> str:
    """The suffix that tells the format, as `.csv` does in `Data.CSV.gz`."""
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


def _open_file(given: str, request: Request) -> Source:
    file, _, part = given.rpartition(":")
    if suffix_of(file) in _WITH_PARTS and not os.path.exists(given):
        given, request = file, replace(request, spelling=replace(request.spelling, sheet=part))
    path = Path(given)
    name = "standard input" if given == "-" else path.name
    if given == "-" or not path.is_file():  # a pipe can be read only once
        path = request.scratch / "input"
        with (
            sys.stdin.buffer if given == "-" else open(given, "rb") as pipe,
            path.open("wb") as copy,
        ):
            shutil.copyfileobj(pipe, copy)
    with path.open("rb") as opened:
        start = opened.read(16)
    by_content = (opener for mark, opener in _SIGNATURES.items() if start.startswith(mark))
    by_name = _OPENERS.get(suffix_of(given), _open_json if start[:1] == b"{" else open_delimited)
    return next(by_content, by_name)(path, name, request)


def open_source(source: object, request: Request) -> Source:
    if not isinstance(source, str | os.PathLike):
        return open_frame(source, request)
    given = os.fsdecode(source)
    try:
        return _open_file(given, request)
    except InputError:
        raise
    except (OSError, EOFError, ValueError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        hint = "download it first" if "://" in given else "check the path and the file"
        raise InputError(f"cannot read {given:.200}: {reason}", hint) from None

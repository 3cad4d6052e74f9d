"""Refusing a workbook that would exhaust memory, which ends the process that is loading it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial, reduce
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo, is_zipfile

from mlrules.language.errors import InputError, LimitError
from mlrules.language.files import check_unpacked

_FREE_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,7})(\d{1,10})"[^>/]*>')
_BLOCK, _OVERLAP = 1 << 20, 200


def unreadable(name: str, error: Exception) -> InputError:
    return InputError(f"cannot read {name}: {error}", "save it again as .xlsx")


@contextmanager
def _archive(path: Path, name: str) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except (BadZipFile, NotImplementedError, RuntimeError) as error:
        raise unreadable(name, error) from None


def check_workbook(path: Path, name: str) -> None:
    if is_zipfile(path):
        with _archive(path, name) as archive:
            size = sum(part.file_size for part in archive.infolist())
        check_unpacked(name, path.stat().st_size, size, "save the sheet as CSV")


def check_sheet(path: Path, name: str, title: str) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell can ask for gigabytes."""
    if not is_zipfile(path):
        return
    with _archive(path, name) as archive:
        for part in _parts(archive, title):
            with archive.open(part) as sheet:
                rows, letters = _extent(sheet)
            if rows * (columns := _column_number(letters)) > max(_FREE_CELLS, part.file_size):
                message = f"{name}:{title} is nearly empty, but has {rows:,} by {columns:,} cells"
                hint = f"delete the stray cells, which reach {letters.decode()}{rows}"
                raise LimitError(message, hint)


def _parts(archive: ZipFile, title: str) -> list[ZipInfo]:
    """The part that holds a sheet or, if the workbook does not tell, all that might."""
    from xml.etree.ElementTree import ParseError, fromstring

    parts, files = [part for part in archive.infolist() if "worksheets/" in part.filename], set()
    with suppress(KeyError, ParseError):
        sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        titled = (sheet for sheet in sheets if sheet.get("name") == title)
        ids = {value for sheet in titled for key, value in sheet.items() if key.endswith("}id")}
        links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        files = {_file_name(link.get("Target", "")) for link in links if link.get("Id") in ids}
    return [part for part in parts if not files or _file_name(part.filename) in files]


def _file_name(target: str) -> str:
    return PurePosixPath(target).name.lower()


def _extent(sheet: IO[bytes]) -> tuple[int, bytes]:
    """The last row and the last column that have a filled cell."""
    last_row, columns, end = 0, set[bytes](), b""
    for block in iter(partial(sheet.read, _BLOCK), b""):
        if cells := _FILLED_CELL.findall(end + block):
            letters, rows = zip(*cells, strict=True)
            last_row = max(last_row, *map(int, set(rows)))
            columns.update(letters)
        end = block[-_OVERLAP:]
    return last_row, max(columns, key=_column_number, default=b"")


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters, 0)

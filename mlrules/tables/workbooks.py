"""Refusing a workbook that would exhaust memory, which ends the process that is loading it."""

import re
from functools import partial, reduce
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile, is_zipfile

from mlrules.language.errors import InputError, LimitError
from mlrules.language.files import check_unpacked

_FREE_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,7})(\d{1,10})"[^>/]*>')
_BLOCK, _OVERLAP = 1 << 20, 200


def check_workbook(path: Path, name: str) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell can ask for gigabytes."""
    if not is_zipfile(path):
        return
    try:
        with ZipFile(path) as archive:
            parts = archive.infolist()
            check_unpacked(name, path.stat().st_size, sum(part.file_size for part in parts))
            for part in (part for part in parts if "worksheets/" in part.filename):
                with archive.open(part) as sheet:
                    rows, columns = _extent(sheet)
                if rows * columns > max(_FREE_CELLS, part.file_size):
                    message = f"{name} has a nearly empty sheet of {rows:,} by {columns:,} cells"
                    raise LimitError(message, "delete the stray cells; Ctrl+End goes to the last")
    except (BadZipFile, NotImplementedError, RuntimeError) as error:
        raise InputError(f"cannot read {name}: {error}", "save it again as .xlsx") from None


def _extent(sheet: IO[bytes]) -> tuple[int, int]:
    """The last row and the last column that have a filled cell."""
    last_row, columns, end = 0, set[bytes](), b""
    for block in iter(partial(sheet.read, _BLOCK), b""):
        if cells := _FILLED_CELL.findall(end + block):
            letters, rows = zip(*cells, strict=True)
            last_row = max(last_row, *map(int, set(rows)))
            columns.update(letters)
        end = block[-_OVERLAP:]
    return last_row, max(map(_column_number, columns), default=0)


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters, 0)

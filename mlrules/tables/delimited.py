"""CSV and its kin. The layout is settled here from a sample, because DuckDB's sniffer misreads.

DuckDB scans a large, regular file. Python reads any other, and can say exactly what is wrong.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from mlrules.language.errors import InputError
from mlrules.tables import grids
from mlrules.tables.raw import LONGEST_ROW, SAMPLE_ROWS, RawColumn, Request, Source
from mlrules.tables.rows import Row, csv_scan, spool
from mlrules.tables.sql import NATIVE
from mlrules.tables.text import blocks, lines, plain_text

_USUAL = ",;\t|"
_RARE = "，；:~^ "  # taken only where they bring out columns that were asked for
_LARGE = 100_000  # bytes


@dataclass(frozen=True)
class Dialect:
    separator: str
    is_padded: bool = False  # spaces stand between the separators and the quotes

    def rows(self, text: Iterable[str], name: str) -> Iterator[Row]:
        if self.is_padded:
            padding = re.compile(rf'(?<=") +(?={re.escape(self.separator)}|\r?$)')
            text = (padding.sub("", line) for line in text)
        reader = csv.reader(
            text, delimiter=self.separator, skipinitialspace=self.is_padded, strict=True
        )
        line = 1
        try:
            for cells in reader:
                yield Row(line, cells)
                line = reader.line_num + 1
        except csv.Error as error:
            cause = "a quote is not closed where its cell ends"
            if "limit" in str(error):
                cause += f", or a cell has over {csv.field_size_limit():,} characters"
            hint = 'close the quote, and write a quote within a cell as ""'
            raise InputError(f"{name}, row {line}: {cause}", hint) from None


class _Layout:
    """How the start of a file looks in one dialect."""

    def __init__(self, dialect: Dialect, start: list[str], request: Request) -> None:
        self.dialect, self._request = dialect, request
        self.sample: list[Row] = []
        with suppress(InputError):  # the sample may end within a quote
            self.sample.extend(dialect.rows(start, ""))
        if start and declared_separator(start[0]):
            del self.sample[:1]
        self.index = grids.find_header(self.sample, request)

    @cached_property
    def data(self) -> list[list[str]]:
        below = self.sample[(self.index or 0) + 1 :]
        return [list(row.cells) for row in below if any(grids.filled(row.cells))]

    @cached_property
    def merit(self) -> tuple[float, ...]:
        if self.index is None:
            return ()
        header = self.sample[self.index].cells
        fitting = sum(len(cells) == len(header) for cells in self.data) / (len(self.data) or 1)
        return (
            self._request.score(header),
            self.dialect.separator in _USUAL,
            any(character.isalpha() for cell in header for character in cell),
            len(header) > 1 and (self.index == 0 or fitting > 0.5 or not self.data),
            fitting,
            len(header),
            len(self.sample),
            -sum(cell.lstrip().startswith('"') for row in self.sample for cell in row.cells),
        )


def declared_separator(line: str) -> str:
    """Excel's `sep=;` on the first line."""
    found = re.fullmatch(r'"?sep=([^"\r\n])"?\W*', line, re.IGNORECASE)
    return found[1] if found else ""


def _layout(start: list[str], request: Request) -> _Layout:
    text = "".join(start)
    present = [separator for separator in _USUAL + _RARE if separator in text]
    absent = [separator for separator in _USUAL if separator not in text]
    separators = declared_separator(text.partition("\n")[0]) or present + absent[:1]
    dialects = [Dialect(separator, is_padded=separator == " ") for separator in separators]
    if ' "' in text or '" ' in text:
        dialects += [Dialect(separator, is_padded=True) for separator in separators]
    return max((_Layout(dialect, start, request) for dialect in dialects), key=lambda x: x.merit)


def open_delimited(path: Path, name: str, request: Request) -> Source:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW // 4))
    path = plain_text(path, name, request.scratch)
    layout = _layout(list(islice(lines(path, name), SAMPLE_ROWS)), request)
    if layout.index is None:
        list(islice(layout.dialect.rows(lines(path, name), name), 1))  # a bad quote is the cause
    headers = grids.headers_of(name, layout.sample, layout.index)
    header_line = layout.sample[layout.index or 0].line

    def finished(source: Source) -> Source:
        decimal = "." if layout.dialect.separator == "," else None
        return replace(
            grids.without_repeated_header(source), decimal=decimal, is_typed_by_hand=True
        )

    def in_python() -> Source:
        rows = (r for r in layout.dialect.rows(lines(path, name), name) if r.line > header_line)
        fitted = _fitted(grids.body(rows), headers, grids.commonest(map(len, layout.data)))
        return finished(spool(name, headers, fitted, request, typed=False))

    if not _is_regular(path, layout):
        return in_python()
    columns = [RawColumn(header, f"nullif(r{i}, '')") for i, header in enumerate(headers)]
    names = [f"r{i}" for i in range(len(headers))]
    options = f"skip = {header_line}, strict_mode = true, buffer_size = {4 * LONGEST_ROW}"
    options += f", nullstr = '{NATIVE}'"  # or DuckDB would overlook surplus cells that are empty
    scan = csv_scan(path, names, layout.dialect.separator, options)
    is_filled = f"trim(concat({', '.join(names)}), ' \t') <> ''"
    source = Source(
        name,
        columns,
        f"(FROM {scan} WHERE if(r0 >= '!', true, {is_filled}))",
        sample=layout.data,
        first_line=lambda size: (
            header_line + 1 if _count_lines(path) == header_line + size else None
        ),
        fallback=in_python,
    )
    return finished(source)


def _fitted(rows: Iterable[Row], headers: list[str], usual: int) -> Iterator[Row]:
    """A row of another length than the rest may have its cells in the wrong columns."""
    width, named = len(headers), grids.extent(headers)
    for row in rows:
        size = len(row.cells)
        if size == width:
            yield row
            continue
        fits = size == usual and size >= named and grids.extent(row.cells) <= width
        fault = f"the row has {size} cell{'s' * (size > 1)}, but the header has {width}"
        yield Row(row.line, row.cells[:width], row.fault or (None if fits else fault))


def _is_regular(path: Path, layout: _Layout) -> bool:
    """True for a file that is worth DuckDB's scan, and that it reads as Python would."""
    if path.stat().st_size < _LARGE or layout.dialect.is_padded:
        return False
    top = layout.sample[: (layout.index or 0) + 1]
    if any("\n" in cell or "\r" in cell for row in top for cell in row.cells):
        return False
    with path.open("rb") as file:
        file.seek(-4096, 2)
        end = file.read().decode(errors="replace").replace('"', "").splitlines()
    last = (line.split(layout.dialect.separator) for line in end[-10:])
    return not any(grids.footer_fault(cells, after_gap=True) for cells in last)


def _count_lines(path: Path) -> int:
    count, last = 0, b"\n"
    for last in blocks(path):
        count += last.count(b"\n")
    return count + (not last.endswith(b"\n"))

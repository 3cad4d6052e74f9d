"""Rows that Python has read, handed to DuckDB through a file so that memory stays bounded."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from mlrules.language.errors import InputError
from mlrules.language.inputs import plain_cell
from mlrules.tables.database import unique_name
from mlrules.tables.names import letters
from mlrules.tables.raw import (
    LONGEST_ROW,
    SAMPLE_ROWS,
    RawColumn,
    Request,
    Source,
    check_width,
)
from mlrules.tables.sql import NATIVE, file_literal, literal


class Row(NamedTuple):
    line: int
    cells: Sequence[Any]
    fault: str | None = None


def spelled(value: Any, types: set[str]) -> str:
    """The text of a Python value. Its SQL type is added to `types`."""
    if type(value) is not str:
        value = plain_cell(value)
    match value:
        case None | str(""):
            return ""
        case str():
            kind, text = "VARCHAR", str.__str__(value)
        case bool():
            kind, text = "BOOLEAN", str(value).lower()
        case int():
            kind, text = "BIGINT" if abs(value) <= 2**53 else "VARCHAR", str(Decimal(value))
        case float():
            kind, text = "DOUBLE", f"{Decimal(repr(value)):f}{NATIVE}"
        case Decimal():
            kind, text = "VARCHAR", f"{value:f}{NATIVE}"
        case datetime():
            kind, text = "VARCHAR" if value.tzinfo else "TIMESTAMP", str(value)
        case date():
            kind, text = "DATE", str(value)
        case _:
            kind, text = "VARCHAR", str(value)
    types.add(kind)
    return text


def typed_column(header: str, text: str, types: set[str]) -> RawColumn:
    """The column whose `spelled` values are `text`, in the one type that holds them all."""
    for kind, narrower in (("DOUBLE", "BIGINT"), ("TIMESTAMP", "DATE")):
        types = types - {narrower} if kind in types else types
    kind = next(iter(types)) if len(types) == 1 else "VARCHAR"
    if kind == "VARCHAR":
        return RawColumn(header, f"nullif({text}, '')")
    return RawColumn(header, f"nullif(rtrim({text}, '{NATIVE}'), '')::{kind}", kind)


def csv_scan(path: Path, columns: Iterable[str], separator: str, options: str) -> str:
    """A scan of text columns, with nothing left for DuckDB to guess."""
    types = ", ".join(f"{column}: 'VARCHAR'" for column in columns)
    return f"""read_csv({file_literal(path)}, columns = {{{types}}}, delim = {literal(separator)},
        quote = '"', escape = '"', header = false, auto_detect = false, compression = 'none',
        hive_partitioning = false, max_line_size = {LONGEST_ROW}, {options})"""


def spool(
    name: str, headers: Sequence[str], rows: Iterable[Row], request: Request, *, typed: bool
) -> Source:
    """`headers` may grow while `rows` are read. Unless `typed`, the cells are text already."""
    path = request.scratch / unique_name("rows")
    types: dict[int, set[str]] = defaultdict(set)
    sample: list[Sequence[str]] = []
    has_fault = False
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        write = csv.writer(file).writerow
        for line, cells, fault in rows:
            if typed:
                cells = [spelled(cell, types[i]) for i, cell in enumerate(cells)]
            if write([line, fault, *cells]) > LONGEST_ROW // 4:  # a character has up to 4 bytes
                raise InputError(f"{name}, row {line}: it has over {LONGEST_ROW // 4:,} characters")
            if len(sample) < SAMPLE_ROWS and not fault:
                sample.append(cells)
            has_fault = has_fault or bool(fault)
    check_width(name, len(headers))
    columns = [typed_column(header, f"r{i}", types[i]) for i, header in enumerate(headers)]
    names = ["line", "fault", *(f"r{i}" for i in range(len(headers)))]
    options = r"null_padding = true, parallel = false, new_line = '\r\n'"
    scan = csv_scan(path, names, ",", f"{options}, buffer_size = {2 * LONGEST_ROW}")
    fault = "fault" if has_fault else None
    return Source(name, columns, scan, sample=sample, line="line::BIGINT", fault=fault)


def from_records(name: str, records: Iterable[tuple[int, Any]], request: Request) -> Source:
    """Numbered mappings. A field that one of them lacks is an empty cell."""
    places: dict[Any, int] = {}
    spellings: dict[object, int] = {}
    headers: list[str] = []

    def place(field: object, record: Mapping[Any, Any]) -> int:
        """Records may spell a field differently, as long as none has both spellings."""
        index = spellings.setdefault(letters(field) or field, len(headers))
        if index < len(headers) and index not in map(places.get, record):
            return index
        headers.append(str(field))
        check_width(name, len(headers))
        return len(headers) - 1

    def rows() -> Iterator[Row]:
        for line, record in records:
            if not isinstance(record, Mapping):
                kind = type(record).__name__
                raise InputError(f"{name}, row {line}: a row maps fields to values; this is {kind}")
            if not record.keys() <= places.keys():
                for field in [field for field in record if field not in places]:
                    places[field] = place(field, record)
            cells = {places[field]: cell for field, cell in record.items()}
            if len(cells) < len(record):
                raise InputError(f"{name}, row {line}: it gives a field twice, in two spellings")
            yield Row(line, [*map(cells.get, range(len(headers)))])
        if not headers and not request.every_column:  # with no records, no column is lacking
            headers.extend(request.names)

    return spool(name, headers, rows(), request, typed=True)

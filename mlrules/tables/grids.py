"""Finding the table in a sheet or a text file, among titles, blank rows and totals."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from mlrules.language.errors import InputError
from mlrules.tables.raw import Request, Source, check_width
from mlrules.tables.rows import Row, spelled
from mlrules.tables.sql import NATIVE, literal

FOOTER = "this looks like a"
_TOTAL = re.compile(
    r"((grand|sub)[ -]?)?totals?( \(.*\))?|sum|summe|gesamt|totale|totaal|合计|总计|小计|合計|總計",
    re.IGNORECASE,
)


def filled(cells: Sequence[Any]) -> Iterator[str]:
    return filter(None, map(str.strip, map(str, cells)))


def extent(cells: Sequence[Any]) -> int:
    """The number of cells up to the last one that is filled."""
    return next((i for i in range(len(cells), 0, -1) if str(cells[i - 1]).strip()), 0)


def commonest(sizes: Iterable[int]) -> int:
    counts = Counter(sizes)
    return max(counts, key=lambda size: (counts[size], size), default=0)


def find_header(sample: Sequence[Row], request: Request) -> int | None:
    """The first row that names most of the columns asked for, and is too wide to be a title."""
    extents = [extent(row.cells) for row in sample]
    usual = commonest(size for size in extents if size > 1)
    return max(
        (i for i, size in enumerate(extents) if size),
        key=lambda i: (request.score(sample[i].cells), extents[i] * 2 > usual, -i),
        default=None,
    )


def headers_of(name: str, sample: Sequence[Row], index: int | None) -> list[str]:
    if index is None:
        raise InputError(f"{name} is empty", "a table starts with a row of column names")
    check_width(name, len(sample[index].cells))
    return [spelled(cell, set()).strip(NATIVE + " \t\r\n\ufeff") for cell in sample[index].cells]


def footer_fault(cells: Sequence[Any], after_gap: bool) -> str | None:
    """Why the last row of a table does not look like data."""
    texts = filled(cells)
    first = next(texts, "")
    if _TOTAL.fullmatch(first.rstrip(":： ")):
        return f"{FOOTER} row of totals ({first!r}); remove it"
    if after_gap and len(cells) > 2 and " " in first and not any(texts):
        return f"{FOOTER} note below the table ({first!r:.80}); remove it"
    return None


def body(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that are not blank, with a fault on any totals and notes that end them."""
    held: list[Row] = []  # they are a footer only if no data follows
    after_gap = False
    for row in rows:
        if not any(filled(row.cells)):
            after_gap = True
        elif footer_fault(row.cells, after_gap or bool(held)):
            held.append(row)
        else:
            yield from held
            yield row
            held, after_gap = [], False
    for row in held:
        yield row._replace(fault=footer_fault(row.cells, after_gap=True))


def without_repeated_header(source: Source) -> Source:
    """Files that were joined end to end, or printed in pages, repeat their header."""
    named = [column for column in source.columns if column.header]
    if len(named) < 2 or any(column.type != "VARCHAR" for column in named):
        return source
    differs = " OR ".join(f"{c.sql} IS DISTINCT FROM {literal(c.header)}" for c in named[:8])
    return replace(source, scan=f"(FROM {source.scan} WHERE {differs})")

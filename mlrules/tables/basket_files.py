"""Files with one basket on each line, and how to tell them from tables."""

import csv
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from mlrules.language.errors import InputError
from mlrules.tables import grids
from mlrules.tables.baskets import ITEM_WORD, WHOLE, Baskets
from mlrules.tables.delimited import Dialect, declared_separator
from mlrules.tables.raw import SAMPLE_ROWS
from mlrules.tables.sources import TABLE_SUFFIXES, suffix_of
from mlrules.tables.text import lines, plain_text

_SEPARATORS = "\t;,|，；、"
_EITHER = (".csv", ".tsv", ".tab", ".txt")
_ONLY_BASKETS = (".dat", ".basket", ".baskets")
_ITEM_HEADER = re.compile(ITEM_WORD + r"(s|\(s\))?[ _.#-]*\d*", re.IGNORECASE)
_JOINED_HEADER = re.compile(ITEM_WORD + "s", re.IGNORECASE)
_TOP_ROWS = 5  # that a title and a header may take

Rows = list[list[str]]


def read_baskets(path: Path, is_certain: bool) -> Baskets | None:
    """The baskets in a file. Unless it `is_certain` to hold them, None if it holds a table."""
    suffix = suffix_of(path)
    is_certain = is_certain or suffix in _ONLY_BASKETS
    if not is_certain and (suffix in {*TABLE_SUFFIXES} - {*_EITHER} or not path.is_file()):
        return None
    try:
        with TemporaryDirectory(prefix="mlrules-") as scratch:
            return _read(plain_text(path, path.name, Path(scratch)), path.name, is_certain)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {reason}", "check the path and the file") from None


def _read(path: Path, name: str, is_certain: bool) -> Baskets | None:
    start = list(islice(lines(path, name), SAMPLE_ROWS))
    declared = declared_separator("".join(start[:1]))
    separator = declared or _separator(start)

    def rows(skipped: int = 0) -> Iterator[Sequence[str]]:
        text = islice(lines(path, name), bool(declared) + skipped, None)
        return filter(_is_basket, _split(text, separator, name))

    sample = [[cell.strip() for cell in row] for row in islice(rows(), SAMPLE_ROWS)]
    if not sample:
        raise InputError(f"{name} is empty", "write one basket on each line")
    top, skipped = _header_rows(sample), 0
    if not top and (gap := _first_gap(start[bool(declared) :], separator)):
        above = start[bool(declared) :][:gap]
        count = sum(map(_is_basket, _split(above, separator, name)))
        if _is_title(sample[:count], sample[count:], rows(gap), is_certain):
            sample, skipped = sample[count:], gap
    below: Iterable[Sequence[str]] = islice(rows(skipped), top, None)
    if top and _JOINED_HEADER.fullmatch(sample[top - 1][-1]) and _is_joined(sample[top - 1 :]):
        joint = _separator([row[-1] for row in sample[top:]])
        below = (row[-1].split(joint) for row in below)
    elif not (is_certain or _holds_baskets(sample, top, name)):
        return None
    elif top and _has_lead(sample[top - 1], sample[top:]):
        below = (row[1:] for row in below)
    return Baskets.of(below).tidied()


def _separator(start: list[str]) -> str:
    """The one that splits the most lines, or "" if none splits more than a few."""

    def splits(separator: str) -> int:
        try:
            return sum(len(row) > 1 for row in csv.reader(kept, delimiter=separator))
        except csv.Error:
            return 0

    kept = [line for line in start if _is_basket([line])]
    best = max(_SEPARATORS, key=splits)
    return best if splits(best) * 20 > len(kept) else ""


def _split(text: Iterable[str], separator: str, name: str) -> Iterator[Sequence[str]]:
    if not separator:
        return (line.split() if '"' not in line else _quoted_words(line) for line in text)
    return (row.cells for row in Dialect(separator, is_padded=True).rows(text, name))


def _quoted_words(line: str) -> list[str]:
    return [quoted or word for quoted, word in re.findall(r'"([^"]*)"|(\S+)', line)]


def _is_basket(cells: Sequence[str]) -> bool:
    """It is neither blank nor a remark."""
    text = "".join(cells).strip()
    return bool(text) and not (text[0] == "#" and cells[0].strip().partition(" ")[0] == "#")


def _first_gap(start: list[str], separator: str) -> int:
    """Where a blank line sets the first few lines apart from a longer block, or else 0."""
    marks = "".join("x" if line.replace(separator, "").strip() else " " for line in start)
    found = re.match(rf"( *x{{1,{_TOP_ROWS}}}) +xx", marks)
    return found.end(1) if found else 0


def _is_title(top: Rows, body: Rows, rest: Iterable[Sequence[str]], is_certain: bool) -> bool:
    """Whether `top` has words, none of which is an item in the `rest`, and heads no table."""
    words = {cell.casefold() for row in top for cell in row if any(map(str.isalpha, cell))}
    if not (words and body):
        return False
    if not is_certain and all(len(row) == grids.extent(top[-1]) for row in body):
        return False
    return words.isdisjoint(cell.strip().casefold() for row in rest for cell in row)


def _header_rows(sample: Rows) -> int:
    """How many rows, with any title, end in a header such as `item1,item2` or `id,items`."""
    for index, row in enumerate(sample[:_TOP_ROWS]):
        names = [*grids.filled(row)]
        is_header = all(map(_ITEM_HEADER.fullmatch, names[len(names) > 1 :]))
        if is_header and not any(names[-1] in other for other in sample if other is not row):
            return index + 1
    return 0


def _is_joined(rows: Rows) -> bool:
    """Whether each basket is in one cell, the last."""
    return len({*map(len, rows)}) == 1 and bool(_separator([row[-1] for row in rows[1:]]))


def _has_lead(header: list[str], body: Rows) -> bool:
    """Whether each basket starts with its key, or with the number of its items."""
    is_counted = all(row[0] == str(len([*grids.filled(row)]) - 1) for row in body)
    return is_counted or not _ITEM_HEADER.fullmatch(header[0])


def _holds_baskets(sample: Rows, top: int, name: str) -> bool:
    if top:
        header, body = sample[top - 1], sample[top:]
        is_wide = sum(bool(_ITEM_HEADER.fullmatch(cell)) for cell in header) > 1
        return (is_wide and _moves(body)) or any(len(row) > len(header) for row in body)
    width = grids.commonest(map(len, sample))
    first = next((i for i, row in enumerate(sample[:_TOP_ROWS]) if len(row) >= width), 0)
    rows = sample[first:]
    if _looks_like_table(rows):
        return False
    if not _has_names(rows) and (first > 0 or _looks_like_baskets(rows, width)):
        return True
    message = f"{name} may have a basket on each line, or be a table whose first row has names"
    raise InputError(message, "set layout to baskets or to table")


def _looks_like_table(rows: Rows) -> bool:
    """Most rows have one width, and they stand below names or have gaps."""
    has_gaps = not all(all(row[: grids.extent(row)]) for row in rows)
    return _fitting(rows) > 0.5 and (has_gaps or _has_names(rows))


def _looks_like_baskets(rows: Rows, width: int) -> bool:
    """The rows are ragged, or some are over the usual `width`."""
    is_ragged = len({*map(grids.extent, rows)}) > 1 and (_fitting(rows) < 0.9 or _moves(rows))
    return is_ragged or any(len(row) > width for row in rows)


def _has_names(rows: Rows) -> bool:
    """Whether the first row spans the others, with words that mostly do not come up again."""
    header, names = rows[0], [*grids.filled(rows[0])]
    below = {cell for row in rows if row != header for cell in row}
    if 2 * sum(cell in below for cell in names) >= len(names) or all(map(WHOLE.fullmatch, names)):
        return False
    return grids.extent(header) == max(map(grids.extent, rows)) or _fitting(rows) > 0.9


def _fitting(rows: Rows) -> float:
    """The share of rows that are as wide as the first."""
    return sum(len(row) == len(rows[0]) for row in rows) / len(rows)


def _moves(rows: Rows) -> bool:
    """Whether a fair part of the values come up in more than one column."""
    places = Counter(cell for cell, _ in {(c, j) for row in rows for j, c in enumerate(row) if c})
    return 10 * sum(columns > 1 for columns in places.values()) > len(places)

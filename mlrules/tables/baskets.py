"""Baskets of items, from Python or from a file with one basket on each line."""

import csv
import re
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.language.errors import InputError
from mlrules.tables import grids
from mlrules.tables.delimited import declared_separator, Dialect
from mlrules.tables.keywords import unifier
from mlrules.tables.raw import SAMPLE_ROWS
from mlrules.tables.sources import TABLE_SUFFIXES, suffix_of
from mlrules.tables.text import lines, plain_text

_SEPARATORS = "\t;,|，；、"
_EITHER = (".csv", ".tsv", ".tab", ".txt")
_ONLY_BASKETS = (".dat", ".basket", ".baskets")
_ITEM_HEADER = re.compile(r"(item|product|article|商品)(s|\(s\))?[ _.#-]*\d*", re.IGNORECASE)
_JOINED_HEADER = re.compile(r"items|products", re.IGNORECASE)
_WHOLE = re.compile(r"0|[1-9][0-9]{0,17}")
_BATCH = 20_000

Rows = list[list[str]]


@dataclass(frozen=True, eq=False, repr=False)
class Baskets:
    """Basket b holds the `items` at `codes[starts[b]:starts[b + 1]]`, perhaps with repeats."""

    items: tuple[Any, ...]
    starts: NDArray[np.int64]
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, baskets: Iterable[Any]) -> "Baskets":
        """From collections of items. None, NaN and empty text are not items."""
        known: dict[Any, int] = defaultdict(count().__next__)
        sizes, codes, rest = [np.zeros(1, np.int64)], [np.zeros(0, np.int32)], iter(baskets)
        while batch := list(islice(rest, _BATCH)):
            try:
                if any(issubclass(kind, str | bytes | Mapping) for kind in set(map(type, batch))):
                    raise TypeError("one of them is text or a mapping")
                sizes.append(np.fromiter(map(len, batch), np.int64, len(batch)))
                codes.append(_coded(batch, known))
            except TypeError as error:
                message = f"each basket must be a list or set of words or numbers: {error}"
                raise InputError(message, "give [['bread', 'milk'], ['tea']], or a table") from None
        raw = cls(tuple(known), np.concatenate(sizes).cumsum(), np.concatenate(codes))
        return raw if {*map(type, known)} == {int} else raw.renamed(_plain)

    @classmethod
    def of_pairs(cls, items: Iterable[Any], size: int, rows: Any, codes: Any) -> "Baskets":
        """From the basket and the code of each item that is in one."""
        starts = np.append(0, np.bincount(rows, minlength=size).cumsum())
        return cls(tuple(items), starts, codes[np.argsort(rows, kind="stable")].astype(np.int32))

    def renamed(self, name: Callable[[Any], Any]) -> "Baskets":
        """Items that get the same name become one, and those that get None go."""
        known: dict[Any, int] = {None: -1}
        new = [known.setdefault(name(item), len(known) - 1) for item in self.items]
        items = tuple(known)[1:]
        if len(items) == len(new):
            return Baskets(items, self.starts, self.codes)
        codes = np.array(new, np.int32)[self.codes]
        return Baskets(items, np.append(0, np.cumsum(codes >= 0))[self.starts], codes[codes >= 0])

    def tidied(self) -> "Baskets":
        """With text trimmed and in its commonest spelling, or as numbers if it all is whole."""
        trimmed = self.renamed(lambda item: str(item).strip() or None)
        if all(map(_WHOLE.fullmatch, trimmed.items)):
            return trimmed.renamed(int)
        order = np.argsort(-np.bincount(trimmed.codes), kind="stable")
        return trimmed.renamed(unifier([trimmed.items[code] for code in order]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __iter__(self) -> Iterator[list[Any]]:
        for start, end in zip(self.starts, self.starts[1:], strict=False):
            yield [self.items[code] for code in self.codes[start:end].tolist()]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Baskets) or self.items != other.items:
            return False
        return np.array_equal(self.starts, other.starts) and np.array_equal(self.codes, other.codes)

    def __repr__(self) -> str:
        return f"<{len(self):,} baskets of {len(self.items):,} items>"


def _coded(baskets: list[Any], known: dict[Any, int]) -> NDArray[np.int32]:
    """The code of each item. Small whole numbers, the usual items, are looked up only once."""
    items: list[Any] = []
    for basket in baskets:
        items.extend(basket)
    with suppress(TypeError, OverflowError):
        numbers = np.asarray(array("I", items), np.intp)
        if len(numbers) and numbers.max() < 20 * len(numbers):
            present = np.flatnonzero(np.bincount(numbers))
            table = np.empty(present[-1] + 1, np.int32)
            table[present] = [*map(known.__getitem__, present.tolist())]
            return table[numbers]
    return np.fromiter(map(known.__getitem__, items), np.int32, len(items))


def _plain(item: Any) -> Any:
    item = item.item() if isinstance(item, np.generic) else item
    if item is None or type(item).__name__ in ("NAType", "NaTType") or item != item or item == "":
        return None
    return item if type(item) in (int, float) else str(item)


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

    def rows() -> Iterator[Sequence[str]]:
        text = islice(lines(path, name), bool(declared), None)
        return filter(_is_basket, _split(text, separator, name))

    sample = [[cell.strip() for cell in row] for row in islice(rows(), SAMPLE_ROWS)]
    if not sample:
        raise InputError(f"{name} is empty", "write one basket on each line")
    top = _header_rows(sample)
    below: Iterable[Sequence[str]] = islice(rows(), top, None)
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


def _header_rows(sample: Rows) -> int:
    """How many rows, with any title, end in a header such as `item1,item2` or `id,items`."""
    for index, row in enumerate(sample[:5]):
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
    """A table has rows of one width, below names that do not come up again."""
    if top:
        header, body = sample[top - 1], sample[top:]
        is_wide = sum(bool(_ITEM_HEADER.fullmatch(cell)) for cell in header) > 1
        return (is_wide and _moves(body)) or any(len(row) > len(header) for row in body)
    width = grids.commonest(map(len, sample))
    first = next((i for i, row in enumerate(sample[:5]) if len(row) >= width), 0)
    header, rows = sample[first], sample[first:]
    below = {cell for row in rows if row != header for cell in row}
    names, extents = [*grids.filled(header)], [*map(grids.extent, rows)]
    recurs = 2 * sum(cell in below for cell in names) >= len(names)
    is_named = not recurs and not all(map(_WHOLE.fullmatch, names))
    fitting = sum(len(row) == len(header) for row in rows) / len(rows)
    has_gaps = not all(all(row[:extent]) for row, extent in zip(rows, extents, strict=True))
    could_be_table = is_named and (extents[0] == max(extents) or fitting > 0.9)
    if fitting > 0.5 and (could_be_table or has_gaps):
        return False
    is_ragged = first > 0 or (len({*extents}) > 1 and (fitting < 0.9 or _moves(rows)))
    if not could_be_table and (is_ragged or any(len(row) > width for row in sample)):
        return True
    message = f"{name} may have a basket on each line, or be a table whose first row has names"
    raise InputError(message, "set layout to baskets or to table")


def _moves(rows: Rows) -> bool:
    """Whether a fair part of the values come up in more than one column."""
    places = Counter(cell for cell, _ in {(c, j) for row in rows for j, c in enumerate(row) if c})
    return 10 * sum(columns > 1 for columns in places.values()) > len(places)

"""Baskets of items, as arrays."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.language.errors import InputError
from mlrules.tables.keywords import unifier

ITEM_WORD = "(item|product|article|sku|商品)"
WHOLE = re.compile(r"0|[1-9][0-9]{0,17}")
_BATCH = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class Baskets:
    """Basket b holds the `items` at `codes[starts[b]:starts[b + 1]]`, perhaps with repeats."""

    items: Sequence[Any]
    starts: NDArray[np.int64]
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, baskets: Iterable[Any]) -> "Baskets":
        """From collections of items. None, NaN and empty text are not items."""
        if isinstance(baskets, list) and (numbered := cls._numbered(baskets)):
            return numbered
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
    def _numbered(cls, baskets: list[Any]) -> "Baskets | None":
        """Small whole numbers, the usual items, can be their own codes."""
        numbers, kinds = array("I"), {*map(type, baskets)}
        if not kinds <= {list, tuple, set, frozenset, np.ndarray}:
            return None
        with suppress(TypeError, OverflowError):
            for basket in baskets if kinds == {list} else map(list, baskets):
                numbers.fromlist(basket)
            codes = np.asarray(numbers)
            if (most := int(codes.max(initial=0))) < min(4 * len(codes), 2**31):
                sizes = np.fromiter(map(len, baskets), np.int64, len(baskets))
                return cls(range(most + 1), np.append(0, sizes.cumsum()), codes.view(np.int32))
        return None

    @classmethod
    def of_pairs(cls, items: Iterable[Any], size: int, rows: Any, codes: Any) -> "Baskets":
        """From the basket and the code of each item that is in one."""
        starts = np.append(0, np.bincount(rows, minlength=size).cumsum())
        return cls(tuple(items), starts, codes[np.argsort(rows, kind="stable")].astype(np.int32))

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """How often each code occurs, repeats included."""
        return np.bincount(self.codes)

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
        if all(map(WHOLE.fullmatch, trimmed.items)):
            return trimmed.renamed(int)
        order = np.argsort(-trimmed.counts, kind="stable")
        return trimmed.renamed(unifier([trimmed.items[code] for code in order]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __iter__(self) -> Iterator[list[Any]]:
        for start, end in zip(self.starts, self.starts[1:], strict=False):
            yield [self.items[code] for code in self.codes[start:end].tolist()]


def _coded(baskets: list[Any], known: dict[Any, int]) -> NDArray[np.int32]:
    items: list[Any] = []
    for basket in baskets:
        items.extend(basket)
    return np.fromiter(map(known.__getitem__, items), np.int32, len(items))


def _plain(item: Any) -> Any:
    item = item.item() if isinstance(item, np.generic) else item
    if item is None or type(item).__name__ in ("NAType", "NaTType") or item != item or item == "":
        return None
    return item if type(item) in (int, float) else str(item)

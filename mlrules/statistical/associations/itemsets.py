"""Frequent and closed item sets, as a sequence that keeps them in arrays."""

from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import ceil
from typing import Any, NamedTuple, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from mlrules.language.errors import LimitError
from mlrules.learner import saved
from mlrules.statistical.associations.search import Search, SetTree
from mlrules.tables.baskets import Baskets

MAX_SETS = 10_000_000
_COMFORTABLE = 500_000  # so many sets never give too many rules
_ROUND_SHARES = [
    *(float(f"{digit}e{power}") for power in range(-7, -1) for digit in (1, 2, 5)),
    *(percent / 100 for percent in range(10, 101, 5)),
]
_BATCH = 10_000

Record = TypeVar("Record")
Places = NDArray[np.integer]


class Listing(Sequence[Record]):
    """Records that are made only when they are asked for."""

    _FIELDS: tuple[str, ...]

    @abstractmethod
    def _records(self, places: Places) -> list[Record]: ...

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: slice) -> list[Record]: ...
    def __getitem__(self, index: int | slice) -> Record | list[Record]:
        chosen = range(len(self))[index]
        if isinstance(chosen, int):
            return self._records(np.array([chosen]))[0]
        return self._records(np.arange(chosen.start, chosen.stop, chosen.step))

    def __iter__(self) -> Iterator[Record]:
        for start in range(0, len(self), _BATCH):
            yield from self[start : start + _BATCH]

    def to_pandas(self, first: int | None = None) -> Any:
        """A frame of the `first` few, or of all."""
        import pandas

        return pandas.DataFrame(self[:first], columns=self._FIELDS)


class Itemset(NamedTuple):
    """`support` is the share of baskets that hold all the `items`, and `baskets` their number."""

    items: frozenset[Any]
    support: float
    baskets: int


@saved
@dataclass(frozen=True, eq=False, repr=False)
class Itemsets(Listing[Itemset]):
    """The sets of items that are in at least `min_support` of the baskets, commonest first.

    A `closed` set has no superset that is in as many baskets. `items` has the frequent items, of
    `all_items` in all. Nothing else of the baskets is kept.
    """

    tree: SetTree
    items: tuple[Any, ...]
    all_items: int
    min_support: float
    max_length: int | None
    closed: bool

    _FIELDS = Itemset._fields

    @property
    def baskets(self) -> int:
        return int(self.tree.counts[0])

    def too_many(self, what: str) -> LimitError:
        def count(share: float) -> int:
            return int(np.count_nonzero(self.tree.counts[1:] >= _least(share, self.baskets)))

        workable = (share for share in _ROUND_SHARES if count(share) <= _COMFORTABLE)
        return _too_many(self.min_support, what, next(workable, None))

    @cached_property
    def _size(self) -> int:
        return int(np.count_nonzero(self.tree.counts[1:]))

    @cached_property
    def _order(self) -> Places:
        return np.lexsort((self.tree.lengths, -self.tree.counts))[1:]

    def __len__(self) -> int:
        return self._size

    def _records(self, places: Places) -> list[Itemset]:
        nodes, total = self._order[places], self.baskets
        found = zip(self.sets(nodes), self.tree.counts[nodes].tolist(), strict=True)
        return [Itemset(items, count / total, count) for items, count in found]

    def sets(self, nodes: Places) -> list[frozenset[Any]]:
        """The items of some sets of `tree`."""
        name = self.items.__getitem__
        return [frozenset(map(name, codes)) for codes in self.tree.members(nodes)]

    def __repr__(self) -> str:
        return f"<{len(self):,} {'closed' if self.closed else 'frequent'} item sets>"


class Query(NamedTuple):
    """Which item sets are wanted from some baskets."""

    baskets: Baskets
    min_support: float
    max_length: int | None
    closed: bool

    def search(self) -> Search:
        """It can serve all queries with the same baskets and support."""
        return Search(self.baskets, _least(self.min_support, len(self.baskets)))

    def mined(self, search: Search) -> Itemsets:
        if (sets := self.within(MAX_SETS, search)) is not None:
            return sets
        workable = self.limited_to(_COMFORTABLE)
        share = workable.min_support if workable.within(_COMFORTABLE) is not None else None
        what = f"{MAX_SETS:,} {'closed' if self.closed else 'frequent'} item sets"
        raise _too_many(self.min_support, what, share)

    def within(self, most: int, search: Search | None = None) -> Itemsets | None:
        """The sets, unless there are over `most`."""
        items, search = self.baskets.items, search or self.search()
        longest = min(self.max_length or len(items), len(items))
        if (tree := search.tree(longest, self.closed, most)) is None:
            return None
        frequent = tuple(items[code] for code in search.frequent.tolist())
        count = np.count_nonzero(self.baskets.counts)
        return Itemsets(tree, frequent, int(count), self.min_support, self.max_length, self.closed)

    def limited_to(self, most: int) -> "Query":
        """With the lowest support, this or a round one above it, that gives at most `most` sets."""
        shares = [self.min_support, *(s for s in _ROUND_SHARES if s > self.min_support)]
        options = [self._replace(min_support=share) for share in shares]
        found = bisect_left(options, True, key=lambda each: each.within(most) is not None)
        return options[min(found, len(options) - 1)]


def _least(share: float, baskets: int) -> int:
    return max(1, ceil(Fraction(share).limit_denominator(10**10) * baskets))


def _too_many(share: float, what: str, workable: float | None) -> LimitError:
    hint = "set a small max_length, such as 3"
    hint = f"set min_support={workable:g}, or {hint}" if workable else hint
    return LimitError(f"min_support={share:g} gives over {what}", hint)

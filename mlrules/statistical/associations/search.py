"""Eclat on bit sets, with LCM's test for closed sets.

Each item is searched within the baskets that hold it, rarest first, so the bit sets are short and
well filled whether the data is sparse or dense.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.kernels import Kernel
from mlrules.learner import saved
from mlrules.tables.baskets import Baskets

Ints = NDArray[np.int32]
Offsets = NDArray[np.int64]

_MOST_WORDS = 1 << 25  # of bit sets in use at once; like all room, it is not touched until needed
_SMALL_INPUT, _SMALL_OUTPUT = 5000, 3000
_1, _2, _4, _56 = map(np.uint64, (1, 2, 4, 56))
_PAIRS, _FOURS, _BYTES, _SUM = (np.uint64(0x0101010101010101 * b) for b in (0x55, 0x33, 0x0F, 1))


@saved
class SetTree(NamedTuple):
    """Set n is set `parents[n]` with item `last[n]`. Set 0 is empty.

    One with a count of 0 is only a step on the way to a closed set.
    """

    parents: Ints
    last: Ints
    counts: Ints
    lengths: Ints

    def members(self, nodes: NDArray[np.integer]) -> list[list[int]]:
        """The items of each of the sets `nodes`."""
        lengths, columns = self.lengths[nodes].tolist(), []
        for _ in range(max(lengths, default=0)):
            columns.append(self.last[nodes])
            nodes = self.parents[nodes]
        rows = np.transpose(columns).tolist()
        return [row[:length] for row, length in zip(rows, lengths, strict=True)]

    def up_to(self, length: int) -> "SetTree":
        """Without the longer sets."""
        is_kept = self.lengths <= length
        parents, *others = (column[is_kept] for column in self)
        return SetTree((is_kept.cumsum(dtype=np.int32) - 1)[parents], *others)


class Search:
    """For the sets in `least` baskets or more. Its trees number only the `frequent` codes."""

    def __init__(self, baskets: Baskets, least: int) -> None:
        starts, codes, counts = baskets.starts, baskets.codes, baskets.counts
        order = np.flatnonzero(counts >= least)
        order = order[np.argsort(counts[order], kind="stable")]
        ranks = np.full(len(counts), -1, np.int32)
        ranks[order] = np.arange(len(order))
        transposed = _transposed.sized(20 * len(codes))
        by_item = transposed(starts, codes, ranks, counts[order])
        by_basket = transposed(*by_item, np.arange(len(baskets), dtype=np.int32), np.diff(starts))
        self.frequent = np.sort(order[np.diff(by_item[0]) >= least])
        self._numbers = np.append(self.frequent.searchsorted(order), -1).astype(np.int32)
        self._index, self._least = (*by_item, *by_basket), least
        self._total, self._is_small = len(baskets), len(codes) <= _SMALL_INPUT

    def tree(self, longest: int, closed: bool, most: int) -> SetTree | None:
        """None if there are over `most` sets."""
        for room in [min(most, _SMALL_OUTPUT)] * self._is_small + [most]:
            grow = _grow.sized(0 if self._is_small and room <= _SMALL_OUTPUT else np.inf)
            nodes = np.empty((room + len(self._numbers), 4), np.int32)
            nodes[0] = 0, -1, self._total, 0
            with np.errstate(over="ignore"):
                size = grow(*self._index, self._least, longest, closed, nodes, room)
            if size:
                parents, last, found, lengths = nodes[:size].T
                return SetTree(parents.copy(), self._numbers[last], found.copy(), lengths.copy())
        return None


@Kernel
def _transposed(starts: Offsets, codes: Ints, renamed: Ints, room: Offsets) -> tuple[Offsets, Ints]:
    """For each code that is `renamed` to 0 or more, the rows that hold it, in order and once."""
    firsts = np.zeros(len(room) + 1, np.int64)
    for column in range(len(room)):
        firsts[column + 1] = firsts[column] + room[column]
    ends, rows = firsts.copy(), np.empty(firsts[-1], np.int32)
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            column = renamed[codes[at]]
            if column >= 0 and (ends[column] == firsts[column] or rows[ends[column] - 1] != row):
                rows[ends[column]] = row
                ends[column] += 1
    size = 0
    for column in range(len(room)):
        first, firsts[column] = firsts[column], size
        for at in range(first, ends[column]):
            rows[size] = rows[at]
            size += 1
    firsts[-1] = size
    return firsts, rows[:size]


@Kernel
def _grow(
    firsts: Offsets,
    holders: Ints,
    starts: Offsets,
    items: Ints,
    least: int,
    longest: int,
    closed: bool,
    nodes: Ints,
    most: int,
) -> int:
    """Fill `nodes` with the rows of a `SetTree`, and give their number, or 0 if room runs out.

    A slot holds an item that can extend the current set, and the baskets that then remain. The
    slots of depth d run from `low[d]` to `low[d + 1]`, and those before `turn[d]` have had theirs.
    """
    width, size, slots = len(firsts) - 1, 1, _MOST_WORDS // 8
    bits = np.empty(_MOST_WORDS, np.uint64)
    slot_item, slot_count = np.empty(slots, np.int64), np.empty(slots, np.int64)
    together, met, slot_of = np.zeros((3, width + 1), np.int64)
    low, turn, above = np.zeros((3, width + 3), np.int64)
    cursor = starts.copy()
    for root in range(width):
        baskets = holders[firsts[root] : firsts[root + 1]]
        words, seen, top = (len(baskets) + 63) // 64, 0, 0
        if len(baskets) < least:
            continue
        # Count the items that go with the root, and give the frequent ones a slot, in order.
        for basket in baskets:
            while not closed and items[cursor[basket]] < root:
                cursor[basket] += 1
            for at in range(cursor[basket], starts[basket + 1]):
                item = met[seen] = items[at]
                seen += int(together[item] == 0)  # a branch would be hard to predict
                together[item] += 1
        for item in met[:seen]:
            if together[item] >= least:
                slot = top
                while slot and slot_item[slot - 1] > item:
                    slot_item[slot] = slot_item[slot - 1]
                    slot -= 1
                slot_item[slot] = item
                top += 1
        if (top + 1) * max(words, 8) > _MOST_WORDS:
            return 0
        for slot in range(top):
            slot_count[slot] = together[slot_item[slot]]
        for item in met[:seen]:
            together[item], slot_of[item] = 0, top  # rare items share a spare slot
        for slot in range(top):
            slot_of[slot_item[slot]] = slot
        bits[: top * words] = 0
        for place in range(len(baskets)):
            bit = _1 << np.uint64(place & 63)
            for at in range(cursor[baskets[place]], starts[baskets[place] + 1]):
                bits[slot_of[items[at]] * words + (place >> 6)] |= bit
        # Search depth first.
        depth, low[1], turn[0] = 0, top, slot_of[root]
        while depth or turn[0] == slot_of[root]:
            slot, top = turn[depth], low[depth + 1]
            if slot == top:
                depth -= 1
                continue
            turn[depth] += 1
            node, count, length = size, slot_count[slot], nodes[above[depth], 3] + 1
            nodes[node, 0], nodes[node, 1] = above[depth], slot_item[slot]
            nodes[node, 2], nodes[node, 3] = count, length
            first = low[depth] if closed else slot + 1 if length < longest else top
            if (2 * top - first) * max(words, 8) > _MOST_WORDS:
                return 0
            mine, is_new = np.uint64(slot * words), True
            for other in range(first, low[depth + 1]):
                if other == slot:
                    turn[depth + 1] = top
                    continue
                theirs, both = np.uint64(other * words), np.uint64(top * words)
                shared = np.int64(0)
                for word in range(np.uint64(words)):
                    x = bits[both + word] = bits[mine + word] & bits[theirs + word]
                    x -= (x >> _1) & _PAIRS  # the compiler knows this as a count of bits
                    x = (x & _FOURS) + ((x >> _2) & _FOURS)
                    shared += np.int64((((x + (x >> _4)) & _BYTES) * _SUM) >> _56)
                if closed and shared == count:
                    length += 1
                    is_new = other > slot and length <= longest
                    if not is_new:
                        break
                    nodes[node, 2] = 0
                    node += 1
                    nodes[node, 0], nodes[node, 1] = node - 1, slot_item[other]
                    nodes[node, 2], nodes[node, 3] = count, length
                elif shared >= least:
                    slot_item[top], slot_count[top] = slot_item[other], shared
                    top += 1
            if is_new:
                size = node + 1
                if node > most:
                    return 0
                if length < longest:
                    depth += 1
                    above[depth], low[depth + 1] = node, top
                    if not closed:
                        turn[depth] = low[depth]
    return size

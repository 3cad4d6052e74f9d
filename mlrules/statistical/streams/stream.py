"""`Stream`: all that a Hoeffding tree keeps, and how it takes in rows.

A row is counted in its leaf at once. All else happens at *looks*, which come after so many rows or
errors, so the tree does not depend on how the rows were cut into batches.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats, Indices
from mlrules.fitting.column import Columns
from mlrules.learner import saved
from mlrules.statistical.streams.drift import drifted
from mlrules.statistical.streams.features import FIRST, RANGES
from mlrules.statistical.streams.nodes import Nodes
from mlrules.statistical.streams.pairs import MOST_COLUMNS, paired_split
from mlrules.statistical.streams.schema import Schema
from mlrules.statistical.streams.splits import Split, best_splits, entropies

WINDOW, MAX_COUNTS = 2000, 2**25
_SOONEST = 64  # rows from one look to the next, when a concept is new
_REVIEW = 4 * WINDOW  # the most rows between two reviews of the columns
_RETRY = 1.5  # the growth of a leaf between two tries to split it
_STALLED = 1000  # the rows after which a leaf that no test splits tries pairs of tests
_SPARE = 1 / 8  # the share of the leaves that must be free after a drift
_AT_ONCE = 2**20  # counts in one search for splits


class Policy(NamedTuple):
    """`bar` is the evidence, in nats, that a split or an alarm needs."""

    grace_period: int
    bar: float
    max_leaves: int
    max_depth: float
    adapts: bool


@saved
@dataclass(eq=False)
class Stream:
    """Row `n` is kept at `n % WINDOW` of `cells[column]`, `labels` and `reached`, its leaf.
    `histograms[label, slot, column, bin]` count the rows before `looked`.
    """

    schema: Schema
    nodes: Nodes = field(default_factory=Nodes)
    cells: Floats = field(default_factory=lambda: np.zeros((0, WINDOW)))
    labels: Indices = field(default_factory=lambda: np.zeros(WINDOW, np.intp))
    reached: Indices = field(default_factory=lambda: np.zeros(WINDOW, np.intp))
    histograms: Floats = field(default_factory=lambda: np.zeros((0, 1, 0, FIRST + RANGES)))
    seen: int = 0
    looked: int = 0
    reviewed: int = 0
    drifts: int = 0
    since: int = 0  # the rows before this one may be of an outdated concept
    next_look: int = 1
    patience: int = 1  # the errors that may still be made before that

    def recent(self, start: int = 0) -> Indices:
        """The places of the rows from number `start` on that are still kept."""
        return np.arange(max(start, self.seen - WINDOW), self.seen) % WINDOW

    def make_room(self, labels: int, columns: int) -> None:
        """Cut the tree back if its histograms would be too large with so many of each."""
        named = (len(f.values) for f in self.schema.features if not f.is_left_out)
        each = labels * columns * max(self.histograms.shape[3], FIRST + max(named, default=0))
        while self.histograms.shape[1] > max(MAX_COUNTS // max(each, 1), 1):
            sizes = [self.nodes.below(top).sum() for top in (1, 2)]
            self._regrow(1 + int(np.argmax(sizes)) if any(sizes) else 0, self.since)

    def add_class(self, place: int) -> None:
        self.histograms = np.insert(self.histograms, place, 0, axis=0)
        self.nodes.counts = np.insert(self.nodes.counts, place, 0, axis=1)
        if self.seen:
            for labels in (self.labels, self.nodes.table["guess"]):
                labels += labels >= place

    def encoded(self, columns: Columns, size: int) -> Floats:
        """A batch as `cells[column, row]`, after making room for what is new in it."""
        places = {name: place for place, name in enumerate(self.schema.names)}
        places = {n: places[n] if n in places else self.schema.admit(n) for n in columns}
        if extra := len(self.schema.features) - len(self.cells):
            self.cells = np.vstack([self.cells, np.full((extra, WINDOW), nan)])
            self._reserve(2, len(self.cells))
        cells = np.full((len(self.cells), size), nan)
        for name, column in columns.items():
            feature = self.schema.features[place := places[name]]
            if feature.kind != column.kind:
                if column.is_empty.all():
                    continue
                if feature.kind:
                    self._retype(place)
                feature.kind = column.kind
            cells[place] = feature.encoded(column)
        return cells

    def _retype(self, column: int) -> None:
        """A column of numbers has turned out to hold categories, so its tests are void."""
        feature = self.schema.features[column]
        feature.become_text(self.cells[column])
        while tests := [b.parent for b in self.nodes.branches if b.seen.column == feature.name]:
            self._regrow(tests[0], self.since)
        self._recount([column])

    def add(self, cells: Floats, labels: Indices, policy: Policy) -> None:
        """Take in a batch, with the looks that fall within it."""
        if self.is_due:  # the last one failed
            self.look(policy)
        while len(labels):
            size = self.next_look - self.seen
            leaves = self.nodes.route(cells[:, :size])
            errors = (self.nodes.table["guess"][leaves] != labels[:size]).cumsum()
            size = min(int(errors.searchsorted(self.patience)) + 1, len(leaves))
            np.add.at(self.nodes.counts, (leaves[:size], labels[:size]), 1)
            self.seen, self.patience = self.seen + size, self.patience - int(errors[size - 1])
            at = self.recent(self.seen - size)
            self.cells[:, at], self.labels[at] = cells[:, :size], labels[:size]
            self.reached[at], cells, labels = leaves[:size], cells[:, size:], labels[size:]
            if self.is_due:
                self.look(policy)

    def add_row(self, cells: list[float], label: int) -> None:
        """`add`, for one row, and without the look that may then be due."""
        at, leaf = self.seen % WINDOW, self.nodes.leaf_of(cells)
        self.cells[:, at], self.labels[at], self.reached[at] = cells, label, leaf
        self.nodes.counts[leaf, label] += 1
        self.patience -= self.nodes.table["guess"].item(leaf) != label
        self.seen += 1

    @property
    def is_due(self) -> bool:
        return self.seen >= self.next_look or self.patience <= 0

    def look(self, policy: Policy) -> None:
        """Count the new rows, regrow what has drifted, and split what can be split."""
        self.make_room(len(self.histograms), len(self.cells))
        rows, start = self.recent(self.looked), self.looked
        self._count(rows)
        self.looked = self.seen
        self._review()
        top = drifted(self.nodes, self._outcomes(rows), policy.bar) if policy.adapts else None
        if top is not None:
            self._regrow(self._with_room(top, policy), start)
            self.drifts, self.since = self.drifts + 1, start
        while self._grow(policy):
            pass
        self.nodes.table["guess"] = self.nodes.counts.argmax(axis=1)
        self._plan(policy)

    def _plan(self, policy: Policy) -> None:
        """The next look comes sooner while the concept is young, or after too many errors."""
        period, (rows, errors) = policy.grace_period, self.nodes.table["usual"][0].tolist()
        early = self.seen + max(self.seen - self.since, _SOONEST)
        self.next_look = min(early, (self.seen // period + 1) * period)
        expected = (self.next_look - self.seen) * (errors + 1) / (rows + 1)
        self.patience = int(expected + 2 * expected**0.5 + policy.bar) + 1

    def _outcomes(self, rows: Indices) -> Floats:
        """The rows at or below each node, and its errors on them before it had learned them."""
        leaves, size = self.reached[rows], len(self.nodes.table)
        is_wrong = self.nodes.table["guess"][leaves] != self.labels[rows]
        figures = [np.bincount(each, minlength=size) for each in (leaves, leaves[is_wrong])]
        return self.nodes.summed(np.array(figures, np.float64).T)

    def _review(self) -> None:
        """Judge all columns now and then, and at once any that has just begun to tell something."""
        if is_time := self.seen >= min(4 * self.reviewed, self.reviewed + _REVIEW):
            self.reviewed = self.seen
        rows, has_names = self.recent(), self.schema.has_names
        changed = [
            column
            for column, (f, cells) in enumerate(zip(self.schema.features, self.cells, strict=True))
            if (is_time or f.has_woken(cells)) and f.review(cells[rows], has_names)
        ]
        if changed:
            self._recount(changed)

    def _recount(self, columns: list[int]) -> None:
        self.histograms[:, :, columns] = 0
        self._count(self._counted(self.since), columns)

    def _counted(self, start: int) -> Indices:
        rows = self.recent(start)
        return rows[: max(len(rows) - (self.seen - self.looked), 0)]

    def _count(self, rows: Indices, only: list[int] | None = None) -> None:
        """Add `rows` to the histograms of their leaves, for all columns or `only` some."""
        table, leaves = self.nodes.table, self.reached[rows]
        if only is None:
            table["rows"] += np.bincount(leaves, minlength=len(table))
        columns = only or range(len(self.cells))
        bins = self._bins(rows, columns)
        self._reserve(3, int(bins.max(initial=0)) + 1)
        _, slots, width, depth = self.histograms.shape
        bins += (self.labels[rows] * slots + table["slot"][leaves]) * (width * depth)
        bins += np.array(columns)[:, None] * depth
        self.histograms = np.ascontiguousarray(self.histograms)
        np.add.at(self.histograms.ravel(), bins.ravel(), 1.0)

    def _bins(self, rows: Indices, columns: Sequence[int]) -> Indices:
        features, cells = self.schema.features, self.cells.take(rows, axis=1)
        return np.array([features[j].binned(cells[j]) for j in columns], np.intp)

    def _reserve(self, axis: int, size: int) -> None:
        if size > (shape := self.histograms.shape)[axis]:
            grown = np.zeros((*shape[:axis], size, *shape[axis + 1 :]))
            grown[tuple(map(slice, shape))] = self.histograms
            self.histograms = grown

    def _most_leaves(self, policy: Policy) -> int:
        return min(policy.max_leaves, MAX_COUNTS // self.histograms[:, 0].size)

    def _grow(self, policy: Policy) -> bool:
        """Split the leaves that are ready. Their children learn from the rows that are kept."""
        nodes, leaves, most = self.nodes, self.nodes.leaves(), self._most_leaves(policy)
        if (room := most - len(leaves)) <= 0:
            return False
        parted = 0
        for leaf, split in islice(self._splits(self._ready(leaves, policy), policy.bar), room):
            counts = self.histograms[:, nodes.table["slot"][leaf]]
            nodes.split(leaf, split, self.schema.features[split.column], counts[:, split.column])
            counts[:], parted = 0, parted + 1
        if parted:
            self._reserve(1, min(1 << (len(leaves) + parted).bit_length(), most))
            before, self.reached = self.reached, self.reached.copy()
            moved = np.flatnonzero(nodes.table["child"][before] != before)
            self.reached[moved] = nodes.route(self.cells.take(moved, axis=1), before[moved])
            rows = self.recent(self.since)
            self._count(rows[self.reached[rows] != before[rows]])
        return bool(parted)

    def _splits(self, leaves: Indices, bar: float) -> Iterator[tuple[int, Split]]:
        is_text = np.array([feature.kind == "text" for feature in self.schema.features])
        step = max(_AT_ONCE // self.histograms[:, 0].size, 1)
        for some in (leaves[start : start + step] for start in range(0, len(leaves), step)):
            counts = self.histograms.take(self.nodes.table["slot"][some], axis=1)
            found = best_splits(counts, is_text, bar)
            for place, leaf in enumerate(some.tolist()):
                if split := found.get(place) or self._paired(leaf, counts[:, place], is_text, bar):
                    yield leaf, split

    def _paired(
        self, leaf: int, counts: Floats, is_text: NDArray[np.bool_], bar: float
    ) -> Split | None:
        """Of many columns, each try draws some."""
        if self.nodes.table["rows"][leaf] < min(_STALLED, (self.seen - self.since) / 2):
            return None
        rows = self._counted(self.since)
        if len(rows := rows[self.reached[rows] == leaf]) <= 2 * bar:
            return None
        some = np.random.default_rng(self.seen).permutation(len(is_text))[:MOST_COLUMNS]
        bins, sizes = self._bins(rows, some.tolist()), counts.sum(axis=0)[some]
        split = paired_split(bins, self.labels[rows], sizes, is_text[some], bar)
        return split._replace(column=int(some[split.column])) if split else None

    def _ready(self, leaves: Indices, policy: Policy) -> Indices:
        """Those that have grown enough since their last try, and are mixed enough to pass."""
        table, counts = self.nodes.table, self.nodes.counts[leaves].T
        rows = table["rows"][leaves]
        mixture = entropies(counts.astype(np.float64)) * rows / np.maximum(counts.sum(axis=0), 1)
        is_ready = (rows >= table["due"][leaves]) & (mixture > policy.bar)
        ready: Indices = leaves[is_ready & (table["depth"][leaves] < policy.max_depth)]
        table["due"][ready] = table["rows"][ready] * _RETRY
        return ready

    def _with_room(self, top: int, policy: Policy) -> int:
        """`top` or, in a tree that is nearly full, the ancestor whose loss leaves room to grow."""
        most, nodes = self._most_leaves(policy), self.nodes
        while top and len(nodes.leaves()) - nodes.below(top).sum() // 2 > most * (1 - _SPARE):
            top = int(nodes.table["parent"][top])
        return top

    def _regrow(self, top: int, start: int) -> None:
        """Replace all below `top` with a leaf that knows only the rows from number `start` on."""
        self.reached = self.nodes.cut(top)[self.reached]
        table, leaves = self.nodes.table, self.nodes.leaves()
        kept = self.histograms.take(table["slot"][leaves], axis=1)
        kept[:, leaves == top] = 0
        self.histograms, table["slot"][leaves] = kept, np.arange(len(leaves))
        rows, counted = self.recent(start), self._counted(start)
        np.add.at(self.nodes.counts[top], self.labels[rows[self.reached[rows] == top]], 1)
        self._count(counted[self.reached[counted] == top])
        while top:  # its errors are no news to its ancestors
            top = table["parent"][top]
            table["lately"][top] = 0

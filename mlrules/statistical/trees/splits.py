"""Choosing the test at a node of a tree, from counts of its rows by bin and class."""

from itertools import pairwise
from math import log
from typing import NamedTuple

import numpy as np

from mlrules.language.errors import LimitError
from mlrules.statistical.bins import Bins
from mlrules.statistical.trees import kernels
from mlrules.statistical.trees.kernels import Array
from mlrules.statistical.trees.nodes import entropy

_MAX_COUNTS = 10_000_000
_LEADERS = 3  # Categories are lined up by their share of each of so many commonest classes.
_TOLL = log(2)  # Each further category doubles the ways to group them.
_PASSES = 8  # About how many steps growing takes for each cell of a small table.


class Split(NamedTuple):
    """`groups` has the codes of `column` that were seen in each branch.

    `chance_gain` is about the `gain` that the best such split would have if labels were random.
    """

    column: int
    groups: list[Array]
    gain: float
    chance_gain: float

    @property
    def surplus(self) -> float:
        return self.gain - self.chance_gain


class Splitter:
    """`weights` has one for each class, and every branch gets at least `least` rows."""

    def __init__(
        self, bins: Bins, labels: Array, weights: Array, *, by_ratio: bool, least: int
    ) -> None:
        self.labels, self.weights, self.least = labels.astype(np.int32), weights, least
        self._by_ratio, self._is_weighted = by_ratio, bool((weights != 1).any())
        self._by_column, self._by_row = bins.codes, np.ascontiguousarray(bins.codes.T)
        self._is_ordered = np.array(bins.is_ordered, bool)
        self._starts = np.cumsum([0, *(int(size) + 2 for size in bins.sizes)])
        self._sizes = np.zeros(self._starts[-1], np.int64)
        if len(self._sizes) * len(weights) > _MAX_COUNTS:
            raise LimitError(
                f"{len(weights):,} classes by {len(self._sizes):,} ranges and categories "
                f"are more than the {_MAX_COUNTS:,} counts that a tree can keep",
                "use fewer classes or columns",
            )
        self._lines = np.zeros((len(bins.codes) * max(2, _LEADERS), 2 + 256), np.int64)
        self._ratings = np.zeros((len(self._lines), 3))
        steps = _PASSES * (bins.codes.size + 8 * len(self._sizes) * len(weights))
        self._count_rows = kernels.count_rows.sized(steps)
        self._sort_rows = kernels.sort_rows.sized(steps)
        self._line_up = kernels.line_up.sized(steps)
        self._rate_cuts = kernels.rate_cuts.sized(steps)
        self._choose_line = kernels.choose_line.sized(steps)

    def count(self, rows: Array) -> Array:
        counts = np.zeros((len(self._sizes), len(self.weights)), np.int32)
        self._count_rows(self._by_row, self.labels, rows, self._starts, counts)
        return counts

    def best(self, counts: Array, totals: Array, is_multiway: bool) -> Split | None:
        """Categories are parted in two groups, or if `is_multiway` get a branch each."""
        masses = totals * self.weights
        present = int(np.count_nonzero(masses))
        leaders = (-masses).argsort(kind="stable")
        leaders = leaders[: 1 if is_multiway or present == 2 else min(present, _LEADERS)]
        sizes, is_ordered = self._sizes, self._is_ordered
        written = self._line_up(counts, self._starts, is_ordered, leaders, sizes, self._lines)
        lines, ratings = self._lines[:written], self._ratings[:written]
        self._rate_cuts(counts, sizes, lines, totals, self.weights, self.least, ratings)
        fans = self._rate_fans(counts, lines, ratings) if is_multiway else {}
        before, each = entropy(masses.tolist()), 0.0 if is_multiway else _TOLL
        unit = self._unit(masses)
        choice = lines, ratings, is_ordered, before, self._by_ratio, each, unit
        number, toll = self._choose_line(*choice)
        if number < 0:
            return None
        column, length = lines[number, :2].tolist()
        start, cut = self._starts[column], int(ratings[number, 2])
        codes = lines[number, 2 : 2 + length] - start
        groups = [fan - start for fan in fans.get(number, ())] or [codes[:cut], codes[cut:]]
        chance_gain = toll + log(len(is_ordered)) + (len(groups) - 1) * (present - 1) / 2
        return Split(column, groups, (before - float(ratings[number, 0])) / unit, chance_gain)

    def _unit(self, masses: Array) -> float:
        """The weighted gain that is one nat of evidence: a heavy row is still one witness."""
        if not self._is_weighted:
            return 1.0
        pairs = [(m, w) for m, w in zip(masses.tolist(), self.weights.tolist(), strict=True) if m]
        total = sum(mass for mass, _ in pairs)
        spread = sum(weight * (total - mass) for mass, weight in pairs)
        return float(spread / total / (len(pairs) - 1)) if spread else 1.0

    def part(self, rows: Array, counts: Array, split: Split) -> tuple[Array, list[Array]]:
        """Each branch's rows by class, and the rows, as slices of `rows`, which is reordered."""
        start, end = self._starts[split.column : split.column + 2]
        return self._part(rows, counts[start:end], split)

    def repeat(self, split: Split, rows: Array) -> tuple[Split, Array, list[Array]]:
        """The same test on more rows, and how it parts them."""
        start, end = self._starts[split.column : split.column + 2]
        counts = np.zeros((end - start, len(self.weights)), np.int32)
        codes = self._by_column[split.column][:, None]
        self._count_rows(codes, self.labels, rows, self._starts, counts)
        split = split._replace(groups=self._extended(split, counts))
        totals, parts = self._part(rows, counts, split)
        masses = totals * self.weights
        gain = entropy(masses.sum(axis=0).tolist()) - sum(map(entropy, masses.tolist()))
        return split._replace(gain=gain / self._unit(masses.sum(axis=0))), totals, parts

    def _extended(self, split: Split, counts: Array) -> list[Array]:
        """A new number joins the group of the nearest one, and any other code the largest."""
        sizes, empty = counts.sum(axis=1), len(counts) - 2
        branches = np.full(len(counts), np.argmax([sizes[group].sum() for group in split.groups]))
        if self._is_ordered[split.column]:
            lows, highs = (group[group != empty] for group in split.groups)
            if len(lows) and len(highs):
                branches[:empty] = np.arange(empty) > (lows.max() + highs.min() - 1) // 2
            else:
                branches[:empty] = len(highs) > 0
        for number, group in enumerate(split.groups):
            branches[group] = number
        branches[sizes == 0] = -1
        return [(branches == number).nonzero()[0] for number in range(len(split.groups))]

    def mass_and_errors(self, totals: Array) -> tuple[float, float]:
        """The weight of some rows, and of those that are not of their heaviest class."""
        masses = (totals * self.weights).tolist()
        return sum(masses), sum(masses) - max(masses)

    def _part(self, rows: Array, counts: Array, split: Split) -> tuple[Array, list[Array]]:
        branches = np.zeros(len(counts), np.uint8)
        for number, group in enumerate(split.groups[1:], 1):
            branches[group] = number
        totals = np.zeros((len(split.groups), len(self.weights)), np.int64)
        places = self._sort_rows(self._by_column[split.column], rows, counts, branches, totals)
        return totals, [rows[start:end] for start, end in pairwise([0, *places.tolist()])]

    def _rate_fans(self, counts: Array, lines: Array, ratings: Array) -> dict[int, list[Array]]:
        """Rate a branch for each category instead. Too small a one joins the largest."""
        fans = {}
        for number, (column, length) in enumerate(lines[:, :2].tolist()):
            if self._is_ordered[column] or length == 2:
                continue
            bins = sorted(lines[number, 2 : 2 + length].tolist())
            largest = max(bins, key=self._sizes.__getitem__)
            small = [bin for bin in bins if self._sizes[bin] < self.least]
            groups = [[bin] + small * (bin == largest) for bin in bins if bin not in small]
            masses = [(counts[group].sum(0) * self.weights).tolist() for group in groups]
            spread = entropy([sum(mass) for mass in masses])
            ratings[number] = sum(map(entropy, masses)), spread, spread > 0
            fans[number] = [*map(np.array, groups)]
        return fans

"""Finding the test that best tells some rows from others, in all columns at once."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.statistical.rule_lists.rows import OR_EMPTY, Examples, Rows, Test, positions

Merit = Callable[[Floats, Floats, Floats], Floats]
"""The worth of tests, from the wanted and the unwanted weight that they pass, and their bits."""

_SAMPLE = 1500
_MOST_NAMED = 6
_FORMS = _UP_TO, _UP_TO_OR_EMPTY, _ONLY = range(3)


class Scanner:
    """Counts rows in a slot for each code of each column, with categories lined up by promise.

    A test passes a column's slots up to one, those and the empty cells, or only one; or the rest.
    """

    def __init__(self, examples: Examples) -> None:
        self._examples = examples
        sizes = np.array([len(codes) for codes in examples.present])
        self._column = np.repeat(np.arange(len(sizes)), sizes)
        self._last = np.repeat(np.cumsum(sizes) - 1, sizes)
        self._first = self._last + 1 - sizes[self._column]
        self._code = np.concatenate(examples.present)
        self._cell = self._column * 256 + self._code
        self._offsets = np.arange(len(sizes)) * 256
        self._by_row = np.ascontiguousarray(examples.codes.T)
        is_ordered = np.asarray(examples.bins.is_ordered)[self._column]
        self._categories = np.flatnonzero(~is_ordered)
        bits = np.concatenate([self._prices(j) for j in range(len(sizes))], axis=1).ravel()
        self._allowed = np.flatnonzero(np.isfinite(bits))
        self._allowed_bits = bits[self._allowed]
        forms, places = np.divmod(self._allowed, len(self._code))
        self._ends = np.cumsum(sizes) - 1
        self._sources = places + len(self._code) * (forms % len(_FORMS) == _ONLY)
        self._with_empty = np.flatnonzero(forms % len(_FORMS) == _UP_TO_OR_EMPTY)
        self._empties = self._last[places[self._with_empty]]
        self._opposite_columns = self._column[places[forms >= len(_FORMS)]]

    def best(
        self, wanted: Rows, unwanted: Rows, merit: Merit, is_exact: bool = False
    ) -> Test | None:
        """The column is chosen on a sample; if it `is_exact`, the test is then set on all rows."""
        test = self._best(np.array([self._sampled(wanted), self._sampled(unwanted)]), merit)
        if test and is_exact and max(wanted.bit_count(), unwanted.bit_count()) > _SAMPLE:
            counts = np.array([self._counted(rows, test.column) for rows in (wanted, unwanted)])
            return self._best(counts, merit)
        return test

    def _prices(self, column: int) -> Floats:
        """The bits of each form, and then of each opposite, at each place in the column's line."""
        examples, codes = self._examples, self._examples.present[column]
        size, empty = len(codes), examples.bins.sizes[column]
        bits = np.full((2, len(_FORMS), size), np.inf)
        if examples.bins.is_ordered[column]:
            bound, has_empty = examples.bound_bits(column), bool(codes[-1] == empty)
            cuts = slice(0, max(size - 1 - has_empty, 0))
            bits[:, _UP_TO, cuts] = [[bound], [bound + OR_EMPTY * has_empty]]
            if has_empty:
                bits[:, _UP_TO_OR_EMPTY, cuts] = [[bound + OR_EMPTY], [bound]]
                bits[:, _ONLY, -1] = bound
        elif size > 1:
            bits[:, _ONLY] = examples.set_bits(column, 1)
            for named in range(2, min(_MOST_NAMED, size // 2) + 1):
                bits[0, _UP_TO, [named - 1, size - named - 1]] = examples.set_bits(column, named)
        return bits.reshape(-1, size)

    def _sampled(self, rows: Rows) -> Floats:
        examples, count = self._examples, rows.bit_count()
        if count > _SAMPLE:
            rows &= (1 << examples.size * _SAMPLE // count) - 1
        chosen, width = positions(rows), len(self._offsets)
        cells = (self._by_row.take(chosen, axis=0) + self._offsets).ravel()
        weights = examples.weights[chosen].repeat(width) if examples.is_weighted else None
        counts: Floats = np.bincount(cells, weights, width * 256)[self._cell].astype(np.float64)
        return counts * (count / max(len(chosen), 1))

    def _counted(self, rows: Rows, column: int) -> Floats:
        examples, chosen = self._examples, positions(rows)
        weights = examples.weights[chosen] if examples.is_weighted else None
        counts = np.bincount(examples.codes[column].take(chosen), weights, 256)
        return np.where(self._column == column, counts[self._code], 0.0)

    def _best(self, counts: Floats, merit: Merit) -> Test | None:
        line = self._line(counts)
        counts = counts.take(line, axis=1)
        (wanted, unwanted), totals = self._passed(counts)
        worth = merit(wanted, unwanted, self._allowed_bits)
        is_idle = (unwanted > totals[1].max() - 1e-9) & (unwanted > 0)
        worth[(wanted < 1e-9) | is_idle] = -np.inf
        if not len(worth) or worth[best := worth.argmax()] == -np.inf:
            return None
        form, place = divmod(int(self._allowed[best]), len(line))
        return self._test(form, place, line, counts)

    def _passed(self, counts: Floats) -> tuple[Floats, Floats]:
        """The weight that each allowed test passes, and that in each column."""
        up_to = counts.cumsum(axis=1)
        up_to -= (up_to - counts).take(self._first, axis=1)
        totals = up_to.take(self._ends, axis=1)
        passed = np.concatenate([up_to, counts], axis=1).take(self._sources, axis=1)
        if len(self._empties):
            passed[:, self._with_empty] += counts.take(self._empties, axis=1)
        opposites = passed[:, len(self._sources) - len(self._opposite_columns) :]
        np.subtract(totals.take(self._opposite_columns, axis=1), opposites, out=opposites)
        return np.maximum(passed, 0, out=passed), totals

    def _line(self, counts: Floats) -> NDArray[np.intp]:
        """The slots in order. Categories of which little is known stand in the middle."""
        line, slots = np.arange(counts.shape[1]), self._categories
        wanted, unwanted = counts.take(slots, axis=1)
        usual = counts[0].sum() / max(counts.sum(), 1e-9)
        promise = (wanted + usual) / (wanted + unwanted + 1)
        line[slots] = slots[np.argsort(2 * self._column[slots] - promise, kind="stable")]
        return line

    def _test(self, form: int, place: int, line: NDArray[np.intp], counts: Floats) -> Test:
        is_opposite, form = divmod(form, len(_FORMS))
        column, first, last = int(self._column[place]), self._first[place], self._last[place]
        if form != _ONLY and self._examples.bins.is_ordered[column]:
            place += _half_gap(counts[:, place + 1 : last])
        codes = set(self._code[line[place if form == _ONLY else first : place + 1]].tolist())
        if form == _UP_TO_OR_EMPTY:
            codes.add(int(self._code[last]))
        if is_opposite:
            codes ^= set(self._examples.present[column].tolist())
        return Test(column, frozenset(codes))


def _half_gap(counts: Floats) -> int:
    """Half the number of slots before the first that holds a row."""
    return int(counts.any(axis=0).argmax()) // 2 if counts.size else 0

"""Between the columns of a table and the totals of concepts."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Indices
from mlrules.fitting.column import Column, Columns, Kind
from mlrules.language.needs import Need
from mlrules.learner import saved
from mlrules.statistical.bins import MAX_BINS
from mlrules.statistical.concepts.growth import Reals, first_category, moments
from mlrules.statistical.concepts.tree import Hierarchy, Rows

_FARTHEST = 1e100  # so that squares stay finite


@saved
class Coding(NamedTuple):
    """`scales` has the kind, unit and origin of each column of numbers or dates, and `places`
    numbers the categories of the others. A column is in neither until it has had a value.
    """

    scales: dict[str, tuple[Kind, float, float]]
    places: dict[str, dict[str, int]]

    @property
    def names(self) -> list[str]:
        return [*self.places, *self.scales]

    @property
    def width(self) -> int:
        return first_category(len(self.scales)) + sum(map(len, self.places.values()))

    def needs(self) -> dict[str, Need]:
        texts = {name: Need("text", (*places,)) for name, places in self.places.items()}
        return texts | {name: Need(kind) for name, (kind, _, _) in self.scales.items()}

    def slots(self, name: str) -> dict[str, int]:
        """Where the count of each of a column's categories is, among a concept's totals."""
        start = first_category(len(self.scales))
        return {value: start + place for value, place in self.places[name].items()}

    def extended(self, columns: Columns) -> "Coding":
        """With the new categories of `columns`, commonest first, and their first numbers."""
        scales, places = dict(self.scales), {name: dict(old) for name, old in self.places.items()}
        count = sum(map(len, places.values()))
        for name, column in columns.items():
            if name in scales or column.is_empty.all():
                continue
            if column.kind != "text":
                cells = np.sort(column.numbers[~column.is_empty])
                unit = float(abs(cells).max()) or 1.0
                scales[name] = column.kind, unit, float(cells[len(cells) // 2]) / unit
                continue
            known, counts = places.setdefault(name, {}), column.counts
            for code in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
                if len(known) < MAX_BINS and column.values[code] not in known:
                    known[column.values[code]], count = count, count + 1
        return Coding(scales, places)

    def widened(self, totals: Reals, earlier: "Coding") -> Reals:
        """The `totals` of an `earlier` coding, with zeros for what is new."""
        old, new = first_category(len(earlier.scales)), first_category(len(self.scales))
        wider = np.zeros((len(totals), self.width))
        wider[:, :old], wider[:, new : new + earlier.width - old] = np.hsplit(totals, [old])
        return wider

    def rows(self, columns: Columns, size: int) -> Rows:
        """An unknown category is an empty cell, as are all cells of a column that is not given."""
        slots = np.full((size, len(self.places)), -1, np.int32)
        numbers = np.full((size, len(self.scales)), np.nan)
        for j, name in enumerate(self.places):
            if column := columns.get(name):
                known = self.slots(name)
                lookup = [*(known.get(value, -1) for value in column.values), -1]
                slots[:, j] = np.array(lookup)[column.codes]
        with np.errstate(over="ignore"):
            for j, (name, (_, unit, origin)) in enumerate(self.scales.items()):
                if column := columns.get(name):
                    numbers[:, j] = column.numbers.astype(np.float64) / unit - origin
        return Rows(slots, numbers.clip(-_FARTHEST, _FARTHEST))

    def typical(self, totals: Reals, generator: np.random.Generator) -> Columns:
        """A made-up row for each of some concepts, with its means and a draw of its categories."""
        columns, sizes = {}, totals[:, 0]
        for name, places in self.places.items():
            codes = drawn(totals[:, [*self.slots(name).values()]], sizes, generator)
            columns[name] = Column("text", codes=codes.astype(np.int32), values=(*places,))
        for j, (name, (kind, unit, origin)) in enumerate(self.scales.items()):
            counts, sums = totals[:, first_category(j) :][:, :2].T
            means = (sums / np.maximum(counts, 1) + origin) * unit
            cells = np.array([float(f"{mean:.13g}") for mean in means.tolist()])
            cells[drawn(counts[:, np.newaxis], sizes, generator) < 0] = np.nan
            columns[name] = Column(kind, cells.round() if kind == "date" else cells)
        return columns

    def spread(self, totals: Reals, name: str) -> tuple[float, float]:
        """The mean and standard deviation of a column in one concept, in the table's units."""
        _, unit, origin = self.scales[name]
        j = [*self.scales].index(name)
        count, mean, variance = (each[j] for each in moments(totals, len(self.scales)))
        return (mean + origin) * unit if count else np.nan, variance**0.5 * unit

    def guesses(self, tree: Hierarchy, name: str) -> NDArray[Any]:
        """For each concept, the likeliest category of a column, or its expected number or date."""
        if name in self.places:
            counts = tree.totals[:, [*self.slots(name).values()]]
            likeliest = tree.expected(counts, counts.sum(axis=1)).argmax(axis=1)
            return np.asarray(np.array([*self.places[name]], object)[likeliest])
        kind, unit, origin = self.scales[name]
        slot = first_category([*self.scales].index(name))
        means = tree.expected(tree.totals[:, [slot + 1]], tree.totals[:, slot])[:, 0]
        numbers = (means + origin) * unit
        return numbers.round().astype("datetime64[D]") if kind == "date" else numbers


def noise_of(root: Reals, rows: Rows, acuity: float) -> Reals:
    """(`acuity` × each column's standard deviation)², over the rows of `root` and the new ones."""
    totals, width = root.copy(), rows.numbers.shape[1]
    powers = [~np.isnan(rows.numbers), rows.numbers, rows.numbers**2]
    totals[1 : first_category(width)] += np.array([np.nansum(p, axis=0) for p in powers]).T.ravel()
    noise = acuity**2 * moments(totals, width)[2]
    return np.where(noise > 0, noise, 1.0)


def drawn(counts: Reals, sizes: Reals, generator: np.random.Generator) -> Indices:
    """A place in each row of `counts`, by its share of `sizes`, or -1 for the share left over."""
    marks = generator.random(len(sizes)) * sizes
    places = (counts.cumsum(axis=1) <= marks[:, np.newaxis]).sum(axis=1)
    return np.where(places < counts.shape[1], places, -1)


def stacked(first: Columns, count: int, then: Columns) -> Columns:
    """The `count` rows of `first`, and those of `then` below them."""
    columns = {}
    for name, new in then.items():
        old = first[name] if name in first else empty_column(new.kind, count)
        if new.kind == "text":
            codes = np.where(new.codes < 0, -1, new.codes + len(old.values))
            codes, values = np.append(old.codes, codes), old.values + new.values
            columns[name] = Column("text", codes=codes, values=values).respelt(str)
        else:
            columns[name] = Column(new.kind, np.append(old.numbers, new.numbers))
    return columns


def empty_column(kind: Kind, size: int) -> Column:
    if kind == "text":
        return Column(kind, codes=np.full(size, -1, np.int32))
    return Column(kind, np.full(size, np.nan, np.float32))  # stacking keeps the other's precision

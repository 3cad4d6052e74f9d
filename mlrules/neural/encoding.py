"""How the columns of a table become the inputs of a network."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, Self
from unicodedata import normalize

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mlrules.fitting.arrays import Floats, surely_finite
from mlrules.fitting.columns import Column, Columns
from mlrules.language.errors import InputError, LimitError
from mlrules.language.needs import Need

Scaling = Literal["standard", "unit"] | None

MAX_CATEGORIES = 200
MAX_CELLS = 1_000_000_000
_FEW_NUMBERS = 10
_BLOCK_BYTES = 400_000
_FIGURE = re.compile(r"[-+]?[0-9]{1,300}(\.[0-9]*)?")
_BOOLEAN = ("false", "true")


@dataclass(frozen=True)
class Encoding:
    """Input `i` is `(value − centre[i]) / spread[i]`, and an empty cell has the value `fill[i]`.

    Each of `columns` is its name, whether it gives a number, and the categories that give a 0 or 1
    each. A network that was fitted on an array has no `columns`.
    """

    columns: list[tuple[str, bool, tuple[str, ...]]]
    fill: Floats
    centre: Floats
    spread: Floats
    dates: tuple[str, ...] = ()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Encoding):
            return NotImplemented
        ours, theirs = (np.stack([each.fill, each.centre, each.spread]) for each in (self, other))
        return self.columns == other.columns and np.array_equal(ours, theirs)

    @classmethod
    def learn(cls, data: "Columns | NDArray[Any]", scaling: Scaling) -> tuple[Self, NDArray[Any]]:
        """The encoding, and the values that it was learned from."""
        columns = [] if isinstance(data, np.ndarray) else _layout(data)
        values = _values(data, columns)
        low, high, fill = _summary(values)
        is_empty = np.isnan(low)
        low, high = np.where(is_empty, 0, low), np.where(is_empty, 0, high)
        for index in np.flatnonzero(np.isnan(fill)):
            fill[index] = 0 if is_empty[index] else np.nanmean(values[:, index], dtype=np.float64)
        centre, spread = np.zeros(len(fill)), np.ones(len(fill))
        least, span = -1 if scaling == "standard" else 0, high - low
        is_rare_pixel = (low == 0) & (high >= 1 / 256) & (fill < high / 10)
        is_ready = (low >= least) & (high <= 1) & ((span == 0) | (span >= 0.5) | is_rare_pixel)
        if scaling and (rest := np.flatnonzero(~is_ready)).size:
            if scaling == "standard":
                centre[rest], spread[rest] = fill[rest], _deviation(values[:, rest], fill[rest])
            else:
                centre[rest], spread[rest] = low[rest], span[rest]
            spread[span == 0] = 1
        named = {} if isinstance(data, np.ndarray) else data
        dates = tuple(name for name, column in named.items() if column.kind == "date")
        return cls(columns, fill, centre, spread, dates), values

    @property
    def needs(self) -> dict[str, Need]:
        """How each column of new rows is to be read."""
        return {name: Need("date" if name in self.dates else "any") for name, _, _ in self.columns}

    @property
    def names(self) -> list[str]:
        """One for each input, such as `age` or `colour=red`."""
        return [
            each
            for name, is_number, categories in self.columns
            for each in [*[name] * is_number, *(f"{name}={value}" for value in categories)]
        ] or [f"x{index + 1}" for index in range(len(self.fill))]

    def values(self, data: "Columns | NDArray[Any]") -> NDArray[Any]:
        if not isinstance(data, np.ndarray):
            for fault in self.faults(data).values():
                raise InputError(fault)
        return _values(data, self.columns)

    def faults(self, data: Columns) -> dict[int, str]:
        """For each row that has a new word where a number belongs, its error."""
        found = {}
        for name, is_number, words in self.columns or [(name, True, ()) for name in data]:
            if is_number and (column := _folded(data[name])).kind == "text":
                for row in np.flatnonzero(np.isnan(figures(column)) & ~column.is_empty).tolist():
                    if (word := column.cell(row)) not in words:
                        where = column.locate(row)
                        found[row] = f"{where}: {name} must be a number, not {word!r:.80}"
        return found

    def inputs(self, values: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
        """`values`, filled and scaled. The result may be the caller's array: do not change it."""
        if not surely_finite(values):
            values = np.where(np.isnan(values), self.fill, values)
        if self.centre.any() or (self.spread != 1).any():
            values = values - self.centre
            values /= self.spread
        return np.ascontiguousarray(values, dtype)

    def restore(self, inputs: NDArray[Any]) -> Floats:
        """`inputs` in the units of the data."""
        return np.asarray(inputs * self.spread + self.centre)


def figures(column: Column) -> NDArray[Any]:
    """Each cell as a number, or NaN."""
    if column.kind != "text":
        return column.numbers
    numbers = [float(text) if _FIGURE.fullmatch(text) else np.nan for text in column.values]
    return np.array([*numbers, np.nan])[column.codes]


def _folded(column: Column) -> Column:
    is_text = column.kind == "text"
    return column.respelt(lambda text: normalize("NFKC", text).casefold()) if is_text else column


def _as_text(column: Column) -> Column:
    if column.kind == "text":
        return _folded(column)
    return Column.of_texts(None if n != n else f"{n:.15g}" for n in column.numbers.tolist())


def _summary(values: NDArray[Any]) -> tuple[Floats, Floats, Floats]:
    """Each column's least, greatest and mean value, by blocks that stay in the cache."""
    blocks = np.array_split(values, min(len(values), values.nbytes // _BLOCK_BYTES + 1))
    lows, highs, sums = np.array(
        [(np.fmin.reduce(b), np.fmax.reduce(b), np.ones(len(b), b.dtype) @ b) for b in blocks],
        np.float64,
    ).swapaxes(0, 1)
    return np.fmin.reduce(lows), np.fmax.reduce(highs), sums.sum(axis=0) / len(values)


def _deviation(values: NDArray[Any], means: Floats) -> Floats:
    """An empty cell counts as the mean that it will be filled with."""
    gaps = values - means
    gaps[np.isnan(gaps)] = 0
    return np.asarray(np.sqrt(np.einsum("ij,ij->j", gaps, gaps) / len(gaps)))


def _layout(data: Columns) -> list[tuple[str, bool, tuple[str, ...]]]:
    layout = [(name, *_roles(column)) for name, column in data.items() if not _is_id(name, column)]
    if not any(is_number or categories for _, is_number, categories in layout):
        raise InputError("the table has no column to learn from", "identifiers are left out")
    return [(name, is_number, some) for name, is_number, some in layout if is_number or some]


def _is_id(name: str, column: Column) -> bool:
    numbers = figures(column)
    return name == "id" or (
        name.endswith("_id") and len(set(numbers[numbers >= 0])) == len(numbers)
    )


def _truths() -> dict[str, int]:
    from mlrules.tables.keywords import FALSE, TRUE

    return dict.fromkeys(FALSE, 0) | dict.fromkeys(TRUE, 1)


def _are_truths(texts: Collection[str]) -> bool:
    """Letters may be codes, so f and n are not taken for two spellings of false."""
    truths = [*map(_truths().get, texts)]
    has_letter = any(len(text) == 1 and text.islower() for text in texts)
    return None not in truths and len(set(truths)) == 2 and not (has_letter and len(texts) > 2)


def _roles(column: Column) -> tuple[bool, tuple[str, ...]]:
    """Words among many numbers are categories beside them. Text that never repeats is a name."""
    if column.kind != "text":
        return True, ()
    column = _folded(column)
    is_word = np.isnan(numbers := figures(column))
    distinct = len(np.unique(numbers[~is_word]))
    is_number = distinct > min(_FEW_NUMBERS, max(3, len(is_word) // 2))
    found = (column.take(is_word) if is_number else column).counts.tolist()
    counts = +Counter(dict(zip(column.values, found, strict=True)))
    if not is_number and _are_truths(counts):
        return False, _BOOLEAN
    least = 2 if len(counts) > _FEW_NUMBERS and not is_number else 1
    common = (text for text, count in counts.most_common(MAX_CATEGORIES) if count >= least)
    return is_number, tuple(sorted(common))


def _values(
    data: "Columns | NDArray[Any]", layout: list[tuple[str, bool, tuple[str, ...]]]
) -> NDArray[Any]:
    if isinstance(data, np.ndarray):
        return data
    width = sum(is_number + len(categories) for _, is_number, categories in layout)
    count = len(next(iter(data.values())))
    if count * width > MAX_CELLS:
        raise LimitError(f"{count:,} rows of {width:,} inputs are over {MAX_CELLS:,} numbers")
    values, start = np.zeros((count, width)), 0
    for name, is_number, categories in layout:
        column = data[name]
        if is_number:
            values[:, start], start = figures(column), start + 1
        if categories:
            places = {text: place for place, text in enumerate(categories, start)}
            if categories == _BOOLEAN:
                places = {word: start + truth for word, truth in _truths().items()}
            column = _as_text(column)
            found = np.array([*(places.get(text, -1) for text in column.values), -1])[column.codes]
            values[rows := np.flatnonzero(found >= 0), found[rows]] = 1
            start += len(categories)
    return values

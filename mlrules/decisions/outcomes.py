"""The outcomes of one question for all rows, held as arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.language.terms import Value, flatten

Positions = NDArray[np.int64] | NDArray[np.bool_] | slice
Convert = Callable[[Value], Any]


@dataclass(frozen=True)
class Unknown:
    """`missing` names the empty cells that it depends on. There are none if no rule applies."""

    missing: tuple[str, ...] = ()


@dataclass(frozen=True)
class Failed:
    message: str


class Outcomes:
    """Row `i` has `values[codes[i]]`: a term, `Unknown` or `Failed`. Code 0 is `numbers[i]`."""

    def __init__(self, size: int, default: Value = Unknown()) -> None:
        self.codes = np.ones(size, np.int32)
        self.numbers = np.zeros(size)  # the system gives it memory only where it is written
        self.values: list[Value] = [None, default]
        self._known: dict[object, int] = {_key(default): 1}

    def put(self, rows: Positions, indices: NDArray[Any] | int, values: Sequence[Value]) -> None:
        """Give each of `rows` the value at its index."""
        codes = np.array([self._code(value) for value in values], np.int32)
        self.codes[rows] = codes[indices]
        if not codes.all():
            numbers = [0 if code else value for code, value in zip(codes, values, strict=True)]
            self.numbers[rows] = np.array(numbers, np.float64)[indices]

    def put_numbers(self, rows: Positions, numbers: NDArray[np.float64]) -> None:
        self.codes[rows], self.numbers[rows] = 0, numbers

    def adopt(self, other: "Outcomes", kind: Any, convert: Convert = lambda value: value) -> None:
        """Take over the values of `other` that are of this `kind`."""
        if (rows := other.having(kind)).any():
            values = [convert(v) if isinstance(v, kind) else self.values[1] for v in other.values]
            self.put(rows, other.codes[rows], values)

    def _code(self, value: Value) -> int:
        if type(value) in (int, float) and abs(value) < 2**53:
            return 0
        code = self._known.setdefault(_key(value), len(self.values))
        if code == len(self.values):
            self.values.append(value)
        return code

    def having(self, kind: Any) -> NDArray[np.bool_]:
        fits = np.array([isinstance(value, kind) for value in self.values])
        return fits[self.codes] if fits.any() else np.zeros(len(self.codes), np.bool_)

    def only(self, rows: Positions) -> "Outcomes":
        part = Outcomes(0)
        part.codes, part.numbers, part.values = self.codes[rows], self.numbers[rows], self.values
        return part

    def converted(self, convert: Convert) -> "Outcomes":
        """With `convert(value)` for each value other than a number."""
        result = self.only(slice(None))
        result.codes, result.values = self.codes.copy(), [None, *map(convert, self.values[1:])]
        result._known = {}
        return result

    def counts(self) -> list[tuple[Value, int]]:
        """The values that occur, with None for all numbers, and how many rows have each."""
        totals = np.bincount(self.codes, minlength=len(self.values)).tolist()
        return [pair for pair in zip(self.values, totals, strict=True) if pair[1]]

    def to_list(self, convert: Convert = lambda value: value) -> list[Any]:
        """`convert(value)` for each row, and each number as itself."""
        converted = [None, *map(convert, self.values[1:])]
        found = np.fromiter(converted, object, len(converted))[self.codes]
        if not self.codes.all():
            is_number = self.codes == 0
            is_whole = is_number & (self.numbers == np.floor(self.numbers))
            found[is_whole] = self.numbers[is_whole].astype(np.int64)
            found[is_number & ~is_whole] = self.numbers[is_number & ~is_whole]
        rows: list[Any] = found.tolist()
        if any(isinstance(value, list) for value in converted):  # each row gets its own
            return [list(value) if isinstance(value, list) else value for value in rows]
        return rows

    def differs(self, other: "Outcomes") -> NDArray[np.bool_]:
        """The rows that are decided otherwise. Unknowns are alike, and so are errors."""
        classes: dict[object, int] = {}
        ours, theirs = (
            np.array([classes.setdefault(_class(v), len(classes)) for v in each.values])[each.codes]
            for each in (self, other)
        )
        changed: NDArray[np.bool_] = ours != theirs
        changed |= (self.codes == 0) & (self.numbers != other.numbers)
        return changed


def _key(value: Value) -> object:
    return tuple(flatten(value)) if isinstance(value, list) else value


def _class(value: Value) -> object:
    if isinstance(value, list):
        return frozenset(map(_key, value))
    return type(value) if isinstance(value, Unknown | Failed) else value

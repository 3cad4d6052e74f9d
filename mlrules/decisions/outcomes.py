"""The outcomes of one question for all rows, held as arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.language.terms import Value, flatten

Positions = NDArray[np.int64] | slice


@dataclass(frozen=True)
class Unknown:
    """`missing` names the empty cells that it depends on. There are none if no rule applies."""

    missing: tuple[str, ...] = ()


@dataclass(frozen=True)
class Failed:
    message: str


class Outcomes:
    """Row `i` has `values[codes[i]]`: a term, `Unknown` or `Failed`. Code 0 is `numbers[i]`."""

    def __init__(self, size: int) -> None:
        self.codes = np.zeros(size, np.int32)
        self.numbers = np.zeros(size)  # the system gives it memory only where it is written
        self.values: list[Value] = [None]
        self._known: dict[object, int] = {}

    def put(self, rows: Positions, indices: NDArray[Any] | int, values: Sequence[Value]) -> None:
        """Give each of `rows` the value at its index."""
        codes = np.array([self._code(value) for value in values], np.int32)
        self.codes[rows] = codes[indices]
        if not codes.all():
            numbers = [0 if code else value for code, value in zip(codes, values, strict=True)]
            self.numbers[rows] = np.array(numbers, np.float64)[indices]

    def put_numbers(self, rows: Positions, numbers: NDArray[np.float64]) -> None:
        self.codes[rows], self.numbers[rows] = 0, numbers

    def _code(self, value: Value) -> int:
        if type(value) in (int, float) and abs(value) < 2**53:
            return 0
        code = self._known.setdefault(_key(value), len(self.values))
        if code == len(self.values):
            self.values.append(value)
        return code

    def only(self, rows: Positions) -> "Outcomes":
        part = Outcomes(0)
        part.codes, part.numbers, part.values = self.codes[rows], self.numbers[rows], self.values
        return part

    def counts(self) -> list[tuple[Value, int]]:
        """The values other than numbers, with how many rows have each."""
        totals = np.bincount(self.codes, minlength=len(self.values)).tolist()
        return [pair for pair in zip(self.values[1:], totals[1:], strict=True) if pair[1]]

    def mapped(self, convert: Callable[[Value], Any], number: Any = None) -> NDArray[np.object_]:
        """`convert(value)` for each row, or `number` where it has one."""
        converted = [number, *map(convert, self.values[1:])]
        return np.fromiter(converted, object, len(converted))[self.codes]

    def objects(self, convert: Callable[[Value], Any]) -> NDArray[np.object_]:
        """As `mapped`, with each number as itself."""
        found = self.mapped(convert)
        if not self.codes.all():
            is_number = self.codes == 0
            is_whole = is_number & (self.numbers == np.floor(self.numbers))
            found[is_whole] = self.numbers[is_whole].astype(np.int64)
            found[is_number & ~is_whole] = self.numbers[is_number & ~is_whole]
        return found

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

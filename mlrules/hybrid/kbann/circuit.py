"""A theory as a circuit: tests of a row's cells, and gates that count them."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from mlrules.fitting.arrays import Floats
from mlrules.fitting.column import Columns
from mlrules.language.errors import InputError, LimitError
from mlrules.language.statements import Clause
from mlrules.language.terms import Value
from mlrules.learner import saved

MAX_WEIGHTS, MAX_TRUTHS = 1_000_000, 100_000_000
UNKNOWN = 0.5
ABSENT = np.inf
"""A derived number that a row does not have, though none of its cells is empty."""

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "=<": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@saved
@dataclass(frozen=True)
class Test:
    """A cell is compared with `value`, is `in` it, is `missing`, or is a truth that `holds`.

    An empty cell leaves it unknown or, if it `is_guarded`, false. A threshold that can be trained
    has the number of its `place` in the theory, from 1.
    """

    column: str
    relation: str
    value: Any = None
    place: int = 0
    is_guarded: bool = False

    def truth(self, columns: Columns) -> Floats:
        column = columns[self.column]
        if self.relation == "missing":
            return column.is_empty.astype(np.float64)
        if self.relation in COMPARISONS:
            cells = column.numbers
            holds = COMPARISONS[self.relation](cells, self.value) & (cells != ABSENT)
        elif self.relation == "holds":
            holds = column.numbers == 1
        elif column.kind == "text":
            texts = {*map(str, self.value)}  # among words, a number is its text
            holds = np.array([*(each in texts for each in column.values), False])[column.codes]
        else:
            holds = np.isin(column.numbers, [v for v in self.value if not isinstance(v, str)])
        return np.where(column.is_empty, 0.0 if self.is_guarded else UNKNOWN, holds)

    def implies(self, other: "Test") -> bool:
        """Whether both are thresholds of one number, and this one is tighter."""
        if self.column != other.column or not {self.relation, other.relation} <= COMPARISONS.keys():
            return False
        return self.direction == other.direction and self.direction * (self.value - other.value) > 0

    def __str__(self) -> str:
        value = [*self.value] if self.relation == "in" else self.value
        return f"{self.column} {self.relation}" + ("" if value is None else f" {value}")

    @property
    def direction(self) -> int:
        """1 if large numbers pass this threshold, and -1 if small ones do."""
        return 1 if self.relation[0] == ">" else -1


Condition = tuple["Test | Gate", int]
"""A signal, with 1 if it must be true and -1 if it must be false."""


@dataclass(eq=False)
class Gate:
    """True if at `least` so many of its conditions hold.

    A `rule` is the body of `clause`, and a `group` a part of a body: training changes both.
    A `logic` gate joins the rules of a predicate, and stays. Rules call it by its `goal`.
    A `fixed` one is a rule that the theory marks so, or a part of it.
    """

    conditions: Sequence[Condition]
    least: int
    role: Literal["rule", "group", "logic", "fixed"]
    clause: Clause | None = None
    goal: Value = None
    depth: int = field(init=False)

    def __post_init__(self) -> None:
        below = (signal.depth for signal, _ in self.conditions if isinstance(signal, Gate))
        self.depth = 1 + max(below, default=0)

    def __str__(self) -> str:
        if self.clause:
            return f"a spare rule of {self.clause.head}" if self.is_spare else str(self.clause)
        return str(self.goal or f"{self.least} of {len(self.conditions)} conditions")

    @property
    def is_spare(self) -> bool:
        """Whether it is a rule that never applies, kept for training to fill."""
        return self.role == "rule" and not self.conditions and self.least > 0


class Circuit:
    """Signals are numbered: the tests, and then the gates, lowest first. Gate g is true where
    `signals @ weights[:, g] >= least[g]`. `outputs` has the gate of each class or, for a yes or a
    no, the one gate. `more` has the tests that only weak links come from.
    """

    def __init__(
        self, gates: Iterable[Gate], outputs: Sequence[Gate], more: Iterable[Test]
    ) -> None:
        self.gates = sorted(gates, key=lambda gate: gate.depth)
        used = (s for gate in self.gates for s, _ in gate.conditions if isinstance(s, Test))
        self.tests = [*dict.fromkeys([*used, *more])]
        if not self.tests:
            raise InputError("the rules test nothing, and no column of the table varies")
        self.signals: list[Test | Gate] = [*self.tests, *self.gates]
        if len(self.signals) * len(self.gates) > MAX_WEIGHTS:
            size = f"{len(self.tests):,} tests and {len(self.gates):,} units"
            raise LimitError(f"a network of {size} has over {MAX_WEIGHTS:,} weights")
        number = {signal: index for index, signal in enumerate(self.signals)}
        self.outputs = [number[gate] for gate in outputs]
        self.movable = [index for index, test in enumerate(self.tests) if test.place]
        self.weights = np.zeros((len(self.signals), len(self.gates)))
        self.least = np.array([gate.least for gate in self.gates], np.float64)
        for index, gate in enumerate(self.gates):
            for signal, sign in gate.conditions:
                self.weights[number[signal], index] += sign
                self.least[index] -= sign < 0

    def links(self) -> Any:
        """The mask of the weights that may change: a gate's own conditions and, for a rule, the
        fixed tests and the named predicates below it. A default rule stays as it is.
        """
        depths = np.array([s.depth if isinstance(s, Gate) else 0 for s in self.signals])
        is_shared = np.array(
            [s.goal is not None if isinstance(s, Gate) else not s.place for s in self.signals]
        )
        is_open = np.array([g.role == "rule" and g.least > 0 for g in self.gates])
        is_trained = np.array([gate.role in ("rule", "group") for gate in self.gates])
        weak = is_shared[:, None] & is_open & (depths[:, None] < depths[len(self.tests) :])
        return weak | (self.weights != 0) & is_trained

    def truths(self, columns: Columns, bounds: Iterable[float]) -> Floats:
        """A column for each test, with the movable thresholds at `bounds`."""
        if (rows := len(next(iter(columns.values())))) * len(self.tests) > MAX_TRUTHS:
            message = f"{len(self.tests):,} tests of {rows:,} rows are over {MAX_TRUTHS:,} truths"
            raise LimitError(message, "give fewer rows at a time, or fewer columns")
        return np.column_stack([test.truth(columns) for test in self.moved(bounds)])

    def moved(self, bounds: Iterable[float]) -> list[Test]:
        tests = [*self.tests]
        for index, bound in zip(self.movable, bounds, strict=True):
            tests[index] = replace(tests[index], value=bound)
        return tests

    @property
    def bounds(self) -> list[float]:
        """The movable thresholds, as the theory has them."""
        return [self.tests[index].value for index in self.movable]

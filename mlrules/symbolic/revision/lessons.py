"""What a revision learns from: the rows of a table, or relational examples."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.engine.engine import case_text
from mlrules.engine.session import Session
from mlrules.engine.wire import Raw, encode_rows
from mlrules.language.errors import InputError
from mlrules.language.terms import Term, Value, indicator
from mlrules.language.theory import Theory
from mlrules.symbolic.examples import examples_from, predicate_of, require_ground


@dataclass(frozen=True)
class Lesson:
    """Goals of `name`, as a list of values for each argument, and whether each should hold.

    `shown` has what a report calls each: a row's number or a goal. `cases` has one for each goal,
    or one for all. `rows` are keys with the cells of `columns`.
    """

    name: str
    arguments: Sequence[Sequence[Value]]
    signs: Sequence[bool]
    shown: Sequence[Any]
    cases: Sequence[Raw] = (Raw("[]"),)
    classes: Sequence[Value] = ()
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[Value]] = field(default=(), repr=False)

    @property
    def examples(self) -> Term:
        signs = Raw(str([*map(int, self.signs)]))
        return Term("examples", encode_rows(self.arguments), signs, self.cases)


class Goals:
    """Relational examples, in the order of their cases, and the `theory` that holds those."""

    NOUN = "examples"
    has_gaps = False

    def __init__(self, theory: Theory, X: Any, y: Any) -> None:
        self.theory, examples = examples_from(theory, X, y)
        if not examples:
            hint = "state some with @positive and @negative, or give a table or goals to fit"
            raise InputError("there is no example to revise the theory by", hint)
        self.target = predicate_of(examples)
        self._examples = sorted(examples, key=lambda example: example.case or "")
        self.shown = [example.goal for example in self._examples]
        require_ground(self.shown)
        self.usable = np.arange(len(examples))

    def lesson(self, positions: NDArray[np.intp]) -> Lesson:
        examples, known = [self._examples[at] for at in positions], dict.fromkeys(self.theory.cases)
        cases = [Raw(case_text(example.case, known)) for example in examples]
        goals = [example.goal for example in examples]
        arguments = [*zip(*(getattr(goal, "args", ()) for goal in goals), strict=True)]
        signs = [example.positive for example in examples]
        return Lesson(
            self.target[0], arguments, signs, goals, cases[:1] if len({*cases}) == 1 else cases
        )

    def marks(self, theory: Theory, timeout: float | None, trusted: bool) -> NDArray[np.bool_]:
        """Which examples `theory` decides as labelled."""
        found = verdicts(theory, self._examples, self.target, timeout, trusted)
        return np.array([own == e.positive for own, e in zip(found, self._examples, strict=True)])


def verdicts(
    theory: Theory, X: Any, target: tuple[str, int], timeout: float | None, trusted: bool
) -> list[bool | None]:
    """Whether each goal of `X` holds. It is None after an empty cell, an error or a loop."""
    theory, examples = examples_from(theory, X)
    places: dict[str | None, list[int]] = {}
    for place, example in enumerate(examples):
        if indicator(example.goal) != target:
            raise InputError("{} is not a goal of {}/{}".format(example.goal, *target))
        places.setdefault(example.case, []).append(place)
    known, rows = dict.fromkeys(theory.cases), [getattr(e.goal, "args", ()) for e in examples]
    groups = [
        Term("holds", Raw(case_text(case, known)), encode_rows([rows[place] for place in own]))
        for case, own in places.items()
    ]
    with Session(theory, timeout, trusted=trusted) as session:
        results = session.service("verification", Term("predictions", target[0], groups))
    found = dict(zip(chain(*places.values()), chain(*results), strict=True))
    return [None if found[place] == [] else bool(found[place]) for place in range(len(examples))]

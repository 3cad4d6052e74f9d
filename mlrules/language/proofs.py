"""Proof trees, as plain data."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from mlrules.language.errors import Source
from mlrules.language.statements import Clause
from mlrules.language.terms import Value

Row = tuple[int, Value, str, Clause | None, Source | None]


@dataclass(eq=False, slots=True)
class Step:
    """A goal and how it holds. `kind` is "rule", "fact", "builtin" or "negation"; "operational"
    for a leaf of a generalized proof; or "opaque" where no single clause accounts for the goal.
    """

    goal: Value
    kind: str
    clause: Clause | None = None
    source: Source | None = None
    children: "list[Step]" = field(default_factory=list, repr=False)

    def walk(self) -> Iterator[tuple[int, "Step"]]:
        """This step and all below it, each with its depth, in reading order."""
        pending = [(0, self)]
        while pending:
            depth, step = pending.pop()
            yield depth, step
            pending += [(depth + 1, child) for child in reversed(step.children)]

    def rows(self) -> list[Row]:
        """The tree as a flat list, so that storing it does not recurse."""
        return [(depth, s.goal, s.kind, s.clause, s.source) for depth, s in self.walk()]

    @staticmethod
    def from_rows(rows: Iterable[Row]) -> "Step":
        path: list[Step] = []
        for depth, goal, kind, clause, source in rows:
            path[depth:] = [Step(goal, kind, clause, source)]
            if depth:
                path[depth - 1].children.append(path[depth])
        return path[0]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Step) and self.rows() == other.rows()

    def __reduce__(self) -> tuple[Any, ...]:
        return Step.from_rows, (self.rows(),)

    def __str__(self) -> str:
        from mlrules.render.text import tree_text

        return tree_text(self)

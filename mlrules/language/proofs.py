"""Proof trees, as plain data."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from mlrules.language.errors import Source
from mlrules.language.statements import Clause
from mlrules.language.terms import Value

Row = tuple[int, Value, str, Clause | None, Source | None, tuple[Value, ...]]

KINDS: dict[str, bool | None] = {
    "rule": True,  # `clause` proves it, from the children
    "fact": True,
    "builtin": True,  # the children of an aggregate are proofs of its first solutions
    "negation": True,  # the children, if any, say why the negated goal fails
    "all": True,  # a query of several goals, which are the children
    "operational": True,  # a leaf of a generalized proof
    "opaque": True,  # it holds, and the proof is not shown
    "failed": False,  # the children are attempts, nearest miss first
    "attempt": False,  # by `clause`, or by a branch; the children are its conditions
    "absent": False,  # no such fact; the children are the facts that there are for its key
    "false": False,  # a built-in; `given` are the conditions that gave it its values
    "blocked": False,  # a negation; the child proves the negated goal
    "overridden": False,  # an earlier `@first` rule or cut decides; the children prove that
    "unexplored": False,  # it fails, and the tree is too large to say why
    "unchecked": False,  # it raised an error, ran too long or could have had an effect
    "repeated": False,  # it fails, as is shown elsewhere in the tree
    "omitted": False,  # `goal` is the number of further attempts, which got less far
    "unknown": None,  # it depends on an empty cell
}
"""The kinds of step, and whether a step of that kind holds."""


@dataclass(eq=False, slots=True)
class Step:
    """A goal, and how it holds or why it does not. `kind` is a key of `KINDS`."""

    goal: Value
    kind: str
    clause: Clause | None = None
    source: Source | None = None
    children: "list[Step]" = field(default_factory=list, repr=False)
    given: tuple[Value, ...] = field(default=(), repr=False)

    @property
    def holds(self) -> bool | None:
        """None where only an empty cell stands in the way. A why-not tree is shallow."""
        if self.kind not in ("failed", "attempt"):
            return KINDS[self.kind]
        below = {child.holds for child in self.children}
        return None if None in below and (self.kind == "failed" or False not in below) else False

    def walk(self) -> Iterator[tuple[int, "Step"]]:
        """This step and all below it, each with its depth, in reading order."""
        pending = [(0, self)]
        while pending:
            depth, step = pending.pop()
            yield depth, step
            pending += [(depth + 1, child) for child in reversed(step.children)]

    def rows(self) -> list[Row]:
        """The tree as a flat list, so that storing it does not recurse."""
        return [(depth, s.goal, s.kind, s.clause, s.source, s.given) for depth, s in self.walk()]

    @staticmethod
    def from_rows(rows: Iterable[Row]) -> "Step":
        path: list[Step] = []
        for depth, goal, kind, clause, source, given in rows:
            path[depth:] = [Step(goal, kind, clause, source, given=given)]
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

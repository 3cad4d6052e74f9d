"""Evidence of what values are: classes of places that hold the same values, by union-find."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from mlrules.language.terms import Term, Value, is_term, subterms

Kind = Literal["number", "date", "boolean", "text", "any"]


class Clue(NamedTuple):
    """A use as a `kind` of value, or a `constant` of that kind. "any" agrees with no other kind."""

    kind: Kind
    constant: Value = None


class FactArgument(NamedTuple):
    """The constants at a place of a predicate's runs of facts, which are read only if need be."""

    predicate: tuple[str, int]
    place: int


class Link(NamedTuple):
    """The evidence of another slot. Unless it `is_sure`, it can refute a kind, not prove one."""

    slot: "Slot"
    is_sure: bool = True


Evidence: TypeAlias = Clue | FactArgument | Link


class Slot:
    """A place for a value. One that `is_shared` is tied to a table, so all callers have it."""

    __slots__ = ("_parent", "evidence", "is_shared")

    def __init__(self, *evidence: Evidence, is_shared: bool = False) -> None:
        self._parent: Slot | None = None
        self.evidence, self.is_shared = [*evidence], is_shared

    def root(self) -> "Slot":
        """The slot that stands for this one's class."""
        slot = self
        while parent := slot._parent:
            slot._parent = parent._parent or parent
            slot = slot._parent
        return slot

    def add(self, *evidence: Evidence) -> None:
        self.root().evidence += evidence

    def share(self) -> None:
        self.root().is_shared = True

    def join(self, other: "Slot") -> None:
        small, large = other.root(), self.root()
        if small is not large:
            if len(small.evidence) > len(large.evidence):
                small, large = large, small
            large.evidence += small.evidence
            large.is_shared |= small.is_shared
            small._parent, small.evidence = large, []

    def linked(self, only_sure: bool = False) -> list["Slot"]:
        """The classes whose evidence bears on this one."""
        found = [self.root()]
        seen = set(found)
        for slot in found:
            for link in slot.evidence:
                if not isinstance(link, Link) or (only_sure and not link.is_sure):
                    continue
                if (other := link.slot.root()) not in seen:
                    seen.add(other)
                    found.append(other)
        return found


def instances(slots: Iterable[Slot]) -> list[Slot]:
    """A predicate's arguments for one call. What a caller does with a generic helper's arguments
    says nothing of another caller's, so those are copied.
    """
    roots = [slot.root() for slot in slots]
    copies = {root: root if root.is_shared else Slot(Link(root)) for root in roots}
    return [copies[root] for root in roots]


def clues(term: Value) -> Iterator[Clue]:
    """What it shows that a place holds `term`. A list counts as its members."""
    for each in term if isinstance(term, list) else [term]:
        if isinstance(each, str):
            yield Clue("boolean" if each in ("true", "false") else "text", each)
        elif is_term(each, "date", 3):
            yield Clue("date")
        elif isinstance(each, Term | list):
            yield Clue("any")
        else:
            yield Clue("number", 0)


def names(term: Value) -> Iterator[str]:
    """The atoms and functors in `term`."""
    for each in subterms(term):
        if isinstance(each, str | Term):
            yield each if isinstance(each, str) else each.name

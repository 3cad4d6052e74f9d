"""What a policy asks of each row."""

from collections.abc import Set
from typing import Literal, NamedTuple

from mlrules.language.errors import InputError, suggest
from mlrules.language.terms import Term, Var
from mlrules.language.theory import Theory

ROW, VALUE = Var("Row"), Var("Value")


class Target(NamedTuple):
    """`truth` is asked of `name(Row)`, and the `first` or `all` values of `name(Row, Value)`."""

    name: str
    mode: Literal["truth", "first", "all"]

    @property
    def goal(self) -> Term:
        return Term(self.name, ROW) if self.mode == "truth" else Term(self.name, ROW, VALUE)


def targets(theory: Theory, defined: Set[tuple[str, int]]) -> list[Target]:
    """The targets of `theory`. One may have no clauses yet, unless it looks misspelt."""
    hint = "declare p/1 for a yes or a no, p/2 for a value, or all p/2, as in @target approve/1."
    found = []
    for (name, arity), is_all in theory.targets.items():
        if arity not in (1 + is_all, 2) or (name, 3 - arity) in theory.targets:
            raise InputError(f"a policy cannot decide {name}/{arity}", hint)
        others = (f"{n}/{a}" for n, a in defined - theory.targets.keys())
        if (name, arity) not in defined and (near := suggest(f"{name}/{arity}", others)):
            raise InputError(f"nothing defines the target {name}/{arity}", near)
        found.append(Target(name, "all" if is_all else "truth" if arity == 1 else "first"))
    if not found:
        raise InputError("the theory has no target to decide", hint)
    return found

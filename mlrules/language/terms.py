"""Prolog terms as Python values.

An atom is a `str`, a number an `int`, `float` or `Fraction`, a list a `list`, a variable a `Var`,
and any other term a `Term`. Nothing here recurses, so a term may be nested to any depth.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

Value: TypeAlias = Any
"""Any Prolog term, in the representation above."""


class Var:
    """A variable. Within a clause, equal names are the same variable, except for `_`."""

    __slots__ = ("name",)
    __match_args__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Var) and other.name == self.name

    def __hash__(self) -> int:
        return hash((Var, self.name))

    def __repr__(self) -> str:
        return self.name if is_variable_name(self.name) else "?" + self.name


class Term:
    """A compound term: `Term("date", 2016, 12, 1)` is `date(2016, 12, 1)`."""

    __slots__ = ("args", "name")
    __match_args__ = ("name", "args")

    def __init__(self, name: str, *args: Value) -> None:
        self.name = name
        self.args: tuple[Value, ...] = args

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and flatten(self) == flatten(other)

    def __hash__(self) -> int:
        return hash(tuple(flatten(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (flatten(self),)

    def __repr__(self) -> str:
        from mlrules.language.printer import term_text

        return term_text(self)


def is_variable_name(name: str) -> bool:
    """True when Prolog reads the identifier `name` as a variable."""
    return name[0] == "_" or name[0].isupper()


def subterms(term: Value) -> Iterator[Value]:
    """`term` and every term inside it, in reading order."""
    pending = [term]
    while pending:
        yield (term := pending.pop())
        if isinstance(term, Term):
            pending += reversed(term.args)
        elif isinstance(term, list):
            pending += reversed(term)


def variables(term: Value) -> list[Var]:
    """The distinct variables of `term`, in reading order."""
    return list({each: None for each in subterms(term) if isinstance(each, Var)})


def flatten(term: Value) -> list[Any]:
    """`term` in prefix order, with `(name, arity)` for a compound and `(length,)` for a list."""
    return [
        (t.name, len(t.args)) if isinstance(t, Term) else (len(t),) if isinstance(t, list) else t
        for t in subterms(term)
    ]


def unflatten(items: list[Any]) -> list[Value]:
    """The terms whose flattened forms, one after another, are `items`."""
    stack: list[Value] = []
    for item in reversed(items):
        if type(item) is tuple:
            first = len(stack) - item[-1]
            args = stack[first:][::-1]
            del stack[first:]
            item = Term(item[0], *args) if len(item) == 2 else args
        stack.append(item)
    return stack[::-1]


def _rebuild(items: list[Any]) -> Value:
    return unflatten(items)[0]


def substitute(term: Value, replace: Callable[[Var], Value]) -> Value:
    """`term` with `replace(variable)` for each occurrence of a variable, in reading order."""
    return _rebuild([replace(t) if isinstance(t, Var) else t for t in flatten(term)])


def variant_key(term: Value) -> tuple[Any, ...]:
    """A key that two terms share exactly when they differ in variable names at most."""
    first: dict[str, int] = {}
    return tuple(
        (Var, i if t.name == "_" else first.setdefault(t.name, i))
        if isinstance(t, Var)
        else (float, repr(t))
        if isinstance(t, float)
        else t
        for i, t in enumerate(flatten(term))
    )


def is_term(term: Value, name: str, arity: int) -> bool:
    return isinstance(term, Term) and term.name == name and len(term.args) == arity


def operands(term: Value, name: str = ",") -> list[Value]:
    """`[a, b, c]` for `(a, b, c)`, or for a chain of another right-associative operator."""
    found = []
    while is_term(term, name, 2):
        found.append(term.args[0])
        term = term.args[1]
    return [*found, term]


def conjuncts(goal: Value) -> list[Value]:
    """The goals of a conjunction, however it is bracketed."""
    found, pending = [], [goal]
    while pending:
        if is_term(goal := pending.pop(), ",", 2):
            pending += reversed(goal.args)
        else:
            found.append(goal)
    return found


def chain(terms: Iterable[Value], name: str = ",") -> Value:
    """The inverse of `operands`."""
    *others, joined = terms
    for term in reversed(others):
        joined = Term(name, term, joined)
    return joined


def indicator(goal: Value) -> tuple[str, int]:
    """The name and arity of the predicate that `goal` calls."""
    return (goal.name, len(goal.args)) if isinstance(goal, Term) else (goal, 0)

"""A prohibition is a rule for `prohibited_<name>`, which each clause of `<name>` denies last."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from mlrules.language.statements import Clause
from mlrules.language.terms import (
    Term,
    Value,
    Var,
    chain,
    conjuncts,
    indicator,
    is_term,
    substitute,
    subterms,
    variables,
)
from mlrules.language.theory import Theory

PREFIX = "prohibited_"


class Prohibitions:
    """Those of `theory`, and any `more` that are about to join it."""

    def __init__(self, theory: Theory, more: Iterable[Clause] = ()) -> None:
        self._read: dict[tuple[str, int], set[int]] = {}
        for clause in (*theory.clauses, *more):
            if not clause.seal and indicator(clause.head)[0].startswith(PREFIX):
                self._read.setdefault(indicator(clause.head), set()).update(_places_read(clause))
        self._keyed = {each.args for each in theory.declared("first")}
        self._keyed |= theory.targets.keys() if theory.declared("input") else set()

    def guarded(self, clause: Clause) -> Clause:
        """`clause` under the prohibitions of its predicate, if there are any."""
        if clause.seal or indicator(prohibited(clause.head)) not in self._read:
            return clause
        clause = with_named_head(clause)
        guard = _guard(clause)
        goals = [goal for goal in conjuncts(clause.body) if goal not in ("true", guard)]
        demands = [Term("must_be", "nonvar", each) for each in self._unbound(clause.head, goals)]
        return replace(clause, body=chain([*goals, *demands, guard]))

    def _unbound(self, head: Value, goals: list[Value]) -> list[Var]:
        """What a prohibition tests and no goal binds. Unbound, it would fail for every value.
        A predicate that is only asked with its keys needs no such care.
        """
        if indicator(head) in self._keyed:
            return []
        read = [arguments(head)[i] for i in sorted(self._read[indicator(prohibited(head))])]
        bound = variables([goal for goal in goals if not is_term(goal, "\\+", 1)])
        return [each for each in variables(read) if each not in bound]


def arguments(goal: Value) -> tuple[Value, ...]:
    return goal.args if isinstance(goal, Term) else ()


def prohibited(head: Value) -> Value:
    """The goal that holds where `head` must not."""
    name = PREFIX + indicator(head)[0]
    return Term(name, *head.args) if isinstance(head, Term) else name


def is_guarded(clause: Clause) -> bool:
    return _guard(clause) in conjuncts(clause.body)


def unguarded(clause: Clause) -> Clause:
    """What `clause` says apart from prohibitions: the same before and after `guarded`."""
    if clause.body == "true":
        return clause
    guard = _guard(clause)
    goals = [goal for goal in conjuncts(clause.body) if goal not in ("true", guard)]
    while goals and is_term(goals[-1], "must_be", 2) and goals[-1].args[0] == "nonvar":
        goals.pop()
    return replace(clause, body=chain(goals or ["true"]))


def with_named_head(clause: Clause) -> Clause:
    """`clause` with a name for each `_` of its head, so that a condition can refer to it."""
    taken = variables([clause.head, clause.body])
    spare = (each for n in count(1) if (each := Var(f"Any{n}")) not in taken)
    return replace(
        clause, head=substitute(clause.head, lambda v: v if v.name != "_" else next(spare))
    )


def _guard(clause: Clause) -> Term:
    return Term("\\+", prohibited(clause.head))


def _places_read(prohibition: Clause) -> list[int]:
    terms = list(subterms([prohibition.head, prohibition.body]))
    return [
        place
        for place, each in enumerate(arguments(prohibition.head))
        if not isinstance(each, Var) or (each.name != "_" and terms.count(each) > 1)
    ]

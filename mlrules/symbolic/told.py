"""Advice as clauses of a theory: what is added, and where."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from typing import TypeGuard

from mlrules.language.errors import InputError, Source
from mlrules.language.statements import Case, Clause, Facts, Statement
from mlrules.language.terms import Term, Var, indicator, is_term, subterms
from mlrules.language.theory import Theory
from mlrules.symbolic.advice_text import SOURCE
from mlrules.symbolic.prohibitions import (
    Prohibitions,
    arguments,
    prohibited,
    unguarded,
    with_named_head,
)

_SLIP = 0.8  # the likeness of `por` to `poor` is above this, and of `grandparent` to `parent` below


class Told:
    """Advice as clauses of a theory, which has the predicates `defined`."""

    def __init__(self, stated: Clause, theory: Theory, defined: set[tuple[str, int]]) -> None:
        self.theory = theory
        self.is_prohibition = is_term(stated.head, "\\+", 1)
        plain = replace(stated, head=stated.head.args[0]) if self.is_prohibition else stated
        self.plain = with_named_head(plain)
        self.predicate = indicator(plain.head)
        self.prohibited = prohibited(self.plain.head)
        check_known(self.predicate, theory, defined, SOURCE)
        if self.is_prohibition:
            _check_concluded(self.predicate, theory)
            self.clause = replace(plain, head=prohibited(plain.head))
            self._guarded = Prohibitions(theory, [self.clause]).guarded
        else:
            self._guarded = Prohibitions(theory).guarded
            self.clause = self._guarded(plain)
        self.has_one_value = not self.is_prohibition and _has_one_value(self.predicate, theory)

    def term(self) -> Term:
        head, body = self.plain.head, self.plain.body
        if self.is_prohibition:
            return Term("prohibition", head, body, self.prohibited)
        return Term("rule", head, body, self.clause.body, self.prohibited)

    def in_effect(self) -> Theory:
        """The theory with the advice after the other clauses of its predicate, bar a default."""
        statements = list(self._opened())
        own = [i for i, each in enumerate(statements) if self._is_own(each)]
        if self.is_prohibition:
            guarded = (self._guarded(s) if self._is_own(s) else s for s in statements)
            is_new = Theory([self.clause]) not in (Theory([s]) for s in statements)
            return Theory([*guarded, self.clause] if is_new else guarded)
        defaults = (i for i in own if self.has_one_value and is_default(statements[i]))
        statements.insert(next(defaults, own[-1] + 1 if own else len(statements)), self.clause)
        return Theory(statements)

    def adds_no_guard(self) -> bool:
        """A prohibition that is told again reaches the clauses that were written since."""
        own = (each for each in self._opened() if self._is_own(each))
        return not self.is_prohibition or all(each == self._guarded(each) for each in own)

    def _opened(self) -> Iterator[Statement]:
        for statement in self.theory.statements:
            if isinstance(statement, Facts) and self.predicate in statement.indicators():
                yield from statement
            else:
                yield statement

    def _is_own(self, statement: Statement) -> TypeGuard[Clause]:
        if not isinstance(statement, Clause) or statement.seal:
            return False
        return indicator(statement.head) == self.predicate


def is_default(statement: Statement) -> bool:
    if not isinstance(statement, Clause) or unguarded(statement).body != "true":
        return False
    return all(isinstance(key, Var) for key in arguments(statement.head)[:-1])


def _has_one_value(predicate: tuple[str, int], theory: Theory) -> bool:
    """A target may be a mere relation. It is a value in a policy, or if a test expects one."""
    name, arity = predicate
    if Term("/", name, arity) in theory.declared("first"):
        return True
    expected = {indicator(test.args[0]) for test in theory.declared("expect")}
    is_value = bool(theory.declared("input")) or (name, arity - 1) in expected
    return arity > 1 and theory.targets.get(predicate) is False and is_value


def check_known(
    predicate: tuple[str, int],
    theory: Theory,
    defined: set[tuple[str, int]],
    source: Source | None = None,
) -> None:
    """Advice or an example may start a new concept, unless its name looks like a slip."""
    known = defined | theory.targets.keys()
    if predicate in known:
        return
    uses = [clause.body for clause in theory.clauses] + [d.term for _, d in theory.declarations()]
    if any(isinstance(t, str | Term) and indicator(t) == predicate for t in subterms(uses)):
        return
    name, arity = predicate
    near = [f"{name}/{other}" for same, other in sorted(known) if same == name]
    names = {other.casefold(): other for other, _ in known}
    near += [names[each] for each in get_close_matches(name.casefold(), names, 1, _SLIP)]
    if near:
        hint = f"did you mean {near[0]}? Or declare a new concept: @target {name}/{arity}."
        raise InputError(f"the theory has no predicate {name}/{arity}", hint, source)


def declared_data(theory: Theory) -> set[tuple[str, int]]:
    """The predicates that `@operational`, `@input` and `@import` name."""
    given = {each.args for each in theory.declared("operational") if is_term(each, "/", 2)}
    given |= {(column.args[0], 2) for column in theory.declared("input")}
    return given | {(each.name, len(each.columns)) for each in theory.imports.values()}


def _check_concluded(predicate: tuple[str, int], theory: Theory) -> None:
    """A prohibition restricts clauses, so it has no hold on facts that come from elsewhere."""
    name, arity = predicate
    given = declared_data(theory)
    cases = (Theory(s.statements) for s in theory.statements if isinstance(s, Case))
    given |= {indicator(clause.head) for case in cases for clause in case.clauses}
    if predicate in given:
        hint = "prohibit a conclusion that rules draw from it"
        raise InputError(f"{name}/{arity} is given as data, and cannot be prohibited", hint, SOURCE)

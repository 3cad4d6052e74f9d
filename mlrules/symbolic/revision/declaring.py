"""Declarations for the columns that a revised theory reads and the original did not."""

from collections.abc import Iterable, Iterator

from mlrules.language.declarations import is_indicator
from mlrules.language.statements import Case, Clause, Declaration, Statement, expand
from mlrules.language.syntax import INFIX
from mlrules.language.terms import Term, Value, Var, indicator, is_term, subterms
from mlrules.language.theory import Theory

_NUMERIC = ("<", ">", "=<", ">=", "=:=", "=\\=", "is")


def new_declarations(theory: Theory, revised: Theory) -> Iterator[Declaration]:
    """An `@input` or an `@operational` for each new column, if `theory` has them for others."""
    defined = {indicator(clause.head) for clause in _clauses(revised.statements)}
    defined |= {(name, len(each.columns)) for name, each in theory.imports.items()}
    inputs = {(term.args[0], 2) for term in theory.declared("input")}
    listed = {term.args for term in theory.declared("operational") if is_indicator(term)}
    known = defined | inputs | {indicator(goal) for goal, _ in _readings(theory)}
    for goal, clause in _readings(revised):
        if (column := indicator(goal)) not in known:
            known.add(column)
            if inputs:
                yield Declaration("input", Term(":", goal.name, _type(goal.args[1], clause)))
            if column not in listed and any(arity == 2 for _, arity in listed - defined):
                yield Declaration("operational", Term("/", *column))


def _clauses(statements: Iterable[Statement]) -> Iterator[Clause]:
    for statement in expand(statements):
        if isinstance(statement, Case):
            yield from _clauses(statement.statements)
        elif isinstance(statement, Clause):
            yield statement


def _readings(theory: Theory) -> Iterator[tuple[Term, Clause]]:
    """The goals `name(Row, Value)` about the row of a rule's head, each with its rule."""
    for clause in theory.clauses:
        row = clause.head.args[:1] if isinstance(clause.head, Term) else ()
        pending = [clause.body]
        while pending:
            match pending.pop():
                case Term("," | ";" | "->" | "\\+", goals):
                    pending += reversed(goals)
                case Term(name, (first, _)) as goal if first in row and name not in INFIX:
                    yield goal, clause


def _type(value: Value, clause: Clause) -> str:
    """The type of a column whose cell is `value` in `clause`."""
    terms = [value]
    if isinstance(value, Var):
        tests = (t for t in subterms(clause.body) if isinstance(t, Term) and value in t.args)
        terms = [term for test in tests for term in subterms(test)]
    if any(is_term(term, "date", 3) for term in terms):
        return "date"
    if any(
        isinstance(t, int | float) or (isinstance(t, Term) and t.name in _NUMERIC) for t in terms
    ):
        return "number"
    return "boolean" if "true" in terms or "false" in terms else "text"

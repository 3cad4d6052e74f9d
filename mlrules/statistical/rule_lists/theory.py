"""The user's theory, as a rule list uses it: each predicate of a row is one more column."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from mlrules.decisions.deciding import decide
from mlrules.decisions.results import Decisions
from mlrules.fitting.column import Column, Columns
from mlrules.language.errors import InputError
from mlrules.language.inputs import Column as Input
from mlrules.language.needs import Need, Needs
from mlrules.language.reach import Definitions, Reach
from mlrules.language.statements import Clause, Declaration
from mlrules.language.terms import Term, Value, indicator, subterms, variables
from mlrules.language.theory import Theory
from mlrules.language.uses import Predicate
from mlrules.statistical.rule_text import constant
from mlrules.tables.keywords import respeller

_KEPT = ("input", "first", "directive", "say")


class Feature(NamedTuple):
    """A predicate of a row, its cells, and the columns that it `reads`. One that stands for a rule
    of the target has what that rule `concludes`.
    """

    predicate: Predicate
    column: Column
    reads: tuple[str, ...]
    concludes: Value | None


class Background:
    """`theory` is the user's, with each rule of the `target` made a predicate of its own, and with
    an `@input` for each of `columns`, which are spelt as the theory spells them.
    """

    def __init__(self, theory: Theory, target: str, columns: Columns) -> None:
        if theory.imports:
            hint = "write its rows as facts, or join them to the table"
            raise InputError("a rule list cannot learn from a theory with @import", hint)
        self._target, self._conclusions = target, dict[Predicate, Value]()
        self._taken = {*columns, *(name for name, _ in Definitions(theory).predicates)}
        clauses = [*map(self._set_apart, theory.clauses)]
        self._defined = [*{indicator(c.head): None for c in clauses if c.body != "true"}]
        for name in columns.keys() & {name for name, _ in self._defined}:
            raise InputError(f"the table has a column {name}, but rules define it", "rename one")
        own = Theory([*(s for _, s in theory.declarations() if s.kind in _KEPT), *clauses])
        needs = Needs(Theory(_declared("operational", (n, 2)) for n in columns) + own).columns
        self.columns = {n: _as_needed(n, c, needs.get(n, Need())) for n, c in columns.items()}
        self.theory = Theory(_further_inputs(theory, columns, needs)) + own

    def features(self) -> Iterator[Feature]:
        """Those that read the row's own cells, and give each row a truth or one plain value."""
        reads = {p: found for p in self._defined if p[1] in (1, 2) and (found := self._reads(p))}
        for predicate, cells in self._cells(reads):
            valued = self._valued(predicate, reads[predicate])
            if valued and (column := _column_of(cells)) is not None:
                gaps = np.any([self.columns[name].is_empty for name in valued], axis=0)
                if column.kind == "text":
                    column.codes[gaps] = -1
                else:
                    column.numbers[gaps] = np.nan
                yield Feature(predicate, column, valued, self._conclusions.get(predicate))

    def _valued(self, predicate: Predicate, names: tuple[str, ...]) -> tuple[str, ...]:
        """The columns whose values are read, so not those that only `missing/2` asks about."""
        clauses = part_for(self.theory, [predicate], ()).clauses
        called = {indicator(term) for clause in clauses for term in subterms(clause.body)}
        return tuple(name for name in names if (name, 2) in called)

    def _set_apart(self, clause: Clause) -> Clause:
        name, arity = indicator(clause.head)
        if name != self._target or arity not in (1, 2):
            return clause
        numbered = (f"{name}_rule_{number}" for number in range(1, len(self._taken) + 2))
        name = next(n for n in (clause.name, *numbered) if n and n not in self._taken)
        self._taken.add(name)
        row, value = (*clause.head.args, "true")[:2]
        if variables(value):
            return replace(clause, head=Term(name, row, value), name=None)
        self._conclusions[name, 1] = value
        return replace(clause, head=Term(name, row), name=None)

    def _reads(self, predicate: Predicate) -> tuple[str, ...]:
        asked = self.theory + Theory([_declared("target", predicate)])
        needs = Needs(asked)
        if not needs.is_local or any(name == self._target for name, _ in needs.relations):
            return ()
        for name in sorted(needs.columns.keys() - self.columns.keys()):
            raise InputError(f"{predicate[0]} reads {name}, which is no column to learn from")
        if needs.relations:  # `decide` tells a built-in from a column that the table lacks
            decided(asked, {name: each.take(np.arange(1)) for name, each in self.columns.items()})
        return tuple(needs.columns)

    def _cells(self, reads: Mapping[Predicate, tuple[str, ...]]) -> list[tuple[Predicate, Any]]:
        """The values of all the predicates at once or, if a row fails, of each that never does."""
        if not reads:
            return []
        asked = Theory(_declared("target", predicate) for predicate in reads)
        columns = {name: self.columns[name] for names in reads.values() for name in names}
        decisions = decided(asked + self.theory, columns)
        if not (failure := next(decisions.each_error(), None)):
            return [(predicate, decisions.to_list(predicate[0])) for predicate in reads]
        if len(reads) > 1:
            return [found for each in reads.items() for found in self._cells(dict([each]))]
        ((name, arity),) = reads
        warnings.warn(f"{name}/{arity} is not learned from: {failure[1]}", stacklevel=2)
        return []


def decided(theory: Theory, columns: Columns) -> Decisions:
    table = {name: c.numbers if c.kind == "number" else c.cells() for name, c in columns.items()}
    return decide(theory, table, progress=False)


def part_for(theory: Theory, roots: Iterable[Predicate], columns: Iterable[str]) -> Theory:
    """The clauses that `roots` rest on, with what is declared of them and of `columns`."""
    definitions = Definitions(theory)
    reached = Reach(definitions, {*definitions.predicates}, roots).uses.keys()
    names = {*columns}

    def is_needed(statement: Any) -> bool:
        match statement:
            case Clause(head) | Declaration("say", Term(_, (head, _))):
                return indicator(head) in reached
            case Declaration("input", Term(_, (name, _))):
                return name in names or (name, 2) in reached
            case Declaration("first", term):
                return term.args in reached
            case Declaration("fixed", str()):
                return False
        return bool(reached)

    return Theory(filter(is_needed, theory.statements))


def _declared(kind: str, predicate: Predicate) -> Declaration:
    return Declaration(kind, Term("/", *predicate))


def _further_inputs(
    theory: Theory, columns: Columns, needs: Mapping[str, Need]
) -> Iterator[Declaration]:
    """An `@input` for each column that `theory` does not declare."""
    declared = {term.args[0] for term in theory.declared("input")}
    for name, column in columns.items():
        if name not in declared:
            is_flag = needs.get(name, Need()).kind == "boolean"
            yield Declaration("input", Term(":", name, "boolean" if is_flag else column.kind))


def _as_needed(name: str, column: Column, need: Need) -> Column:
    if need.kind == "boolean":
        if column.kind != "text":
            column = Column.of_texts(None if c is None else str(c) for c in column.cells())
        return column.respelt(Input(name, "boolean").cell)
    if column.kind == "text" and need.keywords:
        return column.respelt(respeller((*need.keywords, *column.values)))
    return column


def _column_of(cells: list[Any]) -> Column | None:
    kinds = {*map(type, cells)} - {type(None)}
    if kinds <= {int, float}:
        return Column("number", np.array(cells, np.float64))
    if kinds == {date}:
        days = np.array(cells, "datetime64[D]")
        return Column("date", np.where(np.isnat(days), np.nan, days.astype(np.float64)))
    return Column.of_texts(map(constant, cells)) if kinds <= {str, bool} else None

"""The targets of a theory and the rules that they reach, in the engine's normal form."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from mlrules.engine.session import Session
from mlrules.language.errors import InputError, suggest
from mlrules.language.printer import term_text
from mlrules.language.statements import Clause
from mlrules.language.targets import targets
from mlrules.language.terms import Term, Value, Var, indicator, substitute, subterms
from mlrules.language.theory import Theory
from mlrules.language.uses import Predicate
from mlrules.sql.compiler import Definition
from mlrules.sql.expressions import Unsupported
from mlrules.tables.names import letters

_MAX_CLAUSES = 20_000


class Rule(NamedTuple):
    """`written` is the clause in the theory, unless it is a plain fact."""

    head: Value
    body: Value
    written: Clause | None
    names: dict[Var, Var]
    place: int
    ordinal: int = 1  # among the rules of its predicate on its line

    def as_written(self, term: Value) -> str:
        return term_text(substitute(term, lambda v: self.names.get(v, Var("_"))), words=True)

    def __str__(self) -> str:
        name, clause = indicator(self.head)[0], self.written
        if clause is None:
            return f"a fact of {name}"
        words = [clause.name or name, *([f'"{clause.citation}"'] if clause.citation else [])]
        if clause.source:
            file = Path(clause.source.file).name
            words.append(f"({'line ' if file[0] == '<' else file + ':'}{clause.source.line})")
        return " ".join(words) + (f" #{self.ordinal}" if self.ordinal > 1 else "")


class Rulebook:
    def __init__(self, theory: Theory, session: Session) -> None:
        own, builtins = ({each.args for each in found} for found in session.predicates())
        self.defined: set[Predicate] = own
        self.builtins: set[Predicate] = builtins
        self.targets = targets(theory, own)
        self.written = [target for target in self.targets if indicator(target.goal) in own]
        self.rules: dict[Predicate, Sequence[Rule]] = {}
        self._definitions: dict[Predicate, Definition | None] = {}
        question = Term("rulebook", [target.goal for target in self.written], _MAX_CLAUSES)
        for described in session.service("rows", question):
            name, marks, rules = described.args
            if rules == "many":
                self._definitions[name.args] = None
                continue
            found = self.rules[name.args] = _told_apart(_rule(session, *r.args) for r in rules)
            clauses = [rule[:2] for rule in found]
            self._definitions[name.args] = Definition(clauses, "first" in marks, "tabled" in marks)

    def definition(self, name: str, arity: int) -> Definition | None:
        if self._definitions.get((name, arity), True) is None:
            raise Unsupported(f"{name}/{arity} has over {_MAX_CLAUSES:,} clauses")
        return self._definitions.get((name, arity))

    def check_supplied(self, relations: Iterable[Predicate], headers: Iterable[str] = ()) -> None:
        """A relation without rows would quietly make every condition on it false."""
        for name, arity in sorted(each for each in relations if not self.has_clauses(each)):
            if letters(name) in map(letters, headers):
                hint = f"read the column as {name}(Row, Value), and declare it: @input {name}: ..."
            elif (name, arity) in self.defined:
                hint = f"give it a table with @import {name}(...), or facts outside any case"
            else:
                hint = suggest(f"{name}/{arity}", (f"{n}/{a}" for n, a in self.defined))
            raise InputError(f"nothing supplies {name}/{arity}, which the rules call", hint)

    def check_plain(self, theory: Theory, columns: Iterable[str]) -> None:
        """SQL takes the imports, and these `columns`, from their tables alone."""
        inputs = {term.args[0] for term in theory.declared("input")}
        for name, each in theory.imports.items():
            if name in inputs or self.has_clauses((name, len(each.columns))):
                raise Unsupported(f"{name} is more than the rows of its table")
        for name in columns:
            if self.has_clauses((name, 2)):
                raise Unsupported(f"the column {name} has facts in the theory too")

    def has_clauses(self, predicate: Predicate) -> bool:
        return bool(self.rules.get(predicate, predicate in self._definitions))

    def has_rules(self, predicate: Predicate) -> bool:
        written = (rule.written for rule in self.rules.get(predicate, ()))
        return any(clause and clause.body != "true" for clause in written)

    def untabled_callees(self, predicate: Predicate) -> set[Predicate]:
        found = self._definitions.get(predicate)
        bodies = [] if not found or found.is_tabled else [body for _, body in found.clauses]
        named = (indicator(term) for term in subterms(bodies) if isinstance(term, str | Term))
        return self.rules.keys() & named

    def is_first(self, predicate: Predicate) -> bool:
        return bool((found := self._definitions.get(predicate)) and found.is_first)


def _told_apart(rules: Iterable[Rule]) -> list[Rule]:
    counters: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
    return [r._replace(ordinal=next(counters[str(r)])) if r.written else r for r in rules]


def _rule(session: Session, head: Value, body: Value, place: Value, names: list[Term]) -> Rule:
    spelling = {variable: Var(name) for name, variable in (pair.args for pair in names)}
    return Rule(
        head, body, session.places.clause(place), spelling, place if isinstance(place, int) else 0
    )

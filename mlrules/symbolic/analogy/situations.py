"""What an analogy compares: the facts of a case, and the vocabulary that its theory declares."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from mlrules.formats import load
from mlrules.language.errors import InputError, LimitError
from mlrules.language.parser import parse
from mlrules.language.statements import Case, Clause, Declaration, expand
from mlrules.language.terms import Term, Value, subterms, variables
from mlrules.language.theory import Theory

Vocabulary = frozenset[tuple[str, ...]]
"""Entries such as ("function", "pressure") and ("kind", "buys", "acquires")."""

MAX_DEPTH = 200
_WANTED = "give a case as a theory, a file, FILE:CASE, or a list of facts"
_TEXT = re.compile(r"[(\n]|[.}]\s*$|^\s*@\w+\s")  # as against the name of a file
_QUALITIES = ("function", "attribute", "commutative", "ubiquitous")


@dataclass(frozen=True, eq=False)
class Situation:
    """`theory` has this case alone, if it has any."""

    name: str
    facts: tuple[Value, ...]
    vocabulary: Vocabulary
    theory: Theory

    @cached_property
    def predicates(self) -> frozenset[str]:
        inner = (term.name for term in subterms([*self.facts]) if isinstance(term, Term))
        return frozenset((*inner, *(fact for fact in self.facts if isinstance(fact, str))))


def situation(given: Any) -> Situation:
    """The situation in a theory, a file, `FILE:CASE`, the text of facts, or a list of them."""
    if isinstance(given, Situation):
        return given
    return _of_theory(_Same(theory_of(given)))


def theory_of(given: Any) -> Theory:
    match given:
        case Theory():
            return given
        case str() if not os.path.isfile(given) and os.path.isfile(given.rpartition(":")[0]):
            file, _, case = given.rpartition(":")
            return load(file).case(case)
        case str() if not given.strip():
            raise InputError("the text is empty", "give facts or declarations, or a file of them")
        case str() if _TEXT.search(given) and not os.path.exists(given):
            return parse(given)
        case str() | os.PathLike():
            return load(given)
        case Iterable():
            return Theory(statement for fact in given for statement in _statements(fact))
    raise InputError(f"{type(given).__name__} is not a case", _WANTED)


def _statements(fact: object) -> Iterable[Any]:
    if isinstance(fact, Term):
        return [Clause(fact)]
    if not isinstance(fact, str):
        raise InputError(f"{fact!r:.80} is not a fact", _WANTED)
    return parse(f"{fact.strip().removesuffix('.')} .").statements


@dataclass(frozen=True, eq=False)
class _Same:
    """A theory as a key, by its identity: its hash takes as long as reading it."""

    theory: Theory

    def __hash__(self) -> int:
        return id(self.theory)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.theory is self.theory


@lru_cache(maxsize=256)
def _of_theory(key: _Same) -> Situation:
    theory = key.theory
    if len(theory.cases) > 1:
        hint = f'choose one, as in FILE:{theory.cases[0]} or theory.case("{theory.cases[0]}")'
        raise InputError(f"there are several cases: {', '.join(theory.cases):.200}", hint)
    cases = [each for each in theory.statements if isinstance(each, Case)]
    statements = [s for case in cases for s in case.statements] if cases else theory.statements
    facts = tuple(_facts(statements))
    source = next((s.source for s in theory.statements if s.source), None)
    name = cases[0].name if cases else Path(source.file).stem if source else "case"
    return Situation(name.strip("<>"), facts, vocabulary_of(theory), theory)


def _facts(statements: Iterable[Any]) -> Iterable[Value]:
    """A negative example is a fact that denies it. Beside rules, a fact with a variable is one."""
    statements = list(expand(statements))
    has_rules = any(isinstance(each, Clause) and each.body != "true" for each in statements)
    for each in statements:
        if isinstance(each, Clause) and each.body == "true":
            fact = each.head
        elif isinstance(each, Declaration) and each.kind == "negative":
            fact = Term("not", each.term)
        else:
            continue
        if variables(fact):
            if has_rules:
                continue
            raise InputError(f"{fact} has a variable", "a case is about named things", each.source)
        if _depth(fact) > MAX_DEPTH:
            raise LimitError(f"a fact is nested over {MAX_DEPTH} deep", source=each.source)
        yield fact


def _depth(fact: Value) -> int:
    depth, level = 0, [fact]
    while level and depth <= MAX_DEPTH:
        inner = (t if isinstance(t, list) else getattr(t, "args", ()) for t in level)
        depth, level = depth + 1, [part for parts in inner for part in parts]
    return depth


def vocabulary_of(theory: Theory) -> Vocabulary:
    return _declared(_Same(theory))


@lru_cache(maxsize=256)
def _declared(key: _Same) -> Vocabulary:
    entries: set[tuple[str, ...]] = set()
    for _, each in key.theory.declarations():
        if each.kind in _QUALITIES:
            entries.add((each.kind, each.term if isinstance(each.term, str) else each.term.args[0]))
        elif each.kind == "taxonomy":
            parent, kinds = each.term.args
            entries |= {("kind", kind, parent) for kind in kinds}
    return frozenset(entries)


def check_taxonomy(vocabulary: Vocabulary) -> None:
    parents: dict[str, list[str]] = {}
    for _, kind, parent in sorted(entry for entry in vocabulary if entry[0] == "kind"):
        if parents.setdefault(kind, [parent]) != [parent]:
            raise InputError(
                f"{kind} is a kind of both {parents[kind][0]} and {parent}", "keep one"
            )
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        raise InputError(f"in the taxonomy, {error.args[1][0]} is a kind of itself") from None

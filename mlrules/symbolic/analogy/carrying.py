"""What transfer and problem solving share: carrying terms, and a theory that the engine runs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from mlrules.engine.engine import case_text
from mlrules.engine.items import load_requests
from mlrules.engine.session import Session
from mlrules.engine.wire import Raw, named
from mlrules.language.errors import InputError
from mlrules.language.statements import Case, Clause, Declaration, Statement, expand
from mlrules.language.terms import Term, Value, indicator, is_term, subterms, variables
from mlrules.language.theory import Theory
from mlrules.symbolic.analogy.mapping import Mapping


def first_mapping(mappings: Any) -> Mapping:
    """A mapping, or the first of those that `map_analogy` gave."""
    if isinstance(mappings, list) and not mappings:
        raise InputError("there is no mapping", "the two cases have no relation in common")
    mapping = mappings[0] if isinstance(mappings, list) else mappings
    if not isinstance(mapping, Mapping):
        hint = "make one with mlrules.map_analogy(base, target)"
        raise InputError(f"expected a Mapping, not {type(mapping).__name__}", hint)
    return mapping


def symbol_pairs(mapping: Mapping, kind: str) -> list[Term]:
    return [Term("-", *pair) for pair in mapping.symbols(kind)]


def carry(
    session: Session,
    mapping: Mapping,
    terms: Sequence[Value],
    kind: str = "instance",
    new: Iterable[str] = (),
) -> list[Value]:
    """`terms` in the target's vocabulary, as prolog/renaming.pl says."""
    theories = mapping.base.theory, mapping.target.theory
    used = {name for theory in theories for s in all_statements(theory) for name in names_in(s)}
    symbols = symbol_pairs(mapping, "entity"), symbol_pairs(mapping, "functor")
    own = [Term("/", *each) for each in sorted(heads(mapping.base.theory))]
    renaming = Term("pairs", *symbols, [*new], _hiding(session, mapping), own)
    items = [
        Term("-", Term("-", kind, term), [Term("=", v.name, v) for v in variables(term)])
        for term in terms
    ]
    carried = session.service("renaming", Term("carry", renaming, sorted(used), items))
    return [named(*each.args) for each in carried]


def _hiding(session: Session, mapping: Mapping) -> list[str]:
    """The names of the base's predicates that would hide a built-in that the target calls."""
    own, builtins = ({each.args for each in group} for group in session.predicates())
    called = {each for clause in mapping.target.theory.clauses for each in calls(clause)}
    return sorted(name for name, _ in heads(mapping.base.theory) & called & (builtins - own))


def heads(theory: Theory) -> set[tuple[str, int]]:
    clauses = (each for each in all_statements(theory) if isinstance(each, Clause))
    return {indicator(each.head) for each in clauses if not is_denial(each.head)}


def calls(clause: Clause) -> set[tuple[str, int]]:
    """The predicates that `clause` may call: any compound in its body."""
    return {indicator(part) for part in subterms(clause.body) if isinstance(part, Term)}


def all_statements(theory: Theory) -> Iterator[Clause | Declaration]:
    """The statements of `theory`, in and out of cases."""
    for each in expand(theory.statements):
        yield from all_statements(Theory(each.statements)) if isinstance(each, Case) else [each]


def names_in(statement: Clause | Declaration) -> set[str]:
    term = [statement.head, statement.body] if isinstance(statement, Clause) else statement.term
    parts = (part.name if isinstance(part, Term) else part for part in subterms(term))
    return {part for part in parts if isinstance(part, str)}


def is_denial(term: Value) -> bool:
    return is_term(term, "not", 1) or is_term(term, "\\+", 1)


def runnable(theory: Theory) -> Theory:
    """No clause can define `not`. A fact `not(P)` becomes `@negative P`, and a rule is left out."""

    def statements(given: Iterable[Statement]) -> Iterator[Statement]:
        for each in expand(given):
            if isinstance(each, Case):
                yield replace(each, statements=tuple(statements(each.statements)))
            elif not (isinstance(each, Clause) and is_denial(each.head)):
                yield each
            elif each.body == "true":
                yield Declaration("negative", each.head.args[0], each.source)

    return Theory(statements(theory.statements))


def declared_empty(predicate: Term) -> Declaration:
    return Declaration("directive", Term("dynamic", predicate))


def declare_lacking(session: Session, own: Theory, other: Theory) -> list[Term]:
    """Give no facts to the predicates that `own` mentions and only the `other` side defines."""
    defined = {each.args for group in session.predicates() for each in group}
    mentioned = {name for each in all_statements(own) for name in names_in(each)}
    lacking = [Term("/", *each) for each in sorted(heads(other) - defined) if each[0] in mentioned]
    session.change(load_requests(map(declared_empty, lacking), session.places))
    return lacking


def only_case(theory: Theory) -> Raw:
    return Raw(case_text(None, dict.fromkeys(theory.cases)))


def positives(theory: Theory) -> list[Value]:
    """The goals of the theory's one case, or else those that stand outside it."""
    examples = [example for example in theory.examples if example.positive]
    return [example.goal for example in [e for e in examples if e.case] or examples]

"""Running any learner on a knowledge base, and the text of what it learned."""

from collections.abc import Iterator
from copy import copy
from typing import Any

from mlrules.knowledge.document import Origin, with_entry, without_entries
from mlrules.knowledge.sources import Sources
from mlrules.knowledge.state import State
from mlrules.language.errors import InputError
from mlrules.language.statements import Clause, Example
from mlrules.language.terms import indicator, variant_key
from mlrules.language.theory import Theory
from mlrules.learner import Learner
from mlrules.symbolic.ebg import EBG
from mlrules.symbolic.speedup import Speedup

Lesson = tuple[Origin, list[Clause]]


def clause_key(clause: Clause) -> object:
    return variant_key([clause.head, clause.body]), clause.seal


def _novel(theory: Theory, known: Theory) -> list[Clause]:
    keys = set(map(clause_key, known.clauses))
    return [clause for clause in theory.clauses if clause_key(clause) not in keys]


def with_lessons(state: State, learner: Learner, X: Any, y: Any = None) -> str:
    """The text of `state`, with what a copy of `learner` learns from `X`."""
    learner = copy(learner)
    if "theory" in learner.get_params():
        learner.set_params(theory=state.theory)
    learner.fit(X, y)
    text = state.text
    if isinstance(learner, EBG):
        lessons = _explained(learner, state)
    elif isinstance(learner, Speedup):  # it learns afresh, and its helpers reuse their names
        earlier = [e for e in state.learned() if e.origin.learner == type(learner).__name__]
        text = without_entries(text, earlier)
        told = Theory(s for e in state.entries if e not in earlier for s in e.statements)
        lessons = iter([(_origin(learner, _sample(X)), _novel(learner.theory_, told))])
    else:
        lessons = _others(learner, state, _sample(X))
    for origin, clauses in lessons:
        text = with_entry(text, origin, str(Theory(clauses))) if clauses else text
    return text


def _explained(learner: EBG, state: State) -> Iterator[Lesson]:
    shortcuts = learner.theory_.statements[-len(learner.derivations_) :]
    known = set(map(clause_key, state.theory.clauses))
    for derivation, shortcut in zip(learner.derivations_, shortcuts, strict=False):
        if isinstance(shortcut, Clause) and clause_key(shortcut) not in known:
            yield _origin(learner, str(derivation.example)), [shortcut]


def _others(learner: Learner, state: State, basis: str) -> Iterator[Lesson]:
    """A learner that seals its rules deduces. Induced rules stand or fall one by one, unless they
    call each other.
    """
    deduced = _novel(getattr(learner, "theory_", Theory()), state.theory)
    if any(clause.seal for clause in deduced):
        yield _origin(learner, basis), deduced
        return
    if not isinstance(found := getattr(learner, "rules_", None), Theory):
        raise InputError(f"{type(learner).__name__} yields no rules", "use one that has rules_")
    rules, sources = _novel(found, state.theory), Sources(state.entries)
    is_one_concept = len({indicator(rule.head) for rule in rules}) == 1
    is_ordered = bool(found.declared("first"))
    if is_ordered and not set(found.declared("first")) <= set(state.theory.declared("first")):
        hint = f"tell the knowledge base @first {found.declared('first')[0]}."
        raise InputError("these rules are right only if the first that applies wins", hint)
    for group in [[rule] for rule in rules] if is_one_concept and not is_ordered else [rules]:
        yield _origin(learner, basis, sources.digest(group)), group


def _origin(learner: Learner, basis: str, digest: str = "") -> Origin:
    return Origin("learned", basis, type(learner).__name__, digest)


def _sample(X: Any) -> str:
    if not (isinstance(X, list) and X and isinstance(X[0], str | Example)):
        return "the data given"
    return f"{X[-1]}" + (f" and {len(X) - 1} more" if len(X) > 1 else "")

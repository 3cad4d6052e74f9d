"""Running any learner on a knowledge base, and the text of what it learned.

Learning reads one state, without the lock. Its lessons may join a later one: their seals and
digests then tell whether they still stand.
"""

from collections.abc import Iterator
from copy import copy
from typing import Any, NamedTuple

from mlrules.knowledge.document import (
    Entry,
    Origin,
    Rule,
    concept,
    is_verdict,
    with_entry,
    without_entries,
)
from mlrules.knowledge.examples import theory_of
from mlrules.knowledge.sources import Sources
from mlrules.knowledge.state import State
from mlrules.language.errors import InputError
from mlrules.language.statements import Clause, Example
from mlrules.language.terms import Term, indicator, subterms, variant_key
from mlrules.language.theory import Theory
from mlrules.learner import Learner
from mlrules.symbolic.ebg import EBG
from mlrules.symbolic.prohibitions import Prohibitions, unguarded
from mlrules.symbolic.speedup import Speedup


class Lesson(NamedTuple):
    """Clauses that stand or fall together."""

    origin: Origin
    clauses: list[Clause]


def lessons_from(state: State, learner: Learner, X: Any, y: Any = None) -> list[Lesson]:
    """What a copy of `learner` learns from `X`. A learner that seals its rules deduces."""
    learner = copy(learner)
    theory = theory_of(entry for entry in state.entries if not _is_speedup(entry))
    if isinstance(learner, Speedup):
        theory += _taken_names(state)
    if "theory" in learner.get_params():
        learner.set_params(theory=theory)
    learner.fit(X, y)
    if isinstance(learner, EBG):
        return list(_explained(learner))
    deduced = _novel(getattr(learner, "theory_", Theory()), theory)
    if isinstance(learner, Speedup) or any(clause.seal for clause in deduced):
        return [Lesson(_origin(learner, _sample(X)), part) for part in _by_predicate(deduced)]
    return list(_induced(learner, state, _sample(X)))


def with_lessons(state: State, lessons: list[Lesson]) -> tuple[str, list[Entry]]:
    """The text of `state` with `lessons`, and the entries of `Speedup` that they take over from."""
    taken = {concept(c) for _, clauses in lessons if any(map(is_verdict, clauses)) for c in clauses}
    replaced = [e for e in state.learned() if _is_speedup(e) and taken & {*map(concept, e.clauses)}]
    text, guarded = without_entries(state.text, replaced), Prohibitions(state.theory).guarded
    known = {_key(c) for entry in state.entries if entry not in replaced for c in entry.clauses}
    for origin, clauses in lessons:
        if not known.issuperset(map(_key, clauses)):
            known.update(map(_key, clauses))
            written = map(guarded, clauses) if origin.digest else clauses
            text = with_entry(text, origin, str(Theory(written)))
    return text, replaced


def gained(before: State, after: State) -> list[Rule]:
    known = {_key(clause) for entry in before.learned() for clause in entry.clauses}
    rules = (rule for entry in after.learned() for rule in entry.rules)
    return [rule for rule in rules if _key(rule.clause) not in known]


def no_rules(learner: Learner) -> InputError:
    hint = "use one that learns rules, such as EBG, Speedup or Induction"
    return InputError(f"{type(learner).__name__} yields no rules", hint)


def _key(clause: Clause) -> object:
    return variant_key([clause.head, unguarded(clause).body]), clause.seal


def _novel(theory: Theory, known: Theory) -> list[Clause]:
    keys = set(map(_key, known.clauses))
    return [clause for clause in theory.clauses if _key(clause) not in keys]


def _is_speedup(entry: Entry) -> bool:
    return entry.origin.kind == "learned" and any(map(is_verdict, entry.clauses))


def _taken_names(state: State) -> Theory:
    """`Speedup` learns afresh. The names of earlier helpers stay taken, since some will remain."""
    earlier = (c for entry in filter(_is_speedup, state.entries) for c in entry.clauses)
    return Theory(Clause(c.head, "fail") for c in earlier if c.name and not c.seal)


def _explained(learner: EBG) -> Iterator[Lesson]:
    shortcuts = learner.theory_.statements[-len(learner.derivations_) :]
    for derivation, shortcut in zip(learner.derivations_, shortcuts, strict=False):
        if isinstance(shortcut, Clause):
            yield Lesson(_origin(learner, str(derivation.example)), [shortcut])


def _by_predicate(clauses: list[Clause]) -> list[list[Clause]]:
    """The sealed rules of each predicate, with their helpers. Those that share one go together."""
    group = {concept(clause): {concept(clause)} for clause in clauses}
    helpers = {indicator(clause.head) for clause in clauses if not clause.seal}
    for clause in clauses:
        named = {indicator(t)[0] for t in subterms(clause.body) if isinstance(t, str | Term)}
        for helper in helpers:
            if helper[0] in named and helper not in group[concept(clause)]:
                joined = group[concept(clause)] | group[helper]
                group |= dict.fromkeys(joined, joined)
    parts = dict.fromkeys(map(frozenset, group.values()))
    return [[clause for clause in clauses if concept(clause) in part] for part in parts]


def _induced(learner: Learner, state: State, basis: str) -> Iterator[Lesson]:
    """Induced rules stand or fall one by one, unless they call each other or have an order."""
    if not isinstance(found := getattr(learner, "rules_", None), Theory):
        raise no_rules(learner)
    rules, sources = _novel(found, state.theory), Sources(state.entries)
    is_one_concept = len({indicator(rule.head) for rule in rules}) == 1
    is_ordered = bool(found.declared("first"))
    if is_ordered and not set(found.declared("first")) <= set(state.theory.declared("first")):
        hint = f"tell the knowledge base @first {found.declared('first')[0]}."
        raise InputError("these rules are right only if the first that applies wins", hint)
    for group in [[rule] for rule in rules] if is_one_concept and not is_ordered else [rules]:
        yield Lesson(_origin(learner, basis, sources.digest(group)), group)


def _origin(learner: Learner, basis: str, digest: str = "") -> Origin:
    return Origin("learned", basis, type(learner).__name__, digest)


def _sample(X: Any) -> str:
    if not (isinstance(X, list) and X and isinstance(X[0], str | Example)):
        return "the data given"
    return f"{X[-1]}" + (f" and {len(X) - 1} more" if len(X) > 1 else "")

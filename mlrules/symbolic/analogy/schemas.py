"""`merge_cases`: a front for prolog/schemas.pl, which maps each case onto those before it."""

from dataclasses import replace
from math import ceil
from typing import Any

from mlrules.engine.session import TIMEOUT, Session
from mlrules.engine.wire import named
from mlrules.language.errors import InputError
from mlrules.language.statements import Clause, Declaration
from mlrules.language.terms import Term, Value, conjuncts, indicator, variables
from mlrules.language.theory import Theory
from mlrules.symbolic.analogy.carrying import is_denial, positives, symbol_pairs
from mlrules.symbolic.analogy.library import situations
from mlrules.symbolic.analogy.mapping import map_analogy
from mlrules.symbolic.analogy.situations import Situation


def merge_cases(
    cases: Any, *, threshold: float = 1.0, name: str = "schema", timeout: float | None = TIMEOUT
) -> Theory:
    """Rules for what a share `threshold` of `cases` have in common. `cases` is given as to a
    `CaseLibrary`. See docs/transfer.md.
    """
    if not (isinstance(threshold, int | float) and 0 < threshold <= 1):
        raise InputError(f"threshold must be a share above 0 and at most 1, not {threshold!r}")
    cases = situations(cases)
    if len(cases) < 2:
        raise InputError("merging needs two cases or more", "give a list, or a theory of several")
    if not (isinstance(name, str) and name) or any(name in s.predicates for s in cases):
        raise InputError(f"a schema cannot be called {name!r}", "give a name that no case uses")
    with Session(Theory(), timeout) as session:
        aligned = _aligned(session, cases, timeout)
        least = ceil(round(threshold * len(cases), 9))
        found = session.service("schemas", Term("schema", aligned, least, name))
    if found == "unmatched_goals":
        hint = "each @positive goal must be about the same roles in the facts that the cases share"
        raise InputError("the goals of the cases do not correspond", hint)
    if isinstance(found, Term):
        odd = f"case {found.args[0]} ({cases[found.args[0] - 1].name})"
        hint = "leave out the cases that are not analogous, or lower the threshold"
        raise InputError(f"{odd} has no fact that enough of the cases share", hint)
    rules = [Clause(*named(*rule.args).args) for rule in found]
    called = {indicator(goal) for rule in rules for goal in conjuncts(rule.body)}
    given = sorted(called - {indicator(rule.head) for rule in rules} - {("=..", 2)})
    return Theory([*(Declaration("operational", Term("/", *each)) for each in given), *rules])


def _aligned(session: Session, cases: list[Situation], timeout: float | None) -> list[list[Term]]:
    """For each case, its facts in the symbols of the pool, each with the fact as it was."""
    pool: dict[Value, None] = {}
    aligned = []
    vocabulary = frozenset(entry for case in cases for entry in case.vocabulary)
    for number, case in enumerate(cases, 1):
        goals = [Term("$goal", goal) for goal in positives(case.theory) if not variables(goal)]
        facts = [*(fact for fact in case.facts if not is_denial(fact)), *goals]
        sides = (replace(case, facts=(*side,), vocabulary=vocabulary) for side in (facts, pool))
        found = map_analogy(*sides, limit=1, timeout=timeout) if pool and facts else []
        symbols = [symbol_pairs(found[0], kind) if found else [] for kind in ("entity", "functor")]
        roles = session.service("schemas", Term("align", number, facts, *symbols))
        pool |= dict.fromkeys(roles)
        aligned.append([Term("-", *pair) for pair in zip(roles, facts, strict=True)])
    return aligned

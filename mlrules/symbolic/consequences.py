"""What a theory's rules and tables imply, as facts, for a learner that reads only facts."""

from collections.abc import Sequence

from mlrules.engine.engine import Engine
from mlrules.language.errors import Error, InputError
from mlrules.language.statements import Clause
from mlrules.language.terms import Term, Value, Var, indicator, subterms, variables
from mlrules.language.theory import Theory

Predicate = tuple[str, int]

_MOST_ANSWERS = 10_000
_HINT = "make it list its answers, or leave it out of the theory"


def derived_predicates(theory: Theory, target: Predicate) -> list[Predicate]:
    """Those that are imported or have rules, but for `target` and any that rest on it."""
    calls: dict[Predicate, set[Predicate]] = {
        (name, len(table.columns)): set() for name, table in theory.imports.items()
    }
    for rule in theory.statements:
        if isinstance(rule, Clause) and (rule.body != "true" or variables(rule.head)):
            goals = (each for each in subterms(rule.body) if isinstance(each, Term | str))
            calls.setdefault(indicator(rule.head), set()).update(map(indicator, goals))
    barred = {target}
    while more := {caller for caller, called in calls.items() if called & barred} - barred:
        barred |= more
    return [predicate for predicate in calls if predicate not in barred]


def derived_facts(
    theory: Theory, predicates: list[Predicate], cases: Sequence[str | None], timeout: float | None
) -> dict[str | None, list[Value]]:
    """All the answers of `predicates` in each of `cases`."""
    if not predicates:
        return {case: [] for case in cases}
    with Engine(theory, timeout) as engine:
        return {c: [fact for p in predicates for fact in _answers(engine, p, c)] for c in cases}


def _answers(engine: Engine, predicate: Predicate, case: str | None) -> list[Value]:
    name, arity = predicate
    if not arity:
        return [name] if engine.holds(Term("call", name), case=case) else []
    goal = Term(name, *(Var(f"V{place}") for place in range(arity)))
    trouble = f"cannot list the facts of {name}/{arity}"
    try:
        answers = engine.ask(goal, case=case, limit=_MOST_ANSWERS + 1)
    except Error as error:
        raise InputError(f"{trouble}: {error.message}", _HINT, error.source) from error
    facts: list[Value] = [Term(name, *answer.values()) for answer in answers]
    if len(facts) > _MOST_ANSWERS:
        raise InputError(f"{trouble}: it has over {_MOST_ANSWERS:,}", _HINT)
    if variables(facts):
        raise InputError(f"{trouble}: an answer has a variable", _HINT)
    return facts

"""The front of prolog/check_theory.pl."""

from collections.abc import Iterator

from mlrules.checks.findings import Finding
from mlrules.checks.wording import Wording
from mlrules.engine.items import Places
from mlrules.engine.session import Session
from mlrules.language.terms import Term, Value, Var, is_term, substitute
from mlrules.language.theory import Theory


def static_findings(theory: Theory, session: Session) -> tuple[list[Finding], list[str]]:
    """The findings, and the names of the undefined predicates that pass for columns."""
    entries = list(_entries(theory, session.places))
    results = session.service("check_theory", Term("findings", entries))
    wording = Wording(session.places, *session.predicates())
    findings: dict[Finding, None] = {}
    columns: dict[str, None] = {}
    for place, problem, names in (result.args for result in results):
        if problem.name == "column" and not wording.is_misspelt(problem.args[0]):
            columns[problem.args[0]] = None
        else:
            findings[wording.finding(_named(problem, names), place)] = None
    return list(findings), list(columns)


def _entries(theory: Theory, places: Places) -> Iterator[Term]:
    for _, declaration in theory.declarations():
        kind, goal = declaration.kind, declaration.term
        if kind in ("target", "first"):
            name, arity = (goal.args[0] if is_term(goal, "all", 1) else goal).args
            goal = Term(name, *[Var("_")] * arity) if arity else name
        elif kind == "expect":
            goal = goal.args[0]
        elif kind not in ("positive", "negative", "directive"):
            continue
        yield Term("entry", kind, places.enter(declaration), goal)


def _named(problem: Term, names: list[Term]) -> Value:
    written = {pair.args[1]: pair.args[0] for pair in names if isinstance(pair.args[1], Var)}
    return substitute(problem, lambda variable: Var(written.get(variable, "_")))

"""The results of `transfer` and `solve_by_analogy`, in words."""

from collections.abc import Iterable
from typing import Any

from mlrules.language.statements import Clause
from mlrules.language.terms import Value, is_term

_REASONS = {
    "denied": "the target says {}",
    "lost": "the target's example {} would fail",
    "value": "the target has {}",
    "proved": "the target proves {}",
    "clash": "it cannot stand with {}",
    "error": "checking {} would raise an error",
    "endless": "checking {} would take too long",
    "cycle": "{} would depend on its own negation",
    "hidden": "the target has its own {}",
    "input": "the input {} does not allow it",
}
_STATUS = {"carried": "carried", "rederived": "re-derived", "dropped": "dropped"}


def transfer_text(result: Any) -> str:
    dropped = [
        f"{clause}  % {_REASONS[reason].format(_evidence(evidence))}"
        for clause, reason, evidence in result.dropped
    ]
    sections = {
        f"Conjectured of {result.target}, from {result.base}": result.conjectures,
        "New entities": [f"{new}, for {old}" for old, new in result.entities.items()],
        "Known already": result.known,
        "Dropped": dropped,
    }
    text = "\n".join(_section(title, items) for title, items in sections.items() if items)
    return text or f"{result.base} suggests nothing new of {result.target}."


def _evidence(term: Value) -> str:
    return str(Clause(*term.args)).removesuffix(".") if is_term(term, ":-", 2) else str(term)


def _section(title: str, items: Iterable[object]) -> str:
    return "\n  ".join([f"{title}:", *(line for item in items for line in str(item).splitlines())])


def solution_text(solution: Any) -> str:
    if solution.solved:
        lines = [f"Solved: {_listed(solution.answer)}"]
    else:
        lines = [f"Not solved: {_listed(solution.goal)}"]
    for goal, status, depth, lacks in solution.steps:
        want = f", for want of {_listed(lacks)}" if lacks else ""
        lines.append(f"  {_STATUS[status]:<10}  {'  ' * depth}{goal}{want}")
    if solution.denied:
        lines.append(f"But the target marks as @negative: {_listed(solution.denied)}")
    if solution.stuck:
        lines.append(f"Stuck at: {_listed(solution.stuck)}")
    return "\n".join(lines)


def _listed(goals: Value) -> str:
    return ", ".join(map(str, goals)) if isinstance(goals, list) else str(goals)

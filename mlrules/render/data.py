"""Results as JSON."""

import json
from datetime import date
from math import isfinite
from typing import Any

from mlrules.language.explanations import Change, Explanation
from mlrules.language.printer import term_text
from mlrules.language.statements import Clause
from mlrules.language.terms import Term, Value
from mlrules.render import wording
from mlrules.render.sentences import sentences

_MAX_DEPTH = 100


def json_value(value: Value, depth: int = 0) -> object:
    """Text, numbers and lists as themselves; any other term as its text."""
    if isinstance(value, list) and depth < _MAX_DEPTH:
        return [json_value(member, depth + 1) for member in value]
    if isinstance(value, date):
        return value.isoformat()
    is_number = (isinstance(value, int) and value.bit_length() < 14_000) or (
        isinstance(value, float) and isfinite(value)
    )
    return value if is_number or isinstance(value, str) else term_text(value)


def clause_data(clause: Clause) -> dict[str, object]:
    file, line = clause.source or (None, None)
    text = str(Clause(clause.head, clause.body))
    return {
        "rule": text,
        "name": clause.name,
        "citation": clause.citation,
        "file": file,
        "line": line,
    }


def explanation_data(explanation: Explanation) -> dict[str, Any]:
    """The tree is a flat list, because JSON readers refuse or crash on deep nesting."""
    tree = list(wording.lines(explanation.tree, explanation.templates))
    return {
        "goal": wording.goal_text(explanation.goal),
        "holds": explanation.holds,
        "steps": [_step_data(line) for line in tree],
        "failed_conditions": [line.number for line in wording.failed_lines(explanation, tree)],
        "repairs": [[_change_data(change) for change in repair] for repair in explanation.repairs],
        "sentences": sentences(explanation),
    }


def _step_data(line: wording.Line) -> dict[str, object]:
    step, clause = line.step, line.step.clause
    file, number = step.source or (clause and clause.source) or (None, None)
    return {
        "id": line.number,
        "parent": line.parent,
        "kind": step.kind,
        "holds": line.holds,
        **_goal_data(step.goal),
        "text": line.text,
        "sentence": line.sentence,
        **(clause_data(clause) if clause else dict.fromkeys(("rule", "name", "citation"))),
        "file": file,
        "line": number,
    }


def _goal_data(goal: Value) -> dict[str, object]:
    name, arguments = (goal.name, goal.args) if isinstance(goal, Term) else (goal, ())
    return {
        "goal": wording.goal_text(goal),
        "predicate": name if isinstance(name, str) else None,
        "arguments": [json_value(argument) for argument in arguments],
    }


def _change_data(change: Change) -> dict[str, object]:
    return {
        "old": None if change.old is None else _goal_data(change.old),
        "new": None if change.new is None else _goal_data(change.new),
        "bound": change.bound,
        "text": wording.change_text(change),
    }


def json_text(data: object) -> str:
    return json.dumps(data, ensure_ascii=False)

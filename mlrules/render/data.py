"""Results as JSON."""

import json
from datetime import date
from math import isfinite

from mlrules.language.printer import term_text
from mlrules.language.statements import Clause
from mlrules.language.terms import Value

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


def json_text(data: object) -> str:
    return json.dumps(data, ensure_ascii=False)

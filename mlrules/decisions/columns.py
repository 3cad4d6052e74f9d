"""Outcomes as the columns of a query, beside the key and the kept columns of their table."""

import json
from collections.abc import Mapping
from datetime import date
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from mlrules.decisions.decision import python_value
from mlrules.decisions.outcomes import Failed, Outcomes, Unknown
from mlrules.language.printer import term_text
from mlrules.language.terms import Value
from mlrules.tables.sql import identifier, literal, number_text
from mlrules.tables.table import Table

_TEXTS = literal('["VARCHAR"]')
_FEW = 1000  # values that a query may list

Style = Literal["words", "sheet", "typed"]
"""In `words` all is text, in a `sheet` numbers and dates are not, and `typed` has NULLs."""


def outcome_text(value: Value) -> str:
    if isinstance(value, Unknown | Failed):
        return "unknown" if isinstance(value, Unknown) else "error"
    if isinstance(value, str):
        return value
    if isinstance(day := python_value(value), date):
        return day.isoformat()
    return term_text(value)


def result_query(
    table: Table, columns: Mapping[str, Outcomes], shown: NDArray[np.bool_] | None, style: Style
) -> str:
    """The rows of `table` that are `shown`, in order."""
    arrays: dict[str, Any] = {"place": np.arange(table.size, dtype=np.uint32)}
    selected = [
        f"{_cell(outcomes, f'o{n}', arrays, style)} AS {identifier(header)}"
        for n, (header, outcomes) in enumerate(columns.items())
    ]
    table.database.register("outcomes", arrays if shown is None else arrays | {"shown": shown})
    fields = {field.header: field.sql for field in (*table.kept, table.key)}
    headers = dict.fromkeys([table.key.header, *fields])
    own = [f"{fields[header]} AS {identifier(header)}" for header in headers]
    is_shown = "true" if shown is None else "shown"
    return f"""SELECT {", ".join(own + selected)} FROM {table.relation} POSITIONAL JOIN outcomes
        WHERE if(position = place, {is_shown}, error('its rows are out of order'))"""


def _cell(outcomes: Outcomes, name: str, arrays: dict[str, Any], style: Style) -> str:
    """SQL for the column, over the `arrays` that this adds."""
    occurring = [value for value, _ in outcomes.counts()]
    kinds = {type(python_value(value)) for value in occurring}
    is_typed = style == "typed" or (style == "sheet" and not kinds & {Unknown, Failed})
    kinds -= {Unknown, Failed}
    spell = outcome_text if style != "typed" else _list_text if kinds == {list} else _known_text
    texts = [None, *map(spell, outcomes.values[1:])]
    code, number, text = f"{name}_code", f"{name}_number", f"{name}_text"
    arrays[code] = outcomes.codes
    if len(texts) > _FEW:
        arrays[text] = np.array(texts, object)[outcomes.codes]
        text += "::VARCHAR"
    else:
        text = f"from_json({literal(json.dumps(texts))}, {_TEXTS})[{code} + 1]"
    if type(None) in kinds:
        arrays[number] = outcomes.numbers
    if is_typed and kinds == {type(None)}:
        is_whole = (outcomes.numbers == np.floor(outcomes.numbers)).all()
        return f"if({code} = 0, {number}, NULL){'::BIGINT' if is_whole else ''}"
    if is_typed and kinds == {date}:
        return f"try_cast({text} AS DATE)"
    if style == "typed" and kinds == {bool}:
        return f"try_cast({text} AS BOOLEAN)"
    if style == "typed" and kinds == {list}:
        return f"from_json({text}, {_TEXTS})"
    if type(None) not in kinds:
        return text
    if style == "sheet":
        either = "UNION(number DOUBLE, text VARCHAR)"
        return f"if({code} = 0, {number}::{either}, {text}::{either})"
    return f"if({code} = 0, {number_text(number)}, {text})"


def _known_text(value: Value) -> str | None:
    return None if isinstance(value, Unknown | Failed) else outcome_text(value)


def _list_text(value: Value) -> str | None:
    return json.dumps([*map(outcome_text, value)]) if isinstance(value, list) else None

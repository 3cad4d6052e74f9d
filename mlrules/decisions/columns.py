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

Style = Literal["words", "sheet", "typed"]
"""In `words` all is text, in a `sheet` numbers and dates are not, and `typed` has NULLs."""


def cell_text(value: Value) -> str:
    if isinstance(value, Unknown | Failed):
        return "unknown" if isinstance(value, Unknown) else "error"
    if isinstance(day := python_value(value), date):
        return day.isoformat()
    return value if isinstance(value, str) else term_text(value)


def result_query(
    table: Table, columns: Mapping[str, Outcomes], shown: NDArray[np.bool_] | None, style: Style
) -> str:
    """The rows of `table` that are `shown`, in order."""
    arrays: dict[str, Any] = {} if shown is None else {"shown": shown}
    selected = []
    for n, (header, outcomes) in enumerate(columns.items()):
        arrays[f"code{n}"] = outcomes.codes
        if not outcomes.codes.all():
            arrays[f"number{n}"] = outcomes.numbers
        selected.append(
            f"{_cell(outcomes, f'code{n}', f'number{n}', style)} AS {identifier(header)}"
        )
    table.database.register("outcomes", arrays)
    fields = {field.header: field.sql for field in (*table.kept, table.key)}
    headers = dict.fromkeys([table.key.header, *fields])
    own = [f"{fields[header]} AS {identifier(header)}" for header in headers]
    return f"""SELECT {", ".join(own + selected)} FROM {table.relation} POSITIONAL JOIN outcomes
        {"" if shown is None else "WHERE shown"}"""


def _cell(outcomes: Outcomes, code: str, number: str, style: Style) -> str:
    occurring = [value for value, _ in outcomes.counts()]
    known = [python_value(v) for v in occurring if not isinstance(v, Unknown | Failed)]
    kinds, values = set(map(type, known)), outcomes.values[1:]

    def listed(items: list[Any], kind: str) -> str:
        return f"from_json({literal(json.dumps(items))}, '[{kind}]')[{code}]"

    def texts(is_wanted: Any = lambda _: True) -> str:
        return listed([cell_text(v) if is_wanted(v) else None for v in values], '"VARCHAR"')

    is_typed = style == "typed" or (style == "sheet" and len(known) == len(occurring))
    text = texts(lambda v: not isinstance(v, Unknown | Failed)) if style == "typed" else texts()
    if is_typed and kinds == {type(None)}:
        is_whole = (outcomes.numbers == np.floor(outcomes.numbers)).all()
        return f"if({code} = 0, {number}, NULL){'::BIGINT' if is_whole else ''}"
    if is_typed and kinds == {date}:
        return f"try_cast({text} AS DATE)"
    if style == "typed" and kinds == {bool}:
        return f"try_cast({text} AS BOOLEAN)"
    if style == "typed" and kinds == {list}:
        lists = [[*map(cell_text, v)] if isinstance(v, list) else None for v in values]
        return listed(lists, '["VARCHAR"]')
    if type(None) not in kinds:
        return text
    if style == "sheet":
        either = "UNION(number DOUBLE, text VARCHAR)"
        return f"if({code} = 0, {number}::{either}, {text}::{either})"
    return f"if({code} = 0, {number_text(number)}, {text})"

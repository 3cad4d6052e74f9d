"""Why learned rules say what they do of one row: the engine's own proof."""

from collections.abc import Mapping
from typing import Any

from mlrules.fitting.columns import is_table
from mlrules.language.errors import InputError
from mlrules.language.explanations import Explanation
from mlrules.language.statements import Clause
from mlrules.language.terms import Term
from mlrules.language.theory import Theory
from mlrules.statistical.rule_text import constant
from mlrules.statistical.sample import Sample

KEY = "row"


def as_table(row: Any) -> Any:
    """One row, which is a mapping, a series, a sequence or a table already, as a table."""
    if hasattr(row, "to_frame"):
        return [row.to_dict()]
    if isinstance(row, Mapping) or not (is_table(row) or getattr(row, "ndim", 1) == 2):
        return [row]
    return row


def explain_row(rules: Theory, row: Sample, target: str, value: Any) -> Explanation:
    """The proof that `rules` give the `target` of the only `row` this `value`."""
    from mlrules.engine.engine import Engine

    if row.size != 1:
        raise InputError(f"explain takes one row, not {row.size:,}")
    inputs = {term.args[0] for term in rules.declared("input")}
    cells = {name: column.cell(0) for name, column in row.columns.items() if name in inputs}
    facts = (Clause(Term(n, KEY, constant(cell))) for n, cell in cells.items() if cell is not None)
    with Engine(rules + Theory(facts)) as engine:
        return engine.explain(Term(target, KEY, constant(value)))

"""Why learned rules say what they do of one row: the engine's own proof."""

from collections.abc import Mapping
from typing import Any

from mlrules.fitting.columns import is_table
from mlrules.language.errors import InputError
from mlrules.language.explanations import Explanation
from mlrules.language.statements import Clause
from mlrules.language.terms import Term, is_term
from mlrules.language.theory import Theory
from mlrules.statistical.rule_text import constant
from mlrules.statistical.sample import Sample

KEY = "row"
_MOST_OTHERS = 5


def as_table(row: Any) -> Any:
    """One row, which is a mapping, a series, a sequence or a table already, as a table."""
    if hasattr(row, "to_frame"):
        return [row.to_dict()]
    if isinstance(row, Mapping) or not (is_table(row) or getattr(row, "ndim", 1) == 2):
        return [row]
    return row


def explain_row(rules: Theory, row: Sample, target: str, value: Any) -> Explanation:
    """The proof that `rules` give the `target` of the only `row` this `value`.

    A default rule has no conditions to show, so its proof says why the other values do not hold.
    """
    from mlrules.engine.engine import Engine

    if row.size != 1:
        raise InputError(f"explain takes one row, not {row.size:,}")
    inputs = {term.args[0] for term in rules.declared("input")}
    cells = {name: column.cell(0) for name, column in row.columns.items() if name in inputs}
    facts = (Clause(Term(n, KEY, constant(cell))) for n, cell in cells.items() if cell is not None)
    with Engine(rules + Theory(facts)) as engine:
        explanation = engine.explain(Term(target, KEY, value := constant(value)))
        if not explanation.tree.children:
            heads = (clause.head for clause in rules.clauses)
            others = [
                *{h.args[1]: None for h in heads if is_term(h, target, 2) and h.args[1] != value}
            ]
            denials = (Term("\\+", Term(target, KEY, other)) for other in others[:_MOST_OTHERS])
            explanation.tree.children += (engine.explain(denial).tree for denial in denials)
        return explanation

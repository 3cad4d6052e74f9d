"""What the tests read: a table's columns, and the numbers and truths that rules derive."""

from collections.abc import Iterable, Iterator, Mapping
from math import floor, log10
from typing import Any

import numpy as np

from mlrules.fitting.column import Column, Columns
from mlrules.hybrid.kbann.circuit import ABSENT
from mlrules.hybrid.kbann.task import refusal
from mlrules.hybrid.kbann.translation import ROW, Derived
from mlrules.language.errors import InputError
from mlrules.language.statements import Clause, Declaration
from mlrules.language.terms import Term, Value, Var, chain
from mlrules.language.theory import Theory
from mlrules.statistical.rule_lists.theory import decided
from mlrules.statistical.rule_text import constant

_CATEGORIES, _CUTS = 32, 8
_NUMBER = Var("Derived number")


def derive(theory: Theory, derived: Mapping[str, Derived], columns: Columns) -> Columns:
    """A column for each of `derived`, as `decide` works it out."""
    if not derived:
        return {}
    statements = [s for s in theory.statements if getattr(s, "kind", None) != "target"]
    for name, (goals, number, _) in derived.items():
        if number is None:
            head, target = Term(name, ROW), Term("/", name, 1)
        else:
            head, target = Term(name, ROW, _NUMBER), Term("all", Term("/", name, 2))
            goals = [*goals, Term("is", _NUMBER, number)]
        statements += [Declaration("target", target), Clause(head, chain(goals))]
    decisions = decided(Theory(statements), columns)
    for _, error in decisions.each_error():
        raise InputError(f"the theory fails on {error}", "guard the rule, or leave out the row")
    return {name: _column(decisions.to_list(name), each) for name, each in derived.items()}


def _column(cells: list[Any], derived: Derived) -> Column:
    if derived.number is not None:
        if any(cell and len(cell) > 1 for cell in cells):
            reason = "it compares a number of which a row has several"
            raise refusal(derived.clause, reason, "choose one with @first, min or max")
        cells = [None if cell is None else cell[0] if cell else ABSENT for cell in cells]
    return Column("number", np.array(cells, np.float64))


def candidates(columns: Columns, derived: Iterable[str]) -> Iterator[tuple[Any, ...]]:
    """The fields of the tests that weak links come from: each common category, and cuts that part
    a number into equal shares.
    """
    for name, column in columns.items():
        has_gaps = bool(column.is_empty.any())
        if has_gaps and name in derived:
            continue
        if column.kind == "text":
            common = np.argsort(-column.counts, kind="stable")[:_CATEGORIES]
            for code in sorted(common[column.counts[common] > 0]):
                yield name, "in", (column.values[code],), 0, has_gaps
        else:
            cells = np.sort(column.numbers[np.isfinite(column.numbers)])
            values = np.unique(cells)
            shares = cells[np.arange(1, _CUTS) * len(cells) // _CUTS] if len(cells) else values
            for place in np.unique(values.searchsorted(shares).clip(1)) if values[1:].size else ():
                yield name, ">=", round_between(*values[place - 1 : place + 1]), 0, has_gaps


def round_between(excluded: float, included: float) -> Value:
    """A number of the fewest digits between two others, which may be the `included` one."""
    (low, high), middle = sorted((excluded, included)), float(excluded / 2 + included / 2)
    coarsest = -floor(log10(high / 2 - low / 2 or 1)) - 2
    for digits in range(coarsest, coarsest + 4):
        for number in (round(middle, digits), round(float(included), digits)):
            if low <= number <= high and number != excluded:
                return constant(number)
    return constant(float(included))

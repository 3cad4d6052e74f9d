"""What the tests read: a table's columns, and the numbers and truths that rules derive."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Any

import numpy as np

from mlrules.decisions.deciding import decide
from mlrules.decisions.results import Decisions
from mlrules.engine.engine import Engine
from mlrules.fitting.column import Column, Columns, day_of
from mlrules.hybrid.kbann.circuit import ABSENT, Test
from mlrules.hybrid.kbann.task import refusal
from mlrules.hybrid.kbann.translation import ROW, Derived
from mlrules.language.errors import InputError
from mlrules.language.explanations import Explanation
from mlrules.language.needs import Needs
from mlrules.language.statements import Clause, Declaration
from mlrules.language.terms import Term, Value, Var, chain
from mlrules.language.theory import Theory
from mlrules.statistical.explaining import KEY
from mlrules.statistical.rule_text import constant

_CATEGORIES, _CUTS = 32, 8
_NUMBER = Var("Derived number")


@dataclass(frozen=True)
class Decider:
    """Runs the user's rules on columns, within the learner's limits."""

    timeout: float | None
    trusted: bool

    def __call__(self, theory: Theory, columns: Columns) -> Decisions:
        table = {n: c.numbers if c.kind == "number" else c.cells() for n, c in columns.items()}
        return decide(theory, table, timeout=self.timeout, trusted=self.trusted, progress=False)

    def explain(self, rules: Theory, goal: Term, row: Columns) -> Explanation:
        with Engine(rules + _facts(rules, row), trusted=self.trusted) as engine:
            return engine.explain(goal)


def _facts(rules: Theory, row: Columns) -> Theory:
    """The cells that `rules` read. An `@input` makes an empty one unknown."""
    needs = Needs(rules).columns
    cells = {name: row[name].cell(0) for name in needs}
    return Theory(
        Declaration("input", Term(":", name, row[name].kind))
        if cell is None
        else Clause(Term(name, KEY, constant(cell)))
        for name, cell in cells.items()
        if cell is not None or not needs[name].declared
    )


def derive(
    theory: Theory, derived: Mapping[str, Derived], columns: Columns, decider: Decider, real: float
) -> Columns:
    """With a column for each of `derived`, as `decide` works it out.

    The rows after the `real` ones are made up: where the rules fail on one, its cells are empty.
    """
    if not derived:
        return columns
    statements = [s for s in theory.statements if getattr(s, "kind", None) != "target"]
    for name, (goals, number, _) in derived.items():
        if number is None:
            head, target = Term(name, ROW), Term("/", name, 1)
        else:
            head, target = Term(name, ROW, _NUMBER), Term("all", Term("/", name, 2))
            goals = [*goals, Term("is", _NUMBER, number)]
        statements += [Declaration("target", target), Clause(head, chain(goals))]
    decisions = decider(Theory(statements), columns)
    for row, error in decisions.each_error():
        if row < real:
            raise InputError(f"the theory fails on {error}", "guard the rule, or leave out the row")
    return columns | {n: _column(decisions.to_list(n), each, real) for n, each in derived.items()}


def _column(cells: list[Any], derived: Derived, real: float) -> Column:
    if derived.number is not None:
        if any(cell and len(cell) > 1 and row < real for row, cell in enumerate(cells)):
            reason = "it compares a number of which a row has several"
            raise refusal(derived.clause, reason, "choose one with @first, min or max")
        cells = [None if c is None or c[1:] else c[0] if c else ABSENT for c in cells]
    return Column("number", np.array(cells, np.float64))


def taken(columns: Columns, rows: Any) -> Columns:
    return {name: column.take(rows) for name, column in columns.items()}


def candidates(columns: Columns, derived: Iterable[str]) -> Iterator[Test]:
    """The tests that weak links come from: each common category, and cuts that part a number into
    equal shares. Text that tells one row from the others gives none.
    """
    for name, column in columns.items():
        has_gaps = bool(column.is_empty.any())
        if has_gaps and name in derived:
            continue
        if column.kind == "text":
            if np.count_nonzero(column.counts) > max(_CATEGORIES, len(column) / 2):
                continue
            common = np.argsort(-column.counts, kind="stable")[:_CATEGORIES]
            for code in sorted(common[column.counts[common] > 1]):
                yield Test(name, "in", (column.values[code],), is_guarded=has_gaps)
        else:
            cells = np.sort(column.numbers[np.isfinite(column.numbers)])
            values = np.unique(cells)
            shares = cells[np.arange(1, _CUTS) * len(cells) // _CUTS] if len(cells) else values
            for place in np.unique(values.searchsorted(shares).clip(1)) if values[1:].size else ():
                cut = round_between(values[place - 1], values[place], column.kind)
                yield Test(name, ">=", cut, is_guarded=has_gaps)


def round_between(excluded: float, included: float, kind: str) -> Value:
    """The roundest number or day between two others, which may be the `included` one."""
    return (_round_day if kind == "date" else _round_number)(excluded, included)


def _round_day(excluded: float, included: float) -> int:
    """The first of a year or of a month, if there is one."""
    (low, high), last = sorted((excluded, included)), day_of(max(excluded, included))
    firsts = ((day - day_of(0)).days for day in (last.replace(month=1, day=1), last.replace(day=1)))
    return next((day for day in firsts if low <= day <= high and day != excluded), ceil(included))


def _round_number(excluded: float, included: float) -> Value:
    (low, high), middle = sorted((excluded, included)), float(excluded / 2 + included / 2)
    coarsest = -floor(log10(high / 2 - low / 2 or 1)) - 2
    for digits in range(coarsest, coarsest + 4):
        for number in (round(middle, digits), round(float(included), digits)):
            if low <= number <= high and number != excluded:
                return constant(number)
    return constant(float(included))

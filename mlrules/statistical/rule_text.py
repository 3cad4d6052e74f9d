"""Conditions as clauses, which `decide` runs with the same results and never an unknown one."""

import re
from collections.abc import Iterable, Sequence
from math import inf
from typing import Any

from mlrules.fitting.column import day_of
from mlrules.language.needs import Need
from mlrules.language.statements import Clause, Declaration
from mlrules.language.terms import Term, Value, Var, chain
from mlrules.language.theory import Theory
from mlrules.render.counts import counted
from mlrules.statistical.conditions import Condition, TableRule

ROW = Var("Row")


def needs_of(conditions: Iterable[Condition]) -> dict[str, Need]:
    """How `decide` reads the columns of these conditions."""
    found: dict[str, list[Condition]] = {}
    for condition in conditions:
        found.setdefault(condition.column, []).append(condition)
    return {
        name: Need(tests[0].kind, tuple({v: None for test in tests for v in test.values}))
        for name, tests in found.items()
    }


def inputs_of(conditions: Iterable[Condition]) -> list[Declaration]:
    kinds = {condition.column: condition.kind for condition in conditions}
    return [Declaration("input", Term(":", name, kind)) for name, kind in kinds.items()]


def body_of(conditions: Sequence[Condition], row: Var = ROW) -> list[Value]:
    """The goals. The last one turns away the empty cells that no condition lets pass."""
    goals: list[Value] = []
    taken = {row.name}
    for condition in conditions:
        tests = _tests(condition, row, variable_for(condition.column, taken))
        if condition.if_missing and not condition.passes_any_value:
            is_missing = Term("missing", row, condition.column)
            tests = [Term(";", is_missing, chain(tests)) if tests else is_missing]
        elif condition.is_about_presence and not condition.passes_any_value:
            tests = ["false"]
        goals += tests
    needed = [*{name: None for each in conditions if not each.if_missing for name in each.inputs}]
    if needed:
        goals.append(Term("\\+", Term("missing", row, needed if needed[1:] else needed[0])))
    return goals


def variable_for(column: str, taken: set[str]) -> Var:
    """`CreditScore` for `credit_score`, with a number if that is `taken`, as it then is."""
    stem = "".join(
        word.capitalize() for word in re.findall(r"[^\W_]+", column) if f"_{word}".isidentifier()
    )
    stem = stem if stem[:1].isalpha() else f"V{stem}"
    name = next(
        n for i in range(len(taken) + 1) if (n := f"{stem}{i + 1 if i else ''}") not in taken
    )
    taken.add(name)
    return Var(name)


def _tests(condition: Condition, row: Var, cell: Var) -> list[Value]:
    name, values = condition.column, condition.values
    if condition.is_about_presence:
        return []
    if condition.is_truth:
        return [Term(name, row) if values == ("true",) else Term("\\+", Term(name, row))]
    if len(values) == 1:
        reading, tests = [], [Term(name, row, values[0])]
    elif values:
        reading, tests = [Term(name, row, cell)], [Term("member", cell, [*values])]
    else:
        bounds = ((">", condition.low), ("=<", condition.high))
        reading = [Term(name, row, cell)]
        tests = [Term(op, cell, _bound(condition, at)) for op, at in bounds if abs(at) < inf]
    return [*reading, *([Term("\\+", chain(tests))] if condition.is_negated else tests)]


def _bound(condition: Condition, bound: float) -> Value:
    return constant(day_of(bound) if condition.kind == "date" else bound)


def constant(value: Any) -> Value:
    """A label or a cell, as a term."""
    value = value.item() if hasattr(value, "item") else value
    if hasattr(value, "timetuple"):
        return Term("date", *value.timetuple()[:3])
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return (
        value.decode()
        if isinstance(value, bytes)
        else str(value).lower()
        if isinstance(value, bool)
        else value
    )


def citation(support: int, correct: int) -> str:
    rows = counted(support, "row")
    return f"{rows}, {correct / support:.1%} right" if support else rows


def decision_list(
    target: str, rules: Sequence[TableRule], background: Theory | None = None
) -> Theory:
    """A theory in which the first rule that applies gives the `target`.

    A `background` declares the inputs, and defines the predicates that conditions name.
    """
    predicate = Term("/", target, 2)
    clauses = [
        Clause(
            Term(target, ROW if rule.conditions else Var("_"), constant(rule.label)),
            chain(body_of(rule.conditions) or ["true"]),
            citation=citation(rule.support, rule.correct),
        )
        for rule in rules
    ]
    if background is None:
        background = Theory(inputs_of(each for rule in rules for each in rule.conditions))
    inputs = [each for _, each in background.declarations() if each.kind == "input"]
    rest = [each for each in background.statements if each not in inputs]
    heading = [Declaration("target", predicate), *inputs, Declaration("first", predicate)]
    return Theory([*heading, *clauses, *rest])

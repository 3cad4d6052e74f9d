"""From clauses to gates. A condition that is no count or threshold is left for `decide` to test."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import count
from typing import NamedTuple

from mlrules.fitting.column import day_of
from mlrules.hybrid.kbann.circuit import COMPARISONS, Condition, Gate, Test
from mlrules.language.statements import Clause
from mlrules.language.terms import (
    Term,
    Value,
    Var,
    conjuncts,
    indicator,
    is_term,
    operands,
    substitute,
    variables,
    variant_key,
)
from mlrules.language.theory import Theory
from mlrules.language.uses import Predicate

ROW = Var("Row")
_MIRRORED = {"<": ">", "=<": ">=", ">": "<", ">=": "=<"}
_EQUALITIES = {"=": 1, "==": 1, "=:=": 1, "\\=": -1, "\\==": -1, "=\\=": -1}

Cells = Mapping[Var, str]
"""The variables that hold a cell, each with its column."""


class Derived(NamedTuple):
    """What `decide` works out for each row: the truth of `goals` or, after them, a `number`."""

    goals: list[Value]
    number: Value
    clause: Clause


class Translation:
    """The `gates` of the predicates that `concept` is asked for, and what must be `derived`.

    `kinds` has the kind of each column. The theory must not be recursive.
    """

    def __init__(self, theory: Theory, kinds: Mapping[str, str]) -> None:
        self.gates: list[Gate] = []
        self.derived: dict[str, Derived] = {}
        self._kinds, self._places = kinds, count(1)
        self._first = {term.args for term in theory.declared("first")}
        self._clauses: dict[Predicate, list[Clause]] = {}
        for clause in theory.clauses:
            if clause.seal is None:
                self._clauses.setdefault(indicator(clause.head), []).append(clause)
        self._rules: dict[Predicate, list[Gate]] = {}
        self._concepts: dict[Term, Gate] = {}
        self._names: dict[object, str] = {}
        self._clause, self._fixed = Clause("true"), theory.declared("fixed")

    def concept(self, goal: Term) -> Gate:
        """The gate that is true when `goal` is, whose arguments are `ROW` and constants."""
        if goal not in self._concepts:
            rules = self._rules_of(indicator(goal))
            is_own = [rule.clause.head.args[1:] == goal.args[1:] for rule in rules if rule.clause]
            ways, rivals = list[Condition](), list[Condition]()
            for rule, concludes in zip(rules, is_own, strict=True):
                if concludes:
                    unless = [(rule, 1), *rivals]
                    ways.append(
                        (self._add(Gate(unless, len(unless), "logic")) if rivals else rule, 1)
                    )
                elif indicator(goal) in self._first:
                    rivals.append((rule, -1))
            self._concepts[goal] = self._add(Gate(ways, 1, "logic", goal=goal))
        return self._concepts[goal]

    def is_concept(self, goal: Value) -> bool:
        """Whether it asks about the row, and each clause concludes constants of any row."""
        predicate = indicator(goal)
        if predicate not in self._clauses or not isinstance(goal, Term):
            return False
        heads = [clause.head for clause in self._clauses[predicate]]
        is_ground = not variables([[*each.args[1:]] for each in (goal, *heads)])
        is_simple = predicate not in self._first or predicate[1] == 2
        is_general = all(isinstance(head.args[0], Var) for head in heads)
        return goal.args[0] == ROW and is_ground and is_simple and is_general

    def _rules_of(self, predicate: Predicate) -> list[Gate]:
        if predicate not in self._rules:
            self._rules[predicate] = [*map(self._rule, self._clauses[predicate])]
        return self._rules[predicate]

    def _rule(self, clause: Clause) -> Gate:
        if clause.body == "false":
            return self._add(Gate((), 1, "rule", clause))
        caller, self._clause = self._clause, clause
        conditions = [*self._conjunction(_about_row(clause), {})]
        rule = self._add(Gate(conditions, len(conditions), "rule", clause))
        self._clause = caller
        return rule

    def _threshold(self, column: str, relation: str, bound: float) -> Condition:
        place = 0 if is_fixed(self._clause, self._fixed) else next(self._places)
        return Test(column, relation, bound, place), 1

    def _add(self, gate: Gate) -> Gate:
        if gate.role != "logic" and is_fixed(gate.clause or self._clause, self._fixed):
            gate = replace(gate, role="fixed")
        self.gates.append(gate)
        return gate

    def _conjunction(self, body: Value, cells: Cells) -> Iterator[Condition]:
        cells, others = dict(cells), list[Value]()
        for goal in conjuncts(body):
            cell = goal.args[1] if self._is_column(goal) else None
            if isinstance(cell, Var) and cell not in (ROW, *cells, *variables(others)):
                cells[cell] = goal.name
            elif goal != "true":
                others.append(goal)
        for goals in _linked(others, {ROW, *cells}):
            if len(goals) == 1 and (condition := self._condition(goals[0], cells)):
                yield condition
            else:
                yield from self._computed(goals, cells)

    def _is_column(self, goal: Value) -> bool:
        name, arity = indicator(goal)
        return arity == 2 and name in self._kinds and goal.args[0] == ROW

    def _condition(self, goal: Value, cells: Cells) -> Condition | None:
        match goal:
            case Term("\\+" | "not", (inner,)):
                signal, sign = self._part(inner, cells)
                return signal, -sign
            case Term(";", (first, _)) if indicator(first)[0] not in ("->", "*->"):
                return self._counted(operands(goal, ";"), 1, cells)
            case Term("at_least", (int(least), [*goals])):
                return self._counted(goals, least, cells)
            case Term(">=" | ">", (Term("count", (Term("for", (_, ways)),)), int(bound))):
                goals = operands(ways, ";")
                if all(map(self._has_one_proof, goals)):
                    return self._counted(goals, bound + (goal.name == ">"), cells)
            case _ if self.is_concept(goal):
                return self.concept(goal), 1
        return self._test(goal, cells)

    def _has_one_proof(self, goal: Value) -> bool:
        """`count` counts proofs, which is to count conditions only if none has two."""
        name, arity = indicator(goal)
        if (name, arity) == (",", 2):
            return all(map(self._has_one_proof, goal.args))
        if clauses := [c for c in self._clauses.get((name, arity), ()) if c.body != "false"]:
            is_single = len(clauses) == 1 and self._has_one_proof(clauses[0].body)
            return is_single or (name, arity) in self._first
        return name in (*COMPARISONS, *_EQUALITIES, "\\+", "is", "at_least", *self._kinds)

    def _test(self, goal: Value, cells: Cells) -> Condition | None:
        match goal:
            case Term(name, (_, value)) if self._is_column(goal):
                return self._among(name, [value], 1)
            case Term("missing", (row, str(name))) if row == ROW and name in self._kinds:
                return Test(name, "missing"), 1
            case Term("missing", (row, [*names])) if row == ROW:
                return self._counted([Term("missing", ROW, name) for name in names], 1, cells)
            case Term("member" | "memberchk", (Var() as cell, [*values])) if cell in cells:
                return self._among(cells[cell], values, 1)
            case Term(name, (Var() as cell, value)) if name in _EQUALITIES and cell in cells:
                return self._among(cells[cell], [value], _EQUALITIES[name])
        for kind, measure in (("number", _number), ("date", _days)):
            found = _comparison(goal, measure)
            if found and self._kinds.get(cells.get(found[0], "")) == kind:
                return self._threshold(cells[found[0]], *found[1:])
        return None

    def _among(self, column: str, values: Sequence[Value], sign: int) -> Condition | None:
        plain = {"text": str | int, "number": int | float}.get(self._kinds[column])
        if plain and all(isinstance(value, plain) for value in values):
            return Test(column, "in", tuple(values)), sign
        return None

    def _counted(self, goals: Iterable[Value], least: int, cells: Cells) -> Condition:
        return self._add(Gate([self._part(goal, cells) for goal in goals], least, "group")), 1

    def _part(self, goal: Value, cells: Cells) -> Condition:
        conditions = [*self._conjunction(goal, cells)]
        if len(conditions) == 1:
            return conditions[0]
        return self._add(Gate(conditions, len(conditions), "group")), 1

    def _computed(self, goals: list[Value], cells: Cells) -> list[Condition]:
        """Thresholds, if `goals` work out a number and compare it. Otherwise one fixed test."""
        last = _comparison(goals[-1])
        tests, rest = list[tuple[str, float]](), [*goals]
        while last and rest and (found := _comparison(rest[-1])) and found[0] == last[0]:
            tests.insert(0, found[1:])
            rest.pop()
        if last and variables(last[0]):
            name = self._derive(rest, last[0], cells)
            return [self._threshold(name, *each) for each in tests]
        return [(Test(self._derive(goals, None, cells), "holds"), 1)]

    def _derive(self, goals: list[Value], number: Value, cells: Cells) -> str:
        read = [Term(cells[v], ROW, v) for v in variables([goals, number]) if v in cells]
        key = variant_key([ROW, read, goals, number])
        name = self._names.setdefault(key, f"derived {len(self._names) + 1}")
        self.derived.setdefault(name, Derived([*read, *goals], number, self._clause))
        return name


def is_fixed(clause: Clause, marks: Sequence[Value]) -> bool:
    """Whether `@fixed` names the rule, or its predicate."""
    return clause.name in marks or Term("/", *indicator(clause.head)) in marks


def with_spare_rules(theory: Theory, heads: Iterable[Term]) -> Theory:
    """`theory` with a rule that never applies for each of `heads`: last, or before a default.

    A fixed predicate gets none.
    """
    statements, marks = [*theory.statements], theory.declared("fixed")
    for head in (each for each in heads if not is_fixed(Clause(each), marks)):
        own = [
            (place, each)
            for place, each in enumerate(statements)
            if isinstance(each, Clause) and indicator(each.head) == indicator(head)
        ]
        place = own[-1][0] + (own[-1][1].body != "true") if own else len(statements)
        row = own[-1][1].head.args[0] if own else ROW
        row = row if isinstance(row, Var) and row.name != "_" else ROW
        statements.insert(place, Clause(Term(head.name, row, *head.args[1:]), "false"))
    return Theory(statements)


def is_blank(variable: Var) -> bool:
    """Whether it was written `_`."""
    return variable.name.startswith("_ ")


def _about_row(clause: Clause) -> Value:
    """The body, with `ROW` for the row and a name of its own for each `_`."""
    row, blanks = clause.head.args[0], count()

    def renamed(variable: Var) -> Var:
        if variable.name == "_":
            return Var(f"_ {next(blanks)}")
        return ROW if variable == row else row if variable == ROW else variable

    return substitute(clause.body, renamed)


def _linked(goals: Sequence[Value], known: set[Var]) -> list[list[Value]]:
    """The goals, in groups that share no variable but the `known` ones."""
    groups: list[tuple[set[Var], list[int]]] = []
    for place, goal in enumerate(goals):
        own = set(variables(goal)) - known
        met = [group for group in groups if group[0] & own]
        groups = [group for group in groups if not group[0] & own]
        places = sorted([place, *(each for _, found in met for each in found)])
        groups.append((own.union(*(shared for shared, _ in met)), places))
    return [[goals[place] for place in places] for _, places in groups]


def _number(term: Value) -> float | None:
    return term if isinstance(term, int | float) else None


def _days(term: Value) -> float | None:
    match term:
        case Term("date", (int(year), int(month), int(day))):
            with suppress(ValueError, OverflowError):
                return (date(year, month, day) - day_of(0)).days
    return None


def _comparison(
    goal: Value, measure: Callable[[Value], float | None] = _number
) -> tuple[Value, str, float] | None:
    """What is compared with a constant, how, and the constant's `measure`."""
    if isinstance(goal, Term) and goal.name in COMPARISONS and is_term(goal, goal.name, 2):
        left, right = goal.args
        if (bound := measure(right)) is not None:
            return left, goal.name, bound
        if (bound := measure(left)) is not None:
            return right, _MIRRORED[goal.name], bound
    return None

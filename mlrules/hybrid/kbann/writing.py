"""A refined circuit as a theory. A clause that has not changed stays as it was written."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from math import ceil

import numpy as np

from mlrules.fitting.column import day_of
from mlrules.hybrid.kbann.circuit import COMPARISONS, Gate, Test
from mlrules.hybrid.kbann.network import RuleNetwork
from mlrules.hybrid.kbann.points import Points
from mlrules.hybrid.kbann.refinement import Refinement
from mlrules.hybrid.kbann.translation import ROW, is_blank
from mlrules.language.statements import Clause
from mlrules.language.terms import (
    Term,
    Value,
    Var,
    chain,
    substitute,
    subterms,
    variables,
)
from mlrules.statistical.rule_text import constant, variable_for

_OPPOSITES = {"<": ">=", "=<": ">", ">": "=<", ">=": "<"}
_SCORE = Var("Score")


class Writer:
    """`kinds` has the kind of each column of the table."""

    def __init__(self, network: RuleNetwork, refined: Refinement, kinds: Mapping[str, str]) -> None:
        self._circuit, self._derived, self._kinds = network.circuit, network.derived, kinds
        tests = self._circuit.moved(refined.thresholds)
        self._signals: list[Test | Gate] = [*tests, *self._circuit.gates]
        self._counts = dict(zip(self._circuit.gates, refined.counts, strict=True))
        self._places = {gate: place for place, gate in enumerate(self._circuit.gates)}
        self._row, self._taken = ROW, set[str]()
        self._variables: dict[object, Var] = {}

    def refined(self) -> dict[int, Clause]:
        """What each rule of the theory becomes, by its `id`."""
        rules = (gate for gate in self._counts if gate.role == "rule")
        return {id(gate.clause): self._clause(gate.clause, gate) for gate in rules if gate.clause}

    def graded(self, points: Points, head: Term, names: Sequence[str]) -> list[Clause]:
        """A rule for `head` that adds up scores, and a rule for each score, under its name."""
        self._row, taken = ROW, {ROW.name}
        scores: list[Value] = [variable_for(name.removesuffix("_score"), taken) for name in names]
        total = reduce(lambda left, right: Term("+", left, right), scores)
        calls = (Term(name, ROW, score) for name, score in zip(names, scores, strict=True))
        top = Clause(head, chain([*calls, Term(">=", total, points.least)]))
        return [top, *map(self._score, names, points.groups.values())]

    def _score(self, name: str, weights: Mapping[int, int]) -> Clause:
        """The tests of equal weight are counted together."""
        self._variables, self._taken = {}, {ROW.name, _SCORE.name}
        goals, total = list[Value](), None
        for weight in sorted({*weights.values()}, reverse=True):
            tests = (self._signals[test] for test, each in weights.items() if each == weight)
            count = variable_for(f"{'for' if weight > 0 else 'against'}_{abs(weight)}", self._taken)
            ways = chain(map(self._once, tests), ";")
            goals.append(Term("is", count, Term("count", Term("for", 1, ways))))
            factor = weight if total is None else abs(weight)
            term = count if factor == 1 else Term("*", factor, count)
            total = term if total is None else Term("+" if weight > 0 else "-", total, term)
        return Clause(Term(name, ROW, _SCORE), chain([*goals, Term("is", _SCORE, total)]))

    def _once(self, test: Test | Gate) -> Value:
        """A goal with no more than one proof, since `count` counts those."""
        goal = chain(self._goals(test, True))
        is_cell = isinstance(test, Test) and test.column not in self._derived
        return goal if is_cell else Term("at_least", 1, [goal])

    def _clause(self, clause: Clause, gate: Gate) -> Clause:
        if not self._has_changed(gate):
            return clause
        row = clause.head.args[0]
        self._row = ROW if row.name == "_" else row
        self._variables = self._cells_in(clause)
        self._taken = {each.name for each in (self._row, *self._variables.values())}
        head = Term(clause.head.name, self._row, *clause.head.args[1:])
        return replace(clause, head=head, body=chain(self._body(gate)))

    def _cells_in(self, clause: Clause) -> dict[object, Var]:
        """The variable by which the clause calls each column's cell."""
        found: dict[object, Var] = {}
        for goal in subterms(clause.body):
            match goal:
                case Term(name, (_, Var(spelling) as cell)) if name in self._kinds:
                    if spelling[0] != "_" and cell not in (self._row, *found.values()):
                        found.setdefault(name, cell)
        return found

    def _has_changed(self, gate: Gate) -> bool:
        (weights, least), place = self._counts[gate], self._places[gate]
        if (
            least != self._circuit.least[place]
            or (weights != self._circuit.weights[:, place]).any()
        ):
            return True
        pairs = ((self._signals[i], self._circuit.signals[i]) for i in np.flatnonzero(weights))
        return any(
            now != given if isinstance(now, Test) else now.goal is None and self._has_changed(now)
            for now, given in pairs
        )

    def _body(self, gate: Gate) -> list[Value]:
        """Its own conditions come first, in their order. One that counts twice is listed twice."""
        count = self._counts[gate]
        order = {signal: place for place, (signal, _) in enumerate(gate.conditions)}
        read = sorted(
            map(int, np.flatnonzero(count.weights)),
            key=lambda index: order.get(self._circuit.signals[index], len(order)),
        )
        sizes = abs(count.weights[read]).astype(int)
        if not 0 < count.needed <= sizes.sum():
            return ["false" if count.needed > 0 else "true"]
        parts = [self._goals(self._signals[index], count.weights[index] > 0) for index in read]
        if count.needed > sizes.sum() - sizes.min():
            implied = self._implied([index for index in read if count.weights[index] > 0])
            kept = (part for part, index in zip(parts, read, strict=True) if index not in implied)
            return [*dict.fromkeys(goal for part in kept for goal in part)]
        if count.needed <= sizes.min():
            return [chain(map(chain, parts), ";")]
        listed = [chain(part) for part, size in zip(parts, sizes, strict=True) for _ in range(size)]
        return [Term("at_least", count.needed, listed)]

    def _implied(self, required: list[int]) -> set[int]:
        """The thresholds that a tighter one leaves nothing to do."""
        tests = {index: s for index in required if isinstance(s := self._signals[index], Test)}
        return {
            i for i, test in tests.items() if any(each.implies(test) for each in tests.values())
        }

    def _goals(self, signal: Test | Gate, holds: bool) -> list[Value]:
        if isinstance(signal, Gate):
            goal = signal.goal
            goals = [Term(goal.name, self._row, *goal.args[1:])] if goal else self._body(signal)
        elif signal.column in self._derived:
            goals = self._computed(signal)
        elif signal.relation in COMPARISONS and not (holds or signal.is_guarded):
            return self._read(replace(signal, relation=_OPPOSITES[signal.relation]))
        else:
            goals = self._read(signal)
        return goals if holds else [Term("\\+", chain(goals))]

    def _read(self, test: Test) -> list[Value]:
        name, row, value = test.column, self._row, test.value
        if test.relation == "missing":
            return [Term("missing", row, name)]
        guard = [Term("\\+", Term("missing", row, name))] * test.is_guarded
        if test.relation == "in" and len(value) == 1:
            return [Term(name, row, *value), *guard]
        cell = self._variable(name, name)
        if test.relation == "in":
            return [Term(name, row, cell), Term("member", cell, [*value])]
        bound = constant(day_of(ceil(value))) if self._kinds[name] == "date" else value
        return [Term(name, row, cell), Term(test.relation, cell, bound), *guard]

    def _computed(self, test: Test) -> list[Value]:
        goals, number, _ = self._derived[test.column]
        names = {
            each: Var("_") if is_blank(each) else self._variable((test.column, each), each.name)
            for each in variables([goals, number])
            if each != ROW
        }
        comparison = [] if number is None else [Term(test.relation, number, test.value)]
        return [substitute(goal, lambda v: names.get(v, self._row)) for goal in goals + comparison]

    def _variable(self, key: object, name: str) -> Var:
        if key not in self._variables:
            self._variables[key] = variable_for(name, self._taken)
        return self._variables[key]

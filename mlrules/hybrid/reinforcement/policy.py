"""A policy as a short list of rules, which gives one of its best actions to every known state.

States of one shape, such as `at(_, _)`, are the rows of a table whose columns are their leaves. A
decision tree sorts them, and its rules are then widened or dropped as far as ties allow.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.column import Column, Columns
from mlrules.hybrid.reinforcement.worlds import MAX_ACTIONS, Action, thawed
from mlrules.language.errors import InputError
from mlrules.language.statements import Clause, Declaration
from mlrules.language.terms import Term, Value, Var, chain, flatten, unflatten
from mlrules.language.theory import Theory
from mlrules.statistical.conditions import Condition, TableRule
from mlrules.statistical.rule_text import constant, variable_for
from mlrules.statistical.sample import Sample
from mlrules.statistical.trees.learner import DecisionTree

_TREES, _FEW_STATES = 4, 2000


@dataclass
class Situation:
    """A state as the rules see it, its `best` actions, and the one that the rules give."""

    term: Value
    best: list[Action]
    names: Sequence[str] = ()
    action: Action = None


def compress(situations: Sequence[Situation], is_late: Callable[[], bool] = bool) -> Theory:
    """Rules for `policy(State, Action)`. This sets the `action` of each situation. Once it
    `is_late`, no more trees are grown, and facts do the work of rules.
    """
    shapes: dict[tuple[Any, ...], list[Situation]] = {}
    for each in situations:
        shape = tuple(item if type(item) is tuple else None for item in flatten(each.term))
        shapes.setdefault(shape, []).append(each)
    specific_first = sorted(shapes, key=lambda shape: shape.count(None) - len(shape))
    clauses = [c for shape in specific_first for c in _Group(shapes[shape]).clauses(is_late)]
    predicate = Term("/", "policy", 2)
    return Theory([Declaration("first", predicate), *clauses])


class _Group:
    """Situations of one shape. `_allowed` says which of `_actions` are best in each."""

    def __init__(self, situations: list[Situation]) -> None:
        self._situations, self._size = situations, len(situations)
        self._actions = [*{action: None for each in situations for action in each.best}]
        numbers = {action: number for number, action in enumerate(self._actions)}
        self._allowed = np.zeros((self._size, len(numbers)), bool)
        alike: dict[tuple[Any, ...], list[int]] = {}
        for row, each in enumerate(situations):
            self._allowed[row, [numbers[action] for action in each.best]] = True
            alike.setdefault(tuple(flatten(each.term)), []).append(row)
        for rows in alike.values():
            self._reconcile(rows)
        self._template = flatten(situations[0].term)
        cells = zip(*(flatten(each.term) for each in situations), strict=True)
        self._cells = {f"x{i}": c for i, c in enumerate(cells) if type(c[0]) is not tuple}
        self._columns: Columns = {name: _column(c) for name, c in self._cells.items()}

    def _reconcile(self, rows: list[int]) -> None:
        self._allowed[rows] = shared = self._allowed[rows].all(axis=0)
        if not shared.any():
            term = self._situations[rows[0]].term
            message = f"states that need different actions have the same features, {term!r:.80}"
            raise InputError(message, "add a feature that tells them apart, or give no features")

    def clauses(self, is_late: Callable[[], bool]) -> Iterator[Clause]:
        """A fact for each situation that the rules get wrong, and then the rules."""
        orders = self._preferences()
        lists = [self._shortened(self._tree(order)) for order in orders if not is_late()]
        rules = min(lists or [[TableRule((), orders[0][0])]], key=self._length)
        labels = self._labels(rules)
        for each, label, allowed in zip(self._situations, labels, self._allowed, strict=True):
            each.action = self._actions[label if allowed[label] else allowed.argmax()]
            if not allowed[label]:
                yield Clause(Term("policy", each.term, thawed(each.action)))
        yield from map(self._clause, rules)

    def _preferences(self) -> list[NDArray[np.intp]]:
        """Orders in which to break ties, each led by another of the most useful actions."""
        order = np.argsort(-self._allowed.sum(axis=0), kind="stable")
        is_small = len(self._columns) > 1 and self._size <= _FEW_STATES
        has_choice = is_small and self._allowed.sum() > self._size
        return [
            np.roll(order, -lead) for lead in range(min(len(order), _TREES if has_choice else 1))
        ]

    def _tree(self, order: NDArray[np.intp]) -> list[TableRule]:
        labels = order[self._allowed[:, order].argmax(axis=1)]
        counts = Counter(labels.tolist())
        if not (1 < len(counts) <= MAX_ACTIONS and self._columns):
            return [TableRule((), counts.most_common(1)[0][0])]
        table = Sample(self._columns, self._size, labels, names=tuple(self._columns))
        return DecisionTree("gain", prune=False).fit(table).decision_list_

    def _meeting(self, conditions: Sequence[Condition], rows: NDArray[np.intp]) -> NDArray[np.intp]:
        return TableRule(tuple(conditions), None).select(self._columns, rows)

    def _shortened(self, rules: list[TableRule]) -> list[TableRule]:
        """Without the conditions, and then the rules, that only choose among best actions."""
        everyone = left = np.arange(self._size)
        widened = []
        for rule in rules:
            kept = [each for each in rule.conditions if not each.is_about_presence]
            for condition in kept[::-1]:
                others = [each for each in kept if each is not condition]
                if self._allowed[self._meeting(others, left), rule.label].all():
                    kept = others
            decided = self._meeting(kept, left)
            widened.append((TableRule(tuple(kept), rule.label), decided))
            left = np.setdiff1d(left, decided, assume_unique=True)
            if not kept:
                break
        needed = [widened.pop()[0]]
        is_served = self._allowed[:, needed[0].label].copy()
        for rule, decided in reversed(widened):
            if not is_served[decided].all():
                needed.append(rule)
                rows = self._meeting(rule.conditions, everyone)
                is_served[rows] = self._allowed[rows, rule.label]
        return needed[::-1]

    def _labels(self, rules: list[TableRule]) -> NDArray[np.intp]:
        labels, everyone = np.zeros(self._size, np.intp), np.arange(self._size)
        for rule in reversed(rules):
            labels[self._meeting(rule.conditions, everyone)] = rule.label
        return labels

    def _length(self, rules: list[TableRule]) -> int:
        wrong = self._size - self._allowed[np.arange(self._size), self._labels(rules)].sum()
        return int(wrong) * (1 + len(self._cells)) + sum(1 + len(r.conditions) for r in rules)

    def _clause(self, rule: TableRule) -> Clause:
        taken: set[str] = set()
        count, names = len(self._cells), self._situations[0].names
        if len(names) != count:
            names = ["state"] if len(self._template) == 1 else _unnamed(count)
        leaves = {c: variable_for(name, taken) for c, name in zip(self._cells, names, strict=True)}
        heads: dict[str, Value] = {}
        goals: list[Value] = []
        for condition in rule.conditions:
            name = condition.column
            heads[name], tests = _tests(condition, leaves[name], self._cells[name])
            goals += tests
        items = [
            item if type(item) is tuple else heads.get(f"x{i}", Var("_"))
            for i, item in enumerate(self._template)
        ]
        head = Term("policy", unflatten(items)[0], thawed(self._actions[rule.label]))
        return Clause(head, chain(goals or ["true"]))


def _unnamed(count: int) -> list[str]:
    return [*"xyz"[:count]] if count <= 3 else [f"x{place + 1}" for place in range(count)]


def _column(cells: Sequence[Value]) -> Column:
    """A category is named by the first row that has it, so no spelling can be mistaken."""
    if all(isinstance(cell, int | float) and abs(cell) < 2**53 for cell in cells):
        return Column("number", np.array(cells, np.float64))
    first: dict[Value, int] = {}
    return Column.of_texts(f"v{first.setdefault(cell, row)}" for row, cell in enumerate(cells))


def _tests(condition: Condition, leaf: Var, cells: Sequence[Value]) -> tuple[Value, list[Value]]:
    """What stands for a leaf in the head, and the goals that test it."""
    if condition.kind == "text":
        values = [cells[int(name[1:])] for name in condition.values]
        tests = [Term("member", leaf, values) if values[1:] else Term("=", leaf, *values)]
    else:
        values = [*{cell for cell in cells if condition.low < cell <= condition.high}]
        bounds = (">", condition.low), ("=<", condition.high)
        tests = [Term(sign, leaf, constant(at)) for sign, at in bounds if abs(at) < inf]
    if condition.is_negated:
        return leaf, [Term("\\+", chain(tests))]
    return (values[0], []) if len(values) == 1 else (leaf, tests)

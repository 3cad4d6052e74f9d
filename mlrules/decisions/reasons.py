"""Reasons and counts of fired rules, as trees of goals that SQL and Prolog both evaluate.

A reason names a rule, or a condition in one, so there are only so many. Each has a label, and
a tree says which label a row gets.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from graphlib import CycleError, TopologicalSorter
from itertools import count
from typing import NamedTuple

from mlrules.decisions.rulebook import Rule, Rulebook
from mlrules.language.targets import ROW, Target
from mlrules.language.terms import (
    Term,
    Value,
    Var,
    chain,
    conjuncts,
    indicator,
    is_term,
    substitute,
    variables,
    variant_key,
)
from mlrules.language.uses import Predicate
from mlrules.sql.answers import Branch, Tree

_DEEPEST = 4
_MAX_RULES = 1000  # in the descents of one tree, beyond the target's own
_MAX_CALLS = 20  # of one predicate with values that its callers work out

Goals = list[Value]


class _Stop(NamedTuple):
    """A condition at which a rule can fail. The rule gets that far if `probe` holds."""

    rank: tuple[int, int, int]
    probe: Value
    rule: Rule
    place: int
    condition: Value
    before: Goals


class Reasons:
    """`texts` has the words for each label."""

    def __init__(self, rulebook: Rulebook, columns: Collection[str]) -> None:
        self._book, self._columns, self._numbers = rulebook, columns, count()
        self._labels = {"no rule applies": 1}
        self._is_finite = cache(self._ends)
        self._causes: dict[object, Tree] = {}
        self._budget = 0

    @property
    def texts(self) -> list[str]:
        return ["", *self._labels]

    def _label(self, text: str) -> int:
        return self._labels.setdefault(text, len(self._labels) + 1)

    def why(self, target: Target) -> list[Tree]:
        """The rules that gave the target its values, or else the condition that failed."""
        fired = self._holding(target.goal, [], "{}")
        if target.mode == "all":
            return [Tree([branch]) for branch in fired]
        if target.mode == "first":
            return [Tree(fired, 1)]
        self._budget = _MAX_RULES
        return [
            Tree([Branch(target.goal, True, Tree(fired)), *self._failing(target.goal, [], 0)], 1)
        ]

    def _holding(self, goal: Value, context: Goals, sentence: str) -> list[Branch]:
        return [
            Branch(_probe(context + head + body), True, Tree((), label))
            for rule, head, body in self._unfolded(goal)
            for label in [self._label(sentence.replace("{}", str(rule), 1))]
        ]

    def _failing(self, goal: Value, context: Goals, depth: int) -> list[Branch]:
        """The condition at which the rule that gets furthest stops. A cut decides before that."""
        stops: list[_Stop] = []
        for rule, head, body in self._unfolded(goal):
            passed, held = context + head, 0
            for place, condition in enumerate(body):
                before = context + head + body[:place]
                if condition != "!" and not self._is_lookup(condition, before):
                    rank = (0, len(stops) - held, -held) if "!" in body[:place] else (1, -held, 0)
                    stops.append(_Stop(rank, _probe(passed), rule, place, condition, before))
                    passed, held = [*before, condition], held + 1
        branches = []
        for stop in sorted(stops, key=lambda stop: stop.rank):
            text = f"{stop.rule} fails at {_condition_text(stop.rule, stop.place)}"
            cause = self._cause(stop.condition, stop.before, depth, text)
            branches.append(Branch(stop.probe, False, cause))
            if stop.probe == "true":
                break
        return branches

    def _cause(self, condition: Value, context: Goals, depth: int, text: str) -> Tree:
        """Look into a failed condition that rules define. `text` says that it failed."""
        is_negated = is_term(condition, "\\+", 1)
        goal = condition.args[0] if is_negated else condition
        label, rules = self._label(text), self._rules(goal)
        if not rules or depth == _DEEPEST:
            return Tree((), label)
        context = _relevant(context, goal)
        key = variant_key([ROW, goal, depth])
        if not (is_negated or context) and key in self._causes:
            return self._causes[key]
        if len(rules) > self._budget or (not is_negated and self._book.is_first(indicator(goal))):
            return Tree((), label)
        self._budget -= len(rules)
        if is_negated:
            return Tree(self._holding(goal, context, "{} holds, so " + text), label)
        tree = Tree(self._failing(goal, context, depth + 1), label)
        if not context and tree.branches and tree.branches[-1].goal == "true":
            self._causes[key] = tree  # it always takes a branch, so it serves any caller
        return tree

    def _is_lookup(self, goal: Value, before: Goals) -> bool:
        """True for reading a cell of the row into a new variable, which cannot fail."""
        match goal:
            case Term(name, (row, Var() as value)) if row == ROW and name in self._columns:
                return value not in variables(before)
        return False

    def fired(self) -> list[Tree]:
        """A tree for each rule, or list of `@first` rules, for each way that it is called."""
        trees: list[Tree] = []
        seen: set[object] = set()
        calls = dict.fromkeys(self._book.rules, 0)
        pending: list[tuple[Value, Goals]] = [(target.goal, []) for target in self._book.written]
        for goal, context in pending:
            if not self._rules(goal):
                continue
            if is_first := self._book.is_first(indicator(goal)):
                goal = Term(goal.name, *goal.args[:-1], Var(f"_{next(self._numbers)}"))
            context = _relevant(context, goal)
            key = variant_key([ROW, goal, context])
            if key in seen or (context and calls[indicator(goal)] >= _MAX_CALLS):
                continue
            seen.add(key)
            calls[indicator(goal)] += 1
            branches = self._holding(goal, context, "{}")
            if is_first:
                trees.append(Tree([Branch(each.goal, False, Tree([each])) for each in branches]))
            else:
                trees += [Tree([branch]) for branch in branches]
            for _, head, body in self._unfolded(goal):
                pending += _calls(body, context + head)
        return trees

    def _rules(self, goal: Value) -> Sequence[Rule]:
        """The rules to look into. Running a recursion out of its turn might never end."""
        predicate = indicator(goal) if isinstance(goal, str | Term) else ("", 0)
        is_open = self._book.has_rules(predicate) and self._is_finite(predicate)
        return self._book.rules[predicate] if is_open else ()

    def _ends(self, predicate: Predicate) -> bool:
        graph: dict[Predicate, set[Predicate]] = {}
        pending = [predicate]
        while pending:
            if (caller := pending.pop()) not in graph:
                graph[caller] = self._book.untabled_callees(caller)
                pending += graph[caller]
        try:
            TopologicalSorter(graph).prepare()
        except CycleError:
            return False
        return True

    def _unfolded(self, goal: Value) -> Iterator[tuple[Rule, Goals, Goals]]:
        """Each rule for `goal`, with the goals that match its head and those of its body."""
        for rule in self._book.rules.get(indicator(goal), ()):
            suffix = f"_{next(self._numbers)}"
            given: dict[Var, Value] = {}
            matches = []
            pairs = zip(getattr(rule.head, "args", ()), getattr(goal, "args", ()), strict=True)
            for formal, actual in pairs:
                if isinstance(formal, Var) and formal not in given:
                    given[formal] = actual
                else:
                    matches.append((formal, actual))
            given = {v: Var(v.name + suffix) for v in variables([rule.head, rule.body])} | given
            head = [Term("=", substitute(f, given.__getitem__), actual) for f, actual in matches]
            yield rule, head, [substitute(each, given.__getitem__) for each in conjuncts(rule.body)]


def _relevant(context: Goals, goal: Value) -> Goals:
    """The goals before `goal` matter only if they give it values."""
    given = set(variables(goal)) - {ROW}
    return context if given and given.intersection(variables(context)) else []


def _probe(goals: Goals) -> Value:
    return chain([goal for goal in goals if goal != "!"] or ["true"])


def _condition_text(rule: Rule, place: int) -> str:
    """The condition, after those that gave its variables their values."""
    goals = conjuncts(rule.body)
    wanted = set(variables(goals[place])) - set(variables(rule.head))
    shown = []
    for goal in goals[:place]:
        if supplied := wanted.intersection(variables(goal)):
            shown.append(goal)
            wanted -= supplied
    return rule.as_written(chain([*shown, goals[place]]))


def _calls(goals: Goals, context: Goals) -> Iterator[tuple[Value, Goals]]:
    """Each goal among `goals` or inside them, with the goals that run before it."""
    for place, goal in enumerate(goals):
        before = context + goals[:place]
        match goal:
            case Term("->" | "*->" | "forall", (test, then)):
                yield from _calls(conjuncts(test) + conjuncts(then), before)
            case Term(";" | "\\+" | "once" | "ignore", branches):
                for branch in branches:
                    yield from _calls(conjuncts(branch), before)
            case Term("aggregate_all" | "findall", (_, each, _)):
                yield from _calls(conjuncts(each), before)
            case _:
                yield goal, before

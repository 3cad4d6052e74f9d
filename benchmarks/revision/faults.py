"""Theories with faults planted at random, and examples that the true theory labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import mlrules as ml
from benchmarks.revision.populations import POPULATIONS
from mlrules.language.statements import Clause
from mlrules.language.terms import Term, Value, Var, chain, indicator, operands, variables
from mlrules.symbolic.revision.declaring import new_declarations

KINDS = ("moved threshold", "dropped condition", "extra condition", "dropped rule", "extra rule")
OTHER_KINDS = ("wrong category", "flipped comparison", "wrong column")
NOISE, LEAST_CHANGE, UNSEEN = 0.05, 0.03, 5000
_ATTEMPTS = 30
_OPPOSITES = {"<": ">=", ">": "=<", "=<": ">", ">=": "<"}


class Trial(NamedTuple):
    """Both frames hold their labels in the column `target`: noisy ones in `train`."""

    true: ml.Theory
    faulty: ml.Theory
    faults: int
    train: pd.DataFrame
    unseen: pd.DataFrame
    target: str
    planted: tuple[str, ...]

    def split(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
        return frame.drop(columns=self.target), frame[self.target]


def trial(name: str, seed: int, rows: int = 2000, kinds: Sequence[str] = KINDS) -> Trial:
    """The faults and the unseen rows depend on `name` and `seed` only."""
    true = ml.load(Path(__file__).with_name(f"{name}.rules"))
    [(target, _)] = true.targets
    rng, random = np.random.default_rng(seed), Random(f"{name} {seed}")
    unseen, train = (pd.DataFrame(POPULATIONS[name](rng, size)) for size in (UNSEEN, rows))
    faulty, planted = _planted(true, random.randint(1, 3), kinds, unseen, random)
    unseen[target] = decisions(true, unseen)
    train[target] = decisions(true, train) ^ (rng.random(rows) < NOISE)
    return Trial(true, ml.parse(str(faulty)), len(planted), train, unseen, target, planted)


def decisions(theory: ml.Theory, frame: pd.DataFrame) -> Any:
    [(target, _)] = theory.targets
    return np.array(ml.decide(theory, frame, progress=False).to_list(target), bool)


def _planted(
    true: ml.Theory, count: int, kinds: Sequence[str], frame: pd.DataFrame, random: Random
) -> tuple[ml.Theory, tuple[str, ...]]:
    """Each fault is in a clause of its own, and matters both alone and beside the others.

    There are fewer than `count` if the first ones leave no room for another.
    """
    faults: dict[Clause, list[Clause]] = {}
    planted: list[str] = []
    decided = cache(lambda theory: decisions(theory, frame))

    def with_faults(chosen: dict[Clause, list[Clause]]) -> ml.Theory:
        faulty = ml.Theory(new for old in true.statements for new in chosen.get(old, [old]))
        declarations = [*(each for _, each in true.declarations()), *new_declarations(true, faulty)]
        return ml.Theory([*declarations, *faulty.clauses])

    def differ(one: dict[Clause, list[Clause]], other: dict[Clause, list[Clause]]) -> bool:
        left, right = (decided(with_faults(each)) for each in (one, other))
        return bool(np.mean(left != right) >= LEAST_CHANGE)

    for kind in (random.choice(kinds) for _ in range(_ATTEMPTS)):
        if len(faults) == count:
            break
        options = [*_options(kind, with_faults(faults), frame, random)]
        options = [(old, new) for old, new in options if old in true.clauses and old not in faults]
        random.shuffle(options)
        for old, new in options:
            every = {**faults, old: new}
            rests = ({c: every[c] for c in every if c != left_out} for left_out in every)
            if differ({}, {old: new}) and all(differ(rest, every) for rest in rests):
                faults = every
                planted.append(f"{kind}: {new[-1] if new else old}")
                break
    return with_faults(faults), tuple(planted)


def _options(
    kind: str, theory: ml.Theory, frame: pd.DataFrame, random: Random
) -> Iterator[tuple[Clause, list[Clause]]]:
    """Clauses, each with what a fault of that `kind` could put in its place."""
    heads = [indicator(clause.head) for clause in theory.clauses]
    for clause in theory.clauses:
        if len(clause.head.args) > 1:
            continue  # it defines a number
        goals, row = operands(clause.body), clause.head.args[0]
        if kind == "dropped rule" and heads.count(indicator(clause.head)) > 1:
            yield clause, []
        elif kind == "extra rule":
            names = random.sample([*frame], 2)
            tests = [goal for name in names for goal in _test(row, frame[name], random)]
            yield clause, [clause, Clause(clause.head, chain(tests))]
        else:
            for body in _bodies(kind, goals, row, frame, random):
                yield clause, [replace(clause, body=chain(body))]


def _bodies(
    kind: str, goals: list[Value], row: Var, frame: pd.DataFrame, random: Random
) -> Iterator[list[Value]]:
    if kind == "extra condition":
        name = random.choice([name for name in frame if all(g.name != name for g in goals)])
        yield [*goals, *_test(row, frame[name], random)]
    for i, goal in enumerate(goals):
        compares = goal.name in _OPPOSITES
        if kind == "moved threshold" and compares:
            moved = Term(goal.name, goal.args[0], _moved(goal.args[1], random))
            yield [*goals[:i], moved, *goals[i + 1 :]]
        elif kind == "flipped comparison" and compares:
            yield [*goals[:i], Term(_OPPOSITES[goal.name], *goal.args), *goals[i + 1 :]]
        elif kind in OTHER_KINDS and goal.name in frame:
            yield from ([*goals[:i], g, *goals[i + 1 :]] for g in _misread(kind, goal, frame))
        elif kind == "dropped condition" and (compares or variables(goal) == [row]):
            rest = [*goals[: i - compares], *goals[i + 1 :]]  # a number goes with its comparison
            if rest:
                yield rest


def _misread(kind: str, goal: Term, frame: pd.DataFrame) -> list[Term]:
    """Goals that ask for another category than `goal` does, or read another column of numbers."""
    row, value = goal.args
    numbers = [*frame.select_dtypes("number")]
    if kind == "wrong column" and goal.name in numbers:
        return [Term(name, row, value) for name in numbers if name != goal.name]
    if kind == "wrong category" and isinstance(value, str):
        return [Term(goal.name, row, each) for each in sorted({*frame[goal.name]} - {value})]
    return []


def _moved(threshold: float, random: Random) -> float:
    step = random.choice((-1, 1)) * threshold * 2 ** random.uniform(-6, -0.5)
    if isinstance(threshold, float):
        return float(f"{threshold + step:.3g}")
    return threshold + (round(step) or random.choice((-2, -1, 1, 2, 3)))


def _test(row: Var, column: pd.Series, random: Random) -> list[Value]:
    name = str(column.name)
    if not pd.api.types.is_numeric_dtype(column):
        return [Term(name, row, random.choice(sorted({*column})))]
    value = Var(name.title().replace("_", ""))
    threshold = column.quantile(random.uniform(0.15, 0.85), interpolation="nearest").item()
    return [Term(name, row, value), Term(random.choice((">=", "=<")), value, threshold)]

"""A policy as plain data, from which each engine's version is written, and its table."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

TARGET = "approve"
Column = Callable[[np.random.Generator, int], np.ndarray]


class Test(NamedTuple):
    """A column or a ratio, compared with a number or a keyword."""

    field: str
    operator: str
    value: str


class Rule(NamedTuple):
    head: str
    needs: list[str]
    tests: list[Test]
    unless: list[str]


class Workload(NamedTuple):
    """Columns are positive where a ratio divides by them. Rules come after all that use them."""

    name: str
    columns: dict[str, Column]
    ratios: dict[str, tuple[str, str]]
    rules: list[Rule]

    def frame(self, rows: int, seed: int = 0) -> pd.DataFrame:
        rng = np.random.default_rng(seed)
        cells = {name: column(rng, rows) for name, column in self.columns.items()}
        return pd.DataFrame({"id": np.arange(rows) + seed * rows, **cells})

    def columns_of(self, rule: Rule) -> list[str]:
        fields = (test.field for test in rule.tests)
        return [*dict.fromkeys(c for field in fields for c in self.ratios.get(field, [field]))]


def rules(lines: Iterable[str]) -> list[Rule]:
    """Read lines such as `head: concept, column >= 1, not concept`."""
    return [_rule(*line.strip().split(": ")) for line in lines if line.strip()]


def _rule(head: str, body: str) -> Rule:
    conditions = [condition.split() for condition in body.split(", ")]
    return Rule(
        head,
        needs=[words[0] for words in conditions if len(words) == 1],
        tests=[Test(*words) for words in conditions if len(words) == 3],
        unless=[words[1] for words in conditions if len(words) == 2],
    )


def tuples(frame: pd.DataFrame) -> list[tuple]:
    return [*zip(*(frame[name].tolist() for name in frame), strict=True)]


def whole(low: int, high: int, unit: int = 1) -> Column:
    return lambda rng, rows: rng.integers(low, high + 1, rows) * unit


def hundredths(low: int, high: int) -> Column:
    return lambda rng, rows: rng.integers(low, high + 1, rows) / 100


def one_of(*values: str | int) -> Column:
    return lambda rng, rows: rng.choice(values, rows)

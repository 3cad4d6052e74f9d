"""Law discovery: how often it recovers a law exactly, how often it invents one, and how fast."""

from collections.abc import Callable
from time import process_time
from typing import NamedTuple

import numpy as np

import mlrules as ml
from benchmarks.measure import best, duration, row


class Truth(NamedTuple):
    """`shape` has the terms, with + for an offset and e for an exponential, and an outer power."""

    ranges: dict[str, tuple[float, float]]
    formula: Callable
    shape: str


LAWS = {
    "Kepler": Truth({"d": (5e10, 5e12)}, lambda d: 5.4e-10 * d**1.5, "d3/2"),
    "Ohm": Truth({"i": (-2, 2), "r": (10, 500)}, lambda i, r: i * r, "i1 r1"),
    "ideal gas": Truth(
        {"n": (0.5, 5), "t": (200, 600), "v": (0.01, 0.1)},
        lambda n, t, v: 8.314 * n * t / v,
        "n1 t1 v-1",
    ),
    "gravitation": Truth(
        {"a": (1e22, 1e26), "b": (1, 1e3), "r": (1e6, 1e8)},
        lambda a, b, r: 6.674e-11 * a * b / r**2,
        "a1 b1 r-2",
    ),
    "pendulum": Truth(
        {"g": (1.6, 25), "s": (0.1, 3)}, lambda g, s: 6.283 * (s / g) ** 0.5, "g-1/2 s1/2"
    ),
    "gas in Celsius": Truth(
        {"n": (0.5, 5), "t": (-50, 300), "v": (0.01, 0.1)},
        lambda n, t, v: 8.314 * n * (t + 273.15) / v,
        "n1 t+1 v-1",
    ),
    "battery": Truth({"r": (0, 20), "v": (1, 12)}, lambda r, v: v / (r + 3), "r+-1 v1"),
    "motion": Truth(
        {"a": (1, 10), "t": (0.5, 8), "u": (0, 30)},
        lambda a, t, u: u * t + a * t**2 / 2,
        "a1 t2, t1 u1",
    ),
    "linear": Truth({"a": (-5, 5), "b": (-5, 5)}, lambda a, b: 3 * a - 2 * b + 7, ", a1, b1"),
    "lens": Truth({"u": (5, 80), "v": (5, 80)}, lambda u, v: u * v / (u + v), "u-1, v-1 ^-1"),
    "decay": Truth({"n": (10, 900), "t": (0, 30)}, lambda n, t: n * np.exp(-0.12 * t), "n1 te1"),
}
CONDITIONS = {
    "6 rows, 1% noise, 2 other columns": (6, 0.01, 2, 0.0),
    "12 rows, 1% noise, 3 other columns": (12, 0.01, 3, 0.0),
    "60 rows, 2% noise, 8 other columns": (60, 0.02, 8, 0.0),
    "300 rows, 5% noise, 30 other columns, outliers and gaps": (300, 0.05, 30, 0.03),
}
NOISES = (
    lambda rng, size: rng.normal(size=size),
    lambda rng, size: rng.uniform(1, 10, size),
    lambda rng, size: rng.lognormal(0, 3, size),
    lambda rng, size: rng.standard_cauchy(size),
    lambda rng, size: rng.integers(0, 4, size) * 1.0,
    lambda rng, size: rng.choice([1, 50], size) + rng.normal(0, 0.1, size),
    lambda rng, size: rng.exponential(size=size) * (rng.random(size) < 0.4),
)


def measured(truth: Truth, seed: int, rows: int, noise: float, others: int, faults: float) -> dict:
    """A third of the other columns follow a relevant one. `faults` is the share of bad cells."""
    rng, table = np.random.default_rng(seed), {}
    for name, (low, high) in truth.ranges.items():
        shares = rng.random(rows)
        table[name] = low * (high / low) ** shares if low > 0 else low + (high - low) * shares
    y = truth.formula(**table) * rng.normal(1, noise, rows)
    y *= np.where(rng.random(rows) < faults, rng.choice([0.1, 3, 10], rows), 1)
    relevant = [*table.values()]
    for index in range(others):
        followed = relevant[index // 3 % len(relevant)] * rng.lognormal(0, 0.2, rows)
        table[f"x{index}"] = NOISES[index % 4](rng, rows) if index % 3 else followed
    gaps = {name: np.where(rng.random(rows) < faults, np.nan, x) for name, x in table.items()}
    return gaps | {"y": y}


def shape_of(law: "ml.Law") -> str:
    terms = (
        sorted(f"{f.column}{'+' * bool(f.offset)}{'e' * bool(f.rate)}{f.power}" for f in term)
        for term in law.terms
    )
    return ", ".join(sorted(map(" ".join, terms))) + f" ^{law.power}" * (law.power != 1)


def recovery(seeds: int) -> None:
    for words, condition in CONDITIONS.items():
        for name, truth in LAWS.items():
            start = process_time()
            tables = (measured(truth, seed, *condition) for seed in range(seeds))
            laws = [law for table in tables for law in ml.LawDiscovery().fit(table, "y").laws_]
            exact = sum(shape_of(law) == truth.shape for law in laws)
            seconds, result = (process_time() - start) / seeds, f"{exact} of {seeds} exact"
            result += f", {len(laws) - exact} other"
            row(f"{name}: {words}", duration(seconds), "", result, "80%", exact >= 0.8 * seeds)


def false_laws(seeds: int) -> None:
    for rows, columns in ((6, 3), (6, 40), (10, 40), (30, 10), (300, 10)):
        start, count, false = process_time(), seeds * len(NOISES), 0
        for seed in range(count):
            cells = NOISES[seed % len(NOISES)](np.random.default_rng(seed), (rows, columns + 1))
            false += bool(ml.LawDiscovery().fit(cells[:, 1:], cells[:, 0]).laws_)
        work, result = f"noise: {rows} rows, {columns} columns", f"{false} laws in {count} tables"
        seconds = (process_time() - start) / count
        row(work, duration(seconds), "", result, "≤ 1%", false <= count / 100)


def run(seeds: int = 2) -> None:
    """With so few `seeds`, one wrong law is a miss. More give rates."""
    recovery(seeds)
    false_laws(max(1, seeds // 2))
    table = measured(truth := LAWS["gravitation"], 0, 1_000_000, 0.05, 10, 0.03)
    learner = ml.LawDiscovery()
    seconds = best(lambda: learner.fit(table, "y"), rounds=1)
    is_exact = [*map(shape_of, learner.laws_)] == [truth.shape]
    row("gravitation: a million rows", duration(seconds), "", learner.equation_, "exact", is_exact)

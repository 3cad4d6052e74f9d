"""Every feature by every route, on a tiny input, a usual one and one ten times larger.

`python -m benchmarks.sweep NAME...` runs only the cases or routes that are named, as in `tree`,
`repl` or `tree/python`. The first run after a change to a kernel also pays for compiling it.
"""

import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

from benchmarks.measure import duration, row
from benchmarks.sweep.cases import CASES
from benchmarks.sweep.running import Cost, cost, routes

TINY_BUDGET, USUAL_BUDGET = 1.0, 3.0  # CPU seconds, from starting Python, for interactive use
TIME_GROWTH, MEMORY_GROWTH = 12, 4  # for ten times the input
_SHOWN = 10


class Result(NamedTuple):
    name: str
    tiny: Cost
    usual: Cost
    large: Cost

    @property
    def share_of_budget(self) -> float:
        return max(self.tiny.seconds / TINY_BUDGET, self.usual.seconds / USUAL_BUDGET)

    @property
    def time_growth(self) -> float:
        return self.large.seconds / self.usual.seconds

    @property
    def memory_growth(self) -> float:
        return self.large.megabytes / max(self.usual.megabytes, 1)

    @property
    def failure(self) -> str:
        return self.tiny.failure or self.usual.failure or self.large.failure


def run(names: Sequence[str] = ()) -> None:
    results = []
    for case in CASES:
        for route in routes(case):
            if not names or {case.name, route, f"{case.name}/{route}"} & {*names}:
                costs = (cost(case, route, size) for size in (*case.sizes, 10 * case.sizes[1]))
                results.append(Result(f"{case.name}/{route}", *costs))
                print(_details(results[-1]), file=sys.stderr, flush=True)
    budget = f"the budget of {TINY_BUDGET:g} s tiny and {USUAL_BUDGET:g} s usual"
    _rank(results, lambda result: result.share_of_budget, budget, 1, len(results))
    _rank(results, lambda result: result.time_growth, "the usual time", TIME_GROWTH)
    _rank(results, lambda result: result.memory_growth, "the usual memory", MEMORY_GROWTH)


def _details(result: Result) -> str:
    steps = "; ".join(
        f"{step} {duration(seconds)}, {duration(result.large.steps.get(step, 0))}"
        for step, seconds in result.usual.steps.items()
    )
    return f"{result.name}: {_times(result)}, {_memory(result)}. {result.failure or steps}"


def _times(result: Result) -> str:
    return " / ".join(f"{each.seconds:.2f}" for each in result[1:]) + " s"


def _memory(result: Result) -> str:
    return " / ".join(f"{each.megabytes:.0f}" for each in result[1:]) + " MB"


def _rank(
    results: list[Result],
    ratio: Callable[[Result], float],
    what: str,
    target: float,
    shown: int = _SHOWN,
) -> None:
    """The worst first, after any that failed."""
    ranked = sorted(results, key=lambda each: (bool(each.failure), ratio(each)), reverse=True)
    for each in ranked[:shown]:
        outcome = each.failure or f"{ratio(each):.2f}× {what}"
        is_met = ratio(each) <= target and not each.failure
        row(each.name, _times(each), _memory(each), outcome, f"≤ {target}×", is_met)

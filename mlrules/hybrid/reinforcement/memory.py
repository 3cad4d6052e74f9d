"""What has come of each action so far, and the values that follow from replaying all of it.

A pair is the number of a state and one of its actions. A state's pairs are consecutive.
"""

from collections.abc import Callable
from math import inf
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats

END = -1
"""The number of every terminal state."""

Outcome: TypeAlias = tuple[int, int, float]
"""A pair, the next state, and the first digit and size of the reward."""
Tally: TypeAlias = dict[Outcome, list[float]]
"""How often each outcome came, and the sum of its rewards."""

_FADED = 1e-12


def note(tally: Tally, pair: int, after: int, reward: float) -> None:
    sums = tally.setdefault((pair, after, reward and float(f"{reward:.0e}")), [0.0, 0.0])
    sums[0] += 1
    sums[1] += reward


def rows_of(tally: Tally) -> Floats:
    """A row for each outcome, followed by its sums."""
    return np.array([(*outcome, *sums) for outcome, sums in tally.items()]).reshape(-1, 5)


def tries(rows: Floats, pairs: int) -> Floats:
    return np.bincount(rows[:, 0].astype(np.intp), rows[:, 3], pairs).astype(np.float64)


def pooled(earlier: Floats, recent: Floats, pairs: int) -> Floats:
    """The rows of both. If the world has changed, an earlier row gives way to any recent one."""
    if not len(earlier) or not len(recent):
        return np.vstack([earlier, recent])
    both = np.vstack([earlier, recent])
    outcomes, places = np.unique(both[:, :3], axis=0, return_inverse=True)
    old, new = np.zeros((2, len(outcomes), 2))
    np.add.at(old, places.ravel()[: len(earlier)], earlier[:, 3:])
    np.add.at(new, places.ravel()[len(earlier) :], recent[:, 3:])
    pair = outcomes[:, 0].astype(np.intp)
    if _differ(pair, old[:, 0], new[:, 0]):
        is_retried = tries(recent, pairs)[pair] > 0
        old *= np.where(is_retried, 0, _FADED / tries(earlier, pairs)[pair].clip(_FADED))[:, None]
    rows = np.hstack([outcomes, old + new])
    return rows[rows[:, 3] > 0]


def _differ(pair: NDArray[np.intp], old: Floats, new: Floats) -> bool:
    """A G-test of the outcomes of each pair, which chance passes about once in ten million."""

    def likelihood(counts: Floats) -> Floats:
        shares = counts / np.bincount(pair, counts)[pair].clip(1e-300)
        return np.bincount(pair, counts * np.log(shares.clip(1e-300))).astype(np.float64)

    evidence = 2 * (likelihood(old) + likelihood(new) - likelihood(old + new))
    return bool((evidence > 22 + 3 * np.bincount(pair)).any())


class Replay:
    """Each sweep updates every pair towards the mean target of all its remembered transitions.

    `starts` has the first pair of each state, and then the number of pairs. The next action is
    taken to be random with the probability `straying`, which is 0 for Q-learning.
    """

    def __init__(
        self, rows: Floats, starts: list[int], straying: float, is_late: Callable[[], bool]
    ) -> None:
        self._pair, self._after = rows[:, :2].T.astype(np.intp, order="C")
        self._starts, self._pairs = np.array(starts[:-1]), starts[-1]
        self._straying, self._is_late = straying, is_late
        self._tries = tries(rows, self._pairs)
        self._chance = rows[:, 3] / self._tries[self._pair]
        self._rewards = rows[:, 4] / rows[:, 3]
        self._scale = float(abs(self._rewards).max(initial=0)) or 1.0

    def values(self, discount: float) -> Floats:
        """The value of each pair, or minus infinity if it was never tried."""
        rewards = np.where(self._tries > 0, self._mean(self._rewards), -inf)
        discount = min(discount, 1 - 1e-7)  # so that going round in circles is never as good
        return self._sweep(rewards, discount, np.zeros(self._pairs), 1e-13, 20_000)

    def hopes(self, discount: float, values: Floats, recent: Floats) -> Floats:
        """Values to explore by, from a first guess: with a bonus for few `recent` tries."""
        discount = min(discount, 0.99)
        worth = self._worth(values, np.ones(self._pairs, bool))
        targets = self._rewards + discount * worth[self._after]
        variance = self._mean(np.square(targets - self._mean(targets)[self._pair]))
        doubt = np.sqrt(variance / self._tries.clip(1)) + self._scale / recent.clip(1) ** 2
        rewards = self._mean(self._rewards) + doubt
        rewards[self._tries == 0] = 2 * self._scale / (1 - discount)
        return self._sweep(rewards, discount, values, 1e-3, 300)

    def _mean(self, amounts: Floats) -> Floats:
        means = np.bincount(self._pair, self._chance * amounts, self._pairs)
        return means.astype(np.float64, copy=False)

    def _worth(self, values: Floats, is_known: NDArray[np.bool_]) -> Floats:
        """Of each state, and then of `END`."""
        worth = np.zeros(len(self._starts) + 1)
        best = np.maximum.reduceat(values, self._starts)
        np.copyto(worth[:-1], best, where=best > -inf)
        if self._straying:
            total = np.add.reduceat(np.where(is_known, values, 0), self._starts)
            mean = total / np.add.reduceat(is_known, self._starts).clip(1)
            worth[:-1] += self._straying * (mean - worth[:-1])
        return worth

    def _sweep(
        self, rewards: Floats, discount: float, values: Floats, precision: float, most: int
    ) -> Floats:
        is_known, worth = rewards > -inf, np.full(len(self._starts) + 1, inf)
        for _ in range(most):
            before, worth = worth, self._worth(values, is_known)
            values = rewards + self._mean(discount * worth[self._after])
            is_settled = (abs(worth - before) <= precision * abs(worth)).all()
            if (is_settled and before[0] < inf) or self._is_late():
                break
        return values

"""`Replay`: the values that follow from all that is remembered."""

from collections.abc import Callable
from math import inf

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.hybrid.reinforcement.memory import AFTER, COUNT, END, PAIR, TOTAL, tries

_ROUNDS, _ROUNDS_UNSOLVED, _SWEEPS = 20, 4, 1000
_SOLVED_STATES = 5000  # beyond this, the factors of the equations may not fit in memory


class Replay:
    """Each sweep updates every pair towards the mean target of all its remembered transitions.

    `starts` has the first pair of each state, and then the number of pairs. The next action is
    taken to be random with the probability `straying`, which is 0 for Q-learning. `pair`, `after`
    and `chance` describe each outcome, and `state` and `tries` each pair.
    """

    def __init__(
        self, rows: Floats, starts: list[int], straying: float, is_late: Callable[[], bool]
    ) -> None:
        self.pair, self.after = rows[:, [PAIR, AFTER]].T.astype(np.intp, order="C")
        self.starts, self._pairs = np.array(starts[:-1]), starts[-1]
        self.state = np.arange(len(self.starts)).repeat(np.diff(starts))
        self._straying, self._is_late = straying, is_late
        self.tries = tries(rows, self._pairs)
        self.chance = rows[:, COUNT] / self.tries[self.pair]
        self._rewards = rows[:, TOTAL] / rows[:, COUNT]
        self._scale = float(abs(self._rewards).max(initial=0)) or 1.0

    def values(self, discount: float) -> tuple[Floats, bool]:
        """The value of each pair, or minus infinity if it was never tried, and whether they have
        settled. Where sweeps are slow to settle, they alternate with policy iteration.
        """
        rewards = np.where(self.tries > 0, self.mean(self._rewards), -inf)
        discount = min(discount, 1 - 1e-7)  # so that going round in circles is never as good
        values, policy = np.zeros(self._pairs), None
        for turn in range(1, _ROUNDS + 1):
            values, is_settled = self.sweep(rewards, discount, values, 1e-13, _SWEEPS)
            if is_settled or self._is_late():
                break
            if turn >= _ROUNDS_UNSOLVED and len(self.starts) <= _SOLVED_STATES:
                solved, policy = policy, self._policy(values)
                if solved is not None and np.array_equal(solved, policy):
                    return values, True
                values = self._solved(rewards, discount, policy)
        return values, is_settled

    def estimates(self, discount: float, values: Floats) -> Floats:
        """Nearly the `values`, more quickly, from a first guess."""
        rewards = np.where(self.tries > 0, self.mean(self._rewards), -inf)
        return self.sweep(rewards, discount, values, 1e-6, _SWEEPS)[0]

    def hopes(self, discount: float, values: Floats, recent: Floats) -> Floats:
        """Values to explore by, from a first guess: with a bonus for few `recent` tries."""
        discount = min(discount, 0.99)
        doubt = np.sqrt(self.variances(discount, values)) + self._scale / recent.clip(1) ** 2
        rewards = self.mean(self._rewards) + doubt
        rewards[self.tries == 0] = 2 * self._scale / (1 - discount)
        return self.sweep(rewards, discount, values, 1e-3, 300)[0]

    def variances(self, discount: float, values: Floats) -> Floats:
        """Of the mean target of each pair."""
        targets = self._rewards + discount * self._worth(values, values > -inf)[self.after]
        spread = self.mean(np.square(targets - self.mean(targets)[self.pair]))
        return np.asarray(spread / self.tries.clip(1))

    def mean(self, amounts: Floats) -> Floats:
        """Over the outcomes of each pair."""
        means = np.bincount(self.pair, self.chance * amounts, self._pairs)
        return means.astype(np.float64, copy=False)

    def greatest(self, amounts: Floats) -> Floats:
        """For each pair, the greatest among those of its state."""
        return np.maximum.reduceat(amounts, self.starts)[self.state]

    def leaders(self, values: Floats) -> NDArray[np.intp]:
        """The best pair of each state."""
        return np.asarray(np.lexsort((-values, self.state))[self.starts])

    def sweep(
        self,
        rewards: Floats,
        discount: float,
        values: Floats,
        precision: float,
        most: int,
        openings: Floats | None = None,
    ) -> tuple[Floats, bool]:
        """With `openings`, the chance of starting in each state, `END` leads to a new episode."""
        is_known, worth = rewards > -inf, np.full(len(self.starts) + 1, inf)
        for _ in range(most):
            before, worth = worth, self._worth(values, is_known)
            if openings is not None:
                worth[END] = openings @ worth[:END]
            values = rewards + self.mean(discount * worth[self.after])
            is_settled = before[0] < inf and (abs(worth - before) <= precision * abs(worth)).all()
            if is_settled or self._is_late():
                break
        return values, bool(is_settled)

    def _worth(self, values: Floats, is_known: NDArray[np.bool_]) -> Floats:
        """Of each state, and then of `END`."""
        worth = np.zeros(len(self.starts) + 1)
        best = np.maximum.reduceat(values, self.starts)
        np.copyto(worth[:END], best, where=best > -inf)
        if self._straying:
            total = np.add.reduceat(np.where(is_known, values, 0), self.starts)
            mean = total / np.add.reduceat(is_known, self.starts).clip(1)
            worth[:END] += self._straying * (mean - worth[:END])
        return worth

    def _policy(self, values: Floats) -> Floats:
        """The chance of each pair in its state."""
        is_known = self.tries > 0
        policy = self._straying / np.bincount(self.state, is_known).clip(1)[self.state]
        policy[self.leaders(values)] += 1 - self._straying
        return np.asarray(policy * is_known)

    def _solved(self, rewards: Floats, discount: float, policy: Floats) -> Floats:
        """The exact values of following `policy`."""
        from scipy.sparse import csc_array, identity
        from scipy.sparse.linalg import spsolve

        size = len(self.starts) + 1
        flows, sources = policy[self.pair] * self.chance, self.state[self.pair]
        moves = csc_array((flows, (sources, self.after % size)), (size, size))
        moves.eliminate_zeros()
        gains = np.bincount(sources, flows * self._rewards, size)
        worth = spsolve(identity(size, format="csc") - discount * moves, gains)
        return rewards + self.mean(discount * worth[self.after])

"""What has come of each action so far.

A pair is the number of a state and one of its actions. A state's pairs are consecutive.
"""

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

PAIR, AFTER, _, COUNT, TOTAL = range(5)
"""The columns of a tally's rows: an outcome, and then its sums."""

_FADED = 1e-12
_CHANGE, _CHANGE_PER_OUTCOME = 22, 3


def note(tally: Tally, pair: int, after: int, reward: float) -> None:
    sums = tally.setdefault((pair, after, reward and float(f"{reward:.0e}")), [0.0, 0.0])
    sums[0] += 1
    sums[1] += reward


def rows_of(tally: Tally) -> Floats:
    """A row for each outcome, followed by its sums."""
    return np.array([(*outcome, *sums) for outcome, sums in tally.items()]).reshape(-1, 5)


def tries(rows: Floats, pairs: int) -> Floats:
    return np.bincount(rows[:, PAIR].astype(np.intp), rows[:, COUNT], pairs).astype(np.float64)


def pooled(earlier: Floats, recent: Floats, pairs: int) -> Floats:
    """The rows of both. If the world has changed, an earlier row gives way to any recent one."""
    if not len(earlier) or not len(recent):
        return np.vstack([earlier, recent])
    both = np.vstack([earlier, recent])
    outcomes, places = np.unique(both[:, :COUNT], axis=0, return_inverse=True)
    old, new = np.zeros((2, len(outcomes), 2))
    np.add.at(old, places.ravel()[: len(earlier)], earlier[:, COUNT:])
    np.add.at(new, places.ravel()[len(earlier) :], recent[:, COUNT:])
    pair = outcomes[:, PAIR].astype(np.intp)
    if _differ(pair, old[:, 0], new[:, 0]):
        is_retried = tries(recent, pairs)[pair] > 0
        old *= np.where(is_retried, 0, _FADED / tries(earlier, pairs)[pair].clip(_FADED))[:, None]
    rows = np.hstack([outcomes, old + new])
    return rows[rows[:, COUNT] > 0]


def _differ(pair: NDArray[np.intp], old: Floats, new: Floats) -> bool:
    """A G-test of the outcomes of each pair, which chance passes about once in ten million."""

    def likelihood(counts: Floats) -> Floats:
        shares = counts / np.bincount(pair, counts)[pair].clip(1e-300)
        return np.bincount(pair, counts * np.log(shares.clip(1e-300))).astype(np.float64)

    evidence = 2 * (likelihood(old) + likelihood(new) - likelihood(old + new))
    return bool((evidence > _CHANGE + _CHANGE_PER_OUTCOME * np.bincount(pair)).any())

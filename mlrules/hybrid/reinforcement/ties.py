"""Actions of equal value, and those that are still too close to tell apart."""

from collections import deque
from math import inf

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.hybrid.reinforcement.memory import END
from mlrules.hybrid.reinforcement.replay import Replay

_TIE = 1e-9
_NEGLIGIBLE = 1e-6  # a loss, as a share of the greatest value
_CAUTION = 2  # errors are taken to be this much larger, as they also come from later states
_HORIZON = 200
_PATIENCE = 0.97  # the discount on the way to a doubtful pair


def best_pairs(model: Replay, values: Floats) -> NDArray[np.bool_]:
    """Far from the end, rounding makes going round in circles look as good as going on. So of the
    pairs with the best value, these are the ones that lead nearest to the end, if any leads there.
    """
    top = model.greatest(values)
    is_tied = (values > -inf) & (values >= top - _TIE * abs(top))
    distances = _distances(model, is_tied)
    ahead, here = distances[model.after], distances[model.state]
    is_onward = is_tied & (model.mean(ahead < here[model.pair]) > 0)
    nearness = np.where(is_onward, -model.mean(ahead), -inf)
    return np.asarray(is_tied & (nearness >= model.greatest(nearness) - _TIE))


def _distances(model: Replay, is_allowed: NDArray[np.bool_]) -> Floats:
    """The fewest steps from each state to `END`, or more than any if there is no way."""
    far, kept = len(model.starts) + 1, is_allowed[model.pair]
    sources: list[list[int]] = [[] for _ in range(far)]
    for state, after in np.column_stack([model.state[model.pair], model.after])[kept].tolist():
        sources[after].append(state)
    distances, queue = [far] * (far - 1) + [0], deque([END])
    while queue:
        for state in sources[after := queue.popleft()]:
            if distances[state] == far:
                distances[state] = distances[after] + 1
                queue.append(state)
    return np.array(distances, np.float64)


def curiosity(model: Replay, values: Floats, discount: float, openings: Floats) -> Floats | None:
    """Values to explore by, whose reward is how much one more try of a pair lowers the expected
    loss from choosing the worse of two actions. None if that loss is negligible.
    """
    is_known, leaders = values > -inf, model.leaders(values)
    variances, leader = model.variances(discount, values), leaders[model.state]
    errors = _CAUTION * np.sqrt(variances + variances[leader]) + 1e-150
    known = np.where(is_known, values, 0)
    odds = is_known * np.exp(-np.square(((known[leader] - known) / errors).clip(0, 30)) / 2)
    policy = odds / np.bincount(model.state, odds).clip(1)[model.state]
    odds[leaders] = 0
    stakes = _visits(model, policy, discount, openings)[model.state] * odds
    if stakes @ errors <= _NEGLIGIBLE * abs(known).max() + 1e-100:
        return None
    slopes = stakes / errors
    slopes[leaders] = np.bincount(model.state, slopes)
    gains = slopes * variances / model.tries.clip(1)
    gains[~is_known] = gains.max()
    return model.sweep(gains, _PATIENCE, gains, 1e-3, _HORIZON, openings)[0]


def _visits(model: Replay, policy: Floats, discount: float, openings: Floats) -> Floats:
    """How often an episode comes to each state, with the discount."""
    size, sources = len(openings) + 1, model.state[model.pair]
    flows, targets = discount * policy[model.pair] * model.chance, model.after % size
    visits = openings
    for _ in range(_HORIZON):
        visits = openings + np.bincount(targets, flows * visits[sources], size)[:END]
    return visits

"""`World`: what a learner acts in, and a Gymnasium environment as one."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from math import isfinite
from typing import Any, Protocol, TypeAlias

import numpy as np

from mlrules.language.errors import InputError, LimitError

MAX_STATES = 100_000
MAX_ACTIONS = 500
_BOUND = (
    "say where they matter, as in gymnasium.wrappers.TransformObservation(env, lambda o: o, "
    "gymnasium.spaces.Box(low, high)); values beyond fall in the outer bins"
)

State: TypeAlias = Any
Action: TypeAlias = Any
Edges: TypeAlias = list[list[float]]


class World(Protocol):
    def actions(self, state: State) -> Sequence[Action]:
        """What can be done in `state`."""

    def reset(self) -> State:
        """Start an episode."""

    def step(self, action: Action) -> tuple[State, float, bool, bool]:
        """The next state, the reward, whether that state is terminal, and whether time is up."""


def frozen(value: Any) -> Any:
    """`value` as a key: with tuples for its lists, arrays and dicts, and with plain numbers."""
    if type(value) is int:
        return value
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return tuple(map(frozen, value))
    if isinstance(value, Mapping):
        return tuple(frozen(value[key]) for key in sorted(value))
    return int(value) if isinstance(value, bool) else value


def thawed(value: Any) -> Any:
    """A frozen value as a term."""
    return [*map(thawed, value)] if isinstance(value, tuple) else value


def state_of(observation: Any, edges: Edges) -> State:
    """If there are `edges`, the number of the bin that each coordinate falls in."""
    if not edges:
        return frozen(observation)
    point = np.ravel(observation)
    if point.dtype.kind not in "iuf" or len(point) != len(edges) or np.isnan(point).any():
        raise InputError(f"an observation must be {len(edges)} numbers, not {observation!r:.80}")
    return tuple(map(bisect_right, edges, point.tolist()))


def edges_of(environment: Any, bins: int) -> Edges:
    """For observations that are real numbers, the borders between the bins of each."""
    space: Any = getattr(environment, "observation_space", None)
    if not hasattr(space, "low") or np.asarray(space.low).dtype.kind != "f":
        return []
    bounds = np.array([np.ravel(space.low), np.ravel(space.high)], np.float64)
    if not (abs(bounds) < 1e30).all():
        raise InputError("the observations have no bounds, so they cannot be put in bins", _BOUND)
    if int(bins) ** (count := bounds.shape[1]) > MAX_STATES:
        message = f"{count:,} observations in {bins} bins each make over {MAX_STATES:,} states"
        raise LimitError(message, "lower bins, or wrap the environment to give fewer observations")
    return [np.linspace(low, high, bins + 1)[1:-1].tolist() for low, high in bounds.T]


class Environment:
    """Anything with Gymnasium's `reset`, `step` and a discrete `action_space`."""

    def __init__(self, environment: Any, edges: Edges, seed: int) -> None:
        if not all(hasattr(environment, name) for name in ("reset", "step", "action_space")):
            hint = "give a Gymnasium environment, or a theory, as from mlrules.load"
            raise InputError(f"{environment!r:.80} is not a world to act in", hint)
        space = environment.action_space
        count, first = getattr(space, "n", None), getattr(space, "start", 0)
        is_several = bool(getattr(space, "shape", None))
        if not isinstance(count, int | np.integer) or count < 1 or is_several:
            raise InputError(f"the actions must be Discrete, not {space!r:.80}")
        if count > MAX_ACTIONS:
            raise LimitError(f"the environment has {count:,} actions, over {MAX_ACTIONS}")
        self._actions = tuple(range(first, first + count))
        self._environment, self._edges, self._seeding = environment, edges, {"seed": seed}

    def actions(self, state: State) -> Sequence[Action]:
        return self._actions

    def reset(self) -> State:
        reply, self._seeding = self._environment.reset(**self._seeding), {}
        if not (isinstance(reply, tuple) and len(reply) == 2 and isinstance(reply[1], Mapping)):
            raise InputError(f"reset must give (observation, info), not {reply!r:.80}")
        return state_of(reply[0], self._edges)

    def step(self, action: Action) -> tuple[State, float, bool, bool]:
        reply = self._environment.step(action)
        try:
            observation, reward, is_terminal, is_late, _ = reply
            reward = float(reward)
        except (TypeError, ValueError):
            wanted = "(observation, reward, terminated, truncated, info)"
            raise InputError(f"step must give {wanted}, not {reply!r:.80}") from None
        if not isfinite(reward):
            raise InputError(f"the environment gave a reward of {reward} for action {action}")
        return state_of(observation, self._edges), reward, is_terminal, is_late

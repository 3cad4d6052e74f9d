"""`Agent`: acts in a world, and updates a table of values as the textbook says."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.hybrid.protocols import shown
from mlrules.hybrid.reinforcement.memory import (
    AFTER,
    END,
    PAIR,
    Tally,
    note,
    pooled,
    rows_of,
    tries,
)
from mlrules.hybrid.reinforcement.replay import Replay
from mlrules.hybrid.reinforcement.ties import best_pairs, curiosity
from mlrules.hybrid.reinforcement.worlds import MAX_STATES, Action, State, World, thawed
from mlrules.language.errors import InputError, LimitError
from mlrules.learner import saved

MOST_STEPS = 1_000_000
MAX_PAIRS = 2_000_000
_LEAST_STEPS, _STEPS_PER_PAIR, _STEPS_PER_CHANCE = 2000, 30, 300
_WITHOUT_REPLAY = 20
_DOUBTING_STEPS, _DOUBTING_FACTOR, _DOUBTING_ROUNDS = 300_000, 3, 60


@saved
@dataclass(frozen=True, eq=False)
class Experience:
    """The states met, the actions of each, the value of each pair and whether it is among the
    best of its state, and the rows of a tally.
    """

    states: list[State]
    actions: list[Sequence[Action]]
    values: Floats
    is_best: NDArray[np.bool_]
    rows: Floats


class Habits(NamedTuple):
    is_sarsa: bool
    discount: float
    learning_rate: float
    exploration: float
    replay: bool
    max_steps: int


def _actions_in(world: World, state: State) -> Sequence[Action]:
    """Of a state that an episode has reached, and must go on from."""
    if actions := world.actions(state):
        return actions
    hint = "give it a move, or make terminal/1 true of it"
    raise InputError(f"there is no move from {shown(thawed(state))}, which is not terminal", hint)


def play(world: World, act: Callable[[State], Action], episodes: int, max_steps: int) -> float:
    """The mean return without learning. It warns if the first move stood in for an illegal one."""
    total, illegal = 0.0, []
    for _ in range(episodes):
        state = world.reset()
        for _ in range(max_steps):
            legal, action = _actions_in(world, state), act(state)
            if action not in legal:
                illegal.append(state)
            state, reward, is_terminal, is_cut = world.step(action if action in legal else legal[0])
            total += reward
            if is_terminal or is_cut:
                break
    if illegal:
        where = f"at {len(illegal):,} steps, first in {shown(thawed(illegal[0]))}"
        message = f"the rules gave an illegal action {where}; the first legal one was taken"
        warnings.warn(message, stacklevel=3)
    return total / episodes


class Agent:
    """With replay, `_values` are hopeful ones to explore by, and the true ones come at the end."""

    def __init__(
        self, world: World, habits: Habits, seed: int, is_late: Callable[[], bool]
    ) -> None:
        self._world, self._habits, self._is_late = world, habits, is_late
        self._random = Random(seed).random
        self._numbers: dict[State, int] = {}
        self._actions: list[Sequence[Action]] = []
        self._starts = [0]
        self._values: list[float] = []
        self._recent: Tally = {}
        self._earlier = rows_of({})
        self._hope = 0.0
        self._openings: Counter[int] = Counter()
        self._estimates = np.zeros(0)
        self._is_curious = False
        self._next_replay = self._last_discovery = self.steps = 0

    def recall(self, past: Experience) -> None:
        """Take over what was learned of the moves that this world still has."""
        states, pairs = [], []
        for state, actions in zip(past.states, past.actions, strict=True):
            places = {}
            if is_kept := bool(self._world.actions(state)):
                at = self._number(state)
                places = {each: i for i, each in enumerate(self._actions[at], self._starts[at])}
            states.append(at if is_kept else END)
            pairs += [places.get(action, -1) for action in actions]
        for pair, value in zip(pairs, past.values.tolist(), strict=True):
            if pair >= 0 and np.isfinite(value):
                self._values[pair] = value
        rows = past.rows.copy()
        rows[:, PAIR] = np.array(pairs)[rows[:, PAIR].astype(np.intp)]
        rows[:, AFTER] = np.array([*states, END])[rows[:, AFTER].astype(np.intp)]
        self._earlier = rows[rows[:, PAIR] >= 0]

    def episode(self) -> float:
        """Act and learn until the episode ends, and give the sum of its rewards."""
        is_sarsa, discount, rate, _, replay, max_steps = self._habits
        values, starts, total = self._values, self._starts, 0.0
        state = self._number(self._world.reset())
        self._openings[state] += 1
        pair = self._choose(state)
        if self._is_curious:
            rate, replay = 0, False
        for _ in range(max_steps):
            if replay and self.steps >= self._next_replay:
                self._replay()
            action = self._actions[state][pair - starts[state]]
            seen, reward, is_terminal, is_cut = self._world.step(action)
            state = END if is_terminal else self._number(seen)
            note(self._recent, pair, state, reward)
            self.steps += 1
            total += reward
            if is_terminal:
                future = 0.0
            elif is_sarsa:
                future = values[following := self._choose(state)]
            else:
                future = max(values[starts[state] : starts[state + 1]])
            values[pair] += rate * (reward + discount * future - values[pair])
            if is_terminal or is_cut or self._is_late():
                break
            pair = following if is_sarsa else self._choose(state)
        return total

    def plan(self) -> Iterator[None]:
        """Once for each episode: to get to know the world, and then to settle close choices."""
        while self.steps < min(needed := self._steps_needed(), MOST_STEPS):
            yield from self._until(min(needed, MOST_STEPS))
        if self.steps < needed:
            message = f"{self.steps:,} steps were too few to get to know this world; set episodes"
            warnings.warn(message, stacklevel=2)
        elif self._habits.replay:
            more = min(_DOUBTING_FACTOR * needed, _DOUBTING_STEPS)
            end = self.steps + more
            while self.steps < end and self._turn_to_doubts():
                yield from self._until(self.steps + max(more // _DOUBTING_ROUNDS, _LEAST_STEPS))

    def _until(self, steps: int) -> Iterator[None]:
        while self.steps < steps:
            yield

    def _steps_needed(self) -> int:
        """Some tries of every pair, many more for each further outcome that chance gives, and a
        good while without a new state.
        """
        chances = len(self._recent) - len({pair for pair, _, _ in self._recent})
        needed = _LEAST_STEPS + _STEPS_PER_PAIR * len(self._values) + _STEPS_PER_CHANCE * chances
        needed *= 1 if self._habits.replay else _WITHOUT_REPLAY
        return max(needed, self._last_discovery * 3 // 2)

    def _turn_to_doubts(self) -> bool:
        """Head for the actions that are too close to tell apart, and say whether there are any."""
        model, discount = self._model(self._is_late), self._habits.discount
        guess = np.zeros(len(self._values))
        guess[: len(self._estimates)] = np.nan_to_num(self._estimates, neginf=0)
        self._estimates = model.estimates(discount, guess)
        counts = np.array([self._openings[state] for state in range(len(self._numbers))])
        values = curiosity(model, self._estimates, discount, counts / counts.sum())
        if values is not None:
            self._is_curious = True
            self._explore_by(values)
        return values is not None

    def experience(self, is_late: Callable[[], bool]) -> Experience:
        model, values = self._model(is_late), np.array(self._values)
        if self._habits.replay:
            values, is_settled = model.values(self._habits.discount)
            if not is_settled:
                remedy = "raise timeout" if is_late() else "lower discount"
                message = f"the values have not settled, so the policy may be poor; {remedy}"
                warnings.warn(message, stacklevel=2)
        is_best = best_pairs(model, values)
        return Experience([*self._numbers], self._actions, values, is_best, self._rows())

    def _number(self, state: State) -> int:
        if (number := self._numbers.get(state)) is None:
            if len(self._numbers) == MAX_STATES or len(self._values) > MAX_PAIRS:
                message = f"the world has over {MAX_STATES:,} states or {MAX_PAIRS:,} moves"
                raise LimitError(message, "a table of values needs states that recur")
            self._actions.append(actions := _actions_in(self._world, state))
            self._values += [self._hope] * len(actions)
            self._starts.append(len(self._values))
            self._last_discovery = self.steps
            number = self._numbers[state] = len(self._numbers)
        return number

    def _choose(self, state: int) -> int:
        """Epsilon-greedy, with ties broken at random."""
        first, end = self._starts[state : state + 2]
        if self._random() < self._habits.exploration:
            return first + int(self._random() * (end - first))
        values = self._values[first:end]
        if values.count(best := max(values)) == 1:
            return first + values.index(best)
        ties = [pair for pair, value in enumerate(values, first) if value == best]
        return ties[int(self._random() * len(ties))]

    def _rows(self) -> Floats:
        return pooled(self._earlier, rows_of(self._recent), len(self._values))

    def _model(self, is_late: Callable[[], bool]) -> Replay:
        straying = self._habits.exploration * self._habits.is_sarsa
        return Replay(self._rows(), self._starts, straying, is_late)

    def _replay(self) -> None:
        """At growing intervals, so that it costs no more than the steps do."""
        model, pairs = self._model(self._is_late), len(self._values)
        recent = tries(rows_of(self._recent), pairs)
        self._explore_by(model.hopes(self._habits.discount, np.array(self._values), recent))
        self._next_replay = self.steps + 100 + self.steps // 12 + pairs // 4

    def _explore_by(self, values: Floats) -> None:
        self._values[:] = values.tolist()
        self._hope = float(values.max())

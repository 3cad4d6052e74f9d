"""`Agent`: acts in a world, and updates a table of values as the textbook says."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np

from mlrules.fitting.arrays import Floats
from mlrules.hybrid.reinforcement.memory import END, Replay, Tally, note, pooled, rows_of, tries
from mlrules.hybrid.reinforcement.worlds import MAX_STATES, Action, State, World, thawed
from mlrules.language.errors import InputError, LimitError
from mlrules.learner import saved

MAX_PAIRS = 2_000_000


@saved
@dataclass(frozen=True, eq=False)
class Experience:
    """The states met, the actions of each, a value for each pair, and the rows of a tally."""

    states: list[State]
    actions: list[Sequence[Action]]
    values: Floats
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
    raise InputError(f"there is no move from {thawed(state)!r:.80}, which is not terminal", hint)


def play(world: World, act: Callable[[State], Action], max_steps: int) -> float:
    """The return of one episode without learning. The first move stands in for an illegal one."""
    state, total = world.reset(), 0.0
    for _ in range(max_steps):
        legal, action = _actions_in(world, state), act(state)
        state, reward, is_terminal, is_cut = world.step(action if action in legal else legal[0])
        total += reward
        if is_terminal or is_cut:
            break
    return total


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
        rows[:, 0] = np.array(pairs)[rows[:, 0].astype(np.intp)]
        rows[:, 1] = np.array([*states, END])[rows[:, 1].astype(np.intp)]
        self._earlier = rows[rows[:, 0] >= 0]

    def episode(self) -> float:
        """Act and learn until the episode ends, and give the sum of its rewards."""
        is_sarsa, discount, rate, _, replay, max_steps = self._habits
        values, starts, total = self._values, self._starts, 0.0
        state = self._number(self._world.reset())
        pair = self._choose(state)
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

    def steps_needed(self) -> int:
        """Some tries of every pair, many more for each further outcome that chance gives, and a
        good while without a new state.
        """
        chances = len(self._recent) - len({pair for pair, _, _ in self._recent})
        needed = 2000 + 30 * len(self._values) + 600 * chances
        return max(needed if self._habits.replay else 10 * needed, self._last_discovery * 3 // 2)

    def experience(self, is_late: Callable[[], bool]) -> Experience:
        rows = pooled(self._earlier, rows_of(self._recent), len(self._values))
        values = np.array(self._values)
        if self._habits.replay:
            values = self._model(rows, is_late).values(self._habits.discount)
        return Experience([*self._numbers], self._actions, values, rows)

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

    def _model(self, rows: Floats, is_late: Callable[[], bool]) -> Replay:
        straying = self._habits.exploration * self._habits.is_sarsa
        return Replay(rows, self._starts, straying, is_late)

    def _replay(self) -> None:
        """At growing intervals, so that it costs no more than the steps do."""
        recent, pairs = rows_of(self._recent), len(self._values)
        model = self._model(pooled(self._earlier, recent, pairs), self._is_late)
        hopes = model.hopes(self._habits.discount, np.array(self._values), tries(recent, pairs))
        self._values[:] = hopes.tolist()
        self._hope = float(hopes.max())
        self._next_replay = self.steps + 100 + self.steps // 12 + pairs // 4

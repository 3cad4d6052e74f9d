"""Self-play: many games advance by one move, and then the network learns from recent ones."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from math import ceil, inf
from time import monotonic
from typing import NamedTuple

import numpy as np

from mlrules.hybrid.selfplay.game import Game
from mlrules.hybrid.selfplay.lessons import Lessons, Memory, Teacher
from mlrules.hybrid.selfplay.network import Intuition
from mlrules.hybrid.selfplay.rows import drawn
from mlrules.hybrid.selfplay.search import Findings, search, trees_at_once
from mlrules.neural.mlp_layers import Array

_WHIM = 0.1  # the share of moves that are made at random
_TRUST_IN_LATER = 0.8  # the λ of TD(λ)
_SHOWINGS = 16  # of each position, on average
_FINAL_RATE = 0.1
_SURVEYED = 16
_FIRST_AT_ONCE, _GENERATIONS, _ROUNDS = 32, 8, 120


class Budget(NamedTuple):
    """Self-play ends after so many `games`, or at the `deadline`. Either may be infinite."""

    games: float
    start: float
    deadline: float

    @property
    def is_long(self) -> bool:
        """Whether compiled loops and a second engine repay their start."""
        return self.games >= 1000 and (self.games < inf or self.deadline - self.start >= 10)

    def spent(self, games: int) -> float:
        """The share that is used. The clock is read only if the games have no limit."""
        if self.games < inf:
            return games / self.games
        return min(1, (monotonic() - self.start) / (self.deadline - self.start))


class _Step(NamedTuple):
    """One move, with its `row` in the memory. `value` is the search's, for the first player."""

    row: int
    side: int
    value: float
    is_best: bool


def survey(game: Game, generator: np.random.Generator) -> float:
    """Try the rules in a few random games, which meet most words. Gives their mean length."""
    states, length, moves = game.start(_SURVEYED), 0, 0
    while len(states := states[game.sides[states] != 0]):
        game.check_lengths(states, length)
        length, moves = length + 1, moves + len(states)
        states = game.keep(game.after(states, drawn(game.moves[states] > 0, generator)))
    return moves / _SURVEYED


@dataclass
class Table:
    """The games that one engine plays."""

    guide: Intuition
    generator: np.random.Generator
    states: Array = field(default_factory=lambda: np.zeros(0, np.int32))
    histories: list[list[_Step]] = field(default_factory=list)

    def begin(self, count: int) -> None:
        game = self.guide.game
        self.states = game.keep(np.append(self.states, game.start(count)))
        self.histories += [[] for _ in range(count)]

    def think(self, simulations: int, deadline: float) -> Findings:
        guide = self.guide
        return search(guide.game, guide, self.states, simulations, self.generator, deadline)

    def move(self, found: Findings, memory: Memory) -> int:
        """Make a move in each game, and count those that end."""
        game = self.guide.game
        is_whim = self.generator.random((len(self.states), 1)) < _WHIM
        choices = drawn(np.where(is_whim, found.priors > 0, found.visits), self.generator)
        self._note(found, choices, memory)
        states, histories = game.after(self.states, choices), self.histories
        game.check_lengths(states, np.array([len(history) for history in histories]))
        is_on = game.sides[states] != 0
        for at in np.flatnonzero(~is_on):
            _look_back(histories[at], float(game.results[states[at]]), memory)
        self.states, self.histories = states[is_on], [histories[at] for at in is_on.nonzero()[0]]
        return len(states) - len(self.states)

    def _note(self, found: Findings, choices: Array, memory: Memory) -> None:
        self.guide.adopt_words(self.generator)
        features, moves = self.guide.units(self.states)
        shares = found.visits / found.visits.sum(axis=1, keepdims=True)
        rows = memory.add(Lessons(features, moves, shares, np.full(len(shares), np.nan)))
        sides = self.guide.game.sides[self.states]
        columns = rows, sides, found.value * sides, choices == found.best
        steps = map(_Step, *(column.tolist() for column in columns))
        for history, step in zip(self.histories, steps, strict=True):
            history.append(step)


def _look_back(history: list[_Step], value: float, memory: Memory) -> None:
    """Value each position of a game by the search there and, if its best move was made, by what
    followed. So a move that explores does not count against the positions before it.
    """
    for step in reversed(history):
        value = step.value + step.is_best * _TRUST_IN_LATER * (value - step.value)
        memory.set_value(step.row, value * step.side)


@dataclass
class Practice:
    """Each table searches in a thread of its own, so that the engines run side by side.
    `length` is about that of a game.
    """

    tables: Sequence[Table]
    teacher: Teacher
    generator: np.random.Generator
    budget: Budget
    length: float
    simulations: int
    rate: float
    games: int = 0

    def rounds(self) -> Iterator[float]:
        """Gives the loss after each round of moves, with a progress bar."""
        from mlrules.render.progress import progress

        memory, shown = Memory(), 0
        with ThreadPoolExecutor(len(self.tables)) as pool, progress(100, "%") as advance:
            while monotonic() < self.budget.deadline and (tables := self._seat(memory.count)):
                before = memory.count
                for table, found in zip(tables, self._think(tables, pool), strict=True):
                    self.games += table.move(found, memory)
                recent = memory.recent(_SHOWINGS * (memory.count - before), self.generator)
                spent = self.budget.spent(self.games)
                rate = self.rate * (1 - (1 - _FINAL_RATE) * spent)
                yield self.teacher.teach(memory.lessons, recent, rate)
                advance(int(100 * spent) - shown)
                shown = int(100 * spent)

    def _seat(self, moves: int) -> list[Table]:
        """Begin new games, and give the tables that have any."""
        seats = ceil(self._at_once(moves) / len(self.tables))
        for table in self.tables:
            left = self.budget.games - self.games - sum(len(each.states) for each in self.tables)
            table.begin(int(max(0, min(left, seats - len(table.states)))))
        return [table for table in self.tables if len(table.states)]

    def _at_once(self, moves: int) -> float:
        """More games at once are quicker, but the budget must last for many rounds of learning,
        and for several generations of games.
        """
        games, turns = self.budget.games, max(_GENERATIONS, _ROUNDS / self.length)
        if games == inf:
            games = max(moves / self.length / self.budget.spent(self.games), _FIRST_AT_ONCE * turns)
        most = sum(trees_at_once(table.guide.game, self.simulations) for table in self.tables)
        return min(games / turns, most)

    def _think(self, tables: list[Table], pool: ThreadPoolExecutor) -> list[Findings]:
        limits = self.simulations, self.budget.deadline
        others = [pool.submit(table.think, *limits) for table in tables[1:]]
        try:
            return [tables[0].think(*limits), *(other.result() for other in others)]
        except BaseException:
            for table in tables[1:]:
                table.guide.game.abort()
            raise

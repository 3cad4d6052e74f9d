"""Players, and a match between two of them."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from mlrules.engine import wire
from mlrules.hybrid.selfplay.game import Game
from mlrules.hybrid.selfplay.rows import drawn
from mlrules.hybrid.selfplay.search import Guide, search
from mlrules.language.terms import Value
from mlrules.neural.mlp_layers import Array

Player = Callable[[Array], Array]
"""From states to a choice in each."""

Strategy = Callable[[Value, list[Value]], Value]
"""From a state and its legal moves to one of them."""


@dataclass(frozen=True)
class Match:
    """The learner's results. `games` has the moves of each game, as `fit` takes them, and
    `distinct` counts the different ones: a game that is repeated is no further evidence.
    """

    wins: int
    draws: int
    losses: int
    distinct: int
    games: list[list[Value]] = field(repr=False)


def searcher(game: Game, guide: Guide, simulations: int) -> Player:
    return lambda states: search(game, guide, states, simulations).best


def random_player(game: Game, generator: np.random.Generator) -> Player:
    return lambda states: drawn(game.moves[states] > 0, generator)


def following(game: Game, strategy: Strategy) -> Player:
    def choose(states: Array) -> Array:
        pairs = zip(states.tolist(), game.terms(states), strict=True)
        return np.array([game.choice(at, strategy(term, game.legal(at))) for at, term in pairs])

    return choose


def play(game: Game, ours: Player, theirs: Player, seats: Array, at_once: int) -> Match:
    """Play a game for each of `seats`, which is 1 where we are the first player, and else -1."""
    results, games = [], []
    for start in range(0, len(seats), at_once):
        part = seats[start : start + at_once]
        records: list[list[Value]] = [[] for _ in part]
        states, length = game.start(len(part)), 0
        while (movers := game.sides[states] * part).any():
            game.check_lengths(states, length)
            for player, at in ((ours, movers > 0), (theirs, movers < 0)):
                if at.any():
                    choices = player(states[at])
                    for index, choice in zip(np.flatnonzero(at), choices, strict=True):
                        records[index].append(game.legal(states[index])[choice])
                    states[at] = game.after(states[at], choices)
            states, length = game.keep(states), length + 1
        results += (game.results[states] * part).tolist()
        games += records
    distinct = len({(seat, wire.encode(moves)) for seat, moves in zip(seats, games, strict=True)})
    return Match(results.count(1), results.count(0), results.count(-1), distinct, games)

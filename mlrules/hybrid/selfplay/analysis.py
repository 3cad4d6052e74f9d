"""What the search found in a position."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlrules.hybrid.selfplay.network import Intuition
from mlrules.hybrid.selfplay.search import search
from mlrules.language.terms import Value


class Option(NamedTuple):
    """`prior` is the policy network's. `value` is the mean over the `visits`, if there were any."""

    move: Value
    visits: int
    value: float | None
    prior: float


@dataclass(frozen=True)
class Analysis:
    """`options` has the best move first. Values are for `player`: from -1, lost, to 1, won."""

    player: Value
    value: float
    options: list[Option]

    @property
    def move(self) -> Value:
        return self.options[0].move

    def __str__(self) -> str:
        from mlrules.render.games import analysis_text

        return analysis_text(self.player, self.value, self.options)


def values(guide: Intuition, terms: list[Value], simulations: int) -> list[float]:
    """The search's value of each state or, if the game is over, its result."""
    game = guide.game
    states = game.keep(game.numbers(terms))
    worth, is_on = np.zeros(len(states)), game.sides[states] != 0
    worth[~is_on] = game.final_values(states[~is_on])
    if is_on.any():
        worth[is_on] = search(game, guide, states[is_on], simulations).value
    return list(worth.tolist())


def analyse(guide: Intuition, terms: list[Value], simulations: int) -> list[Analysis]:
    game, analyses = guide.game, []
    states = game.unfinished(terms)
    found = search(game, guide, states, simulations)
    ranks = np.argsort(-found.merits, axis=1, kind="stable")
    columns = (each.tolist() for each in (states, found.value, ranks, *found))
    for state, value, ranked, priors, visits, means in zip(*columns, strict=True):
        legal = game.legal(state)
        options = [
            Option(legal[at], int(visits[at]), means[at] if visits[at] else None, priors[at])
            for at in ranked[: len(legal)]
        ]
        analyses.append(Analysis(game.players[int(game.sides[state] < 0)], value, options))
    return analyses

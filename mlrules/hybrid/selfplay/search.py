"""Monte Carlo tree search, in many trees at once: each simulation adds a leaf to every tree."""

from math import inf
from time import monotonic
from typing import NamedTuple, Protocol

import numpy as np

from mlrules.hybrid.selfplay.game import Game
from mlrules.hybrid.selfplay.rows import enlarged, written
from mlrules.neural.mlp_layers import Array

_TREES_AT_ONCE, _NODES_AT_ONCE, _EDGES_AT_ONCE = 256, 100_000, 4_000_000
_UCT = 2**0.5
_NOISE_SHARE, _NOISE_CONCENTRATION = 0.25, 10


class Guide(Protocol):
    """What tells one kind of tree search from another."""

    def judge(self, states: Array) -> tuple[Array, Array]:
        """The prior of each choice, which is 0 unless it is legal, and the value for the mover."""

    def urge(self, priors: Array, visits: Array) -> Array:
        """The bonus for exploring each choice."""


class Rollouts(NamedTuple):
    """Plain tree search, or UCT: every move is tried once, and a random game values a leaf."""

    game: Game
    generator: np.random.Generator

    def judge(self, states: Array) -> tuple[Array, Array]:
        is_legal = self.game.moves[states] > 0
        results = self.game.rollouts(states, int(self.generator.integers(2**31)))
        order = 1 + self.generator.random(is_legal.shape)
        return is_legal * order, results * self.game.sides[states]

    def urge(self, priors: Array, visits: Array) -> Array:
        spread = np.log(visits.sum(axis=1, keepdims=True).clip(1)) / visits.clip(1)
        return np.where(visits > 0, _UCT * np.sqrt(spread), 100 * priors)


class Findings(NamedTuple):
    """A row for each root and a column for each choice. `values` are for the player who moves."""

    priors: Array
    visits: Array
    values: Array

    @property
    def merits(self) -> Array:
        """Visits rank the choices, then values, then priors."""
        merits = self.visits + (self.values.astype(float) + 1) / 3 + 1e-6 * self.priors
        return np.where(self.priors > 0, merits, -1)

    @property
    def best(self) -> Array:
        return np.asarray(self.merits.argmax(axis=1))

    @property
    def value(self) -> Array:
        return np.asarray(self.values[np.arange(len(self.values)), self.best])


def trees_at_once(game: Game, simulations: int) -> int:
    """How many searches fit in memory together, by the most moves that a state has had so far."""
    nodes = min(_NODES_AT_ONCE, _EDGES_AT_ONCE // game.moves.shape[1])
    return max(1, min(_TREES_AT_ONCE, nodes // max(1, simulations)))


def search(
    game: Game,
    guide: Guide,
    roots: Array,
    simulations: int,
    noise: np.random.Generator | None = None,
    deadline: float = inf,
) -> Findings:
    """Search from states that have moves. `noise` varies the priors at the roots."""
    forest = _Forest(game, guide, roots)
    if noise:
        forest.add_noise(noise)
    for _ in range(simulations):
        forest.simulate()
        if monotonic() > deadline:
            break
    return forest.findings()


class _Forest:
    """The arrays have a row for each node, the roots first, and a column for each choice."""

    def __init__(self, game: Game, guide: Guide, roots: Array) -> None:
        self._game, self._guide, self._roots = game, guide, np.arange(len(roots))
        self._count = 0
        self._states = np.zeros(0, np.int32)
        self._priors = self._visits = self._values = np.zeros((0, 1), np.float32)
        self._children = np.zeros((0, 1), np.int32)  # 0 where the tree ends, or the game does
        self._add_nodes(roots)

    def findings(self) -> Findings:
        roots = self._roots
        return Findings(self._priors[roots], self._visits[roots], self._values[roots])

    def add_noise(self, generator: np.random.Generator) -> None:
        priors = self._priors[self._roots]
        is_legal = priors > 0
        noise = generator.gamma(_NOISE_CONCENTRATION * is_legal / is_legal.sum(1, keepdims=True))
        noise /= noise.sum(axis=1, keepdims=True)
        self._priors[self._roots] += _NOISE_SHARE * (noise - priors)

    def simulate(self) -> None:
        trees, nodes, choices, is_last = self._descend()
        results = np.empty(len(self._roots), np.float32)
        results[trees[is_last]] = self._expand(nodes[is_last], choices[is_last])
        gains = results[trees] * self._game.sides[self._states[nodes]]
        edges = nodes, choices
        self._visits[edges] += 1
        self._values[edges] += (gains - self._values[edges]) / self._visits[edges]

    def _descend(self) -> list[Array]:
        """For every step of every tree's path: its tree, node and choice, and if it is the last."""
        steps, trees, nodes = [], self._roots, self._roots
        while len(nodes):
            priors = self._priors.take(nodes, 0)
            scores = self._guide.urge(priors, self._visits.take(nodes, 0))
            scores += self._values.take(nodes, 0)
            choices = np.where(priors > 0, scores, -inf).argmax(axis=1)
            children = self._children[nodes, choices]
            goes_on = children > 0
            steps.append((trees, nodes, choices, ~goes_on))
            trees, nodes = trees[goes_on], children[goes_on]
        return [np.concatenate(part) for part in zip(*steps, strict=True)]

    def _expand(self, nodes: Array, choices: Array) -> Array:
        """What each choice is worth to the first player."""
        states = self._game.after(self._states[nodes], choices)
        results, sides = self._game.results[states].astype(np.float32), self._game.sides[states]
        if len(live := np.flatnonzero(sides)):
            self._children[nodes[live], choices[live]] = self._count + np.arange(len(live))
            results[live] = self._add_nodes(states[live]) * sides[live]
        return results

    def _add_nodes(self, states: Array) -> Array:
        """Gives their values. A choice has the value of its node until it is tried."""
        priors, values = self._guide.judge(states)
        start, self._count = self._count, self._count + len(states)
        self._states = written(self._states, start, states)
        self._priors = written(self._priors, start, priors)
        self._values = written(self._values, start, (priors > 0) * values[:, None])
        self._visits = enlarged(self._visits, *self._priors.shape)
        self._children = enlarged(self._children, *self._priors.shape)
        return values

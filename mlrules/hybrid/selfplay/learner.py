"""`SelfPlay`: learn a game from its rules, from recorded games and by playing against itself."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from math import inf
from time import monotonic
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from mlrules.fitting.estimator import Estimator
from mlrules.fitting.settings import COUNT, FLAG, NONE, POSITIVE, SEED, Allowed, between, either
from mlrules.hybrid.selfplay import matches, records
from mlrules.hybrid.selfplay.analysis import Analysis, analyse, values
from mlrules.hybrid.selfplay.game import Game
from mlrules.hybrid.selfplay.lessons import Teacher
from mlrules.hybrid.selfplay.matches import Match, Player, Strategy
from mlrules.hybrid.selfplay.network import FusedHeads, Heads, Intuition, Network
from mlrules.hybrid.selfplay.practice import Budget, Practice, Table, survey
from mlrules.hybrid.selfplay.records import Record, listed
from mlrules.hybrid.selfplay.search import Rollouts, trees_at_once
from mlrules.language.errors import InputError, LimitError
from mlrules.language.terms import Value
from mlrules.language.theory import Theory
from mlrules.learner import labels_for
from mlrules.neural.mlp_settings import SHAPE

MAX_SIMULATIONS = 10_000
_USUAL_GAMES = 5000
_libraries = cache(ThreadpoolController)

_WHOLE = Allowed("a whole number", lambda value: value is not None and SEED.holds(value))
_SIMULATIONS = Allowed(
    f"a whole number from 1 to {MAX_SIMULATIONS:,}",
    lambda value: COUNT.holds(value) and value <= MAX_SIMULATIONS,
)
_T = TypeVar("_T")


class SelfPlay(Estimator):
    """Policy and value networks that guide a tree search, and are trained on what it finds.

    `theory` defines `players/2`, `initial/1`, `turn/2`, `move/3`, `outcome/2` and perhaps
    `feature/2`. Self-play ends after so many `games` or `timeout` seconds; with neither, after
    5,000 games. `epochs` counts the passes over recorded games.
    """

    _ALLOWED: ClassVar = {
        "theory": Allowed("a game's rules, from ml.load", lambda value: isinstance(value, Theory)),
        "games": either(_WHOLE, NONE),
        "timeout": either(POSITIVE, NONE),
        "simulations": _SIMULATIONS,
        "hidden": SHAPE,
        "learning_rate": between(0, 1),
        "epochs": COUNT,
        "max_steps": COUNT,
        "trusted": FLAG,
        "random_state": SEED,
    }

    def __init__(
        self,
        theory: Theory | None = None,
        *,
        games: int | None = None,
        timeout: float | None = None,
        simulations: int = 64,
        hidden: int | tuple[int, ...] = (128, 128),
        learning_rate: float = 0.003,
        epochs: int = 20,
        max_steps: int = 1000,
        trusted: bool = False,
        random_state: int | None = 0,
    ) -> None:
        self.theory, self.games, self.timeout = theory, games, timeout
        self.simulations, self.hidden, self.learning_rate = simulations, hidden, learning_rate
        self.epochs, self.max_steps = epochs, max_steps
        self.trusted, self.random_state = trusted, random_state

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Learn from the games `X`, or from the moves `y` in the states `X`, then by self-play."""
        return super().fit(X, y)

    @property
    def report_(self) -> str:
        sizes = f"{len(self.features_):,} features and {len(self.moves_):,} moves"
        return f"Played {self.games_:,} games against itself. The networks know {sizes}."

    def predict(self, X: Any, *, simulations: int | None = None) -> list[Value]:
        """The best move in each state. With 0 `simulations`, the policy network's own choice."""
        return [analysis.move for analysis in self._each(analyse, X, simulations)]

    def value(self, X: Any, *, simulations: int | None = None) -> list[float]:
        """What each state is worth to the player whose turn it is: from -1, lost, to 1, won."""
        return self._each(values, X, simulations)

    def explain(self, state: Value, *, simulations: int | None = None) -> Analysis:
        """The visits, value and prior of each move in `state`."""
        return self._each(analyse, [state], simulations)[0]

    def state(self, moves: Any = ()) -> Value:
        """The state after `moves`, from the start of the game."""
        self._check_settings()
        with self._game() as game:
            record = Record(game.initial, listed(moves, "moves"), "the game")
            return game.terms(records.replay(game, [record])[1])[0]

    def match(
        self,
        opponent: str | Strategy = "search",
        games: int = 100,
        *,
        player: Value = None,
        simulations: int | None = None,
    ) -> Match:
        """Play as `player`, or as each in turn, against `"random"` moves, plain tree `"search"`
        with as many simulations, or a function from a state and its legal moves to a move.
        """
        if not COUNT.holds(games):
            raise InputError(f"games must be {COUNT.words}, not {games!r:.80}")
        with self._guide() as guide:
            game, count = guide.game, self._simulations(simulations)
            if player is not None and player not in game.players:
                raise InputError(f"player must be one of {game.players}, not {player!r:.80}")
            sides = [1, -1] if player is None else [1 if player == game.players[0] else -1]
            ours = matches.searcher(game, guide, count)
            theirs = self._opponent(game, opponent, count or self.simulations)
            at_once = trees_at_once(game, count or self.simulations)
            return matches.play(game, ours, theirs, np.resize(sides, games), at_once)

    def _opponent(self, game: Game, opponent: str | Strategy, simulations: int) -> Player:
        if callable(opponent):
            return matches.following(game, opponent)
        if opponent == "search":
            return matches.searcher(game, Rollouts(game, self._generator()), simulations)
        if opponent == "random":
            return matches.random_player(game, self._generator())
        raise InputError(f"opponent must be 'search', 'random' or a function, not {opponent!r:.80}")

    def _fit(self, X: Any, y: Any) -> None:
        start, generator = monotonic(), self._generator()
        games = self.games if self.games is not None else inf if self.timeout else _USUAL_GAMES
        budget = Budget(games, start, start + (self.timeout or inf))
        with self._game() as game:
            recorded = _records(game, X, y)
            length = survey(game, generator)
            kind = FusedHeads if budget.is_long else Heads
            network = Network(np.ravel(self.hidden).astype(int).tolist(), kind)
            guide, teacher = Intuition(network, game), Teacher(network)
            guide.adopt_words(generator)
            self.loss_curve_ = [*self._imitate(guide, teacher, recorded, budget, generator)]
            self._practise(guide, teacher, budget, length, generator)
        if not (self.games_ or recorded):
            if games == 0:
                raise InputError("there is nothing to learn from", "give games, or allow self-play")
            raise LimitError(f"no game ended in {self.timeout:g} s", "allow more with timeout")
        if self.games_ < games < inf:
            done = f"time ran out after {self.games_:,} of {games:,} games"
            advice = "before the learning rate had fallen; give timeout without games"
            warnings.warn(f"{done}, {advice}", stacklevel=2)
        self.features_, self.moves_ = network.words["feature"], network.words["move"]
        self.weights_ = network.layers.matrices()

    def _imitate(
        self,
        guide: Intuition,
        teacher: Teacher,
        recorded: list[Record],
        budget: Budget,
        generator: np.random.Generator,
    ) -> Iterator[float]:
        memory = records.study(guide, recorded, generator, budget.deadline)
        for _ in self._epochs(self.epochs if memory.count else 0):
            order = generator.permutation(memory.count)
            yield teacher.teach(memory.lessons, order, self.learning_rate)
            if monotonic() > budget.deadline:
                break

    def _practise(
        self,
        guide: Intuition,
        teacher: Teacher,
        budget: Budget,
        length: float,
        generator: np.random.Generator,
    ) -> None:
        with ExitStack() as stack:
            guides = [guide]
            if budget.is_long:
                guides.append(Intuition(guide.network, stack.enter_context(self._game())))
            tables = [Table(each, generator.spawn(1)[0]) for each in guides]
            practice = Practice(
                tables, teacher, generator, budget, length, self.simulations, self.learning_rate
            )
            self.loss_curve_ += practice.rounds()
        self.games_ = practice.games

    @contextmanager
    def _game(self) -> Iterator[Game]:
        assert self.theory is not None
        # The idle threads of BLAS spin, and would take the cores from Prolog.
        with Game(self.theory, self.max_steps, self.trusted) as game, _libraries().limit(limits=1):
            yield game

    @contextmanager
    def _guide(self) -> Iterator[Intuition]:
        network = Network([matrix.shape[1] for matrix in self.weights_[:-1]])
        network.extend({"feature": self.features_, "move": self.moves_}, np.random.default_rng(0))
        network.layers.assign(self.weights_)
        self._check_settings()
        with self._game() as game:
            yield Intuition(network, game)

    def _simulations(self, given: int | None) -> int:
        if given is not None and not (_WHOLE.holds(given) and given <= MAX_SIMULATIONS):
            raise InputError(f"simulations must be 0 or {_SIMULATIONS.words}, not {given!r:.80}")
        return self.simulations if given is None else given

    def _each(
        self,
        study: Callable[[Intuition, list[Value], int], list[_T]],
        X: Any,
        simulations: int | None,
    ) -> list[_T]:
        """What `study` finds in each of the states `X`, as many at a time as can be searched."""
        found: list[_T] = []
        with self._guide() as guide:
            states, count = listed(X, "states"), self._simulations(simulations)
            while part := states[len(found) : len(found) + trees_at_once(guide.game, count)]:
                found += study(guide, part, count)
        return found


def _records(game: Game, X: Any, y: Any) -> list[Record]:
    if y is None:
        return [] if X is None else records.recorded_games(X, game.initial)
    states = listed(X, "states")
    pairs = enumerate(zip(states, labels_for(len(states), y), strict=True), 1)
    return [Record(state, [move], f"state {number}") for number, (state, move) in pairs]

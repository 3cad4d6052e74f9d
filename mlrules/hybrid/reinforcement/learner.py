"""`QLearning`: Q-learning and SARSA, with replay, and the policy as rules."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from functools import cache
from math import inf
from os import PathLike
from time import monotonic
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from mlrules.engine.engine import Engine
from mlrules.engine.session import TIMEOUT
from mlrules.fitting.arrays import Floats
from mlrules.fitting.estimator import Estimator
from mlrules.fitting.settings import (
    COUNT,
    FLAG,
    NONE,
    NOT_NEGATIVE,
    POSITIVE,
    SEED,
    Allowed,
    between,
    either,
    one_of,
)
from mlrules.hybrid.reinforcement.agent import Agent, Experience, Habits, play
from mlrules.hybrid.reinforcement.policy import Situation, compress
from mlrules.hybrid.reinforcement.rule_world import RuleWorld
from mlrules.hybrid.reinforcement.worlds import (
    Action,
    Edges,
    Environment,
    State,
    World,
    edges_of,
    frozen,
    state_of,
    thawed,
)
from mlrules.language.errors import Error, InputError
from mlrules.language.explanations import Explanation
from mlrules.language.terms import Term, Value
from mlrules.language.theory import Theory

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from mlrules.render.figures import Destination

_GRACE = 1.0
_RULES = Allowed("a world's rules, from ml.load", lambda value: isinstance(value, Theory))
_CHANCE = Allowed("from 0 to 1", lambda value: NOT_NEGATIVE.holds(value) and value <= 1)


class QLearning(Estimator):
    """Learns what to do in a Gymnasium environment, or in the world that a `theory` describes.

    `rule` is "q" for the best policy, or "sarsa" for the best one for an agent that goes on acting
    at random with the probability `exploration`. Without `replay` of what it remembers, it makes
    only the textbook's updates. By default the number of `episodes` suits the world that it finds.
    `features` gives the parts of a state for the rules to test, as a sequence or a dict.
    """

    SCORE = "mean return"
    _ALLOWED: ClassVar[Mapping[str, Allowed]] = {
        "theory": either(_RULES, NONE),
        "rule": one_of("q", "sarsa"),
        "episodes": either(COUNT, NONE),
        "discount": _CHANCE,
        "learning_rate": between(0, 1),
        "exploration": _CHANCE,
        "replay": FLAG,
        "max_steps": COUNT,
        "bins": COUNT,
        "features": either(Allowed("a function", callable), NONE),
        "timeout": either(POSITIVE, NONE),
        "trusted": FLAG,
        "random_state": SEED,
    }

    experience_: Experience
    edges_: Edges
    returns_: Floats
    n_steps_: int
    has_features_: bool
    policy_: dict[State, Action]
    policy_rules_: Theory

    def __init__(
        self,
        theory: Theory | None = None,
        *,
        rule: str = "q",
        episodes: int | None = None,
        discount: float = 0.99,
        learning_rate: float = 0.1,
        exploration: float = 0.1,
        replay: bool = True,
        max_steps: int = 1000,
        bins: int = 16,
        features: Callable[[Any], Any] | None = None,
        timeout: float | None = None,
        trusted: bool = False,
        random_state: int | None = 0,
    ) -> None:
        self.theory = theory
        self.rule = rule
        self.episodes = episodes
        self.discount = discount
        self.learning_rate = learning_rate
        self.exploration = exploration
        self.replay = replay
        self.max_steps = max_steps
        self.bins = bins
        self.features = features
        self.timeout = timeout
        self.trusted = trusted
        self.random_state = random_state

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Learn anew in `X`, an environment or a theory, or else in the learner's `theory`."""
        return super().fit(X, y)

    def partial_fit(self, X: Any = None, y: Any = None) -> Self:
        """Go on learning, in a world that may have changed."""
        with self._all_or_nothing():
            self._fit(X, y)
        return self

    def _fit(self, X: Any, y: Any) -> None:
        if y is not None:
            raise InputError("QLearning learns from rewards, and takes no y")
        deadline = monotonic() + (self.timeout or inf)
        if is_first := not self._results():
            self.edges_, self.returns_, self.n_steps_ = edges_of(X, self.bins), np.zeros(0), 0
        else:
            self._require_features()
        self.has_features_ = self.features is not None
        habits = Habits(
            self.rule == "sarsa",
            float(self.discount),
            float(self.learning_rate),
            float(self.exploration),
            self.replay,
            self.max_steps,
        )
        with self._world(X, self._seed(0)) as world:
            agent = Agent(world, habits, self._seed(1), lambda: monotonic() > deadline)
            if not is_first:
                agent.recall(self.experience_)
            self.returns_ = np.append(self.returns_, [*self._returns(agent, deadline)])
        self.n_steps_ += agent.steps
        self.experience_ = agent.experience(lambda: monotonic() > deadline + _GRACE)
        self._write_rules(lambda: monotonic() > deadline + 2 * _GRACE)

    def _seed(self, purpose: int) -> int:
        """Another for each purpose, and for each call of `partial_fit`."""
        seed = None if self.random_state is None else [self.random_state, self.n_steps_, purpose]
        return int(np.random.default_rng(seed).integers(2**31))

    @contextmanager
    def _world(self, X: Any, seed: int) -> Iterator[World]:
        if (source := self.theory if X is None else X) is None:
            raise InputError("there is no world to act in", "give an environment, or a theory")
        if isinstance(source, Theory):
            seconds = min(TIMEOUT, (self.timeout or inf) + _GRACE)
            with Engine(source, seconds, trusted=self.trusted) as engine:
                yield RuleWorld(source, engine, seed)
        else:
            yield Environment(source, self.edges_, seed)

    def _returns(self, agent: Agent, deadline: float) -> Iterator[float]:
        for count, _ in enumerate(range(self.episodes) if self.episodes else agent.plan(), 1):
            yield agent.episode()
            if monotonic() > deadline:
                warnings.warn(f"time ran out after {count:,} episodes", stacklevel=2)
                return

    def _write_rules(self, is_late: Callable[[], bool]) -> None:
        past, situations = self.experience_, {}
        is_best = iter(past.is_best.tolist())
        for state, actions in zip(past.states, past.actions, strict=True):
            if best := [action for action in actions if next(is_best)]:
                term, names = self._parts(state)
                situations[state] = Situation(term, best, names)
        self.policy_rules_ = compress([*situations.values()], is_late)
        self.policy_ = {state: each.action for state, each in situations.items()}

    def _require_features(self) -> None:
        if self.has_features_ and self.features is None:
            message = "the rules test the features of a state, and a model file cannot keep those"
            raise InputError(message, "give the function again, with set_params(features=...)")

    def _parts(self, state: State) -> tuple[Value, list[str]]:
        self._require_features()
        if self.features is None or not self.has_features_:
            return thawed(state), []
        parts = self.features(state)
        names = [*map(str, parts)] if isinstance(parts, Mapping) else []
        if isinstance(parts, Iterable) and not isinstance(parts, str):
            parts = [*(parts.values() if isinstance(parts, Mapping) else parts)]
        return thawed(frozen(parts)), names

    @property
    def rules_(self) -> Theory:
        """`policy(State, Action)`, for the `term` of a state."""
        return self.policy_rules_

    @property
    def q_(self) -> dict[State, dict[Action, float]]:
        """The value of each action in each state. With replay, only of those that were tried."""
        past = self.experience_
        values = iter(past.values.tolist())
        rows = (
            {a: value for a in actions if (value := next(values)) > -inf}
            for actions in past.actions
        )
        return {state: row for state, row in zip(past.states, rows, strict=True) if row}

    @property
    def report_(self) -> str:
        last = self.returns_[-100:]
        return (
            f"{len(self.rules_.clauses):,} rules for {len(self.policy_):,} states, from "
            f"{len(self.returns_):,} episodes of {self.n_steps_:,} steps in all; while exploring, "
            f"the last {len(last)} had a mean return of {last.mean():.4g}"
        )

    def term(self, state: Any) -> Value:
        """An observation as the first argument of `policy/2` in `rules_`."""
        return self._parts(state_of(state, self.edges_))[0]

    def predict(self, X: Any) -> list[Action]:
        """The action for each of the states `X`. In one that it never met, the rules decide."""
        with self._acting() as act:
            if isinstance(X, str | Mapping) or not isinstance(X, Iterable):
                raise InputError("predict takes a list of states", "for one, give [state]")
            return [act(state_of(each, self.edges_)) for each in X]

    @contextmanager
    def _acting(self) -> Iterator[Callable[[State], Action]]:
        """The policy as a function, which opens an engine only if it meets a new state."""
        known = self.policy_
        with ExitStack() as stack:
            engine = cache(lambda: stack.enter_context(Engine(self.rules_)))
            guess = cache(lambda state: self._guess(engine(), state))
            yield lambda state: known[state] if state in known else guess(state)

    def _guess(self, engine: Engine, state: State) -> Action:
        self._require_features()
        with suppress(Error):
            for answer in engine.ask("policy(S, Action)", S=self._parts(state)[0]):
                return frozen(answer["Action"])
        hint = (
            f"they are like {next(iter(self.policy_))!r:.80}; build a term with mlrules.Term. "
            "A terminal state has no action"
        )
        raise InputError(f"{state!r:.80} is not like the states that were learned", hint)

    def score(self, X: Any = None, y: Any = None, *, episodes: int = 100) -> float:
        """The mean sum of rewards in an episode, without exploring and without discount."""
        if not COUNT.holds(episodes):
            raise InputError(f"episodes must be {COUNT.words}, not {episodes!r:.80}")
        with self._acting() as act, self._world(X, self._seed(2)) as world:
            return play(world, act, episodes, self.max_steps)

    def explain(self, state: Any) -> Explanation:
        """The proof of the action for one state."""
        (action,) = self.predict([state])
        with Engine(self.rules_) as engine:
            return engine.explain(Term("policy", self.term(state), thawed(action)))

    def plot(self, *, path: "Destination" = None) -> "Figure":
        """Draw the return of each episode, and save the picture if there is a `path`."""
        from mlrules.render.returns import plot_returns

        return plot_returns(self.returns_, path)

    def save(self, path: str | PathLike[str]) -> None:
        """Write all but `features`, as a model file holds no code."""
        Estimator.save(copy(self).set_params(features=None), path)

"""`RuleWorld`: a world written as rules. The engine is asked about each state once."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from math import isclose
from random import Random
from typing import Any, NamedTuple

from mlrules.engine.engine import Engine
from mlrules.hybrid.protocols import require_predicates, shown
from mlrules.hybrid.reinforcement.worlds import (
    MAX_ACTIONS,
    MAX_STATES,
    Action,
    State,
    frozen,
    thawed,
)
from mlrules.language.errors import InputError, LimitError
from mlrules.language.terms import Value, flatten, indicator, variables
from mlrules.language.theory import Theory

MAX_STATE_SIZE = 500
_PROTOCOL = {
    "initial/1": "initial(State)",
    "move/3 or move/4": "move(State, Action, Next)",
    "reward/4": "reward(State, Action, Next, Reward)",
}


class _Lottery(NamedTuple):
    outcomes: list[tuple[State, float, bool, bool]]
    cumulative: list[float]


class RuleWorld:
    """`initial/1`, `move/3` or `move/4`, `reward/4` and, if episodes end, `terminal/1`."""

    def __init__(self, theory: Theory, engine: Engine, seed: int) -> None:
        defined = {indicator(clause.head) for clause in theory.clauses}
        defined |= {(name, len(each.columns)) for name, each in theory.imports.items()}
        _check_protocol(defined)
        moves = {3: "move(S, A, N), P = even", 4: "move(S, A, N, P)"}
        move = " ; ".join(goal for arity, goal in moves.items() if ("move", arity) in defined)
        end = "terminal(N)" if ("terminal", 1) in defined else "fail"
        ending = f"({end} -> End = 1 ; End = 0)"
        self._query = f"({move}), (reward(S, A, N, R) -> true ; R = 0), {ending}"
        self._engine, self._random = engine, Random(seed)
        self._lotteries: dict[State, dict[Action, _Lottery]] = {}
        starts = self._solutions("[N, End]", f"initial(N), {ending}", "initial/1")
        self._starts = [*{_key(state, "initial/1"): None for state, end in starts if not end}]
        if not self._starts:
            raise InputError("initial/1 gives no state" + " that is not terminal" * bool(starts))

    def actions(self, state: State) -> Sequence[Action]:
        return tuple(self._moves(state))

    def reset(self) -> State:
        self._state = self._random.choice(self._starts)
        return self._state

    def step(self, action: Action) -> tuple[State, float, bool, bool]:
        outcomes, cumulative = self._moves(self._state)[action]
        if len(outcomes) > 1:
            outcomes = self._random.choices(outcomes, cum_weights=cumulative)
        self._state = outcomes[0][0]
        return outcomes[0]

    def _moves(self, state: State) -> dict[Action, _Lottery]:
        if (moves := self._lotteries.get(state)) is None:
            where = f"move from {shown(thawed(state))}"
            rows: dict[Action, list[Value]] = {}
            found = self._solutions("[A, N, P, R, End]", self._query, where, S=thawed(state))
            for action, *row in found:
                rows.setdefault(_key(action, where), []).append(row)
            if len(rows) > MAX_ACTIONS:
                raise LimitError(f"{where} gives {len(rows):,} actions, over {MAX_ACTIONS}")
            moves = {act: _lottery(each, f"{where} by {act!r:.80}") for act, each in rows.items()}
            self._lotteries[state] = moves
        return moves

    def _solutions(self, row: str, goal: str, where: str, **given: Value) -> list[Value]:
        """With their repeats, as two ways to one state add up."""
        query = f"findall({row}, limit({MAX_STATES + 1}, ({goal})), Rows)"
        rows: list[Value] = self._engine.ask(query, **given)[0]["Rows"]
        if len(rows) > MAX_STATES:
            raise LimitError(f"{where} has over {MAX_STATES:,} solutions")
        return rows


def _check_protocol(defined: set[tuple[str, int]]) -> None:
    require_predicates([f"{name}/{arity}" for name, arity in defined], _PROTOCOL, "world")
    if ("terminal", 1) not in defined and any(name == "terminal" for name, _ in defined):
        raise InputError("terminal must have one argument, the state")


def _key(term: Value, where: str) -> Any:
    if len(flatten(term)) > MAX_STATE_SIZE:
        hint = "a state should say how things are, not how they came about"
        raise LimitError(f"{where} gives a term of over {MAX_STATE_SIZE:,} parts", hint)
    if variables(term):
        hint = "states and actions must have no variables"
        raise InputError(f"{where} leaves a variable in {shown(term)}", hint)
    return frozen(term)


def _number(value: Value, name: str) -> float:
    if not (isinstance(value, int | float | Fraction) and -1e100 < value < 1e100):
        raise InputError(f"{name} must be a number, not {value!r:.80}", "compute it with `is`")
    return float(value)


def _lottery(rows: list[Value], where: str) -> _Lottery:
    outcomes = [
        (_key(state, where), _number(reward, f"the reward of the {where}"), bool(end), False)
        for state, _, reward, end in rows
    ]
    name = f"a probability of the {where}"
    chances = [1 / len(rows) if row[1] == "even" else _number(row[1], name) for row in rows]
    if min(chances) < 0 or not isclose(sum(chances), 1, abs_tol=0.002):
        hint = "they must be 0 or more, and add up to 1"
        raise InputError(f"the {where} has the probabilities {chances!r:.80}", hint)
    return _Lottery(outcomes, [*accumulate(chances)])

"""`Game`: the rules in an engine, and a cache of what they say about each state."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from mlrules.engine import wire
from mlrules.engine.engine import case_text
from mlrules.engine.session import Session
from mlrules.hybrid.protocols import require_predicates, shown
from mlrules.hybrid.selfplay.faults import fault
from mlrules.hybrid.selfplay.rows import padded, written
from mlrules.language.errors import InputError, LimitError
from mlrules.language.terms import Term, Value, is_term
from mlrules.language.theory import Theory
from mlrules.neural.mlp_layers import Array

MAX_WORDS = 10_000
_CACHED_STATES, _CACHED_CELLS = 100_000, 10_000_000
_PROTOCOL = {
    "players/2": "players(First, Second)",
    "initial/1": "initial(State)",
    "turn/2": "turn(State, Player)",
    "move/3": "move(State, Move, Next)",
    "outcome/2": "outcome(State, Winner)",
}
_WORD_HINTS = {
    "move": "name a move by what it does, not by the state that it leads to",
    "feature": "define feature(State, Feature), with features that recur from state to state",
}


class Game:
    """States are numbers from 0, which index the arrays. Moves and features are numbers from 1,
    for the members of `words`. A choice is a column of `moves`.
    """

    def __init__(self, theory: Theory, max_steps: int, trusted: bool = False) -> None:
        self.max_steps = max_steps
        self.words: dict[str, list[Value]] = {"move": [], "feature": []}
        self._move_numbers: dict[str, int] = {}
        self._clear()
        self._session = Session(theory, trusted=trusted)
        try:
            self._open(theory)
        except BaseException:
            self._session.close()
            raise

    def _open(self, theory: Theory) -> None:
        defined = ["{}/{}".format(*each.args) for each in self._session.predicates()[0]]
        require_predicates(defined, _PROTOCOL, "game")
        case = wire.Raw(case_text(None, dict.fromkeys(theory.cases)))
        self.players, self.initial = self._ask("open_game", case).args
        self.unfinished([self.initial])

    def _clear(self) -> None:
        self._count = 0
        self.sides = np.zeros(0, np.int8)  # 1 if the first player moves, -1 the second, 0 nobody
        self.results = np.zeros(0, np.int8)  # of a game that is over, for the first player
        self.moves = np.zeros((0, 1), np.int16)
        self.features = np.zeros((0, 1), np.int16)
        self._children = np.zeros((0, 1), np.int32)  # 1 more than the state, or 0 if not known

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def abort(self) -> None:
        """End the call that another thread is making."""
        self._session.abort()

    def numbers(self, states: Sequence[Value]) -> Array:
        return self._reach([Term("state", state) for state in states])

    def unfinished(self, states: Sequence[Value]) -> Array:
        """The numbers of `states`, in each of which there must be a move to make."""
        numbers = self.keep(self.numbers(states))
        for at in np.flatnonzero(self.sides[numbers] == 0).tolist():
            raise InputError(f"the game is over in {shown(states[at])}, so there is no move")
        return numbers

    def final_values(self, states: Array) -> list[int]:
        """The result of each finished game, for the player whose turn it would be."""
        return list(self._ask("final_values", states.tolist()))

    def start(self, count: int) -> Array:
        return self.numbers([self.initial]).repeat(count)

    def terms(self, states: Array) -> list[Value]:
        return list(self._ask("states", states.tolist()))

    def after(self, states: Array, choices: Array) -> Array:
        """The states that the moves lead to. One request finds all that are not cached."""
        is_new = self._children[states, choices] == 0
        if is_new.any():
            parents, taken = states[is_new], choices[is_new]
            pairs = np.column_stack([parents, self.moves[parents, taken]])
            children = self._reach(wire.encode_rows(pairs.tolist()))
            self._children[parents, taken] = children + 1
        return np.asarray(self._children[states, choices] - 1)

    def legal(self, state: int) -> list[Value]:
        return [self.words["move"][move - 1] for move in self.moves[state].tolist() if move]

    def choice(self, state: int, move: Value) -> int:
        numbers = self.moves[state].tolist()
        if (number := self._move_numbers.get(wire.encode(move))) in numbers:
            return int(numbers.index(number))
        legal = self.legal(state)
        where = shown(self.terms(np.array([state]))[0])
        hint = f"the legal moves are {shown(legal)}" if legal else "the game is over by then"
        raise InputError(f"{shown(move)} is not a legal move in {where}", hint)

    def check_lengths(self, states: Array, lengths: Array | int) -> None:
        """Refuse to go on from `states`, after so many moves, if that is past the limit."""
        if len(late := states[(lengths >= self.max_steps) & (self.sides[states] != 0)]):
            raise fault("endless", self.terms(late[:1])[0], self.max_steps)

    def rollouts(self, states: Array, seed: int) -> Array:
        """The first player's result after random moves from each state."""
        return np.array(self._ask("rollouts", states.tolist(), seed, self.max_steps), np.float32)

    def keep(self, states: Array) -> Array:
        """If the cache is full, forget all other states. Gives the numbers that these then have."""
        cells = self._count * (self.moves.shape[1] + self.features.shape[1])
        if self._count < _CACHED_STATES and cells < _CACHED_CELLS:
            return states
        terms = self.terms(states)
        self._ask("forget_states")
        self._clear()
        return self.numbers(terms)

    def _reach(self, sources: Value) -> Array:
        *lists, words = self._ask("reach", sources, self._count).args
        for pair in words:
            self._add_word(*pair.args)
        states, heads, moves, features = (np.fromstring(x[1:-1], np.int32, sep=",") for x in lists)
        sides, results, widths, counts = heads.reshape(-1, 4).T
        start, moves = self._count, padded(moves, widths)
        self.sides = written(self.sides, start, sides)
        self.results = written(self.results, start, results)
        self.moves = written(self.moves, start, moves)
        self.features = written(self.features, start, padded(features, counts))
        self._children = written(self._children, start, np.zeros_like(moves))
        self._count += len(sides)
        return states

    def _add_word(self, kind: str, word: Value) -> None:
        if len(self.words[kind]) == MAX_WORDS:
            message = f"the game has over {MAX_WORDS:,} different {kind}s, such as {shown(word)}"
            raise LimitError(message, _WORD_HINTS[kind])
        self.words[kind].append(word)
        if kind == "move":
            self._move_numbers[wire.encode(word)] = len(self.words[kind])

    def _ask(self, name: str, *arguments: Value) -> Value:
        reply = self._session.service("games", Term(name, *arguments) if arguments else name)
        if is_term(reply, "fault", 3):
            kind, state, culprit = reply.args
            raise fault(kind, state, self.max_steps if kind == "endless" else culprit)
        return reply

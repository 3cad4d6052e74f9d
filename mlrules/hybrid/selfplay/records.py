"""Recorded games and moves, as lessons."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from os import PathLike, fspath
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from mlrules.hybrid.selfplay.game import Game
from mlrules.hybrid.selfplay.lessons import Lessons, Memory
from mlrules.hybrid.selfplay.network import Intuition
from mlrules.language.errors import InputError, ParseError, Source
from mlrules.language.files import read_text
from mlrules.language.parser import parse_goal
from mlrules.language.terms import Value, variables
from mlrules.neural.mlp_layers import Array

_AT_ONCE = 256


class Record(NamedTuple):
    """`moves` from the state `start`. `place` is a line of a file, or words for an error."""

    start: Value
    moves: list[Value]
    place: Source | str


def listed(items: Any, what: str) -> list[Any]:
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise InputError(f"expected a list of {what}, not {items!r:.80}")
    return list(items)


def recorded_games(games: Any, start: Value) -> list[Record]:
    """`games` holds lists of moves, or is the path of a file with a game on each line."""
    if isinstance(games, str | PathLike):
        lines = enumerate(read_text(games).splitlines(), 1)
        path = fspath(games)
        records = [Record(start, [*map(term_from, _words(x))], Source(path, n)) for n, x in lines]
    else:
        numbered = enumerate(listed(games, "games"), 1)
        records = [Record(start, listed(x, f"moves as game {n}"), f"game {n}") for n, x in numbered]
    return [record for record in records if record.moves]


def _words(line: str) -> Iterator[str]:
    """The parts between separators that are outside brackets and quotes, up to a `%`."""
    word, depth, quote = "", 0, ""
    for letter in line:
        if quote:
            quote = "" if letter == quote else quote
        elif letter == "%":
            break
        elif depth == 0 and (letter.isspace() or letter in ",;，；"):
            yield from filter(None, [word])
            word = ""
            continue
        else:
            quote = letter if letter in "'\"" else ""
            depth += (letter in "([") - (letter in ")]")
        word += letter
    yield from filter(None, [word])


@lru_cache(maxsize=2**14)
def term_from(word: str) -> Value:
    """The term that `word` spells. A word such as `E4`, which spells none, is an atom.

    A spreadsheet may put any cell in double quotes, so `"5"` is the number.
    """
    try:
        term = parse_goal(re.sub(r'^"(-?[0-9]+)"$', r"\1", word))
    except ParseError:
        return word
    return word if variables(term) else term


def replay(game: Game, records: list[Record]) -> tuple[list[tuple[Array, Array, Array]], Array]:
    """For each round of moves, its records, their states and their choices; and the last states."""
    states, rounds = game.numbers([record.start for record in records]), []
    lengths = np.array([len(record.moves) for record in records])
    for turn in range(lengths.max()):
        going = np.flatnonzero(lengths > turn)
        choices = np.array([_choice(game, states[at], records[at], turn) for at in going])
        rounds.append((going, states[going], choices))
        states[going] = game.after(states[going], choices)
    return rounds, states


def _choice(game: Game, state: int, record: Record, turn: int) -> int:
    try:
        return game.choice(state, record.moves[turn])
    except InputError as error:
        message = f"move {turn + 1}: {error.message}"
        if isinstance(record.place, Source):
            raise InputError(message, error.hint, record.place) from None
        raise InputError(f"{record.place}, {message}", error.hint) from None


def study(
    guide: Intuition, records: list[Record], generator: np.random.Generator, deadline: float
) -> Memory:
    """Each move is to be imitated. A game that ends also gives its positions their value."""
    game, memory = guide.game, Memory()
    for at in range(0, len(records), _AT_ONCE):
        game.keep(game.start(1))
        rounds, last = replay(game, records[at : at + _AT_ONCE])
        results = np.where(game.sides[last] == 0, game.results[last], np.nan)
        guide.adopt_words(generator)
        for going, states, choices in rounds:
            features, moves = guide.units(states)
            shares = np.arange(moves.shape[1]) == choices[:, None]
            memory.add(Lessons(features, moves, shares, results[going] * game.sides[states]))
        if monotonic() > deadline:
            break
    return memory

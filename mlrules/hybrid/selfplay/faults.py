"""How the rules of a game can break the protocol, in words."""

from collections.abc import Collection

from mlrules.language.errors import Error, InputError, LimitError, suggest
from mlrules.language.printer import term_text
from mlrules.language.terms import Value

_PROTOCOL = {
    "players/2": "players(First, Second)",
    "initial/1": "initial(State)",
    "turn/2": "turn(State, Player)",
    "move/3": "move(State, Move, Next)",
    "outcome/2": "outcome(State, Winner)",
}
_LIMITS = {
    "endless": (
        "a game has not ended after {culprit} moves, in {state}",
        "make outcome/2 end every game, as by a count of moves in the state, or raise max_moves",
    ),
    "too_many": ("there are over 2,000 {culprit} in {state}", ""),
}
_FAULTS = {
    "players": (
        "players/2 must name two players, once, but it gives {culprit}",
        "write players(x, o). Neither can be called draw",
    ),
    "initial": ("initial/1 must give one state, but it gives {culprit}", ""),
    "open_state": (
        "the state {state} has a variable",
        "initial/1 and move/3 must give whole states; mark an empty place with an atom",
    ),
    "open_word": ("a {culprit} in {state} has a variable", "its rule must give it a value"),
    "no_turn": (
        "turn/2 does not say who moves in {state}",
        "a state is a value of the form that initial/1 gives, such as an ml.Term, and not its text",
    ),
    "turn": ("turn/2 gives {culprit} in {state}, who is not one of players/2", ""),
    "outcome": ("outcome/2 gives {culprit} in {state}", "it must give one of players/2, or draw"),
    "stuck": (
        "there is no move in {state}, and no outcome",
        "end the game there with outcome/2, or let move/3 offer a pass",
    ),
    "two_results": (
        "the move {culprit} has two results in {state}",
        "give them different names: a game cannot have chance",
    ),
}


def shown(value: Value) -> str:
    text = term_text(value)
    return text if len(text) <= 400 else text[:400] + "..."


def fault(kind: str, state: Value, culprit: Value) -> Error:
    """The error for a `fault/3` of prolog/games.pl."""
    message, hint = (_LIMITS | _FAULTS)[kind]
    error = LimitError if kind in _LIMITS else InputError
    return error(message.format(state=shown(state), culprit=shown(culprit)), hint)


def check_protocol(defined: Collection[str]) -> None:
    """`defined` has the `name/arity` of each predicate of the theory."""
    if missing := [each for each in _PROTOCOL if each not in defined]:
        near = suggest(missing[0], set(defined) - _PROTOCOL.keys())
        hint = f"a game defines {', '.join(_PROTOCOL.values())}"
        raise InputError(
            f"the game does not define {', '.join(missing)}", f"{hint}; {near}" if near else hint
        )

"""How the rules of a game can break the protocol, in words."""

from mlrules.hybrid.protocols import shown
from mlrules.language.errors import Error, InputError, LimitError
from mlrules.language.terms import Value

_LIMITS = {
    "endless": (
        "a game has not ended after {culprit} moves, in {state}",
        "make outcome/2 end every game, as by a count of moves in the state, or raise max_steps",
    ),
    "many_moves": ("there are over {culprit} moves in {state}", ""),
    "many_features": ("there are over {culprit} features in {state}", ""),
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
    "no_last_turn": (
        "the game is over in {state}, and turn/2 names nobody there for whom to value it",
        "let turn/2 say whose turn it would be",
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


def fault(kind: str, state: Value, culprit: Value) -> Error:
    """The error for a `fault/3` of prolog/games.pl."""
    message, hint = (_LIMITS | _FAULTS)[kind]
    error = LimitError if kind in _LIMITS else InputError
    named = f"{culprit:,}" if kind in _LIMITS else shown(culprit)
    return error(message.format(state=shown(state), culprit=named), hint)

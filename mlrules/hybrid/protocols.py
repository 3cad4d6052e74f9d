"""What worlds and games share: a theory is one if it defines certain predicates."""

from collections.abc import Collection, Mapping

from mlrules.language.errors import InputError, suggest
from mlrules.language.printer import term_text
from mlrules.language.terms import Value

_LONGEST = 400


def require_predicates(defined: Collection[str], forms: Mapping[str, str], noun: str) -> None:
    """`defined` has each `name/arity` of the theory. `forms` says how each needed one is written,
    and its key may offer a choice, as in `move/3 or move/4`.
    """
    choices = {needed: needed.split(" or ") for needed in forms}
    if missing := [needed for needed in forms if set(choices[needed]).isdisjoint(defined)]:
        near = suggest(choices[missing[0]][0], set(defined).difference(*choices.values()))
        hint = f"a {noun} defines {', '.join(forms.values())}"
        message = f"the {noun} does not define {', '.join(missing)}"
        raise InputError(message, f"{hint}; {near}" if near else hint)


def shown(value: Value) -> str:
    """A state or a move, for a message."""
    text = term_text(value)
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "..."

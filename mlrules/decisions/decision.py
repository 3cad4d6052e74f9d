"""What a policy decided for one record."""

from dataclasses import dataclass
from datetime import date
from enum import Enum
from typing import Any, NoReturn

from mlrules.language.errors import InputError, UnknownError, suggest
from mlrules.language.statements import Clause
from mlrules.language.terms import Value, is_term


class _Unknown(Enum):
    UNKNOWN = "unknown"

    def __bool__(self) -> NoReturn:
        raise UnknownError(
            "an unknown is neither true nor false", "test `is mlrules.UNKNOWN` first"
        )

    def __repr__(self) -> str:
        return "unknown"

    __str__ = __repr__


UNKNOWN = _Unknown.UNKNOWN
"""The value of a target that depends on an empty cell, or that no rule gives a value."""


@dataclass(slots=True)
class Decision:
    """`values` has each target's value, and `missing` the empty inputs that left one unknown.
    `reasons` are the rules that fired, and `theory_hash` tells which theory they are from.
    """

    values: dict[str, Any]
    missing: list[str]
    reasons: list[Clause]
    theory_hash: str

    def __getitem__(self, target: str) -> Any:
        if target not in self.values:
            raise InputError(f"there is no target {target}", suggest(str(target), self.values))
        return self.values[target]

    def __bool__(self) -> bool:
        """The verdict of the first target, which must be a yes or a no."""
        name, verdict = next(iter(self.values.items()))
        if verdict is UNKNOWN:
            hint = f"it depends on {', '.join(self.missing)}" if self.missing else "no rule applies"
            raise UnknownError(f"{name} is unknown", hint)
        if not isinstance(verdict, bool):
            raise InputError(f"{name} is not a yes or a no", f'read decision["{name}"]')
        return verdict

    def to_dict(self) -> dict[str, Any]:
        """The decision as data for `json.dumps`, with None for unknown and dates as ISO text."""
        from mlrules.render.data import clause_data, json_value

        return {
            "values": {k: None if v is UNKNOWN else json_value(v) for k, v in self.values.items()},
            "missing": self.missing,
            "reasons": [clause_data(rule) for rule in self.reasons],
            "theory_hash": self.theory_hash,
        }


def python_value(value: Value) -> Any:
    """A value as a caller would have given it: with booleans and dates."""
    if isinstance(value, str):
        return _TRUTHS.get(value, value)
    if isinstance(value, list):
        return [each if isinstance(each, list) else python_value(each) for each in value]
    if is_term(value, "date", 3):
        try:
            return date(*value.args)
        except (TypeError, ValueError, OverflowError):
            return value
    return value


_TRUTHS = {"true": True, "false": False}

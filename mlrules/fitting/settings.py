"""What the settings of a learner may be."""

from collections.abc import Callable
from math import isfinite
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np


class Allowed(NamedTuple):
    words: str
    holds: Callable[[Any], bool]


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and isfinite(value)


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def one_of(*choices: object) -> Allowed:
    return Allowed(
        f"one of {', '.join(map(repr, choices))}",
        lambda value: any(type(_plain(value)) is type(each) and value == each for each in choices),
    )


def between(low: float, high: float) -> Allowed:
    words = f"above {low:g} and at most {high:g}"
    return Allowed(words, lambda value: _is_number(value) and low < value <= high)


def either(*options: Allowed) -> Allowed:
    words = ", or ".join(option.words for option in options)
    return Allowed(words, lambda value: any(option.holds(value) for option in options))


NONE = Allowed("None", lambda value: value is None)
FLAG = one_of(True, False)
SCALING = one_of("standard", "unit", None)
NUMBER = Allowed("a number", _is_number)
POSITIVE = Allowed("above 0", lambda value: _is_number(value) and value > 0)
NOT_NEGATIVE = Allowed("0 or more", lambda value: _is_number(value) and value >= 0)
SHARE = Allowed("at least 0 and below 1", lambda value: _is_number(value) and 0 <= value < 1)
COUNT = Allowed("a positive whole number", lambda value: _is_whole(value) and value > 0)
SEED = either(Allowed("a whole number", lambda value: _is_whole(value) and value >= 0), NONE)

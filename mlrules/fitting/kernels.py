"""Loops that Numba compiles, but only for work that is worth the wait."""

from collections.abc import Callable
from functools import cached_property
from typing import Generic, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

WORTH_COMPILING = 500_000


class Kernel(Generic[P, R]):
    """Decorates a function of arrays and numbers that calls no other function of ours."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function

    def sized(self, steps: float) -> Callable[P, R]:
        """The function to use for a job of about so many innermost `steps` in all."""
        is_worth_it = steps > WORTH_COMPILING
        return self._compiled if is_worth_it else self._function

    @cached_property
    def _compiled(self) -> Callable[P, R]:
        from numba import njit

        # These flags let sums be vectorized, and keep NaN and infinity, so divergence is seen.
        fast = {"reassoc", "contract", "arcp", "nsz"}
        compiled: Callable[P, R] = njit(cache=True, fastmath=fast, error_model="numpy")(
            self._function
        )
        return compiled

"""Loops that Numba compiles, but only for work that is worth the wait."""

import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Generic, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

WORTH_COMPILING = 500_000
_LOADING, _COMPILING = 0.05, 8  # from the cache once Numba runs, and with no cache


class Kernel(Generic[P, R]):
    """Decorates a function of arrays and numbers that calls no other function of ours."""

    # These flags let sums be vectorized, and keep NaN and infinity, so divergence is seen.
    _FAST_MATH = frozenset({"reassoc", "contract", "arcp", "nsz"})

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function

    def sized(self, steps: float) -> Callable[P, R]:
        """The function to use for a job of about so many innermost `steps` in all."""
        is_worth_it = steps > WORTH_COMPILING
        return self._compiled if is_worth_it else self._function

    @cached_property
    def _compiled(self) -> Callable[P, R]:
        from numba import njit

        compiler = njit(cache=True, fastmath={*self._FAST_MATH}, error_model="numpy")
        compiled: Callable[P, R] = compiler(self._function)
        return compiled


class ExactKernel(Kernel[P, R]):
    """One whose results are the same to the last bit, compiled or not. So the choice may depend
    on what the process has done before, and many small jobs count as a large one.
    """

    _FAST_MATH = frozenset()
    _steps_so_far = 0.0

    def sized(self, steps: float) -> Callable[P, R]:
        self._steps_so_far += steps
        is_worth_it = self._steps_so_far > self._wait() * WORTH_COMPILING
        return self._compiled if is_worth_it else super().sized(steps)

    def _wait(self) -> float:
        """For the compiled function, as a multiple of the wait for Numba to start."""
        if "_compiled" in vars(self):
            return 0
        if not self._is_cached:
            return _COMPILING
        return _LOADING if "numba" in sys.modules else 1

    @cached_property
    def _is_cached(self) -> bool:
        """A guess, since asking Numba would start it."""
        source = Path(self._function.__code__.co_filename)
        index = f"{source.stem}.{self._function.__name__}-*.nbi"
        return any(source.with_name("__pycache__").glob(index))

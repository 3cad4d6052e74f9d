"""`Estimator`: a learner whose settings are checked, and whose fit is all or nothing."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import numpy as np

from mlrules.fitting.settings import Allowed
from mlrules.language.errors import InputError
from mlrules.learner import Learner


class Estimator(Learner):
    """`X` is an array, a frame or a table file, and `y` the labels or the name of their column."""

    SCORE: ClassVar[str]  # the name of what `score` gives, if that is not accuracy
    _ALLOWED: ClassVar[Mapping[str, Allowed]] = {}

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn anew. A fit that fails, or is interrupted, leaves the learner as it was."""
        with self._all_or_nothing():
            self._forget()
            self._fit(X, y)
        return self

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """Checks the settings. After an error, each result is again the object that it was."""
        self._check_settings()
        earlier = self._results()
        try:
            yield
        except BaseException:
            self._forget()
            vars(self).update(earlier)
            raise

    @abstractmethod
    def _fit(self, X: Any, y: Any) -> None:
        """Set the results, of which there are none yet."""

    def _check_settings(self) -> None:
        for name, allowed in self._ALLOWED.items():
            if not allowed.holds(value := getattr(self, name)):
                raise InputError(f"{name} must be {allowed.words}, not {value!r:.80}")

    def _forget(self) -> None:
        for name in self._results():
            delattr(self, name)

    def _generator(self) -> np.random.Generator:
        return np.random.default_rng(self.random_state)

    def _epochs(self, count: int) -> Iterator[int]:
        """From 1 to `count`, with a progress bar."""
        from mlrules.render.progress import progress

        with progress(count, "epochs") as advance:
            for epoch in range(1, count + 1):
                yield epoch
                advance(1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

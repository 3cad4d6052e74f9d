"""What edits fix and break among all the examples, as the engine decides them."""

from collections.abc import Sequence
from dataclasses import replace
from time import monotonic
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.symbolic.revision.edits import Edit
from mlrules.symbolic.revision.lessons import Goals
from mlrules.symbolic.revision.outcomes import Outcomes
from mlrules.symbolic.revision.patching import patched

_RESERVED = 4  # passes over the examples, for which the search leaves time


class Recount:
    """The first pass over the examples tells how long the others will take. None starts that
    would run past the `end`.
    """

    def __init__(
        self, source: Goals | Outcomes, end: float, timeout: float | None, trusted: bool
    ) -> None:
        self._source, self._end, self._limits = source, end, (timeout, trusted)
        start = monotonic()
        self._marks = {0: source.marks(source.theory, timeout, trusted)}
        self._seconds = monotonic() - start

    @property
    def reserve(self) -> float:
        return min(_RESERVED * self._seconds, max(self._end - monotonic(), 0) / 2)

    def tested(self, edits: Sequence[Edit], held_out: NDArray[np.intp]) -> tuple[int, int, int]:
        """How many are held out, and right before and after. None are, if there is no time."""
        if (last := self._after(edits)) is None:
            return 0, 0, 0
        return len(held_out), int(self._marks[0][held_out].sum()), int(last[held_out].sum())

    def counted(self, edits: Sequence[Edit]) -> list[Edit] | None:
        """`edits` with all that they fix and break, if there is time."""
        found, old = [], self._marks[0]
        for count, edit in enumerate(edits, 1):
            if (new := self._after(edits[:count])) is None:
                return None
            found.append(
                replace(edit, fixes=self._shown(new & ~old), breaks=self._shown(old & ~new))
            )
            old = new
        return found

    def _after(self, edits: Sequence[Edit]) -> NDArray[np.bool_] | None:
        if len(edits) not in self._marks and monotonic() + self._seconds < self._end:
            theory = patched(self._source.theory, edits)
            self._marks[len(edits)] = self._source.marks(theory, *self._limits)
        return self._marks.get(len(edits))

    def _shown(self, mask: NDArray[np.bool_]) -> tuple[Any, ...]:
        return tuple(self._source.shown[at] for at in np.flatnonzero(mask).tolist())

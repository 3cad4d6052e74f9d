"""Ways of writing that compete, such as decimal marks, and the evidence that tells them apart."""

import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Conventions:
    """Two options, each with the pattern of the cells it can read, for Python and DuckDB alike."""

    patterns: dict[str, str]
    question: str
    hint: str

    def shown_by(self, cells: Iterable[str]) -> str | None:
        """The option that some of `cells` demand, if none demands the other."""
        demanded: set[str] = set()
        tests = [(o, re.compile(pattern, re.A).fullmatch) for o, pattern in self.patterns.items()]
        for cell in cells:
            fits = [option for option, test in tests if test(cell)]
            demanded.update(fits if len(fits) == 1 else ())
        return demanded.pop() if len(demanded) == 1 else None

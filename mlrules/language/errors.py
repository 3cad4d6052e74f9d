"""The errors that mlrules raises, and the places that they point to."""

from collections.abc import Iterable
from typing import NamedTuple

_LONGEST_LINE = 1000


class Source(NamedTuple):
    """Where a statement was written."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Error(Exception):
    """Any error of mlrules. It says where, what, and what to do."""

    def __init__(self, message: str, hint: str = "", source: Source | None = None) -> None:
        message, hint = _abridged(message), _abridged(hint)
        super().__init__(message)
        self.message, self.hint, self.source = message, hint, source

    def __str__(self) -> str:
        hint = f"\nhint: {self.hint}" if self.hint else ""
        return self._located() + hint

    def _located(self) -> str:
        return f"{self.source}: {self.message}" if self.source else self.message


def _abridged(text: str) -> str:
    """An error may quote its input, which can be of any length."""
    half = _LONGEST_LINE // 2
    return "\n".join(
        line if len(line) <= _LONGEST_LINE else f"{line[:half]} ... {line[-half:]}"
        for line in text.split("\n")
    )


class ParseError(Error):
    """Text that is not in the language. `column` counts characters of `excerpt`, from 1."""

    def __init__(
        self,
        message: str,
        hint: str = "",
        source: Source | None = None,
        column: int = 1,
        excerpt: str = "",
    ) -> None:
        super().__init__(message, hint, source)
        self.column, self.excerpt = column, excerpt

    def _located(self) -> str:
        from wcwidth import wcwidth

        start = max(0, self.column - 80)
        shown = "".join(c if c.isprintable() else " " for c in self.excerpt[start : start + 120])
        indent = sum(wcwidth(c) for c in shown[: self.column - 1 - start])
        return f"{self.source}:{self.column}: {self.message}\n    {shown}\n    {' ' * indent}^"


class LimitError(Error):
    """A limit of time, memory or size was reached, so there is no answer either way."""


class InputError(Error, ValueError):
    """A value, record or setting that the caller gave cannot be used."""


class UnknownError(Error):
    """A yes or a no was demanded of something that is unknown."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A hint that names the known word nearest to `name`, or "" if none is near."""
    from difflib import get_close_matches

    if len(name) > _LONGEST_LINE:  # comparing takes quadratic time
        return ""
    by_folded = {word.casefold(): word for word in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    return f"did you mean {by_folded[nearest[0]]}?" if nearest else ""

"""Where the statements and comments of a text stand, for changing it in place. It must parse."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lark import Token

from mlrules.language.layout import tokenizer
from mlrules.language.tokens import narrow


class Span(NamedTuple):
    """The offsets of a statement's first character and of its full stop."""

    start: int
    stop: int
    is_in_case: bool


def statement_spans(text: str) -> Iterator[Span]:
    """Each clause and declaration, but for those in textbook notation."""
    start, depth, tokens = None, 0, tokens_of(text)
    for token in tokens:
        if token.type in ("CASE", "_TEXTBOOK"):
            awaited = "OPEN_BRACES" if token.type == "CASE" else "RBRACE"
            next(each for each in tokens if each.type == awaited)
            depth += token.type == "CASE"
        elif token.type == "_END":
            if start is not None:
                yield Span(start, token.start_pos or 0, depth > 0)
            start = None
        elif start is None and token.type == "RBRACE":
            depth -= 1
        elif start is None:
            start = token.start_pos or 0


def comments(text: str) -> Iterator[str]:
    plain, done = _plain(text), 0
    layout = re.compile(tokenizer().get_terminal("LAYOUT").pattern.to_regexp())
    taken = [(token.start_pos or 0, len(token)) for token in tokens_of(text)]
    for start, length in [*taken, (len(text), 0)]:
        for found in layout.finditer(plain, done, start):
            if not found[0].isspace():
                yield text[found.start() : found.end()].rstrip("\r")
        done = start + length


def _plain(text: str) -> str:
    """`text` as the parser reads it, with every offset as it is."""
    return narrow(re.sub("\r(?!\n)", "\n", re.sub("^\ufeff", " ", text)))


def tokens_of(text: str) -> Iterator[Token]:
    """The tokens, with ASCII for full-width punctuation."""
    return tokenizer().parse_interactive(_plain(text)).iter_parse()


def extent(first: Token, last: Token | None = None) -> slice:
    """Where the tokens from `first` to `last` stand."""
    last = last or first
    return slice(first.start_pos or 0, (last.start_pos or 0) + len(last))


def spliced(text: str, where: slice, new: str) -> str:
    return text[: where.start] + new + text[where.stop :]


def without(text: str, tokens: Iterable[Token]) -> str:
    """`text` without `tokens`, their spaces, and the lines that they alone stand on."""
    for where in sorted(map(extent, tokens), key=lambda where: -where.start):
        left, right = text[: where.start], text[where.stop :]
        bare = left.rstrip(" \t")
        if bare[-1:] in ("", "\n"):
            right = right.lstrip(" \t")
            text = bare + right[1:] if right[:1] in ("", "\n") else left + right
        else:
            text = (left if right[:1].strip() else bare) + right
    return text

"""Where the statements and comments of a text stand, for changing it in place. It must parse."""

import re
from collections.abc import Iterator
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
    start, depth, tokens = None, 0, _tokens(_plain(text))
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
    taken = [(token.start_pos or 0, len(token)) for token in _tokens(plain)]
    for start, length in [*taken, (len(text), 0)]:
        for found in layout.finditer(plain, done, start):
            if not found[0].isspace():
                yield text[found.start() : found.end()].rstrip("\r")
        done = start + length


def _plain(text: str) -> str:
    """`text` as the parser reads it, with every offset as it is."""
    return narrow(re.sub("\r(?!\n)", "\n", re.sub("^\ufeff", " ", text)))


def _tokens(plain: str) -> Iterator[Token]:
    return tokenizer().parse_interactive(plain).iter_parse()

"""Where the REPL's queries come from, and who decides whether to look for another answer."""

import sys
from collections.abc import Iterator

from pygments.token import Comment

from mlrules.render.lexer import FULL_STOP, RulesLexer


def split_queries(text: str) -> tuple[list[str], str]:
    """The queries in `text` that have their full stop, and the start of one that has not."""
    queries, start = [], None
    for offset, kind, word in RulesLexer().get_tokens_unprocessed(text):
        if start is None and not (kind is Comment or word.isspace()):
            start = offset
        if kind is not Comment and text.startswith("/*", offset):  # a comment that is still open
            break
        if kind is FULL_STOP:
            queries.append(text[start : offset + 1])
            start = None
    return queries, "" if start is None else text[start:]


class Console:
    """A pipe: it has no prompts, and it wants every answer."""

    is_interactive = False

    def queries(self) -> Iterator[str]:
        rest = ""
        for line in sys.stdin.buffer:
            text = line.decode("utf-8-sig", errors="replace")
            rest += text
            if any(stop in text for stop in ".。．/"):
                queries, rest = split_queries(rest)
                yield from queries
        if rest := split_queries(rest)[1]:
            yield rest

    def wants_more(self) -> bool:
        return True

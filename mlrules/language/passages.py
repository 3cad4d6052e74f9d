"""A theory's text, cut into passages that each know the statements that they make."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lark import Token

from mlrules.language.errors import Error
from mlrules.language.parser import parse_statements, with_newlines
from mlrules.language.printer import theory_text
from mlrules.language.spans import extent, tokens_of, without
from mlrules.language.statements import Import, Statement, expand
from mlrules.language.theory import Theory, Written

_REST_OF_LINE = re.compile(r"[ \t]*(?:%.*)?(?:\n|\Z)|")


class Passage(NamedTuple):
    """A statement or a block, with the rest of its lines; or the layout between two of them.

    `keyword` is the one that it starts with, such as "@include", or "". Lines end as on Unix.
    """

    text: str
    statements: tuple[Statement, ...] = ()
    keyword: str = ""


def as_written(theory: Theory) -> Written:
    """A text of `theory` in the rule language: its author's, if there is one that is."""
    written = theory.written
    if written and (
        theory.verbatim
        or Path(written.file).suffix.lower() in ("", ".rules")
        or states(written.text, theory.statements)
    ):
        return written
    return Written(str(theory))


def states(text: str, statements: Iterable[Statement]) -> bool:
    """True when `text` is read as `statements`, wherever the tables that it imports are."""

    def unplaced(some: Iterable[Statement]) -> Theory:
        return Theory(s.at(Path()) if isinstance(s, Import) else s for s in some)

    try:
        return unplaced(parse_statements(text, "")) == unplaced(statements)
    except Error:
        return False


def passages_of(written: Written, statements: Iterable[Statement]) -> list[Passage]:
    """`written`, which makes `statements`. Neighbouring `@include`s are one passage."""
    text, waiting = with_newlines(written.text), [*expand(statements)][::-1]
    passages, done = [], 0
    for keyword, where in _stretches(text):
        start = done + len(text[done : where.start].rstrip(" \t"))
        start = start if text[start - 1 : start] in ("", "\n") else where.start
        rest = _REST_OF_LINE.match(text, where.stop)
        passages.append(Passage(text[done:start]))
        done, taken = rest.end() if rest else where.stop, []
        if keyword == "@include":
            while waiting and (source := waiting[-1].source) and source.file != written.file:
                taken.append(waiting.pop())
        else:
            count = len([*expand(parse_statements(text[where], ""))]) if keyword else 1
            taken = [waiting.pop() for _ in range(count)]
        passages.append(Passage(text[start:done], tuple(taken), keyword))
    return [*passages, Passage(text[done:])]


def _stretches(text: str) -> list[tuple[str, slice]]:
    """The keyword and the place of each statement and block that is outside any other."""
    found: list[tuple[str, slice]] = []
    for first, last in _outermost(tokens_of(text)):
        keyword, where = str(first) if re.match(r"@\w", first) else "", extent(first, last)
        if first.type == "_END" or (found and keyword == found[-1][0] == "@include"):
            keyword, earlier = found.pop()  # a block may have a full stop
            where = slice(earlier.start, where.stop)
        found.append((keyword, where))
    return found


def _outermost(tokens: Iterator[Token]) -> Iterator[tuple[Token, Token]]:
    for first in tokens:
        closer = "RBRACE" if first.type in ("CASE", "_TEXTBOOK") else "_END"
        last, depth = first, 0
        while first.type != "_END" and (last.type != closer or depth):
            last = next(tokens)
            depth += (last.type == "OPEN_BRACES") - (last.type == "RBRACE")
        yield first, last


def reprinted(passage: Passage) -> list[Passage]:
    """The comments of `passage`, and then its statements in the standard layout."""
    remarks = without(passage.text, tokens_of(passage.text))
    if remarks and not remarks.endswith("\n"):
        remarks += "\n"
    printed = Written(theory_text(passage.statements))
    return [Passage(remarks), *passages_of(printed, passage.statements)]


def with_reprints(passages: Iterable[Passage], *keywords: str) -> list[Passage]:
    return [new for p in passages for new in (reprinted(p) if p.keyword in keywords else [p])]


def joined(passages: Sequence[Passage], like: str = "") -> str:
    """The text of `passages`, with the byte order mark and the line ends of the text `like`."""
    ending = re.search(r"\r\n?|\n", like)
    text = "".join(passage.text for passage in passages)
    return "\ufeff" * like.startswith("\ufeff") + text.replace("\n", ending[0] if ending else "\n")


def text_in(theory: Theory, folder: Path | None) -> str:
    """The text of `theory` for a file in `folder`. Away from home it has no relative paths."""
    written = as_written(theory)
    is_at_home = written.folder is None or (folder and folder.resolve() == written.folder)
    if is_at_home or not re.search("[@＠]i(mport|nclude)", written.text):
        return written.text
    passages = passages_of(written, theory.statements)
    return joined(with_reprints(passages, "@import", "@include"), written.text)

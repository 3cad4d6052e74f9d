"""The text of a knowledge base. Comments mark what was not simply told, with its origin.

A change adds or removes whole lines, and leaves the rest as people wrote it.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from mlrules.language.errors import Error, InputError, Source
from mlrules.language.parser import parse_statements, with_newlines
from mlrules.language.statements import Clause, Declaration, Facts, Statement, expand

FORMAT = 1
HEADER = f"% mlrules knowledge base, format {FORMAT}\n"
_HEADER = re.compile(r"^\ufeff?% mlrules knowledge base, format (\d+)\s*$", re.M)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_MARK = re.compile(r"\s*%% (begin|end) (advice|feedback|learned)\b:? ?(.*?)\s*")
_LEARNED = re.compile(r"by (\S+)(?: \[(\w+)\])? from (.*)")


@dataclass(frozen=True)
class Origin:
    """`kind` is "told", "advice", "feedback" or "learned". `basis` is the words of the advice, or
    the example that `learner` learned from. `digest` is a hash of an induced rule's sources.
    """

    kind: str = "told"
    basis: str = ""
    learner: str = ""
    digest: str = field(default="", repr=False)

    def __str__(self) -> str:
        if self.learner:
            return f"learned by {self.learner} from {self.basis}"
        return f"{self.kind}: {self.basis}" if self.basis else self.kind


@dataclass(frozen=True)
class Rule:
    """A clause of a knowledge base, with where it came from."""

    clause: Clause
    origin: Origin

    def __str__(self) -> str:
        clause = self.clause
        return f"{Clause(clause.head, clause.body, clause.name, clause.citation)}  % {self.origin}"


@dataclass(eq=False)
class Entry:
    """The statements of one origin, from line `first` to line `last`, marks included."""

    origin: Origin
    first: int
    last: int = 0
    statements: list[Statement] = field(default_factory=list)

    @property
    def clauses(self) -> list[Clause]:
        return [s for s in expand(self.statements) if isinstance(s, Clause)]

    @property
    def rules(self) -> list[Rule]:
        return [Rule(clause, self.origin) for clause in self.clauses]


def lines_of(text: str) -> list[str]:
    """The lines as the parser counts them, each with its own ending."""
    return _LINE.findall(text)


def entries_of(text: str, file: str) -> list[Entry]:
    _check_format(text, file)
    entries = _marked(text, file)
    starts = [entry.first for entry in entries]

    def place(line: int) -> int:
        return bisect_right(starts, line) - 1

    for statement in parse_statements(text, file):
        if isinstance(statement, Declaration) and statement.kind in ("include", "import"):
            hint = "it holds all that it knows; tell it the rules or the facts"
            raise Error(f"a knowledge base cannot @{statement.kind}", hint, statement.source)
        is_split = isinstance(statement, Facts) and place(statement.source.line) != place(
            statement.source.line + statement.text.count("\n")
        )
        for each in expand([statement]) if is_split else [statement]:
            entries[place(each.source.line) if each.source else 0].statements.append(each)
    return entries


def _check_format(text: str, file: str) -> None:
    if not (header := _HEADER.search(text)):
        raise Error(f"{file} does not state its format", f"start it with {HEADER.strip()}")
    if int(header[1]) != FORMAT:
        raise Error(f"{file} has format {header[1]}, not {FORMAT}", "upgrade mlrules")


def _marked(text: str, file: str) -> list[Entry]:
    entries = [Entry(Origin(), 1)]
    for number, line in enumerate(lines_of(text), 1):
        if not (mark := _MARK.fullmatch(line)):
            continue
        edge, kind, words = mark.groups()
        if entries[-1].origin.kind != ("told" if edge == "begin" else kind):
            hint = "each %% begin needs its %% end before the next"
            raise Error(f"%% {edge} {kind} is out of place", hint, Source(file, number))
        if edge == "begin":
            entries.append(Entry(_origin(kind, words, Source(file, number)), number))
        else:
            entries[-1].last = number
            entries.append(Entry(Origin(), number + 1))
    if (kind := entries[-1].origin.kind) != "told":
        source = Source(file, entries[-1].first)
        raise Error(f"%% begin {kind} has no end", f"add the line %% end {kind}", source)
    return entries


def _origin(kind: str, words: str, source: Source) -> Origin:
    if kind != "learned":
        return Origin(kind, words)
    if not (found := _LEARNED.fullmatch(words)):
        raise Error("this mark has no origin", "write %% begin learned by NAME from GOAL", source)
    return Origin(kind, found[3], found[1], found[2] or "")


def with_entry(text: str, origin: Origin, statements: str) -> str:
    """`text`, with the text of more `statements` at its end."""
    added = with_newlines(statements).strip("\n") + "\n"
    if any(map(_MARK.fullmatch, lines_of(added))):
        raise InputError("%% begin and %% end are the knowledge base's own marks", "remove them")
    if origin.kind != "told":
        digest = f" [{origin.digest}]" if origin.digest else ""
        title = f"learned by {origin.learner}{digest} from {origin.basis}"
        title = " ".join((title if origin.learner else str(origin)).split())
        added = f"%% begin {title}\n{added}%% end {origin.kind}\n"
    added = ("\n" if text.endswith("\n") else "\n\n") + added
    return text + (added.replace("\n", "\r\n") if "\r\n" in text else added)


def without_entries(text: str, entries: Iterable[Entry]) -> str:
    """`text` without those marked `entries`, but for the comments that people added."""
    lines = lines_of(text)
    for entry in sorted(entries, key=lambda entry: -entry.first):
        kept = list(_comments(lines[entry.first : entry.last - 1]))
        has_gap = not kept and not lines[entry.first - 2].strip()
        lines[entry.first - 1 - has_gap : entry.last] = kept
    return "".join(lines)


def _comments(lines: list[str]) -> Iterator[str]:
    from pygments.token import Comment

    from mlrules.render.lexer import RulesLexer

    ending = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
    for _, kind, word in RulesLexer().get_tokens_unprocessed("".join(lines)):
        if kind is Comment and word.startswith(("%", "/*")):
            yield word.rstrip("\r\n") + ending

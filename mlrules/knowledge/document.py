"""The text of a knowledge base. Comments mark what was not simply told, with its origin.

A change adds or removes whole lines, and leaves the rest as people wrote it.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256

from mlrules.language.errors import Error, InputError, Source
from mlrules.language.parser import parse_statements, with_newlines
from mlrules.language.spans import comments
from mlrules.language.statements import Clause, Declaration, Facts, Statement, expand
from mlrules.language.terms import Term, Var, indicator, is_term, substitute
from mlrules.symbolic.prohibitions import unguarded

FORMAT = 1
HEADER = f"% mlrules knowledge base, format {FORMAT}\n"
_HEADER = re.compile(r"^\ufeff?% mlrules knowledge base, format (\d+)\s*$", re.M)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_MARK = re.compile(r"\s*%% (begin|end) (advice|feedback|learned)\b:? ?(.*?)\s*")
_LEARNED = re.compile(r"by (\S+)(?: #(\w+))?(?: \[(\w+)\])? from (.*)")


@dataclass(frozen=True)
class Origin:
    """`kind` is "told", "advice", "feedback" or "learned". `basis` is the words of the advice, or
    the example that `learner` learned from. `digest` is a hash of an induced rule's sources,
    and `checksum` of the clauses as they were learned.
    """

    kind: str = "told"
    basis: str = ""
    learner: str = ""
    digest: str = field(default="", repr=False)
    checksum: str = field(default="", repr=False)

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

    @property
    def is_altered(self) -> bool:
        """True when a learned entry holds something that a person wrote."""
        return self.origin.kind == "learned" and _checksum(self.statements) != self.origin.checksum

    def __str__(self) -> str:
        """Every clause, but for the code that `Speedup` generates."""
        shown = [str(rule) for rule in self.rules]
        if sped := ["{}/{}".format(*concept(c)) for c in self.clauses if is_verdict(c)]:
            shown = [f"the speed-up rules for {', '.join(dict.fromkeys(sped))}"]
            shown += [str(c) for c in self.clauses if not (c.seal or c.name)]
        if self.is_altered:
            shown.append("it was changed by hand, so its lines stay in the file as comments")
        return "\n".join(shown)


def is_verdict(clause: Clause) -> bool:
    """True for the rule `Goal = Verdict` of `Speedup`."""
    return clause.seal is not None and is_term(clause.head, "=", 2)


def concept(clause: Clause) -> tuple[str, int]:
    """The predicate that `clause` is for."""
    return indicator(clause.head.args[0] if is_verdict(clause) else clause.head)


def digest_of(clauses: Iterable[Clause]) -> str:
    """The same whatever the variables are called, and whatever is prohibited."""
    return sha256("\n".join(map(_canonical, clauses)).encode()).hexdigest()[:12]


def _canonical(clause: Clause) -> str:
    names: dict[object, Var] = {}

    def numbered(v: Var) -> Var:
        return names.setdefault(object() if v.name == "_" else v.name, Var(f"V{len(names)}"))

    return str(substitute(Term(":-", clause.head, unguarded(clause).body), numbered))


def _checksum(statements: Iterable[Statement]) -> str:
    return digest_of(s if isinstance(s, Clause) else Clause("other") for s in expand(statements))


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
    return Origin(kind, found[4], found[1], found[3] or "", found[2] or "")


def with_entry(text: str, origin: Origin, statements: str) -> str:
    """`text`, with the text of more `statements` at its end."""
    added = with_newlines(statements).strip("\n") + "\n"
    if any(map(_MARK.fullmatch, lines_of(added))):
        raise InputError("%% begin and %% end are the knowledge base's own marks", "remove them")
    if origin.kind != "told":
        digest = f" [{origin.digest}]" if origin.digest else ""
        title = str(origin)
        if origin.learner:
            checksum = _checksum(parse_statements(added, "<learned>"))
            title = f"learned by {origin.learner} #{checksum}{digest} from {origin.basis}"
        added = f"%% begin {' '.join(title.split())}\n{added}%% end {origin.kind}\n"
    added = ("\n" if text.endswith("\n") else "\n\n") + added
    return text + (added.replace("\n", "\r\n") if "\r\n" in text else added)


def without_entries(text: str, entries: Iterable[Entry]) -> str:
    """`text` without those marked `entries`, but for what people added, which stays as comments."""
    lines = lines_of(text)
    for entry in sorted(entries, key=lambda entry: -entry.first):
        kept = _remains(entry, lines[entry.first : entry.last - 1])
        has_gap = not kept and not lines[entry.first - 2].strip()
        lines[entry.first - 1 - has_gap : entry.last] = kept
    return "".join(lines)


def _remains(entry: Entry, lines: list[str]) -> list[str]:
    if not entry.is_altered:
        ending = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
        with suppress(Error):  # a mark may have been moved into a statement
            parse_statements("".join(lines), "")
            return [comment + ending for comment in comments("".join(lines))]
    return [f"% {line}" if line.strip() else line for line in lines]

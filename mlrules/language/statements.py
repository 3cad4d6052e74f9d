"""What a theory is made of: clauses, runs of facts, declarations and cases."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeAlias

from mlrules.language.errors import Error, Source
from mlrules.language.terms import Term, Value

_FACT_TOKEN = re.compile(r"""(-?\d+\.\d+)|(-?\d+)|'([^']*)'|"([^"]*)"|\w+\(?|[])[\n]|%.*""")
_REMARK_OR_TEXT = re.compile(r"""'[^']*'|"[^"]*"|%.*""")
_INNER_BRACKETS = re.compile(r"\[[^]]*]|\([^()]*\)(?!\.)")
_BARE_FACT = re.compile(r"(\w+)\(([^)]*)")


class Example(NamedTuple):
    """A goal that should hold, or should not, in a case."""

    goal: Value
    positive: bool = True
    case: str | None = None
    source: Source | None = None

    def __str__(self) -> str:
        return f"{self.goal}" + (f" in the case {self.case}" if self.case else "")


@dataclass(frozen=True, slots=True)
class Clause:
    """A fact or a rule. `seal` marks a learned shortcut, with a hash of what it rests on."""

    head: Value
    body: Value = "true"
    name: str | None = None
    citation: str | None = None
    seal: str | None = None
    source: Source | None = field(default=None, compare=False)

    def __str__(self) -> str:
        from mlrules.language.printer import statement_text

        return statement_text(self)


@dataclass(frozen=True, slots=True)
class Facts:
    """A run of plain ground facts, kept as its Prolog text so that a million load quickly."""

    text: str
    source: Source

    def __iter__(self) -> Iterator[Clause]:
        line = self.source.line
        open_terms: list[list[Value]] = []
        for found in _FACT_TOKEN.finditer(self.text):
            token, group = found[0], found.lastindex
            if group:
                open_terms[-1].append((float, int, str, str)[group - 1](found[group]))
            elif token[0] in "\n%":
                line += token == "\n"
            elif token[-1] in "([":
                open_terms.append([token[:-1]])
            elif token in ")]":
                name, *args = open_terms.pop()
                term = Term(name, *args) if name else args
                if open_terms:
                    open_terms[-1].append(term)
                else:
                    yield Clause(term, source=Source(self.source.file, line))
            else:
                open_terms[-1].append(token)

    def indicators(self) -> set[tuple[str, int]]:
        """The names and arities of the facts, found without building them."""
        bare = _INNER_BRACKETS.sub("", _REMARK_OR_TEXT.sub("", self.text))
        return {(name, cells.count(",") + 1) for name, cells in _BARE_FACT.findall(bare)}


@dataclass(frozen=True, slots=True)
class Declaration:
    """`@kind term.` The kind "directive" is Prolog's `:- term.`"""

    kind: str
    term: Value
    source: Source | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Import(Declaration):
    """`@import name(columns) from "file".` Its term is `name(columns) - file`.

    `file` is the text after `from`, or "". `path` is the file to read, which only `load` sets.
    """

    path: Path | None = field(default=None, compare=False)

    @property
    def name(self) -> str:
        return str(self.term.args[0].name)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.term.args[0].args)

    @property
    def file(self) -> str:
        return str(self.term.args[1])

    def at(self, path: Path) -> "Import":
        """This import of the file at `path`, which its text then names too."""
        return Import(self.kind, Term("-", self.term.args[0], str(path)), self.source, path)


@dataclass(frozen=True, slots=True)
class Case:
    """Facts that hold in one situation only, with the examples that go with them."""

    name: str
    statements: "tuple[Statement, ...]"
    source: Source | None = field(default=None, compare=False)


Statement: TypeAlias = Clause | Facts | Declaration | Case


def imports_among(statements: Iterable[Statement]) -> dict[str, Import]:
    """The imports by name. A name that is imported twice is an error."""
    found: dict[str, Import] = {}
    for statement in statements:
        if isinstance(statement, Import):
            if statement.name in found:
                hint = f"it is also imported at {found[statement.name].source}; rename one of them"
                raise Error(f"{statement.name} is imported twice", hint, statement.source)
            found[statement.name] = statement
    return found


def expand(statements: Iterable[Statement]) -> Iterator[Clause | Declaration | Case]:
    """`statements`, with each run of facts as its clauses."""
    for statement in statements:
        if isinstance(statement, Facts):
            yield from statement
        else:
            yield statement

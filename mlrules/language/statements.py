"""What a theory is made of: clauses, runs of facts, declarations and cases."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from mlrules.language.errors import Source
from mlrules.language.terms import Term, Value

_FACT_TOKEN = re.compile(r"""(-?\d+\.\d+)|(-?\d+)|'([^']*)'|"([^"]*)"|\w+\(?|[])[\n]|%.*""")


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


@dataclass(frozen=True, slots=True)
class Declaration:
    """`@kind term.` The kind "directive" is Prolog's `:- term.`"""

    kind: str
    term: Value
    source: Source | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Case:
    """Facts that hold in one situation only, with the examples that go with them."""

    name: str
    statements: "tuple[Statement, ...]"
    source: Source | None = field(default=None, compare=False)


Statement: TypeAlias = Clause | Facts | Declaration | Case


def expand(statements: Iterable[Statement]) -> Iterator[Clause | Declaration | Case]:
    """`statements`, with each run of facts as its clauses."""
    for statement in statements:
        if isinstance(statement, Facts):
            yield from statement
        else:
            yield statement

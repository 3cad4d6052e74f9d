"""Prolog files that are mostly facts, as the background and the examples of a task are.

A regular expression finds the runs of plain facts, which stay text until the engine loads them.
Only what is left, often nothing, goes to SWI-Prolog's reader.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from mlrules.formats.including import included
from mlrules.language.errors import ParseError, Source
from mlrules.language.files import read_bytes, read_text
from mlrules.language.statements import Clause, Declaration, Facts, Statement
from mlrules.language.terms import Term

PROLOG_SUFFIXES = (".pl", ".pro", ".prolog")
_CONSULTED = (*PROLOG_SUFFIXES, ".b", ".bk")

_NAME = r"[a-z][a-zA-Z0-9_]*+"
_VALUE = rf"(?:{_NAME}|-?[0-9]{{1,18}}+(?:\.[0-9]++)?+|'[^'\\\n]*+')"
_NEXT = r" *+(?:, *+(?![)\]])|(?=[)\]]))"
_CELL = rf"(?:{_NAME}\( *+(?:{_VALUE}{_NEXT})++\)|{_VALUE}|\[(?:{_VALUE}{_NEXT})*+\])"
_GAP = r"(?:[ \t\n]++|%[^\n]*+)*+"
_RUN = re.compile(rf"(?:{_NAME}\( *+(?:{_CELL}{_NEXT})++\)\.(?![^ \t\n%]){_GAP}){{1,2000}}+")
_IDLE = re.compile(
    r"(?:\s++|%[^\n]*+|/\*.*?\*/|:- *(?:discontiguous|style_check)[ (][-+\w/,() ]*\.(?!\S))*+", re.S
)
_QUOTED = "|".join(rf"{q}(?:\\x?[0-9a-fA-F]+\\|\\.|[^{q}\\])*+{q}" for q in "'\"`")
_SYMBOL = r"(?!\.(?![^\s%]))[-+*/\\^<>=~:.?@#&$]++"
_CLAUSE = re.compile(
    rf"(?:0'(?:\\.|''|.)|\d++'\w++|\w++|%[^\n]*+|/\*.*?(?:\*/|\Z)|{_QUOTED}|{_SYMBOL}|[^.'\"`])*+\.",
    re.S,
)


def read_source(path: Path) -> str:
    """ASCII is read without importing chardet, which takes longer than a small task's search."""
    data = read_bytes(path)
    text = data.decode() if data.isascii() and b"\0" not in data else read_text(path)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_program(path: Path, prelude: str = "") -> list[Statement]:
    """The statements of a Prolog file and of those that it consults, each once.

    `prelude` is a line of `op` directives to read each file with.
    """
    return list(_consult(path, prelude, set(), 0))


def _consult(path: Path, prelude: str, seen: set[Path], depth: int) -> Iterator[Statement]:
    text = read_source(path)
    seen.add(path.resolve())
    for statement in _statements(text, str(path), prelude):
        if not (isinstance(statement, Declaration) and statement.kind == "include"):
            yield statement
        elif (consulted := included(path, statement, depth, _CONSULTED)).resolve() not in seen:
            yield from _consult(consulted, prelude, seen, depth + 1)


def _statements(text: str, file: str, prelude: str) -> list[Statement]:
    runs, rest = _split(text, file)
    if rest is None:
        return [*runs]
    from mlrules.formats.prolog import read_prolog

    try:
        statements = read_prolog(prelude + rest, file)
    except ParseError:
        return _read_whole(text, file, prelude)  # so that the error shows the line as written
    return [_restored(statement, runs) for statement in statements]


def _restored(statement: Statement, runs: list[Facts]) -> Statement:
    match statement:
        case Clause(Term("$run of facts", (int(number),))) if 0 <= number < len(runs):
            return runs[number]
    return statement


def _split(text: str, file: str) -> tuple[list[Facts], str | None]:
    """The runs of facts, and the text with a stand-in for each; None if there is nothing else."""
    runs: list[Facts] = []
    pieces, start, line, is_plain = [], 0, 1, True
    while start < len(text):
        if (found := _IDLE.match(text, start)) and found[0]:
            pieces.append("\n" * found[0].count("\n") + " ")
        elif found := _RUN.match(text, start):
            pieces.append(f"'$run of facts'({len(runs)}). " + "\n" * found[0].count("\n"))
            runs.append(Facts(found[0], Source(file, line)))
        elif found := _CLAUSE.match(text, start):
            pieces.append(found[0])
            is_plain = False
        else:
            return runs, "".join(pieces) + text[start:]
        start, line = found.end(), line + found[0].count("\n")
    return runs, None if is_plain else "".join(pieces)


def _read_whole(text: str, file: str, prelude: str) -> list[Statement]:
    from mlrules.formats.prolog import read_prolog

    try:
        return read_prolog(prelude + text, file)
    except ParseError as error:
        error.hint = "this file is read as Prolog; check the brackets and the full stops"
        if error.source and error.source.line == 1:
            error.excerpt = error.excerpt.removeprefix(prelude)
            error.column -= len(prelude)
        raise

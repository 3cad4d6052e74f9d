"""Text to theories and goals, with errors that point at the slip."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cache
from typing import Any, TypeGuard

from lark import Lark, UnexpectedInput, UnexpectedToken

from mlrules.language import textbook, tokens
from mlrules.language.builder import Builder, Sentence, current_file
from mlrules.language.declarations import check_names
from mlrules.language.errors import Error, InputError, LimitError, ParseError, Source
from mlrules.language.grammar import parser_for
from mlrules.language.statements import Case, Clause, Declaration, Statement, expand
from mlrules.language.terms import Term, Value, indicator
from mlrules.language.theory import Theory, Written

_CLOSERS = {"RPAR": ")", "RSQB": "]", "RBRACE": "}"}
_PERCENTAGE = re.compile(
    r"""(?:[^%'"]|'[^']*'|"[^"]*")*?(?<![\w.])(\d{1,20}(?:\.\d{1,20})?)(?:%| %(?=[.,)]))"""
)


def parse(text: str) -> Theory:
    """The theory that `text` states. It reads no files, so `@include` needs `load`."""
    statements = parse_statements(text, "<text>")
    for statement in statements:
        if isinstance(statement, Declaration) and statement.kind == "include":
            hint = "save the theory in a file and use mlrules.load"
            raise Error(
                "parse reads no files, so it cannot follow @include", hint, statement.source
            )
    check_names(statements)
    return Theory(statements, Written(text))


def parse_statements(text: str, file: str) -> list[Statement]:
    statements: list[Statement] = _parse(text, file, "theory")
    if not any(isinstance(statement, Sentence) for statement in _with_cases(statements)):
        return statements
    clauses = expand(_with_cases(statements))
    defined = {indicator(clause.head) for clause in clauses if isinstance(clause, Clause)}
    try:
        return [_settled(statement, defined) for statement in statements]
    except RecursionError:
        raise LimitError(f"{file}: a textbook formula is nested hundreds of levels deep") from None


def parse_goal(text: str) -> Value:
    """The goal that `text` states. The `?-` before it and the full stop after it are optional."""
    match goal := _parse(text, "<query>", "query"):
        case Term("?-", (inner,)):
            return inner
    return goal


def _with_cases(statements: list[Statement]) -> Iterator[Statement]:
    for statement in statements:
        yield from statement.statements if isinstance(statement, Case) else [statement]


def _settled(statement: Statement, defined: set[tuple[str, int]]) -> Statement:
    if isinstance(statement, Case):
        return replace(
            statement, statements=tuple(_settled(s, defined) for s in statement.statements)
        )
    if isinstance(statement, Sentence):
        body = textbook.with_arithmetic(statement.body, defined)
        return Clause(statement.head, body, source=statement.source)
    return statement


@cache
def _lark() -> Lark:
    return parser_for(__file__, start=["theory", "query"], transformer=Builder())


def _parse(text: str, file: str, start: str) -> Any:
    if not isinstance(text, str):
        raise InputError(f"expected the text of a {start}, not {type(text).__name__}")
    text = with_newlines(text)
    if not text.isascii() and (half := re.search("[\ud800-\udfff]", text)):
        raise parse_error("half of a surrogate pair is not text", "", file, text, half.start())
    current_file.set(file)
    try:
        return _lark().parse(tokens.narrow(text), start=start)
    except tokens.Slip as slip:
        offset, message, hint = slip.offset, slip.message, slip.hint
        stop = offset
    except UnexpectedInput as unexpected:
        offset, message, hint = _diagnose(unexpected, text)
        stop = len(text) if _is_end(unexpected) else offset
    offset, message, hint = _percentage(text[:stop]) or (offset, message, hint)
    raise parse_error(message, hint, file, text, offset)


def with_newlines(text: str) -> str:
    """`text` without a byte order mark, and with Unix line ends."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def parse_error(message: str, hint: str, file: str, text: str, offset: int) -> ParseError:
    """An error with its caret at `offset` in `text`."""
    start = text.rfind("\n", 0, offset) + 1
    line = text[start:].partition("\n")[0]
    source = Source(file, text.count("\n", 0, start) + 1)
    return ParseError(message, hint, source, offset - start + 1, line)


def _is_end(unexpected: UnexpectedInput) -> TypeGuard[UnexpectedToken]:
    return isinstance(unexpected, UnexpectedToken) and unexpected.token.type == "$END"


def _percentage(text: str) -> tuple[int, str, str] | None:
    """As `_diagnose`, if the last thing in `text`, but for comments, is a number such as 40%."""
    lines = tokens.narrow(text).split("\n")
    while lines and lines[-1].lstrip()[:1] in ("", "%"):
        lines.pop()
    if not (lines and (found := _PERCENTAGE.match(lines.pop()))):
        return None
    offset = sum(len(line) + 1 for line in lines) + found.end() - 1
    hint = f"for {found[1]} per cent, write {Decimal(found[1]) / 100:f}"
    return offset, "`%` starts a comment, so the rest of this line is not read", hint


def _diagnose(unexpected: UnexpectedInput, text: str) -> tuple[int, str, str]:
    """The place of a syntax error, what is wrong there, and the likely cure."""
    offset = unexpected.pos_in_stream or 0
    accepted = unexpected.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    closer = next((mark for name, mark in _CLOSERS.items() if name in accepted), None)
    if _is_end(unexpected):
        hint = "end each clause with a full stop" if "_END" in accepted else "complete it"
        hint = f"a closing {closer} is missing" if closer else hint
        return unexpected.token.end_pos or 0, "the text ends too early", hint
    found = re.split(r"\s", text[offset : offset + 20])[0] or text[offset]
    if found.startswith("/*"):
        return offset, "this comment is never closed with */", ""
    if found[0] in "'\"`“‘":
        return offset, "this quote is never closed, or text cannot stand here", "check the quotes"
    if found[0] in ".。)]}）" and closer:
        return offset, f"`{found[0]}` comes too early", f"a closing {closer} is missing before it"
    if found[0] in ")]}）":
        return offset, f"`{found[0]}` has nothing to close", "is a full stop or a bracket missing?"
    if found[0] in "∀∃":
        return offset, f"`{found[0]}` is not needed", "every variable of a rule is for all values"
    if accepted & {"WORD", "IMPLIES"}:
        hint = "a rule has one positive conclusion, and arithmetic is written *(v,d,w)"
        return offset, f"`{found}` cannot stand here in textbook notation", hint
    return offset, f"`{found}` cannot stand here", "put quotes around text with unusual characters"

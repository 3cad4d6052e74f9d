"""The formatter: it rewrites the space between the grammar's tokens, and nothing else."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from lark import Lark
from lark.lexer import PatternRE, TerminalDef
from wcwidth import wcwidth

from mlrules.language.errors import Error
from mlrules.language.grammar import parser_for
from mlrules.language.parser import parse_statements, with_newlines
from mlrules.language.syntax import RULES_INFIX, RULES_PREFIX
from mlrules.language.theory import Theory
from mlrules.language.tokens import narrow

_INDENT = 4
_ROLES = {
    kind: role
    for role, kinds in {
        "open": "OPEN OPEN_LIST OPEN_BRACES FUNCTOR RELATION",
        "close": "RPAR RSQB RBRACE",
        "comma": "COMMA",
        "end": "_END",
        "keyword": "KEYWORD RULE LEARNED TARGET SAY IMPORT CASE _TEXTBOOK",
        "colon": "COLON",
        "spaced": "IMPLIES IMPLIED_BY _AND _OR COMPARISON",
        "prefix": "_NOT",
    }.items()
    for kind in kinds.split()
}
_COMPUTING = {"is", "<", ">", "=<", ">=", "=:=", "=\\=", "<=", "≤", "≥"}
_ARITHMETIC = {"+", "-", "*", "/", "//", "×", "÷"}
_BRANCHES = {";", "|", "->", "*->"}


@dataclass(slots=True)
class _Piece:
    """A token or a comment, and the space that the author put before it."""

    kind: str
    text: str
    plain: str  # with ASCII for full-width punctuation
    gap: str
    start: int
    role: str = "operand"


@dataclass(slots=True)
class _Bracket:
    """The columns for lines that start with the closing bracket, and for the lines inside."""

    margin: int
    inner: int
    role: str
    is_padded: bool = False  # as in `(   If`, with `->  Then` below it


def format_text(text: str, file: str = "<text>") -> str:
    """`text` in the standard layout. It states the same theory, or this raises an error."""
    statements = parse_statements(text, file)
    text = with_newlines(text)
    pieces = list(_with_roles(_pieces(text)))
    _space_arithmetic([piece for piece in pieces if piece.role != "comment"])
    formatted = _Page(text).write(pieces)
    if formatted != text and not _states(formatted, Theory(statements)):
        raise Error(f"formatting {file} would change its meaning", "please report this")
    return formatted


def _states(text: str, theory: Theory) -> bool:
    try:
        return Theory(parse_statements(text, "")) == theory
    except Error:
        return False


def _without_runs(terminal: TerminalDef) -> None:
    if terminal.name == "FACTS":
        terminal.pattern = PatternRE("(?!).")


@cache
def tokenizer() -> Lark:
    """The language's grammar, without the short cut that makes a run of facts one token."""
    return parser_for(__file__, start="theory", edit_terminals=_without_runs)


def _pieces(text: str) -> Iterator[_Piece]:
    plain, done = narrow(text), 0
    layout = re.compile(tokenizer().get_terminal("LAYOUT").pattern.to_regexp())

    def piece(kind: str, start: int, end: int) -> _Piece:
        nonlocal done
        gap, done = text[done:start], end
        return _Piece(kind, text[start:end], plain[start:end], gap, start)

    def comments(end: int) -> Iterator[_Piece]:
        for found in layout.finditer(plain, done, end):
            if content := found[0].rstrip():
                yield piece("LAYOUT", found.start(), found.start() + len(content))

    for token in tokenizer().parse_interactive(plain).iter_parse():
        start = token.start_pos or 0
        if start > done:
            yield from comments(start)
        yield piece(token.type, start, start + len(token))
    yield from comments(len(text))


def _with_roles(pieces: Iterator[_Piece]) -> Iterator[_Piece]:
    """Tells infix operators from prefix ones and atoms, and blocks from braces."""
    previous, awaits_block = "end", False
    closers: list[str] = []
    for piece in pieces:
        if piece.kind == "LAYOUT":
            yield replace(piece, role="comment")
            continue
        follows_operand = previous in ("operand", "close")
        piece.role = _ROLES.get(piece.kind, "operand")
        if piece.kind in ("CASE", "_TEXTBOOK"):
            awaits_block = True
        elif piece.kind == "OPEN_BRACES" and awaits_block:
            piece.role, awaits_block = "block", False
        elif piece.kind == "FUNCTOR" and follows_operand and piece.plain[:-1] in RULES_INFIX:
            name = piece.plain[:-1]
            yield replace(piece, kind="SYMBOL", text=piece.text[:-1], plain=name, role=_infix(name))
            piece = replace(piece, kind="OPEN", text=piece.text[-1], plain="(", gap="")
        elif piece.kind in ("NAME", "SYMBOL", "SOLO", "BAR"):
            if follows_operand and piece.plain in RULES_INFIX:
                piece.role = _infix(piece.plain)
            elif follows_operand and piece.plain == "from":
                piece.role = "spaced"
            elif piece.plain in RULES_PREFIX:
                piece.role = "prefix"
        if piece.role in ("open", "block"):
            closers.append("close" if piece.role == "open" else "unblock")
        elif piece.role == "close":
            piece.role = closers.pop()
        previous = piece.role
        yield piece


def _infix(name: str) -> str:
    """The author chooses between `a-b` and `a - b`, and between `[H|T]` and `[H | T]`."""
    is_loose = name.isalpha() or (RULES_INFIX[name].priority >= 700 and name != "|")
    return "spaced" if is_loose else "infix"


def _space_arithmetic(pieces: list[_Piece]) -> None:
    """Spaces the operators in each goal that computes, which `name/2` and `Key-Value` do not."""
    waiting: list[_Piece] = []
    goals = [(0, False)]  # for each open bracket: where its goal's operators start; if it computes
    for piece in pieces:
        first, computes = goals[-1]
        if piece.role == "open":
            goals.append((len(waiting), computes))
        elif piece.role == "close":
            goals.pop()
        elif piece.role == "infix" and piece.plain in _ARITHMETIC:
            waiting.append(piece)
        elif piece.role == "spaced" and piece.plain in _COMPUTING:
            goals[-1] = first, computes = first, True
        elif piece.role in ("comma", "end", "spaced"):
            goals[-1] = len(waiting), len(goals) > 1 and goals[-2][1]
            continue
        while computes and len(waiting) > first:
            waiting.pop().role = "spaced"


def _spaces(left: _Piece, right: _Piece) -> int:
    """How many spaces go between two pieces on a line."""
    written = len(right.gap)
    if right.role == "comment":
        return max(2, written) if right.plain[0] == "%" else 1
    if left.role == "comment":
        return int(right.role not in ("comma", "close", "end"))
    if right.role == "end":
        return int(left.kind == "SYMBOL" and written > 0)  # or the two would be one symbol
    if right.role in ("comma", "close", "colon") or left.role == "open" or left.kind == "_NOT":
        return 0
    if left.role == "block" or right.role in ("block", "unblock"):
        return int(left.role != "block" or right.role != "unblock")
    if left.role in ("end", "unblock"):
        return 0 if left.text == "。" and not written else max(2, written)
    if left.role in ("comma", "colon"):
        return int(left.text.isascii())
    if left.role in ("keyword", "spaced") or right.role == "spaced":
        return 1
    return min(1, written)


class _Page:
    """Writes pieces one after another, keeping track of columns and open brackets."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.parts: list[str] = []
        self.brackets = [_Bracket(0, 0, "block")]
        self.column = self.indent = 0
        self.last = _Piece("_END", "", "", "", 0, "end")  # the last piece that is not a comment
        self.in_textbook = self.pads = False
        self.remark = (-1, 0)  # the old and the new column of a comment that ends the last line

    def write(self, pieces: list[_Piece]) -> str:
        tall = _tall_brackets(pieces)
        for i, piece in enumerate(pieces):
            starts_line = not i or "\n" in piece.gap
            if starts_line:
                self._start_line(pieces[i - 1] if i else None, piece)
            else:
                self._put(" " * self._spaces(pieces[i - 1], piece))
            self._note_remark(piece, starts_line)
            self.pads = starts_line and self.brackets[-1].is_padded and piece.plain in _BRANCHES
            self._put(piece.text)
            if piece.role in ("open", "block"):
                self._open(piece, pieces[i + 1], i in tall)
            elif piece.role in ("close", "unblock"):
                self.brackets.pop()
                self.in_textbook &= piece.role == "close"
            if piece.role != "comment":
                self.last = piece
        return "".join(self.parts) + "\n" * bool(pieces)

    def _put(self, text: str) -> None:
        self.parts.append(text)
        _, newline, line = text.rpartition("\n")
        self.column = (0 if newline else self.column) + _width(line)

    def _spaces(self, left: _Piece, right: _Piece) -> int:
        if self.pads and right.role != "comment":
            return max(1, self.brackets[-1].inner - self.column)
        if self.in_textbook and left.role == "comma" and right.role != "comment":
            return min(1, len(right.gap))  # textbooks write Weight(p,w)
        return _spaces(left, right)

    def _start_line(self, previous: _Piece | None, piece: _Piece) -> None:
        if previous:
            at_edge = previous.role == "block" or piece.role == "unblock"
            self._put("\n\n" if piece.gap.count("\n") > 1 and not at_edge else "\n")
        self.indent = self._indentation(piece)
        self._put(" " * self.indent)

    def _indentation(self, piece: _Piece) -> int:
        bracket = self.brackets[-1]
        if self._continues_remark(piece):
            return self.remark[1]
        if piece.role in ("close", "unblock") or (bracket.is_padded and piece.plain in _BRANCHES):
            return bracket.margin
        if bracket.role == "open" or piece.role == "block":
            return bracket.inner
        is_new = self.last.role in ("end", "block", "unblock")
        if self.in_textbook and self.last.role in ("operand", "close"):  # full stops are optional
            is_new = piece.role not in ("spaced", "comma", "end")
        return bracket.inner + (0 if is_new else _INDENT)

    def _continues_remark(self, piece: _Piece) -> bool:
        is_next = piece.role == "comment" and piece.gap.count("\n") == 1
        return is_next and len(piece.gap.rpartition("\n")[2]) == self.remark[0]

    def _note_remark(self, piece: _Piece, starts_line: bool) -> None:
        if piece.role == "comment" and piece.plain[0] == "%" and not starts_line:
            before = self.source[self.source.rfind("\n", 0, piece.start) + 1 : piece.start]
            self.remark = _width(before), self.column
        elif not self._continues_remark(piece):
            self.remark = -1, 0

    def _open(self, piece: _Piece, following: _Piece, is_tall: bool) -> None:
        margin = self.column - 1
        if piece.role == "block":
            margin = self.brackets[-1].inner
            bracket = _Bracket(margin, margin + _INDENT, "block")
            self.in_textbook = self.last.kind == "_TEXTBOOK"
        elif "\n" in following.gap or following.role == "comment":
            bracket = _Bracket(self.indent, self.indent + _INDENT, "open")
        elif is_tall and piece.kind == "OPEN" and following.gap:
            bracket, self.pads = _Bracket(margin, margin + _INDENT, "open", True), True
        else:
            bracket = _Bracket(margin, self.column, "open")
        self.brackets.append(bracket)


def _tall_brackets(pieces: list[_Piece]) -> set[int]:
    """The places of the opening brackets that are closed on a later line."""
    tall, line = set(), 0
    opened: list[tuple[int, int]] = []
    for i, piece in enumerate(pieces):
        line += "\n" in piece.gap
        if piece.role == "open":
            opened.append((i, line))
        elif piece.role == "close" and (opening := opened.pop())[1] < line:
            tall.add(opening[0])
    return tall


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(abs(wcwidth(c)) for c in text)

"""Syntax colouring for Pygments, from the tokens of grammars/rules.lark."""

import re
from collections.abc import Iterator
from functools import cache

from pygments.lexer import Lexer
from pygments.token import (
    Comment,
    Error,
    Keyword,
    Name,
    Number,
    Operator,
    Punctuation,
    String,
    Whitespace,
    _TokenType,
)

from mlrules.language.syntax import RULES_INFIX, RULES_PREFIX
from mlrules.language.terms import is_variable_name
from mlrules.language.tokens import narrow

FULL_STOP = Punctuation.Stop

_SHARED = {"LAYOUT": Comment, "KEYWORD": Keyword.Declaration, "_END": FULL_STOP}
_CLAUSES = _SHARED | {
    "NUMBER": Number,
    "FUNCTOR": Name.Function,
    "VARIABLE": Name.Variable,
    "NAME": Name,
    "QUOTED": String.Single,
    "TEXT": String.Double,
    "CODES": String.Backtick,
    "SYMBOL": Operator,
    "SOLO": Operator,
}
_TEXTBOOK = _SHARED | {
    "RELATION": Name.Function,
    "WORD": Name,
    "MARKED": Name.Variable,
    "SIGNED": Number,
    "QUOTED": String.Single,
    "TEXT": String.Double,
    **dict.fromkeys(["IMPLIES", "IMPLIED_BY", "_AND", "_OR", "_NOT", "COMPARISON"], Operator),
}
_TYPES = _CLAUSES | _TEXTBOOK | {"MARK": Punctuation, "OTHER": Error}
_WORDS = {word for word in RULES_INFIX | RULES_PREFIX if word.isalpha()} - {"table", "public"}


class RulesLexer(Lexer):
    """The rule language. It accepts any text, so it also colours a clause that is half typed."""

    name = "mlrules"
    aliases = ["mlrules"]  # noqa: RUF012
    filenames = ["*.rules"]  # noqa: RUF012
    mimetypes = ["text/x-mlrules"]  # noqa: RUF012

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, _TokenType, str]]:
        plain, start, previous = narrow(text), 0, ""
        awaits_textbook = in_textbook = False
        while found := _scanner(in_textbook).match(plain, start):
            kind, word, end = str(found.lastgroup), found[0], found.end()
            if kind in ("FUNCTOR", "RELATION"):
                end -= 1  # the bracket is punctuation
            is_from = (previous, word) == (")", "from")  # of @import; elsewhere it is a name
            yield start, Keyword if is_from else _type(kind, word), text[start:end]
            if kind != "LAYOUT":
                in_textbook = (in_textbook and word != "}") or (awaits_textbook and word == "{")
                awaits_textbook, previous = word == "@textbook", word
            start = end


@cache
def _scanner(in_textbook: bool) -> re.Pattern[str]:
    from mlrules.language.layout import tokenizer  # Pygments imports every lexer to list them

    terminals = map(tokenizer().get_terminal, _TEXTBOOK if in_textbook else _CLAUSES)
    choices = "|".join(f"(?P<{each.name}>{each.pattern.to_regexp()})" for each in terminals)
    return re.compile(choices + r"|(?P<MARK>[][(){},|])|(?P<OTHER>[\s\S])")


def _type(kind: str, word: str) -> _TokenType:
    if kind == "LAYOUT" and word.isspace():
        return Whitespace
    if kind == "NAME" and word in _WORDS:
        return Keyword
    if kind == "NAME" and is_variable_name(word):
        return Name.Variable
    if kind == "WORD" and re.fullmatch(r"[^\W\d]\d*['′]*", word) and word.islower():
        return Name.Variable
    if kind == "FUNCTOR" and not (word[0].isalpha() or word[0] in "'‘"):
        return Operator
    return _TYPES[kind]

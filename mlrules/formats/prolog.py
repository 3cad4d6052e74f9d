"""Prolog files, through SWI-Prolog's own reader (prolog/reader.pl)."""

from mlrules.engine.session import Session
from mlrules.engine.wire import named
from mlrules.language import declarations
from mlrules.language.errors import ParseError, Source
from mlrules.language.statements import Declaration, Facts, Statement
from mlrules.language.syntax import MOST_DIGITS, TOO_MANY_DIGITS
from mlrules.language.terms import Term, subterms
from mlrules.language.theory import Theory

_HINT = "a .pl file is standard Prolog; `if`, `and` and @declarations belong in a .rules file"
_TOO_LARGE = 10**MOST_DIGITS


def read_prolog(text: str, file: str) -> list[Statement]:
    """`text` has Unix line ends, as `read_source` gives it."""
    with Session(Theory(), timeout=600, memory=8192) as session:
        items = session.service("reader", Term("read_program", text))
    return [_statement(item, file, text) for item in items]


def _statement(item: Term, file: str, text: str) -> Statement:
    match item:
        case Term("facts", (line, facts)):
            return Facts(facts, Source(file, line))
        case Term("include", (line, path)):
            return Declaration("include", path, Source(file, line))
        case Term("term", (line, term, names)):
            if any(isinstance(each, int) and abs(each) >= _TOO_LARGE for each in subterms(term)):
                excerpt = text.split("\n", line)[line - 1]
                raise ParseError(*TOO_MANY_DIGITS, Source(file, line), excerpt=excerpt)
            return declarations.statement(named(term, names), Source(file, line))
    offset, problem = item.args
    from mlrules.language.parser import parse_error

    raise parse_error(str(problem).replace("_", " "), _HINT, file, text, offset)

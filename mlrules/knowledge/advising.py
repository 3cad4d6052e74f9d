"""Accepted advice as a change of text. A rule may have to precede a default, and a prohibition
adds a condition to the clauses that it restricts.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import zip_longest

from mlrules.knowledge.document import Origin, entries_of, lines_of, with_entry
from mlrules.knowledge.state import State
from mlrules.language.errors import Error
from mlrules.language.parser import parse
from mlrules.language.printer import term_text
from mlrules.language.statements import Clause
from mlrules.language.terms import conjuncts, indicator, is_term
from mlrules.language.theory import Theory
from mlrules.symbolic.advice import Advice

_BY_HAND = "make this change by hand"


def with_advice(state: State, advice: Advice, origin: Origin, file: str) -> str:
    """The text of `state`, changed to say what `advice.theory` does."""
    old, new, text = state.theory.clauses, advice.theory.clauses, state.text
    if is_term(advice.stated.head, "\\+", 1):
        for before, after in zip(old, new, strict=False):
            text = text if before == after else _guarded(text, before, after)
        for added in new[len(old) :]:
            text = with_entry(text, origin, str(added))
    elif len(new) > len(old):
        added, later = next(pair for pair in zip_longest(new, old) if pair[0] != pair[1])
        is_ahead = later is not None and indicator(later.head) == indicator(added.head)
        lines = lines_of(text)
        place = _line_before(later, state) if is_ahead else len(lines)
        text = with_entry("".join(lines[:place]), origin, str(added)) + "".join(lines[place:])
    written = (clause for entry in entries_of(text, file) for clause in entry.clauses)
    if _by_predicate(written) != _by_predicate(new):
        raise Error("the advice does not fit into the layout of the file", _BY_HAND)
    return text


def _by_predicate(clauses: Iterable[Clause]) -> Theory:
    return Theory(sorted(clauses, key=lambda c: (indicator(c.head), c.seal is None)))


def _line_before(clause: Clause, state: State) -> int:
    """The count of lines before `clause`, or before its marks or the comments just above it."""
    line = clause.source.line if clause.source else 1
    line = next((e.first for e in state.entries if e.first < line < e.last), line)
    lines = lines_of(state.text)
    while line > 2 and lines[line - 2].startswith("%") and not lines[line - 2].startswith("%%"):
        line -= 1
    return line - 1


def _guarded(text: str, before: Clause, after: Clause) -> str:
    """The guard goes before the full stop. Only where that will not do is the clause rewritten."""
    guard = term_text(conjuncts(after.body)[-1], 999, words=True)
    for start, stop in _spans(text):
        written = text[start:stop]
        if _says(f"{written} .", before):
            attempts = (f"{written}, {guard}", f"{written} if {guard}", str(after)[:-1])
            for attempt in attempts:
                if _says(f"{attempt} .", after):
                    return text[:start] + attempt + text[stop:]
    raise Error(f"cannot add the condition {guard} to this clause", _BY_HAND, before.source)


def _says(text: str, clause: Clause) -> bool:
    with suppress(Error):
        return parse(text).clauses == (clause,)
    return False


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each statement starts, and where its full stop is."""
    from pygments.token import Comment

    from mlrules.render.lexer import FULL_STOP, RulesLexer

    start = None
    for offset, kind, word in RulesLexer().get_tokens_unprocessed(text):
        if start is None and not (kind is Comment or word.isspace() or word == "}"):
            start = offset
        if kind is FULL_STOP and start is not None:
            yield start, offset
            start = None

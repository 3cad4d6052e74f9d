"""Accepted advice as a change of text. A rule may have to precede a default, and a prohibition
adds a condition to the clauses that it restricts.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

from mlrules.knowledge.document import (
    Entry,
    Origin,
    entries_of,
    lines_of,
    with_entry,
    without_entries,
)
from mlrules.knowledge.examples import theory_of
from mlrules.knowledge.state import State
from mlrules.language.errors import Error
from mlrules.language.parser import parse
from mlrules.language.printer import term_text
from mlrules.language.spans import statement_spans
from mlrules.language.statements import Clause
from mlrules.language.terms import chain, conjuncts, indicator, is_term
from mlrules.language.theory import Theory
from mlrules.symbolic.advice import Advice, Grounds
from mlrules.symbolic.prohibitions import PREFIX, Prohibitions, is_guarded

_BY_HAND = "make this change by hand"


def weighed(
    state: State, consider: Callable[[Grounds], Advice], state_of: Callable[[str], State]
) -> tuple[Advice, State, list[Entry]]:
    """The advice, the state that it would join, and the induced entries that give way to it."""
    advice = consider(_grounds(state, state))
    against = [conflict.rule for conflict in advice.conflicts]
    if not (rivals := [e for e in state.induced() if any(c in against for c in e.clauses)]):
        return advice, state, []
    rest = state_of(without_entries(state.text, rivals))
    advice = consider(_grounds(rest, state))
    return advice if advice.accepted else replace(advice, theory=state.theory), rest, rivals


def _grounds(state: State, former: State) -> Grounds:
    told = (entry for entry in state.entries if entry.origin.kind != "learned")
    certain = theory_of(told) if state.induced() else state.theory
    return Grounds(state.theory, certain, former.theory)


def unrestricted(state: State) -> list[Clause]:
    """The clauses that a prohibition of their predicate does not reach."""
    if PREFIX not in state.text:
        return []
    guarded = Prohibitions(state.theory).guarded
    return [c for c in state.theory.clauses if not is_guarded(c) and guarded(c) != c]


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
    retired = {entry.origin for entry in state.withdrawn}
    written = (c for e in entries_of(text, file) if e.origin not in retired for c in e.clauses)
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
    added = [goal for goal in conjuncts(after.body) if goal not in conjuncts(before.body)]
    guard = term_text(chain(added or conjuncts(after.body)[-1:]), 1000, words=True)
    for start, stop, is_in_case in statement_spans(text):
        written = text[start:stop]
        if not is_in_case and _says(f"{written} .", before):
            attempts = (f"{written}, {guard}", f"{written} if {guard}", str(after)[:-1])
            for attempt in attempts:
                if _says(f"{attempt} .", after):
                    return text[:start] + attempt + text[stop:]
    raise Error(f"cannot add the condition {guard} to this clause", _BY_HAND, before.source)


def _says(text: str, clause: Clause) -> bool:
    with suppress(Error):
        return parse(text).clauses == (clause,)
    return False

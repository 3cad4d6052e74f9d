"""Forgetting facts that were added and removed again, so that the journal does not grow."""

from mlrules.engine.session import Session
from mlrules.language.statements import Clause, Facts, Statement
from mlrules.language.terms import Value, indicator, variables

_LONGEST_TEXT = 10_000
_MOST_TEXTS = 10_000
_UNTRACKED = b"", range(0)


class Transients:
    """Told of each change just after it is made, under the session's lock."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._added: dict[object, tuple[bytes, range]] = {}
        self._defined: set[tuple[str, int]] = set()
        self._gone: dict[Value, int] = {}  # when a removal that stays in the journal took each fact

    def added(self, text: object, statements: tuple[Statement, ...], places: range) -> None:
        are_clauses = all(isinstance(each, Facts | Clause) for each in statements)
        if not are_clauses or len(self._added) >= _MOST_TEXTS:
            self._added.clear()  # a directive may have read them
        elif places and isinstance(text, str) and len(text) <= _LONGEST_TEXT:
            self._added[text] = self._session.journal[-1], places

    def removed(self, text: object, clauses: list[Clause], count: int) -> None:
        """The first pair for a predicate stays in the journal, since it defines the predicate."""
        session, predicates = self._session, {indicator(clause.head) for clause in clauses}
        request, places = self._added.pop(text if isinstance(text, str) else None, _UNTRACKED)
        if any(each.body != "true" or variables(each.head) for each in clauses):
            self._added.clear()  # any of them may be gone
        elif (
            places
            and count == len(clauses)
            and all(self._gone.get(clause.head, 0) <= places.start for clause in clauses)
            and all(each in self._defined and each[0] not in session.inputs for each in predicates)
        ):
            session.journal.pop()
            _remove_last(session.journal, request)
            session.places.forget(places)
        elif count:
            self._defined |= predicates if len(predicates) == 1 or places else set()
            if self._added:
                self._gone |= dict.fromkeys((each.head for each in clauses), session.places.next)


def _remove_last(journal: list[bytes], request: bytes) -> None:
    del journal[next(at for at in reversed(range(len(journal))) if journal[at] is request)]

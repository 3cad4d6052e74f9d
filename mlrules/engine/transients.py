"""Forgetting facts that were added and removed again, so that the journal does not grow."""

from mlrules.engine.items import unload_request
from mlrules.engine.session import Session
from mlrules.language.statements import Clause, Facts, Statement, expand
from mlrules.language.terms import Value, indicator, variables

_LONGEST_REQUEST = 30_000
_MOST_TRACKED = 10_000
_UNTRACKED = b"", range(0)


class Transients:
    """Told of each change just after it is made, under the session's lock."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._added: dict[bytes, tuple[bytes, range]] = {}  # by the request that would undo each
        self._defined: set[tuple[str, int]] = set()
        self._gone: dict[Value, int] = {}  # when a removal that stays in the journal took each fact

    def added(
        self, requests: list[bytes], statements: tuple[Statement, ...], places: range
    ) -> None:
        are_clauses = all(isinstance(each, Facts | Clause) for each in statements)
        if not are_clauses or len(self._added) >= _MOST_TRACKED:
            self._untrack()  # a directive may have read them
        elif len(requests) == 1 and len(requests[0]) <= _LONGEST_REQUEST:
            clauses = [each for each in expand(statements) if isinstance(each, Clause)]
            if all(map(_is_plain_fact, clauses)):
                self._added[unload_request(clauses)] = requests[0], places

    def removed(self, request: bytes, clauses: list[Clause], count: int) -> None:
        """The first pair for a predicate stays in the journal, since it defines the predicate."""
        session, predicates = self._session, {indicator(clause.head) for clause in clauses}
        loading, places = self._added.pop(request, _UNTRACKED)
        if not all(map(_is_plain_fact, clauses)):
            self._untrack()  # any of them may be gone
        elif (
            places
            and count == len(clauses)
            and all(self._gone.get(clause.head, 0) <= places.start for clause in clauses)
            and all(each in self._defined and each[0] not in session.inputs for each in predicates)
        ):
            _remove_last(session.journal, loading)  # first: left alone, it would restore the facts
            session.journal.pop()
            session.places.forget(places)
        elif count:
            self._defined |= predicates if len(predicates) == 1 or places else set()
            if self._added:
                self._gone |= dict.fromkeys((each.head for each in clauses), session.places.next)
        if not self._added:
            self._untrack()

    def _untrack(self) -> None:
        self._added.clear()
        self._gone.clear()


def _is_plain_fact(clause: Clause) -> bool:
    return clause.body == "true" and clause.seal is None and not variables(clause.head)


def _remove_last(journal: list[bytes], request: bytes) -> None:
    del journal[next(at for at in reversed(range(len(journal))) if journal[at] is request)]

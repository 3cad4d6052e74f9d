"""Statements as the items that prolog/loading.pl takes in, and the places that they came from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from mlrules.engine.wire import Raw, encode, request
from mlrules.language.errors import Error, Source
from mlrules.language.statements import Case, Clause, Declaration, Facts, Statement
from mlrules.language.terms import Term, Value, indicator

_BATCH_CHARACTERS = 200_000
_FOR_THE_ENGINE = ("operational", "directive", "first", "fixed")


class Places:
    """Numbers for Prolog to point back with: one a clause, and one a line in a run of facts."""

    def __init__(self) -> None:
        self._starts: list[int] = []
        self._statements: list[Statement] = []
        self.next = 1

    def enter(self, statement: Statement) -> int:
        self._starts.append(self.next)
        self._statements.append(statement)
        self.next += 1 + (statement.text.count("\n") if isinstance(statement, Facts) else 0)
        return self._starts[-1]

    def forget(self, places: range) -> None:
        start, stop = (bisect_left(self._starts, each) for each in (places.start, places.stop))
        del self._starts[start:stop], self._statements[start:stop]

    def source(self, place: Value) -> Source | None:
        if not isinstance(place, int) or place < 1:
            return None
        index = bisect_right(self._starts, place) - 1
        source = self._statements[index].source
        return source and Source(source.file, source.line + place - self._starts[index])

    def clause(self, place: Value) -> Clause | None:
        if not isinstance(place, int) or place < 1:
            return None
        statement = self._statements[bisect_right(self._starts, place) - 1]
        return statement if isinstance(statement, Clause) else None


def load_requests(statements: Iterable[Statement], places: Places) -> Iterator[bytes]:
    batch: list[str] = []
    size = 0
    for item in _items(statements, places):
        batch.append(item)
        if (size := size + len(item)) > _BATCH_CHARACTERS:
            yield request(f"load([{','.join(batch)}])")
            batch, size = [], 0
    if batch:
        yield request(f"load([{','.join(batch)}])")


def unload_request(clauses: Iterable[Clause]) -> bytes:
    return request(f"unload({encode([Term('-', each.head, each.body) for each in clauses])})")


def _items(statements: Iterable[Statement], places: Places) -> Iterator[Raw]:
    for statement in statements:
        if isinstance(statement, Case):
            inner = _items(statement.statements, places)
            yield from (Raw(f"0-case({encode(statement.name)},[{item}])") for item in inner)
        elif item := _item(statement):
            yield Raw(f"{places.enter(statement)}-{item}")


def _item(statement: Clause | Facts | Declaration) -> str | None:
    """Items reuse variable names. loading.pl takes each in by itself, so they do not meet."""
    match statement:
        case Facts(text):
            return encode(Term("text", text))
        case Clause(head, body, seal=str(seal)):
            return encode(Term("learned", head, body, seal))
        case Clause(head, body):
            variables: dict[str, Raw] = {}
            parts = f"{encode(head, variables)},{encode(body, variables)}"
            return f"clause({parts},{encode([Term('=', *pair) for pair in variables.items()])})"
        case Declaration("include"):
            hint = "read the theory with mlrules.load"
            raise Error("this @include has not been followed", hint, statement.source)
        case Declaration("import", Term(_, (relation, _))):
            return encode(Term("imported", Term("/", *indicator(relation))))
        case Declaration("input", Term(_, (column, kind))):
            return encode(Term("input", column, kind))
        case Declaration("fixed", str()):
            return None  # it names a rule, which only revision would change
        case Declaration(kind, term) if kind in _FOR_THE_ENGINE:
            return encode(Term(kind, term))
    return None

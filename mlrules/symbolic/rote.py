"""`Rote`: solved problems, recalled without inference. The store is in prolog/rote.pl."""

from collections.abc import Iterable, Iterator
from threading import RLock
from typing import Any, Self

from mlrules.engine import wire
from mlrules.engine.engine import Answer, Engine, Goal, case_text
from mlrules.engine.queries import Query, encoded_query, query_from, theory_from
from mlrules.engine.session import TIMEOUT
from mlrules.language.errors import InputError, UnknownError
from mlrules.language.statements import Case, Clause, Declaration, Example, Statement, expand
from mlrules.language.terms import Term, Value, indicator
from mlrules.language.theory import Theory
from mlrules.learner import Learner
from mlrules.symbolic.examples import examples_from


class _RoteEngine(Engine):
    """An engine whose process also holds a store of solved problems."""

    def __init__(self, theory: Theory, timeout: float | None, trusted: bool) -> None:
        super().__init__(theory, timeout, trusted=trusted)
        self._session.change([b"service(rote,start).\n"])

    def service(self, closure: Value) -> Any:
        return self._session.service("rote", closure)

    def solve(self, query: Query, case: str | None, capacity: int) -> Any:
        """The result of solve/6 in prolog/rote.pl."""
        problem = f"{case_text(case, self._cases)},{query.goal},{query.row},{capacity}"
        return self._session.call(wire.request(f"service(rote,solve({problem}))"))[0]


class RoteStore:
    """The solved problems of a `Rote`, and its counts. Loaded, they wait here for an engine."""

    def __init__(self, counts: Iterable[int] = (0, 0, 0, 0), snapshot: list[Value] | None = None):
        self.hits, self.misses, self.evictions, self.invalidations = counts
        self._snapshot = snapshot or []
        self._engine: _RoteEngine | None = None
        self._settings: tuple[Any, ...] = ()
        self._lock = RLock()

    def rows(self) -> tuple[list[int], list[Value]]:
        """The arguments that make this store again."""
        with self._lock:
            counts = [self.hits, self.misses, self.evictions, self.invalidations]
            return counts, self._call("snapshot") if self._engine else self._snapshot

    def __len__(self) -> int:
        return int(self._call("size")) if self._engine else len(self._snapshot[1:])

    def __reduce__(self) -> tuple[Any, ...]:
        return RoteStore, self.rows()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RoteStore) and self.rows() == other.rows()

    def __repr__(self) -> str:
        return (
            f"<{len(self)} stored: hits={self.hits}, misses={self.misses}, "
            f"evictions={self.evictions}, invalidations={self.invalidations}>"
        )

    def _call(self, closure: Value) -> Any:
        assert self._engine
        return self._engine.service(closure)

    def _open(
        self, theory: Theory, capacity: int, timeout: float | None, trusted: bool
    ) -> _RoteEngine:
        """The engine for these settings. A new one takes the problems if its theory is the same."""
        settings = (theory, capacity, timeout, trusted)
        # Theories that are equal may still import different rows.
        if self._engine and theory is self._settings[0] and settings == self._settings:
            return self._engine
        if type(capacity) is not int or capacity < 1:
            raise InputError(f"capacity must be a whole number from 1, not {capacity!r}")
        engine = _RoteEngine(theory, timeout, trusted)
        self._close()
        self._engine, self._settings = engine, settings
        snapshot, self._snapshot = self._snapshot, []
        if snapshot:
            self.invalidations += self._call(Term("restore", snapshot))
            self.evictions += self._call(Term("trim", capacity))
        return engine

    def _close(self) -> None:
        with self._lock:
            if self._engine:
                self._snapshot = self.rows()[1]
                self._engine.close()
                self._engine = None


class Rote(Learner):
    """Stores the answers to goals, until something that they rest on changes in `theory`.

    It keeps the `capacity` problems that were used last. `timeout` is for each goal, in seconds.
    """

    store_: RoteStore

    def __init__(
        self,
        theory: Theory,
        capacity: int = 10_000,
        timeout: float | None = TIMEOUT,
        trusted: bool = False,
    ) -> None:
        self.theory = theory
        self.capacity = capacity
        self.timeout = timeout
        self.trusted = trusted

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Solve and store the goals `X`, or else the theory's examples, in an empty store."""
        vars(self).pop("store_", None)
        return self.partial_fit(X, y)

    def partial_fit(self, X: Any = None, y: Any = None) -> Self:
        """Solve and store more goals."""
        examples = self._examples(X, y)
        store = vars(self).get("store_", RoteStore())
        with store._lock:
            self._engine(store)
        self.store_ = store
        self.predict(examples)
        return self

    def predict(self, X: Any) -> list[bool]:
        """For each goal, whether it holds. One that rests on an empty cell does not."""
        self.store_  # noqa: B018, to raise if there is none
        return [self._holds(example) for example in self._examples(X)]

    def score(self, X: Any = None, y: Any = None) -> float:
        examples = self._examples(X, y)
        return super().score(examples, [example.positive for example in examples])

    def ask(self, goal: Goal, case: str | None = None) -> list[Answer]:
        """The answers that `Engine.ask` gives: recalled, or else solved and stored."""
        return self._solve(query_from(goal), case)

    def _solve(self, query: Query, case: str | None) -> list[Answer]:
        store = self.store_
        with store._lock:
            engine = self._engine(store)
            how, evicted, invalidated, count, *values = engine.solve(query, case, self.capacity)
            store.hits += how == "hit"
            store.misses += how == "miss"
            store.evictions += evicted
            store.invalidations += invalidated
        cells = iter(values)
        return [{name: next(cells) for name in query.names} for _ in range(count)]

    def add(self, clauses: str | Theory) -> None:
        """Add to `theory` as `Engine.add` does, and forget the answers that may change."""
        more, store = theory_from(clauses), self.store_
        with store._lock:
            engine = self._engine(store)
            self._invalidate("add", more)
            engine.add(more)
            self._adopt(self.theory + more)

    def remove(self, clauses: str | Theory) -> int:
        """Remove from `theory` as `Engine.remove` does, and forget the answers that may change."""
        unwanted, store = theory_from(clauses), self.store_
        with store._lock:
            engine = self._engine(store)
            rest = self._without(unwanted.clauses)
            self._invalidate("remove", unwanted)
            count = engine.remove(unwanted)
            self._adopt(rest)
        return count

    def close(self) -> None:
        """Free the Prolog process. The store is kept, and the next use starts another."""
        if "store_" in vars(self):
            self.store_._close()

    def _engine(self, store: RoteStore) -> _RoteEngine:
        return store._open(self.theory, self.capacity, self.timeout, self.trusted)

    def _adopt(self, theory: Theory) -> None:
        """Take `theory` for the one that the engine now holds."""
        self.theory = theory
        self.store_._settings = (theory, *self.store_._settings[1:])

    def _examples(self, X: Any, y: Any = None) -> list[Example]:
        theory, examples = examples_from(self.theory, X, y)
        if theory is not self.theory:
            raise InputError("X must be goals or examples", "give further cases to add")
        return examples

    def _holds(self, example: Example) -> bool:
        query = encoded_query(example.goal)._replace(row="row", names=[])
        try:
            return bool(self._solve(query, example.case))
        except UnknownError:
            return False

    def _invalidate(self, verb: str, edit: Theory) -> None:
        changes = list(_changes(verb, edit.statements))
        self.store_.invalidations += self.store_._call(Term("invalidate", changes))

    def _without(self, unwanted: tuple[Clause, ...]) -> Theory:
        """`theory` without these clauses. A predicate that loses its last one stays declared."""
        predicates = {indicator(clause.head) for clause in unwanted}
        for table in self.theory.imports.values():
            if (table.name, len(table.columns)) in predicates:
                raise InputError(f"the rows of {table.name} are imported", "edit its table")
        statements: list[Statement] = list(expand(self.theory.statements))
        candidates = [
            (place, s)
            for place, s in enumerate(statements)
            if isinstance(s, Clause) and not s.seal and indicator(s.head) in predicates
        ]
        pairs = [Term("-", c.head, c.body) for _, c in candidates]
        patterns = [Term("-", c.head, c.body) for c in unwanted]
        gone = dict(candidates[i] for i in self.store_._call(Term("matching", patterns, pairs)))
        emptied = {indicator(c.head) for c in gone.values()}
        emptied -= {indicator(c.head) for place, c in candidates if place not in gone}
        kept = Theory(s for place, s in enumerate(statements) if place not in gone)
        return kept + Theory(
            Declaration("directive", Term("dynamic", Term("/", *each))) for each in sorted(emptied)
        )


def _changes(verb: str, statements: Iterable[Statement]) -> Iterator[Value]:
    for statement in expand(statements):
        if isinstance(statement, Case):
            yield from _changes(verb, statement.statements)
        elif isinstance(statement, Clause) and not statement.seal:
            yield Term(verb, statement.head, statement.body)
        else:
            yield "declaration"

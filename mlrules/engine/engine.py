"""`Engine`: ask a theory questions, and add to it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count, islice
from json.encoder import encode_basestring

from mlrules.engine import wire
from mlrules.engine.functions import as_predicate, input_count
from mlrules.engine.imports import Tables, sources
from mlrules.engine.items import load_requests, unload_request
from mlrules.engine.queries import Query, query_from, theory_from
from mlrules.engine.rows import row_requests
from mlrules.engine.session import MEMORY, TIMEOUT, Session
from mlrules.engine.transients import Transients
from mlrules.engine.trees import explanation_from, templates
from mlrules.language.errors import InputError, suggest
from mlrules.language.explanations import Explanation
from mlrules.language.statements import Clause, expand
from mlrules.language.terms import Term, Value
from mlrules.language.theory import Theory

Answer = dict[str, Value]
Goal = str | Term


class Engine:
    """Runs a theory in SWI-Prolog, in a process of its own. It is safe from threads and `fork`.

    Each call may take `timeout` seconds, and the process `memory` megabytes. Unless it is
    `trusted`, the theory can use pure built-ins only. `tables` gives the path or the frame of
    each `@import` that names no file, or is to read another.
    """

    def __init__(
        self,
        theory: Theory | None = None,
        timeout: float | None = TIMEOUT,
        *,
        memory: int = MEMORY,
        trusted: bool = False,
        tables: Tables | None = None,
    ) -> None:
        theory = Theory() if theory is None else theory
        self._session = Session(theory, timeout, memory, trusted, tables=tables)
        self._cases = dict.fromkeys(theory.cases)
        self._templates = templates(theory)
        self._streams = count()
        self._transients = Transients(self._session)

    def ask(
        self, goal: Goal, /, *, case: str | None = None, limit: int | None = None, **given: Value
    ) -> list[Answer]:
        """The distinct answers to `goal`, at most `limit`. Keywords bind its variables."""
        if limit is not None and not (isinstance(limit, int) and limit >= 0):
            raise InputError(f"limit must be a whole number of answers, not {limit!r}")
        query = query_from(goal)
        question = self._question(query, case, given)
        most = "all" if limit is None else limit
        reply = self._session.call(wire.request(f"ask({question},{query.row},{most})"))
        if reply[0] == 1:
            return [dict(zip(query.names, reply[1:]))]  # noqa: B905, as strict= costs time here
        answers: list[Answer] = [{} for _ in range(reply[0])]
        for place, name in enumerate(query.names, 1):  # by column is four times faster than by row
            for answer, value in zip(answers, reply[place :: len(query.names)], strict=True):
                answer[name] = value
        return answers

    def holds(self, goal: Goal, /, *, case: str | None = None, **given: Value) -> bool:
        """True when `goal` has an answer."""
        question = self._question(query_from(goal), case, given)
        return bool(self._session.call(wire.request(f"ask({question},row,all)"))[0])

    def explain(self, goal: Goal, /, *, case: str | None = None, **given: Value) -> Explanation:
        """The proof of the first answer to `goal`, or why it has none and what would help."""
        query = query_from(goal)
        names = ",".join(f"{wire.encode(name)}={text}" for name, text in query.variables.items())
        question = wire.Raw(f"explain({self._question(query, case, given)},[{names}])")
        with self._session.lock:
            result = self._session.service("why", question)
            return explanation_from(result, self._session.places, self._templates)

    def stream(self, goal: Goal, /, *, case: str | None = None, **given: Value) -> Iterator[Answer]:
        """The answers of `ask`, each found when it is asked for, within a time limit of its own."""
        query = query_from(goal)
        return self._stream(f"{self._question(query, case, given)},{query.row}", query.names)

    def add(self, clauses: str | Theory) -> None:
        """Add clauses, declarations or cases after those that are there: all of them, or none."""
        theory = theory_from(clauses)
        with self._session.lock:
            inputs = self._session.inputs.extended(theory.statements)
            rows = self._session.table_requests(theory, sources(theory))
            places, first = self._session.places, self._session.places.next
            requests = [*load_requests(theory.statements, places), *rows]
            self._session.change(requests)
            self._transients.added(requests, theory.statements, range(first, places.next))
            self._session.inputs = inputs
            self._cases |= dict.fromkeys(theory.cases)
            self._templates += templates(theory)

    def add_facts(self, name: str, rows: Iterable[Value]) -> None:
        """Add a fact `name(a, b, ...)` for each row. A row that is a single value has one cell."""
        self._session.change(row_requests(name, rows, self._session.inputs))

    def remove(self, clauses: str | Theory) -> int:
        """Remove every global clause that is one of `clauses`, and count them. Variable names do
        not matter, and a fact with variables removes all of its instances.
        """
        found = []
        for clause in expand(theory_from(clauses).statements):
            if not isinstance(clause, Clause):
                raise InputError("only clauses can be removed", source=clause.source)
            found.append(clause)
        request = unload_request(found)
        with self._session.lock:
            removed = int(self._session.change([request])[0])
            self._transients.removed(request, found, removed)
        return removed

    def register(
        self, name: str, function: Callable[..., object], inputs: int | None = None
    ) -> None:
        """Make `function` two predicates: `name(Inputs...)` holds if its result is true, and
        `name(Inputs..., Result)` gives its result. None is no answer, and an iterator many.
        """
        inputs = input_count(function) if inputs is None else inputs
        items = [
            Term("-", 0, Term("python", Term("/", name, arity), inputs))
            for arity in (inputs, inputs + 1)
        ]
        with self._session.lock:
            self._session.change([wire.request(wire.encode(Term("load", items)))])
            self._session.functions[name] = as_predicate(name, function)

    def close(self) -> None:
        self._session.close()

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _question(self, query: Query, case: str | None, given: Mapping[str, Value]) -> str:
        """The arguments that every question starts with: the case, the bindings and the goal."""
        bindings = "[]-[]"
        if given:
            for name in given.keys() - query.variables.keys():
                raise InputError(f"the goal has no variable {name}", suggest(name, query.variables))
            variables = ",".join(query.variables[name] for name in given)
            bindings = f"[{variables}]-{wire.encode([*given.values()], dict(query.variables))}"
        return f"{case_text(case, self._cases)},{bindings},{query.goal}"

    def _stream(self, question: str, names: list[str]) -> Iterator[Answer]:
        session, number = self._session, next(self._streams)
        session.call(wire.request(f"open_stream({number},{question})"))
        try:
            while (reply := session.call(wire.request(f"next({number})")))[0]:
                yield dict(zip(names, reply[1:], strict=True))
        finally:
            session.abandoned.append(wire.request(f"close_stream({number})"))


def case_text(case: str | None, cases: Mapping[str, object]) -> str:
    """The case that a query sees, for the wire: the one named, else the only one, else none."""
    if case is None:
        return encode_basestring(*cases) if len(cases) == 1 else "[]"
    if case not in cases:
        known = f"the cases are: {', '.join(islice(cases, 20))}" if cases else "there are no cases"
        raise InputError(f"there is no case {case}", suggest(str(case), cases) or known)
    return wire.encode(case)

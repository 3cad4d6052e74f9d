"""`Policy`: a theory's targets, decided for one record at a time."""

from collections.abc import Mapping
from functools import partial
from hashlib import sha256
from typing import Any

from mlrules.decisions.decision import UNKNOWN, Decision, python_value
from mlrules.decisions.records import Related, Schema
from mlrules.engine import wire
from mlrules.engine.messages import cell_text, named_cells
from mlrules.engine.session import MEMORY, TIMEOUT, Session
from mlrules.language.needs import Need, Needs
from mlrules.language.statements import Case, Clause
from mlrules.language.targets import Target, targets
from mlrules.language.terms import Term, Value, indicator
from mlrules.language.theory import Theory


class Policy:
    """Decides records by `theory`. It keeps nothing between them, and is safe from threads.

    A record sees the theory's global clauses, and none of its cases. The limits are `Engine`'s.
    """

    def __init__(
        self,
        theory: Theory,
        timeout: float | None = TIMEOUT,
        *,
        memory: int = MEMORY,
        trusted: bool = False,
    ) -> None:
        self._session = Session(theory, timeout, memory, trusted, has_columns=True)
        defined, builtins = ({each.args for each in found} for found in self._session.predicates())
        questions = [_question(each, defined) for each in targets(theory, defined)]
        needs = Needs(theory, builtins).columns
        opening = wire.encode(Term("policy", questions, list(needs)))
        names, relations = self._session.change([wire.request(opening)])
        columns = {name: needs.get(name, Need()) for name in (*names, *self._session.inputs)}
        self._schema = Schema(theory, self._session.inputs, columns, {r.args for r in relations})
        self._names = [name for name, _ in theory.targets]
        self._rules: dict[int, Clause] = {}
        self._reopen = partial(Policy, theory, timeout, memory=memory, trusted=trusted)
        rules = Theory(s for s in theory.statements if not isinstance(s, Case))
        self.theory_hash = sha256(str(rules).encode()).hexdigest()[:16]

    def decide(self, record: Mapping[str, Any], facts: Related | None = None) -> Decision:
        """Decide `record`, whose key is its `id` field, or else `record`.

        `facts` maps the names of related predicates to their rows. None is an empty cell.
        """
        key, question = self._schema.question(record, facts)
        reply = self._session.call(wire.request(f"whole(decide({question}))"))
        values: dict[str, Any] = {}
        missing: dict[str, None] = {}
        parts = iter(reply)
        for name, is_known, result in zip(self._names, parts, parts):  # noqa: B905
            values[name] = python_value(result) if is_known else UNKNOWN
            if not is_known:
                missing |= {_input_name(cell, key): None for cell in named_cells(result)}
        rules = self._rules
        reasons = [rules.get(place) or self._rule(place) for place in dict.fromkeys(parts)]
        return Decision(values, list(missing), reasons, self.theory_hash)

    def _rule(self, place: int) -> Clause:
        rule = self._session.places.clause(place)
        assert rule
        return self._rules.setdefault(place, rule)

    def close(self) -> None:
        self._session.close()

    def __enter__(self) -> "Policy":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return self._reopen, ()


def _input_name(cell: tuple[str, Value], key: Value) -> str:
    """`debt` for a field of the record, and `salary(bob)` for a cell of another row."""
    return cell[0] if cell[1] == key else cell_text(cell)


def _question(target: Target, defined: set[tuple[str, int]]) -> Value:
    predicate = indicator(target.goal)
    return Term("-", target.mode, Term("/", *predicate)) if predicate in defined else "unwritten"

"""Rows decided on DuckDB, all but those that only Prolog can decide."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from threading import TIMEOUT_MAX, Timer
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlrules.decisions.dataset import Rows, rows_of
from mlrules.decisions.outcomes import Outcomes, Unknown
from mlrules.language.targets import Target
from mlrules.language.terms import Term, Value
from mlrules.sql import answers
from mlrules.sql.answers import Choice, Question, Selection, Tree
from mlrules.sql.arithmetic import real
from mlrules.sql.catalog import Catalog
from mlrules.sql.compiler import Compiler
from mlrules.sql.expressions import (
    FALSE,
    NULL,
    Sql,
    Unsupported,
    case,
    joined,
    not_,
    or_,
    query,
    sql,
)
from mlrules.sql.paths import Test
from mlrules.sql.values import Scalar
from mlrules.tables.database import interruption
from mlrules.tables.mixed import mixed_value
from mlrules.tables.table import Table

_POSITION = sql("r.position")
_UNKNOWN = -1
_ROWS_PER_TIMEOUT = 100_000


class Budget(NamedTuple):
    seconds: float
    subqueries: float


class _Output(NamedTuple):
    """A row has the constant that `pick` numbers. The numbers after those stand for what is
    `computed`: a number, or text with the function that reads it.
    """

    pick: Sql
    constants: Sequence[Value]
    test: Test
    computed: Sequence[tuple[Sql, Callable[[str], Value] | None]] = ()


class SqlRoute:
    def __init__(self, compiler: Compiler, catalog: Catalog, table: Table, budget: Budget) -> None:
        self._compiler, self._catalog, self._table = compiler, catalog, table
        self._budget = budget

    def deciding(
        self, questions: Sequence[Question], outcomes: Sequence[Outcomes]
    ) -> Callable[[Rows], Rows]:
        """A function that fills in `outcomes` for some rows, and returns those left to Prolog."""
        outputs = [self._output(question) for question in questions]
        columns = {"position": _POSITION, "hazard": self._hazard(each.test for each in outputs)}
        for n, output in enumerate(outputs):
            columns[f"i{n}"] = sql(f"CAST(COALESCE({{0}}, {_UNKNOWN}) AS INTEGER)", output.pick)
            columns |= {f"v{n}_{k}": value for k, (value, _) in enumerate(output.computed)}
        text = self._query(columns)

        def decide(rows: Rows) -> Rows:
            found = self._fetch(text, rows)
            positions, is_left = found["position"], found["hazard"]
            is_open = np.zeros_like(is_left)
            for n, (output, into) in enumerate(zip(outputs, outcomes, strict=True)):
                values = [found[f"v{n}_{k}"] for k in range(len(output.computed))]
                _fill(into, positions, found[f"i{n}"], output, values)
                is_open |= found[f"i{n}"] == _UNKNOWN
            if (is_open := is_open & ~is_left).any():
                self._name_missing(outputs, outcomes, np.sort(positions[is_open]))
            return np.sort(positions[is_left])

        return decide

    def counting(self, trees: Sequence[Tree], counts: Counter[int]) -> Callable[[Rows], Rows]:
        """As `deciding`, for how many rows get each label."""
        members, test = answers.labels(self._compiler, trees)
        hazard = self._hazard([test])
        columns = {
            f"n{n}": sql("COUNT(*) FILTER ({0} AND {1})", has, not_(hazard)) for has, n in members
        }
        left = sql("COALESCE(LIST({0}) FILTER ({1}), [])", _POSITION, hazard)
        text = self._query(columns | {"hazards": left})

        def count(rows: Rows) -> Rows:
            found = self._fetch(text, rows)
            counts.update({n: int(found[f"n{n}"][0]) for _, n in members})
            return np.sort(found["hazards"][0])

        return count

    def _query(self, columns: dict[str, Sql]) -> str:
        text = query(columns, "_rows")
        if text.count("(SELECT ") - text.count("(SELECT r.*") > self._budget.subqueries:
            raise Unsupported("the query would take longer to plan than Prolog to answer")
        return text

    def _hazard(self, tests: Iterable[Test]) -> Sql:
        key = self._catalog.key.of("r")
        return sql("COALESCE({0}, FALSE)", or_(key.is_unknown, *(test.hazard for test in tests)))

    def _name_missing(
        self, outputs: Sequence[_Output], outcomes: Sequence[Outcomes], rows: Rows
    ) -> None:
        """Finding which empty cells matter costs more than deciding, so it is done apart."""
        masks = (case([(sql("({0} IS NULL)", o.pick), o.test.doubts)], sql("-1")) for o in outputs)
        columns = {f"m{n}": sql("CAST({0} AS BIGINT)", mask) for n, mask in enumerate(masks)}
        found = self._fetch(query({"position": _POSITION} | columns, "_rows"), rows)
        for name, into in zip(columns, outcomes, strict=True):
            is_unknown = found[name] >= 0
            distinct, indices = np.unique(found[name][is_unknown], return_inverse=True)
            unknowns = [Unknown(tuple(sorted(self._catalog.names(m)))) for m in distinct.tolist()]
            into.put(found["position"][is_unknown], indices, unknowns)

    def _fetch(self, text: str, rows: Rows) -> dict[str, Any]:
        """A join can take for ever, so a query has the time limit, and again for so many rows."""
        database = self._table.database
        seconds = self._budget.seconds * (1 + len(rows) / _ROWS_PER_TIMEOUT)
        deadline = Timer(min(seconds, TIMEOUT_MAX), database.interrupt)
        deadline.start()
        try:
            source = rows_of(self._table, rows)
            return database.execute(f"WITH _rows AS ({source}) FROM ({text})").fetchnumpy()
        except RuntimeError as error:
            raise interruption(error) from None
        finally:
            deadline.cancel()

    def _output(self, question: Question) -> _Output:
        match question:
            case Target(mode="truth"):
                test = answers.truth(self._compiler, question.goal)
                return _Output(sql("CAST({0} AS INTEGER)", test.holds), ["false", "true"], test)
            case Target(mode="first"):
                return _of_choice(answers.first(self._compiler, question))
            case Target():
                return _of_selection(answers.every(self._compiler, question))
            case [tree]:
                index, hazard = answers.label(self._compiler, tree)
                labels = [[], *([n + 1] for n in range(max(answers.leaves([tree]), default=0)))]
                return _Output(index, labels, Test(FALSE, hazard=hazard))
        return _of_selection(answers.labels(self._compiler, question))


def _of_choice(choice: Choice) -> _Output:
    constants = [*(value.constant for value in choice.values), Unknown()]
    moves: list[tuple[Sql, Sql]] = []
    computed = []
    for kind, read in _READERS.items():
        branches = [
            (answers.is_at(choice.pick, n), value)
            for n, value in enumerate(choice.values)
            if value.constant is None and value.kind == kind
        ]
        if branches:
            moves.append(
                (or_(*(when for when, _ in branches)), sql(str(len(constants) + len(moves))))
            )
            found = case((when, _fetched(value)) for when, value in branches)
            computed.append((sql("COALESCE({0}, {1})", found, sql("''" if read else "0")), read))
    return _Output(case(moves, choice.pick), constants, choice.test, computed)


def _fetched(value: Scalar) -> Sql:
    return real(value) if value.kind == "number" else sql("CAST({0} AS TEXT)", value.sql)


def _of_selection(selection: Selection) -> _Output:
    def read(text: str) -> Value:
        return [selection.members[int(n)][1] for n in text.split()]

    listed = [case([(has, sql(f"'{n} '"))]) for n, (has, _) in enumerate(selection.members)]
    text = joined(", ", [sql("''"), *(each for each in listed if each is not NULL)], "CONCAT(%s)")
    index = case([(selection.test.holds, sql("0"))])
    return _Output(index, [], selection.test, [(text, read)])


def _fill(
    into: Outcomes, rows: Rows, indices: NDArray[Any], output: _Output, computed: list[Any]
) -> None:
    others = [Unknown()] * (len(computed) + 1)
    into.put(rows, indices, [*(Unknown() if c is None else c for c in output.constants), *others])
    for k, ((_, read), values) in enumerate(zip(output.computed, computed, strict=True)):
        has = indices == len(output.constants) + k
        if read is None:
            into.put_numbers(rows[has], values[has])
        else:
            texts = values[has].tolist()
            distinct = {text: n for n, text in enumerate(dict.fromkeys(texts))}
            found = np.fromiter(map(distinct.__getitem__, texts), np.int32, len(texts))
            into.put(rows[has], found, [read(text) for text in distinct])


def _date(text: str) -> Value:
    try:
        return Term("date", *date.fromisoformat(text).timetuple()[:3])
    except ValueError:  # a hazard, which Prolog sees to
        return text


_READERS: dict[str, Callable[[str], Value] | None] = {
    "number": None,
    "text": str,
    "mixed": mixed_value,
    "date": _date,
}

"""Each row goes by SQL if that can decide it exactly, and otherwise by Prolog."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import inf
from typing import Literal

import duckdb
import numpy as np
from numpy.typing import NDArray

from mlrules.decisions.by_prolog import PrologRoute, Workers
from mlrules.decisions.by_sql import Budget, SqlRoute
from mlrules.decisions.dataset import Dataset, Rows
from mlrules.decisions.jobs import Decided
from mlrules.decisions.outcomes import Failed, Outcomes
from mlrules.decisions.rulebook import Rulebook
from mlrules.language.theory import Theory
from mlrules.render.progress import progress
from mlrules.sql.answers import Question, Tree
from mlrules.sql.compiler import Compiler
from mlrules.sql.expressions import Unsupported

Route = Literal["auto", "sql", "prolog"]
_Attempt = Callable[[Rows], Rows]
_SLICE = 1 << 20
_FEW_SUBQUERIES = 20
_ROWS_PER_SUBQUERY = 200  # what Prolog decides while DuckDB plans one


class Router:
    """`by_prolog` is the number of rows that the latest questions took to Prolog."""

    def __init__(
        self, theory: Theory, rulebook: Rulebook, dataset: Dataset, route: Route, workers: Workers
    ) -> None:
        self._rulebook, self._dataset, self._route = rulebook, dataset, route
        self._prolog = PrologRoute(theory, dataset, workers)
        self._timeout = workers.limits.timeout or inf
        self.by_prolog = 0

    def answer(
        self, questions: Sequence[Question], wanted: NDArray[np.bool_], has_progress: bool
    ) -> list[Outcomes]:
        """The outcomes of each question, for the `wanted` rows."""
        outcomes = [Outcomes(len(wanted)) for _ in questions]
        attempt = self._attempt(lambda sql: sql.deciding(questions, outcomes))
        for rows, decided in self._rest(attempt, questions, wanted, has_progress):
            for n, into in enumerate(outcomes):
                found = [each if isinstance(each, Failed) else each[n] for each in decided.outcomes]
                into.put(rows, decided.indices, found)
        return outcomes

    def count(
        self, trees: Sequence[Tree], wanted: NDArray[np.bool_], has_progress: bool
    ) -> Counter[int]:
        """How many of the `wanted` rows get each label."""
        counts: Counter[int] = Counter()
        attempt = self._attempt(lambda sql: sql.counting(trees, counts))
        for _, decided in self._rest(attempt, [trees], wanted, has_progress):
            for outcome, rows in zip(decided.outcomes, np.bincount(decided.indices), strict=True):
                if not isinstance(outcome, Failed):
                    counts.update(dict.fromkeys(outcome[0], int(rows)))
        return counts

    @cached_property
    def _sql(self) -> SqlRoute:
        dataset, catalog = self._dataset, self._dataset.catalog()
        rows = sum(table.size for table in (dataset.table, *dataset.imported.values()))
        subqueries = inf if self._route == "sql" else _FEW_SUBQUERIES + rows / _ROWS_PER_SUBQUERY
        compiler = Compiler(self._rulebook.definition, catalog)
        return SqlRoute(compiler, catalog, dataset.table, Budget(self._timeout, subqueries))

    def _attempt(self, prepare: Callable[[SqlRoute], _Attempt]) -> _Attempt | None:
        if self._route == "prolog":
            return None
        try:
            return prepare(self._sql)
        except Unsupported:
            if self._route == "sql":
                raise
        return None

    def _rest(
        self,
        attempt: _Attempt | None,
        questions: Sequence[Question],
        wanted: NDArray[np.bool_],
        has_progress: bool,
    ) -> Iterator[tuple[Rows, Decided]]:
        """Run `attempt` on each slice of the rows, and Prolog on those that it leaves."""
        self.by_prolog = 0
        with progress(int(wanted.sum()), "rows", has_progress) as advance:
            for rows, decided in self._prolog.decide(
                questions, self._left(attempt, wanted, advance)
            ):
                self.by_prolog += len(rows)
                advance(len(rows))
                yield rows, decided

    def _left(
        self, attempt: _Attempt | None, wanted: NDArray[np.bool_], advance: Callable[[int], object]
    ) -> Iterator[Rows]:
        for start in range(0, len(wanted), _SLICE):
            rows = np.flatnonzero(wanted[start : start + _SLICE]) + start
            try:
                left = attempt(rows) if attempt and rows.size else rows
            except duckdb.Error as error:  # it is too deep, too large or too slow
                if self._route == "sql":
                    raise Unsupported(f"DuckDB cannot run the rules: {error!s:.200}") from None
                attempt, left = None, rows
            advance(rows.size - left.size)
            if left.size:
                yield left

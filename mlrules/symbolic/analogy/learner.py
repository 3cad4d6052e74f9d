"""`Analogy`: predicting from the stored cases that are most alike in structure."""

import os
from collections import Counter, abc
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from numbers import Real
from typing import Any, Self

from mlrules.language.errors import InputError
from mlrules.language.statements import Example
from mlrules.language.terms import Term, Value, indicator
from mlrules.language.theory import Theory
from mlrules.learner import Learner, labels_for
from mlrules.symbolic.analogy.library import CaseLibrary, check_search, of_facts, situations
from mlrules.symbolic.analogy.mapping import TIMEOUT, Inference, Mapping
from mlrules.symbolic.analogy.situations import Situation, situation

_BANDS = 8  # into which a column of numbers is cut

Columns = list[tuple[str, list[Any]]]
"""The columns of a table, each with the values at which it is cut, if it is ordered."""


class Analogy(Learner):
    """A case gets the label of the nearest stored case, or the vote of its `neighbors`, weighted
    by their scores. Without labels, it gets the conjectures that they suggest.

    `X` is cases, as a `CaseLibrary` takes them, or a table. The other settings are the library's.
    """

    library_: CaseLibrary
    labels_: list[Any] | None
    columns_: Columns | None
    from_examples_: bool

    def __init__(
        self,
        vocabulary: Any = None,
        neighbors: int = 1,
        by: str = "normalized",
        shortlist: int | None = None,
        timeout: float | None = TIMEOUT,
    ) -> None:
        self.vocabulary = vocabulary
        self.neighbors = neighbors
        self.by = by
        self.shortlist = shortlist
        self.timeout = timeout

    def fit(self, X: Any, y: Any = None) -> Self:
        """Store the cases. Without `y`, their `@positive` and `@negative` examples are labels."""
        check_search("neighbors", self.neighbors, self.by, self.shortlist, self.timeout)
        table = _table(X) if _is_table(X) else None
        columns = None if table is None else [(n, _cuts(cells)) for n, cells in table.items()]
        cases = situations(X) if table is None else _rows(table, columns or [], 0)
        if not cases:
            raise InputError("there are no cases to learn from")
        from_examples = y is None and any(map(_examples, cases))
        cases, labels = _labelled(cases, y, from_examples)
        self.library_ = CaseLibrary(cases, self.vocabulary)
        self.labels_, self.columns_, self.from_examples_ = labels, columns, from_examples
        return self

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Store more cases. A table's numbers keep the bands of the first fit."""
        if not self._results():
            return self.fit(X, y)
        cases = self._cases(X, len(self.library_))
        cases, labels = _labelled(cases, y, self.from_examples_)
        if (labels is None) != (self.labels_ is None):
            kind = "no labels" if self.labels_ is None else "labels"
            raise InputError(f"the earlier cases have {kind}", "give y for all cases, or for none")
        self.library_.add(cases)
        self.labels_ = None if labels is None else [*(self.labels_ or ()), *labels]
        return self

    def predict(self, X: Any) -> list[Any]:
        """A label for each case, or for each of its examples if the labels came from examples.
        A case that is like no other gets the commonest. Without labels, a list of conjectures.
        """
        answer = self._conjectures if self.labels_ is None else self._label
        return [answer(self._nearest(probe)) for probe in self._probes(self._cases(X))]

    def score(self, X: Any, y: Any = None) -> float:
        if self.labels_ is None:
            raise InputError("conjectures have no score", "fit with labels")
        if y is None and self.from_examples_:
            y = _labelled(self._cases(X), None, True)[1]
        return super().score(X, y)

    def explain(self, case: Any) -> Mapping | None:
        """The mapping from the nearest case that has the predicted label, if any is like `case`."""
        if self.columns_ is None:
            cases = [situation(case)]
        else:
            cases = self._cases(case if _is_table(case) else [case])
        if len(probes := self._probes(cases)) != 1:
            raise InputError(f"explain takes one case, row or example, not {len(probes)}")
        nearest, labels = self._nearest(probes[0]), self.labels_
        label = labels and self._label(nearest)
        return next((m for n, m in nearest.items() if not labels or labels[n] == label), None)

    def _cases(self, X: Any, before: int = 0) -> list[Situation]:
        if _is_table(X) != (self.columns_ is not None):
            kind = "cases" if self.columns_ is None else "a table"
            raise InputError(f"this learner was fitted on {kind}, so X must be too")
        if self.columns_ is None:
            return situations(X, before)
        table, known = _table(X), dict(self.columns_)
        if known.keys().isdisjoint(table):
            raise InputError(f"the table has none of the columns {', '.join(known):.200}")
        return _rows(table, self.columns_, before)

    def _probes(self, cases: list[Situation]) -> list[Situation]:
        if not self.from_examples_:
            return cases
        return [p for case in cases for p in [_asking(case, e) for e in _examples(case)] or [case]]

    def _nearest(self, probe: Situation) -> dict[int, Mapping]:
        return self.library_.nearest(probe, self.neighbors, self.by, self.shortlist, self.timeout)

    def _label(self, nearest: dict[int, Mapping]) -> Any:
        labels = self.labels_ or []
        votes: dict[Any, float] = {}
        for number, mapping in nearest.items():
            votes[labels[number]] = votes.get(labels[number], 0) + getattr(mapping, self.by)
        return Counter(votes or labels).most_common(1)[0][0]

    def _conjectures(self, nearest: dict[int, Mapping]) -> list[Inference]:
        drawn = (m.inferences if self.columns_ is None else _cells(m) for m in nearest.values())
        return [*dict.fromkeys(inference for inferences in drawn for inference in inferences)]


def _labelled(
    cases: list[Situation], y: Any, from_examples: bool
) -> tuple[list[Situation], list[Any] | None]:
    if y is None and from_examples:
        stated = [(case, example) for case in cases for example in _examples(case)]
        return [_asking(*each) for each in stated], [example.positive for _, example in stated]
    if y is None:
        return cases, None
    labels = [
        each.tolist() if hasattr(each, "tolist") else each for each in labels_for(len(cases), y)
    ]
    if not all(isinstance(each, str | Real | Term) and each == each for each in labels):
        raise InputError("y must hold one label for each case, and none may be missing")
    return cases, labels


def _examples(case: Situation) -> list[Example]:
    targets = case.theory.targets
    stated = (e for e in case.theory.examples if e.case or not case.theory.cases)
    return [e for e in stated if not targets or indicator(e.goal) in targets]


def _asking(case: Situation, example: Example) -> Situation:
    """The case without its answers, and with the question, so that the mapping aligns that too."""
    answers = {form for e in _examples(case) for form in (e.goal, Term("not", e.goal))}
    facts = (fact for fact in case.facts if isinstance(fact, list) or fact not in answers)
    return replace(case, facts=(*facts, Term("asked", example.goal)), theory=Theory())


def _is_table(X: Any) -> bool:
    """True for a table's file, a frame, records, and rows or columns of plain values."""
    if isinstance(X, str | os.PathLike):
        from mlrules.tables.table import TABLE_SUFFIXES

        return os.fspath(X).lower().endswith(tuple(TABLE_SUFFIXES))
    if isinstance(X, abc.Mapping | list | tuple):
        return any(map(_holds_cells, X.values() if isinstance(X, abc.Mapping) else X))
    return hasattr(X, "columns") or getattr(X, "ndim", 0) == 2


def _holds_cells(line: Any) -> bool:
    if isinstance(line, abc.Mapping) or getattr(line, "ndim", 0) == 1:
        return True
    if not (isinstance(line, list | tuple) and line):
        return False
    return not any(isinstance(v, Term) or (isinstance(v, str) and "(" in v) for v in line)


def _table(X: Any) -> dict[str, tuple[Any, ...]]:
    """The cells of each column but the key."""
    from mlrules.tables.table import read_table

    if isinstance(X, list | tuple) and not isinstance(X[0], abc.Mapping):
        if not all(hasattr(row, "__len__") and len(row) == len(X[0]) for row in X):
            raise InputError("the rows of X must all be of one length")
        X = {f"x{n}": column for n, column in enumerate(zip(*X, strict=True), 1)}
    table = read_table(X)
    fields = {n: field for n, field in table.fields.items() if field.header != table.key.header}
    return dict(zip(fields, zip(*table.cells(fields.values()), strict=True), strict=False))


def _cuts(cells: tuple[Any, ...]) -> list[Any]:
    """The quantiles of a column of numbers or dates that has more than two values."""
    known = [_position(cell) for cell in cells if cell is not None]
    if None in known or len(set(known)) < 3:
        return []
    known.sort()
    return sorted({known[len(known) * n // _BANDS] for n in range(1, _BANDS)} - {known[0]})


def _position(cell: Any) -> Any:
    return cell.isoformat() if isinstance(cell, date) else cell if isinstance(cell, Real) else None


def _rows(table: dict[str, tuple[Any, ...]], columns: Columns, before: int) -> list[Situation]:
    present = [column for column in columns if column[0] in table]
    rows = zip(*(table[name] for name, _ in present), strict=True)
    return [of_facts(f"row{n}", _facts(row, present)) for n, row in enumerate(rows, before + 1)]


def _facts(row: tuple[Any, ...], columns: Columns) -> Iterator[Value]:
    """Values go in the names of attributes, since any entity may match any other. A number also
    has its side of each cut, so that near numbers share more.
    """
    for cell, (name, cuts) in zip(row, columns, strict=True):
        if cell is not None:
            yield Term(f"{name} = {cell}", "row")
        place = _position(cell)
        for cut in cuts if place is not None else ():
            if isinstance(place, str) == isinstance(cut, str):
                yield Term(f"{name} {'<' if place < cut else '>='} {cut}", "row")


def _cells(mapping: Mapping) -> list[Inference]:
    """The conjectures that give a value to a cell which the target leaves empty."""
    filled = {fact.name.split()[0] for fact in mapping.target.facts}
    parts = ((each, each.name.split()) for each in mapping.inferences)
    return [each for each, (column, sign, *_) in parts if sign == "=" and column not in filled]

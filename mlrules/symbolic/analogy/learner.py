"""`Analogy`: predicting from the stored cases that are most alike in structure."""

from collections import Counter, abc
from dataclasses import replace
from numbers import Real
from typing import Any, Self

from mlrules.language.errors import InputError, suggest
from mlrules.language.statements import Example
from mlrules.language.terms import Term, indicator
from mlrules.language.theory import Theory
from mlrules.learner import Learner, labels_for
from mlrules.symbolic.analogy.library import CaseLibrary, check_search, situations
from mlrules.symbolic.analogy.mapping import TIMEOUT, Inference, Mapping
from mlrules.symbolic.analogy.situations import Situation, situation
from mlrules.symbolic.analogy.tabular import (
    Columns,
    columns_of,
    cuts_of,
    filled_cells,
    is_table,
    row_cases,
)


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
        """Store the cases. Without `y`, their `@positive` and `@negative` examples are labels.
        If `y` is a dict, its keys are the names of the cases.
        """
        check_search("neighbors", self.neighbors, self.by, self.shortlist, self.timeout)
        table = columns_of(X) if is_table(X) else None
        columns = None if table is None else [(n, cuts_of(cells)) for n, cells in table.items()]
        cases = situations(X) if table is None else row_cases(table, columns or [], 0)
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
        elif isinstance(y, abc.Mapping):
            y = _in_order(self._cases(X), y)
        return super().score(X, y)

    def explain(self, case: Any) -> Mapping | None:
        """The mapping from the nearest case that has the predicted label, if any is like `case`."""
        if self.columns_ is None:
            cases = [situation(case)]
        else:
            cases = self._cases(case if is_table(case) else [case])
        if len(probes := self._probes(cases)) != 1:
            raise InputError(f"explain takes one case, row or example, not {len(probes)}")
        nearest, labels = self._nearest(probes[0]), self.labels_
        label = labels and self._label(nearest)
        return next((m for n, m in nearest.items() if not labels or labels[n] == label), None)

    def _cases(self, X: Any, before: int = 0) -> list[Situation]:
        if is_table(X) != (self.columns_ is not None):
            kind = "cases" if self.columns_ is None else "a table"
            raise InputError(f"this learner was fitted on {kind}, so X must be too")
        if self.columns_ is None:
            return situations(X, before)
        table, known = columns_of(X), dict(self.columns_)
        if known.keys().isdisjoint(table):
            raise InputError(f"the table has none of the columns {', '.join(known):.200}")
        return row_cases(table, self.columns_, before)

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
        drawn = (
            m.inferences if self.columns_ is None else filled_cells(m) for m in nearest.values()
        )
        return [*dict.fromkeys(inference for inferences in drawn for inference in inferences)]


def _labelled(
    cases: list[Situation], y: Any, from_examples: bool
) -> tuple[list[Situation], list[Any] | None]:
    if y is None and from_examples:
        stated = [(case, example) for case in cases for example in _examples(case)]
        return [_asking(*each) for each in stated], [example.positive for _, example in stated]
    if y is None:
        return cases, None
    y = _in_order(cases, y) if isinstance(y, abc.Mapping) else y
    labels = [
        each.tolist() if hasattr(each, "tolist") else each for each in labels_for(len(cases), y)
    ]
    if not all(isinstance(each, str | Real | Term) and each == each for each in labels):
        raise InputError("y must hold one label for each case, and none may be missing")
    return cases, labels


def _in_order(cases: list[Situation], y: abc.Mapping[Any, Any]) -> list[Any]:
    """The label that `y` has under the name of each case."""
    labels = {str(name): label for name, label in y.items()}
    for case in cases:
        if case.name not in labels:
            spare = labels.keys() - {each.name for each in cases}
            raise InputError(f"y has no label for {case.name}", suggest(case.name, spare))
    return [labels[case.name] for case in cases]


def _examples(case: Situation) -> list[Example]:
    targets = case.theory.targets
    stated = (e for e in case.theory.examples if e.case or not case.theory.cases)
    return [e for e in stated if not targets or indicator(e.goal) in targets]


def _asking(case: Situation, example: Example) -> Situation:
    """The case without its answers, and with the question, so that the mapping aligns that too."""
    answers = {form for e in _examples(case) for form in (e.goal, Term("not", e.goal))}
    facts = (fact for fact in case.facts if isinstance(fact, list) or fact not in answers)
    return replace(case, facts=(*facts, Term("asked", example.goal)), theory=Theory())

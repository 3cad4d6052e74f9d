"""Rules for any trained classifier, learned from its answers to real and made-up rows."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Indices
from mlrules.fitting.columns import is_table, read_columns, unnamed_cells
from mlrules.fitting.labels import are_continuous, as_array, as_labels
from mlrules.hybrid.blending import blends
from mlrules.language.errors import InputError
from mlrules.language.theory import Theory
from mlrules.statistical.classifier import RuleClassifier
from mlrules.statistical.conditions import TableRule
from mlrules.statistical.rule_lists.learner import RuleList
from mlrules.statistical.rule_text import decision_list
from mlrules.statistical.sample import Sample, as_named, read_sample, usable_name
from mlrules.tables.names import letters, predicate_name

_LEAST_ROWS, _MOST_CELLS = 8, 2_000_000


@dataclass(frozen=True)
class Extraction:
    """`fidelity` is the share of `tested` rows, which shaped no rule, where `rules` and the
    classifier agree. Each rule cites the given rows that it decides, and its agreement on those.
    """

    rules: Theory
    fidelity: float
    tested: int

    def __str__(self) -> str:
        size, tested = f"{len(self.rules.clauses):,} rules", f"{self.tested:,} held-out rows"
        return f"{size}, which agree with the model on {self.fidelity:.1%} of {tested}"


def extract_rules(
    classifier: Any,
    X: Any,
    *,
    learner: RuleClassifier | None = None,
    queries: int = 10_000,
    random_state: int | None = 0,
) -> Extraction:
    """Rules that imitate the `predict` of a trained `classifier` on rows like those of `X`.

    It is also asked about up to so many `queries`: rows of `X` that borrow some cells from others.
    That fills the gaps between the rows, and parts the columns that it reads from their correlates.
    """
    if not hasattr(classifier, "predict"):
        raise InputError(f"a {type(classifier).__name__} cannot predict", "give a trained model")
    if type(queries) is not int or queries < 1:
        raise InputError(f"queries must be a positive whole number, not {queries!r}")
    sample = _sample_for(classifier, X)
    generator = np.random.default_rng(random_state)
    tested, taught = np.split(generator.permutation(sample.size), [sample.size // 4])
    answers = _answers(classifier, X, sample.size)
    count = min(queries, _MOST_CELLS // len(sample.names))
    bases, mixed = blends(taught, len(sample.names), count, generator)
    origins = dict(zip(sample.names, mixed, strict=True))
    made_up = _answers(classifier, _mixture(_by_column(X), origins, bases), count)
    lessons = replace(
        sample,
        columns={n: c.take(np.append(taught, origins[n])) for n, c in sample.columns.items()},
        size=len(taught) + count,
        y=np.append(answers[taught], made_up),
    )
    rules, imitated = _imitate(copy(learner or RuleList()), lessons, replace(sample, y=answers))
    return Extraction(rules, float(np.mean(imitated[tested] == answers[tested])), len(tested))


def _sample_for(classifier: Any, X: Any) -> Sample:
    """With numbers that only name the rows, since a model may read those too, and without the
    column of labels, if the classifier knows its name.
    """
    sample, target = read_sample(X, keep_counters=True), getattr(classifier, "target_", None)
    if sample.size < _LEAST_ROWS:
        raise InputError(f"X has {sample.size} rows", f"give at least {_LEAST_ROWS}")
    if sample.left_out:
        every = {usable_name(n): c for n, c in read_columns(as_named(X, None), None).items()}
        numbers = {n: every[n] for n in sample.left_out if every[n].kind == "number"}
        sample = replace(sample, columns=sample.columns | numbers)
    if not isinstance(target, str):
        return sample
    columns = {n: column for n, column in sample.columns.items() if letters(n) != letters(target)}
    return replace(sample, columns=columns, target=usable_name(predicate_name(target)))


def _answers(classifier: Any, X: Any, count: int) -> NDArray[Any]:
    answers = as_array(count, classifier.predict(X))
    if are_continuous(answers):
        raise InputError("the model predicts numbers, not classes", "see LawDiscovery")
    return as_labels(answers)


def _by_column(X: Any) -> Any:
    """A frame, an array or records as they are, for a foreign model; else arrays of cells."""
    if type(X).__name__ == "DataFrame":
        return X
    if not is_table(X):
        return unnamed_cells(X, None)
    if isinstance(X, list):
        return X
    columns = read_columns(X, None)
    return {n: np.array(c.cells(), object) for n, c in columns.items()}


def _mixture(table: Any, origins: dict[str, Indices], bases: Indices) -> Any:
    """A table of the same kind, in which each column has the cells of its own `origins`."""
    if isinstance(table, np.ndarray):
        return np.take_along_axis(table, np.transpose([*origins.values()]), axis=0)

    @cache
    def rows_for(header: object) -> Indices:
        return origins.get(usable_name(predicate_name(str(header))), bases)

    if isinstance(table, list):
        headers = {header: None for record in table for header in record}
        return [{h: table[rows_for(h)[i]].get(h) for h in headers} for i in range(len(bases))]
    columns = {}
    for header in table if isinstance(table, dict) else table.columns:
        rows, cells = rows_for(header), table[header]
        is_pandas = hasattr(cells, "iloc")
        columns[header] = cells.iloc[rows].reset_index(drop=True) if is_pandas else cells[rows]
    return type(table)(columns)


def _imitate(learner: RuleClassifier, lessons: Sample, real: Sample) -> tuple[Theory, NDArray[Any]]:
    """The rules, which cite the `real` rows, and their labels for those."""
    labels = np.unique(np.asarray(lessons.y))
    if len(labels) == 1:
        only = TableRule((), labels[0], real.size, int(np.sum(real.y == labels[0])))
        return decision_list(real.target, [only]), np.repeat(labels, real.size)
    learner.decision_list_ = learner.fit(lessons).recounted(real)
    return learner.rules_, learner.predict(real)

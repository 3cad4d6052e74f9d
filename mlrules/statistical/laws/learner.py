"""`LawDiscovery`: equations from measurements, in the manner of BACON."""

from collections.abc import Iterator
from dataclasses import replace
from math import log
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.fitting.estimator import Estimator
from mlrules.fitting.labels import as_array, as_labels
from mlrules.fitting.settings import SEED, SHARE, between, one_of
from mlrules.language.errors import InputError, LimitError
from mlrules.language.explanations import Explanation
from mlrules.language.needs import Need
from mlrules.language.terms import Var
from mlrules.language.theory import Theory
from mlrules.statistical.explaining import as_table, explain_row
from mlrules.statistical.laws.fitting import Form, Measurements, fit, rounded, single_term
from mlrules.statistical.laws.law import Law
from mlrules.statistical.laws.rules import theory_of
from mlrules.statistical.laws.search import best_equation
from mlrules.statistical.sample import Sample, read_rows, read_sample
from mlrules.tables.names import require_column

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from mlrules.render.figures import Destination

MAX_COLUMNS, MAX_COLUMNS_WITHOUT_TARGET, MAX_CATEGORIES = 500, 60, 30
_LEAST_ROWS, _SEARCH_ROWS, _FITTING_ROWS, _MOST_GROUPS = 4, 200, 50_000, 10


class LawDiscovery(Estimator):
    """The simplest equation for `y` or, without it, for each column that others determine.

    A law has at most `max_terms` terms, and explains `min_fit` of its target's spread, outliers
    apart. Noise gives one with a chance of about `significance` or less.
    """

    SCORE = "R²"
    _ALLOWED = {  # noqa: RUF012
        "max_terms": one_of(*range(1, 11)),
        "min_fit": SHARE,
        "significance": between(0, 1),
        "random_state": SEED,
    }

    laws_: list[Law]
    target_: str | None
    mean_: float
    columns_: tuple[str, ...]
    left_out_: tuple[str, ...]
    n_features_in_: int
    n_rows_: int

    def __init__(
        self,
        max_terms: int = 6,
        *,
        min_fit: float = 0.9,
        significance: float = 0.01,
        random_state: int | None = 0,
    ) -> None:
        self.max_terms = max_terms
        self.min_fit = min_fit
        self.significance = significance
        self.random_state = random_state

    def _fit(self, X: Any, y: Any) -> None:
        sample = read_sample(X, y, keep_counters=True)
        numbers = _numbers(sample)
        _check_size(sample, len(numbers))
        self.columns_, self.n_features_in_ = sample.names, len(sample.names)
        self.n_rows_, self.left_out_ = sample.size, sample.left_out
        with np.errstate(all="ignore"):
            if sample.y is None:
                self.laws_ = [*self._invariants(sample, numbers)]
                self.target_ = self.laws_[0].target if self.laws_ else None
                self.mean_ = float(np.nanmean(numbers[self.target_])) if self.target_ else np.nan
            else:
                values = _quantities(sample)
                self.laws_ = self._laws(sample, sample.target, values, numbers, 1)
                self.target_, self.mean_ = sample.target, float(values.mean())

    def _invariants(self, sample: Sample, numbers: dict[str, Floats]) -> Iterator[Law]:
        """From the last column back. None is both a target and an input, so no law repeats."""
        targets: set[str] = set()
        inputs: set[str] = set()
        for name in reversed(numbers):
            if name not in inputs:
                others = {k: v for k, v in numbers.items() if k != name and k not in targets}
                for law in self._laws(sample, name, numbers[name], others, len(numbers)):
                    targets.add(name)
                    inputs.update(law.columns)
                    yield law

    def _laws(
        self, sample: Sample, target: str, y: Floats, numbers: dict[str, Floats], searches: int
    ) -> list[Law]:
        """One law, one for each category, or none."""
        rows = self._generator().permutation(np.flatnonzero(np.isfinite(y)))[:_FITTING_ROWS]
        everything = Measurements(y, numbers, _groups(sample))
        some = everything.take(rows[:_SEARCH_ROWS])
        some = replace(some, numbers={k: v for k, v in some.numbers.items() if _varies(v)})
        if len(rows) < _LEAST_ROWS or not some.numbers or not _varies(some.y):
            return []
        best = best_equation(some, self.max_terms)
        needed = log(searches / self.significance)
        if best is None or best.evidence < needed or best.strength < self.min_fit:
            return []
        return [*_finished(best.form, everything.take(rows), target, sample)]

    @property
    def rules_(self) -> Theory:
        return theory_of(self.laws_)

    @property
    def equation_(self) -> str | None:
        """The laws as formulas, one to a line, or None if there is none."""
        return "\n".join(map(str, self.laws_)) or None

    @property
    def report_(self) -> str:
        from mlrules.render.laws import report_text

        return report_text(self.laws_, self.target_, self.n_rows_)

    def _laws_of(self, target: str | None) -> list[Law]:
        return [law for law in self.laws_ if law.target == target]

    def _read(self, X: Any, y: Any = None, target: str | None = None) -> Sample:
        laws = self._laws_of(target or self.target_)
        needs = {name: Need("number") for law in laws for name in law.columns}
        if cases := [law.case for law in laws if law.case]:
            needs[cases[0][0]] = Need("text", tuple(value for _, value in cases))
        return read_rows(X, needs, self.columns_, y)

    def _values(self, rows: Sample, target: str | None = None) -> Floats:
        values, numbers = np.full(rows.size, np.nan if self.laws_ else self.mean_), _numbers(rows)
        for law in self._laws_of(target or self.target_):
            values = np.where(_in_case(law, rows), law.of(numbers, rows.size), values)
        return values

    def predict(self, X: Any) -> Floats:
        """`target_` by its law, with NaN where that gives no value. With no law, its mean."""
        return self._values(self._read(X))

    def predict_column(self, X: Any, column: str) -> Floats:
        """The same for any column that has a law."""
        targets = [*{law.target: None for law in self.laws_}]
        target = targets[require_column(str(column), targets, "what has a law")]
        return self._values(self._read(X, target=target), target)

    def _compared(self, X: Any, y: Any) -> tuple[Floats, Floats]:
        """The measured and the predicted values. By default, `X` holds the target."""
        if y is None and not (isinstance(X, Sample) and X.y is not None):
            y = self.target_
        if isinstance(y, str) and y in self.columns_:
            actual = _numbers(read_rows(X, {y: Need("number")}, self.columns_))[y]
            return actual[np.isfinite(actual)], self.predict(X)[np.isfinite(actual)]
        rows = self._read(X, y)
        return _quantities(rows), self._values(rows)

    def score(self, X: Any, y: Any = None) -> float:
        """R². A row that the law gives no value counts as if it gave the mean."""
        actual, predicted = self._compared(X, y)
        unit = np.abs(actual).max(initial=0) or 1
        error = np.mean(((actual - np.nan_to_num(predicted, nan=self.mean_)) / unit) ** 2)
        spread = np.var(actual / unit)
        return float(1 - (error / spread if spread else np.sign(error)))

    def explain(self, row: Any) -> Explanation:
        """The calculation for one row, which is a dict, a series, a sequence or a table."""
        if not self.laws_:
            raise InputError("no law was found, so there is no calculation to explain")
        cells, value = self._read(as_table(row)), Var("Value")
        return explain_row(self.rules_, cells, self.laws_[0].target, value)

    def plot(self, X: Any, y: Any = None, *, path: "Destination" = None) -> "Figure":
        """The measurements against the law's values, and the errors that are left."""
        from mlrules.render.laws import plot_law

        return plot_law(self._laws_of(self.target_), *self._compared(X, y), path)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "regressor", None
        tags.regressor_tags, tags.target_tags.required = RegressorTags(poor_score=True), False
        return tags


def _numbers(sample: Sample) -> dict[str, Floats]:
    columns = sample.columns.items()
    return {name: np.asarray(c.numbers, np.float64) for name, c in columns if c.kind == "number"}


def _groups(sample: Sample) -> dict[str, NDArray[np.int32]]:
    """The text columns with the fewest categories, which may each have a constant of their own."""
    most = min(MAX_CATEGORIES, sample.size / 2)
    sizes = {name: len(c.values) for name, c in sample.columns.items() if 1 < len(c.values) <= most}
    fewest = sorted(sizes, key=sizes.__getitem__)[:_MOST_GROUPS]
    return {name: sample.columns[name].codes for name in fewest}


def _quantities(sample: Sample) -> Floats:
    y = as_labels(as_array(sample.size, sample.y))
    try:
        values = y.astype(np.float64)
    except (TypeError, ValueError):
        values = np.array([np.nan])
    if not np.isfinite(values).all():
        hint = "DecisionTree and RuleList learn classes"
        raise InputError(f"a law gives a number, but not all of {sample.target} are numbers", hint)
    return values


def _varies(cells: Floats) -> bool:
    return len(np.unique(cells[np.isfinite(cells)])) > 1


def _check_size(sample: Sample, columns: int) -> None:
    if sample.size < _LEAST_ROWS:
        found = f"{sample.size} sample{'s' * (sample.size != 1)}"
        raise InputError(f"a law takes at least {_LEAST_ROWS} rows, but the table has {found}")
    if columns + (sample.y is not None) < 2:
        raise InputError("a law takes at least two columns of numbers, its target included")
    if columns > (most := MAX_COLUMNS_WITHOUT_TARGET if sample.y is None else MAX_COLUMNS):
        hint = "leave some out" + ", or name a target" * (sample.y is None)
        raise LimitError(f"the table has {columns:,} columns of numbers, over {most}", hint)


def _in_case(law: Law, rows: Sample) -> NDArray[np.bool_]:
    if law.case is None:
        return np.ones(rows.size, bool)
    column = rows.columns[law.case[0]]
    return np.array([*(each == law.case[1] for each in column.values), False])[column.codes]


def _finished(form: Form, data: Measurements, target: str, sample: Sample) -> Iterator[Law]:
    """With constants from all of `data`, rounded, and the error of each row when left out."""
    fitted = fit(single_term(form.terms[0], data, form.group) if form.group else form, data)
    form, errors = rounded(fitted), np.abs(fitted.errors / data.y[fitted.rows])
    constants = form.constants.tolist()
    if form.group:
        codes, values = data.groups[form.group][fitted.rows], sample.columns[form.group].values
        cases = [
            (Law(target, (constant,), form.terms, case=(form.group, value)), errors[codes == code])
            for code, (constant, value) in enumerate(zip(constants, values, strict=False))
        ]
    else:
        pairs = zip(constants, form.terms, strict=True)
        numbers, terms = zip(*sorted(pairs, key=lambda p: (not p[1], p[0] < 0)), strict=True)
        cases = [(Law(target, numbers, terms, form.power), errors)]
    for law, errors in cases:
        if np.isfinite(errors).sum() > 1:
            yield replace(
                law, error=float(np.median(errors[np.isfinite(errors)])), rows=len(errors)
            )

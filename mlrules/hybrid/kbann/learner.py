"""`KBANN`: a theory becomes a network, is trained on a table, and is read back as rules."""

from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from mlrules.engine.engine import Engine
from mlrules.fitting import settings as may
from mlrules.fitting.arrays import Floats
from mlrules.fitting.column import Column, Columns
from mlrules.fitting.estimator import Estimator
from mlrules.fitting.labels import as_array, as_labels, classes
from mlrules.hybrid.kbann import task
from mlrules.hybrid.kbann.cells import candidates, derive
from mlrules.hybrid.kbann.circuit import Circuit, Gate
from mlrules.hybrid.kbann.extraction import extracted
from mlrules.hybrid.kbann.network import RuleNetwork
from mlrules.hybrid.kbann.training import READINGS, Trainer, reading_for
from mlrules.hybrid.kbann.translation import ROW, Translation
from mlrules.hybrid.kbann.writing import Writer
from mlrules.language.errors import InputError
from mlrules.language.explanations import Explanation
from mlrules.language.needs import Need, Needs
from mlrules.language.statements import Clause, Declaration
from mlrules.language.terms import Term, Value, Var
from mlrules.language.theory import Theory
from mlrules.statistical.explaining import KEY, as_table
from mlrules.statistical.rule_lists.theory import decided
from mlrules.statistical.rule_text import constant
from mlrules.statistical.sample import Sample, read_rows, read_sample
from mlrules.statistical.validation import Validation, cross_validate

KEPT_ROWS = 5000


class KBANN(Estimator):
    """A knowledge-based neural network. docs/kbann.md describes each setting.

    Rules are extracted when they are first asked for, from `kept_`: some of the training rows.
    """

    classes_: NDArray[Any]
    conclusions_: list[Value]
    target_: str
    prior_: Theory
    concepts_: list[Term]
    candidates_: list[tuple[Any, ...]]
    weights_: Floats
    thresholds_: list[float]
    loss_curve_: list[float]
    reading_: str
    kept_: dict[str, tuple[Any, ...]]
    columns_: tuple[str, ...]
    n_features_in_: int

    _ALLOWED: ClassVar = {
        "theory": may.Allowed(
            "a Theory, as mlrules.load gives", lambda value: isinstance(value, Theory | None)
        ),
        "epochs": may.either(may.COUNT, may.one_of(0)),
        "learning_rate": may.POSITIVE,
        "trust": may.NOT_NEGATIVE,
        "reading": may.one_of("auto", *READINGS),
        "random_state": may.SEED,
    }

    def __init__(
        self,
        theory: Theory | None = None,
        *,
        epochs: int = 60,
        learning_rate: float = 0.05,
        trust: float = 1.0,
        reading: str = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.theory = theory
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.trust = trust
        self.reading = reading
        self.random_state = random_state

    def _fit(self, X: Any, y: Any) -> None:
        sample = read_sample(X, y, keep_counters=True)
        self.columns_, self.n_features_in_ = sample.names, len(sample.names)
        labels = self._adopt(self.theory or Theory(), sample)
        needs = self._needs()
        own = read_rows(X, needs, sample.names, y).columns if needs else {}
        columns = sample.columns | {name: own[name] for name in needs}
        generator = self._generator()
        kept = np.sort(generator.permutation(sample.size)[:KEPT_ROWS])
        self.kept_ = {name: _stored(column.take(kept)) for name, column in columns.items()}
        translation, outputs = self._translated()
        columns |= derive(self.prior_, translation.derived, columns)
        self.candidates_ = [*candidates(columns, translation.derived)]
        circuit, units = (
            Circuit(translation.gates, outputs, self.candidates_),
            self._units()[labels],
        )
        is_auto = self.reading == "auto"
        self.reading_ = reading_for(circuit, columns, units) if is_auto else self.reading
        settings = self.epochs, self.learning_rate, self.trust, READINGS[self.reading_]
        train = Trainer(*settings, generator, self._epochs)
        targets = np.eye(len(self.classes_))[units]
        self.weights_, self.thresholds_, self.loss_curve_ = train(circuit, columns, targets)

    def _adopt(self, theory: Theory, sample: Sample) -> NDArray[np.intp]:
        """Settle the target and its classes. Gives each row's index among them."""
        given, labels = classes(as_array(sample.size, sample.y))
        target = task.target_of(theory, sample.target)
        theory = task.checked(theory, target, sample.names)
        self.target_ = target[0]
        self.classes_, self.conclusions_ = task.conclusions(theory, target, given)
        labels = self.classes_.searchsorted(given.astype(self.classes_.dtype))[labels]
        commonest = np.argsort(-np.bincount(labels, minlength=len(self.classes_)), kind="stable")
        heads = [self._goal(index) for index in commonest if target[1] == 2]
        self.concepts_ = task.concepts_of(theory, target, sample.names)
        self.prior_ = task.completed(theory, self.concepts_, heads)
        return labels

    @property
    def _is_truth(self) -> bool:
        return isinstance(self.conclusions_[0], bool)

    @property
    def _kinds(self) -> dict[str, str]:
        return {name: kind for name, (kind, _, _) in self.kept_.items()}

    def _goal(self, index: int) -> Term:
        return Term(self.target_, ROW, *([] if self._is_truth else [self.conclusions_[index]]))

    def _units(self) -> NDArray[np.intp]:
        """The network's output for each class."""
        return np.array(self.conclusions_ if self._is_truth else range(len(self.classes_)), np.intp)

    def _needs(self) -> dict[str, Need]:
        """How the theory reads its columns."""
        return task.needs_of(self.prior_, self.concepts_, self.columns_)

    def _translated(self) -> tuple[Translation, list[Gate]]:
        """With the gates of the classes."""
        translation = Translation(self.prior_, self._kinds)
        for concept in self.concepts_:
            if translation.is_concept(concept):
                translation.concept(concept)
        goals = map(self._goal, range(1 if self._is_truth else len(self.classes_)))
        return translation, [*map(translation.concept, goals)]

    @property
    def network_(self) -> RuleNetwork:
        translation, outputs = self._translated()
        circuit = Circuit(translation.gates, outputs, self.candidates_)
        return RuleNetwork(circuit, translation.derived, self.weights_, self.thresholds_)

    def _read(self, X: Any, y: Any = None) -> Sample:
        needs = {name: Need(kind, values) for name, (kind, _, values) in self.kept_.items()}
        for name, need in self._needs().items():
            kind = needs[name].kind if need.kind == "any" else need.kind
            known = () if kind == "boolean" else needs[name].keywords
            needs[name] = replace(need, kind=kind, keywords=(*need.keywords, *known))
        return read_rows(X, needs, self.columns_, y, self.classes_)

    def _shares(self, columns: Columns) -> Floats:
        network = self.network_
        columns = columns | derive(self.prior_, network.derived, columns)
        return network.shares(network.truths(columns))[:, self._units()]

    def predict_proba(self, X: Any) -> Floats:
        return self._shares(self._read(X).columns)

    def predict(self, X: Any) -> NDArray[Any]:
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])

    def score(self, X: Any, y: Any = None) -> float:
        rows = self._read(X, y)
        predictions = self.classes_[self._shares(rows.columns).argmax(axis=1)]
        return float(np.mean(predictions == as_labels(as_array(rows.size, rows.y))))

    def validate(self, X: Any, y: Any = None) -> Validation:
        """The accuracy of these settings on rows that they did not learn from."""
        return cross_validate(self, read_sample(X, y, keep_counters=True))

    def _kept(self) -> Columns:
        return {name: _restored(*stored) for name, stored in self.kept_.items()}

    @cached_property
    def rules_(self) -> Theory:
        """The theory, refined to say what the network does."""
        network, columns = self.network_, self._kept()
        columns |= derive(self.prior_, network.derived, columns)
        refinement = extracted(network, columns, self._generator())
        return Writer(network, refinement, self._kinds).theory(self.prior_)

    @property
    def theory_(self) -> Theory:
        return self.rules_

    @cached_property
    def fidelity_(self) -> float:
        """`fidelity` on the training rows."""
        return self._fidelity(self._kept())

    def fidelity(self, X: Any) -> float:
        """The share of rows to which `decide` with `rules_` gives the network's class."""
        return self._fidelity(self._read(X).columns)

    def _fidelity(self, columns: Columns) -> float:
        wanted = (self.conclusions_[index] for index in self._shares(columns).argmax(axis=1))
        pairs = zip(self._decisions(columns), wanted, strict=True)
        return float(np.mean([ours == theirs for ours, theirs in pairs]))

    def _decisions(self, columns: Columns) -> list[Any]:
        found = decided(self.rules_, columns).to_list()
        return found if self._is_truth else [*map(constant, found)]

    @property
    def report_(self) -> str:
        before = {each for each in self.prior_.clauses if each.body != "false"}
        after = self.rules_.clauses
        rules = f"{len(after):,} rule{'s' * (len(after) != 1)}"
        changes = f"{len({*after} - before):,} of them new or changed"
        return f"{rules}, {changes}, agree with the network on {self.fidelity_:.1%} of the rows"

    def explain(self, row: Any) -> Explanation:
        """Why `rules_` say what they do of one row: a dict, a series, a sequence or a table."""
        rows = self._read(as_table(row))
        if rows.size != 1:
            raise InputError(f"explain takes one row, not {rows.size:,}")
        value = [] if self._is_truth else self._decisions(rows.columns)
        goal = Term(self.target_, KEY, *(Var("Class") if v is None else v for v in value))
        with Engine(self.rules_ + _facts(self.rules_, rows.columns)) as engine:
            return engine.explain(goal)


def _facts(rules: Theory, row: Columns) -> Theory:
    """The cells that `rules` read. An `@input` makes an empty one unknown."""
    needs = Needs(rules).columns
    cells = {name: row[name].cell(0) for name in needs}
    return Theory(
        Declaration("input", Term(":", name, row[name].kind))
        if cell is None
        else Clause(Term(name, KEY, constant(cell)))
        for name, cell in cells.items()
        if cell is not None or not needs[name].declared
    )


def _stored(column: Column) -> tuple[Any, ...]:
    return column.kind, column.codes if column.kind == "text" else column.numbers, column.values


def _restored(kind: Any, cells: NDArray[Any], values: tuple[str, ...]) -> Column:
    return Column(kind, codes=cells, values=values) if kind == "text" else Column(kind, cells)

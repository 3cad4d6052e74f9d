"""`KBANN`: a theory becomes a network, is trained on a table, and is read back as rules."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from math import inf
from time import monotonic
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting import settings as may
from mlrules.fitting.arrays import Floats
from mlrules.fitting.column import Columns, Kind
from mlrules.fitting.estimator import Estimator
from mlrules.fitting.labels import as_array, as_labels, classes
from mlrules.hybrid.kbann import task, theories
from mlrules.hybrid.kbann.cells import Decider, candidates, derive, taken
from mlrules.hybrid.kbann.circuit import Circuit, Gate, Test
from mlrules.hybrid.kbann.network import RuleNetwork
from mlrules.hybrid.kbann.probing import Fidelity, outcomes_for, probes_for
from mlrules.hybrid.kbann.training import FAULTS, GRID, Trainer, chosen
from mlrules.hybrid.kbann.translation import ROW, Derived, Translation
from mlrules.language.declarations import check_fixed
from mlrules.language.errors import InputError
from mlrules.language.explanations import Explanation
from mlrules.language.needs import Need, declared_needs
from mlrules.language.terms import Term, Value, Var
from mlrules.language.theory import Theory
from mlrules.statistical.explaining import KEY, as_table
from mlrules.statistical.rule_lists.theory import part_for
from mlrules.statistical.rule_text import constant
from mlrules.statistical.sample import Sample, read_rows, read_sample
from mlrules.statistical.validation import Validation, cross_validate
from mlrules.symbolic.revision.labelling import target_of


class KBANN(Estimator):
    """A knowledge-based neural network. docs/kbann.md describes each setting."""

    classes_: NDArray[Any]
    conclusions_: list[Value]
    target_: str
    prior_: Theory
    concepts_: list[Term]
    candidates_: list[Test]
    weights_: Floats
    thresholds_: list[float]
    loss_curve_: list[float]
    settings_: dict[str, Any]
    is_graded_: bool
    rules_: Theory
    theory_: Theory
    diff_: str
    fidelity_: float
    report_: str
    kinds_: dict[str, Kind]
    columns_: tuple[str, ...]
    n_features_in_: int

    __slots__ = ("_network",)  # a cache, which is no result
    _network: RuleNetwork

    _ALLOWED: ClassVar = {
        "theory": may.Allowed(
            "a Theory, as mlrules.load gives", lambda value: isinstance(value, Theory | None)
        ),
        "epochs": may.either(may.COUNT, may.one_of(0)),
        "learning_rate": may.POSITIVE,
        "weight_decay": may.either(may.NOT_NEGATIVE, may.one_of("auto")),
        "faults": may.one_of("auto", *FAULTS),
        "firmness": may.either(may.POSITIVE, may.one_of("auto")),
        "timeout": may.either(may.POSITIVE, may.NONE),
        "trusted": may.FLAG,
        "random_state": may.SEED,
    }

    def __init__(
        self,
        theory: Theory | None = None,
        *,
        epochs: int = 60,
        learning_rate: float = 0.05,
        weight_decay: float | str = "auto",
        faults: str = "auto",
        firmness: float | str = "auto",
        timeout: float | None = 60,
        random_state: int | None = 0,
        trusted: bool = False,
    ) -> None:
        self.theory = theory
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.faults = faults
        self.firmness = firmness
        self.timeout = timeout
        self.random_state = random_state
        self.trusted = trusted

    def _fit(self, X: Any, y: Any) -> None:
        end, generator = monotonic() + (self.timeout or inf), self._generator()
        sample = read_sample(X, y, keep_counters=True)
        self.columns_, self.n_features_in_ = sample.names, len(sample.names)
        labels = self._adopt(self.theory or Theory(), sample)
        needs = self._needs(sample.columns)
        own = read_rows(X, needs, sample.names, y).columns if needs else {}
        cells = sample.columns | {name: own[name] for name in needs}
        self.kinds_ = {name: column.kind for name, column in cells.items()}
        derived = self._translated()[0].derived
        probes = probes_for(self.prior_, derived, cells, self._decider, generator)
        self.candidates_ = [*candidates(probes.real, derived)]
        units = self._units()[labels]
        is_late = partial(_is_past, end)
        self._train(probes.real, units, generator, is_late)
        outcomes, self.is_graded_ = (
            outcomes_for(self.network_, self.prior_, self.kinds_, probes, units, is_late)
            if self.epochs
            else (theories.plain(self.prior_, {}), False)
        )
        self._write(outcomes, probes.tested, is_late())

    def _train(
        self, columns: Columns, units: Any, generator: Any, is_late: Callable[[], bool]
    ) -> None:
        given = {name: value for name in GRID[0] if (value := getattr(self, name)) != "auto"}
        trainers = [
            Trainer(
                epochs=self.epochs,
                learning_rate=self.learning_rate,
                generator=generator,
                count=self._epochs,
                is_late=is_late,
                **(settings | given),
            )
            for settings in GRID
            if self.faults in ("auto", settings["faults"])
        ]
        lesson = self._circuit()[1], columns, np.eye(len(self.classes_))[units]
        train = chosen(trainers, *lesson)
        self.settings_ = {name: getattr(train, name) for name in GRID[0]}
        self.weights_, self.thresholds_, self.loss_curve_ = train(*lesson)

    def _write(self, outcomes: theories.Outcomes, tested: Columns, is_cut_short: bool) -> None:
        from mlrules.render.refinements import report_text
        from mlrules.render.revisions import diff

        theory = self.theory or Theory()
        edits = [*theories.edits_of(theory, self.prior_, outcomes)]
        self.rules_ = theories.alone(self.prior_, outcomes, self.kinds_)
        if self.is_graded_:
            self.rules_ = part_for(self.rules_, [(self.target_, 1)], self.kinds_)
        self.theory_ = theories.whole(theory, self.prior_, edits) if theory.clauses else self.rules_
        self.diff_ = diff(theory, self.theory_)
        found = self._fidelity(tested)
        self.fidelity_ = found.share
        self.report_ = report_text(len(self.rules_.clauses), len(edits), found, is_cut_short)

    def _adopt(self, theory: Theory, sample: Sample) -> NDArray[np.intp]:
        """Settle the target and its classes. Gives each row's index among them."""
        given, labels = classes(as_array(sample.size, sample.y))
        check_fixed(theory.statements, sample.names)
        target = target_of(theory, sample.target)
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
    def _decider(self) -> Decider:
        return Decider(self.timeout and max(self.timeout, 60), self.trusted)

    def _goal(self, index: int) -> Term:
        return Term(self.target_, ROW, *([] if self._is_truth else [self.conclusions_[index]]))

    def _units(self) -> NDArray[np.intp]:
        """The network's output for each class."""
        return np.array(self.conclusions_ if self._is_truth else range(len(self.classes_)), np.intp)

    def _needs(self, learnable: Collection[str]) -> dict[str, Need]:
        """How the theory reads its columns, and would read the `learnable` ones."""
        read = task.needs_of(self.prior_, self.concepts_, self.columns_)
        return declared_needs(self.prior_, learnable) | read

    def _circuit(self) -> tuple[dict[str, Derived], Circuit]:
        translation, outputs = self._translated()
        return translation.derived, Circuit(translation.gates, outputs, self.candidates_)

    def _translated(self) -> tuple[Translation, list[Gate]]:
        """With the gates of the classes."""
        translation = Translation(self.prior_, self.kinds_)
        for concept in filter(translation.is_concept, self.concepts_):
            translation.concept(concept)
        goals = map(self._goal, range(1 if self._is_truth else len(self.classes_)))
        return translation, [*map(translation.concept, goals)]

    @property
    def network_(self) -> RuleNetwork:
        if not hasattr(self, "_network") or self._network.weights is not self.weights_:
            derived, circuit = self._circuit()
            self._network = RuleNetwork(circuit, derived, self.weights_, self.thresholds_)
        return self._network

    def _read(self, X: Any, y: Any = None) -> Sample:
        words = {name: list[str]() for name in self.kinds_}
        for test in (each for each in self.candidates_ if each.relation == "in"):
            words[test.column] += test.value
        needs = {name: Need(kind, (*words[name],)) for name, kind in self.kinds_.items()}
        for name, need in self._needs(self.kinds_).items():
            kind = needs[name].kind if need.kind == "any" else need.kind
            known = () if kind == "boolean" else needs[name].keywords
            needs[name] = replace(need, kind=kind, keywords=(*need.keywords, *known))
        return read_rows(X, needs, self.columns_, y, self.classes_)

    def _shares(self, columns: Columns) -> Floats:
        """The derived columns are worked out, unless they are there."""
        network = self.network_
        if not network.derived.keys() <= columns.keys():
            columns = derive(self.prior_, network.derived, columns, self._decider, inf)
        return network.shares(network.truths(columns))[:, self._units()]

    def predict_proba(self, X: Any) -> Floats:
        return self._shares(self._read(X).columns)

    def predict(self, X: Any) -> NDArray[Any]:
        """The network's class, or None where an empty cell leaves `rules_` without a decision."""
        return self._predictions(self._read(X).columns)

    def _predictions(self, columns: Columns) -> NDArray[Any]:
        found = np.asarray(self.classes_[self._shares(columns).argmax(axis=1)])
        gaps = np.flatnonzero(np.any([column.is_empty for column in columns.values()], axis=0))
        decisions = self._decisions(taken(columns, gaps)) if len(gaps) else []
        if unknown := [row for row, each in zip(gaps, decisions, strict=True) if each is None]:
            found = found.astype(object)
            found[unknown] = None
        return found

    def score(self, X: Any, y: Any = None) -> float:
        rows = self._read(X, y)
        labels = as_labels(as_array(rows.size, rows.y))
        return float(np.mean(self._predictions(rows.columns) == labels))

    def validate(self, X: Any, y: Any = None) -> Validation:
        """The accuracy of these settings on rows that they did not learn from. A fit is slow,
        so only enough of the ten folds are run to test 1,000 rows.
        """
        return cross_validate(self, read_sample(X, y, keep_counters=True), enough=1000)

    def fidelity(self, X: Any) -> float:
        """Of the rows that `decide` with `rules_` decides, the share with the network's class."""
        return self._fidelity(self._read(X).columns).share

    def _fidelity(self, columns: Columns) -> Fidelity:
        wanted = (self.conclusions_[index] for index in self._shares(columns).argmax(axis=1))
        pairs = [*zip(self._decisions(columns), wanted, strict=True)]
        marks = [ours == theirs for ours, theirs in pairs if ours is not None]
        return Fidelity(sum(marks), len(marks), len(pairs) - len(marks))

    def _decisions(self, columns: Columns) -> list[Any]:
        found: list[Any] = self._decider(self.rules_, columns).to_list()
        return found if self._is_truth else [*map(constant, found)]

    def explain(self, row: Any) -> Explanation:
        """Why `rules_` say what they do of one row: a dict, a series, a sequence or a table."""
        rows = self._read(as_table(row))
        if rows.size != 1:
            raise InputError(f"explain takes one row, not {rows.size:,}")
        value = [] if self._is_truth else self._decisions(rows.columns)
        goal = Term(self.target_, KEY, *(Var("Class") if v is None else v for v in value))
        return self._decider.explain(self.rules_, goal, rows.columns)


def _is_past(moment: float) -> bool:
    return monotonic() > moment

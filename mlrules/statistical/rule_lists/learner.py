"""`RuleList`: an ordered list of rules, learned from a table and from the user's own rules."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.fitting.settings import COUNT, NONE, SEED, Allowed, either
from mlrules.language.errors import InputError
from mlrules.language.needs import Needs
from mlrules.language.theory import Theory
from mlrules.statistical.bins import Bins
from mlrules.statistical.classifier import CLASS_WEIGHT, RuleClassifier
from mlrules.statistical.conditions import Condition, TableRule, merged
from mlrules.statistical.rule_lists.cost import Rule
from mlrules.statistical.rule_lists.rows import Examples, Test
from mlrules.statistical.rule_lists.search import search
from mlrules.statistical.rule_text import constant, decision_list
from mlrules.statistical.sample import Sample, read_rows

if TYPE_CHECKING:
    from mlrules.statistical.rule_lists.theory import Feature

_THEORY = Allowed("a Theory, from mlrules.load", lambda value: isinstance(value, Theory))
_YES = ("true", "yes", "y", "t", "1")


class RuleList(RuleClassifier):
    """Learns at most `max_rules` rules, of which the first that applies gives the label.

    The rules that `theory` has for the target are kept where they help, and its other predicates
    of a row are tested like columns. `background_` is the part of it that the list rests on.
    """

    background_: Theory | None

    _ALLOWED: ClassVar[Mapping[str, Allowed]] = {
        "theory": either(NONE, _THEORY),
        "max_rules": COUNT,
        "class_weight": CLASS_WEIGHT,
        "random_state": SEED,
    }

    def __init__(
        self,
        theory: Theory | None = None,
        *,
        max_rules: int = 100,
        class_weight: str | Mapping[Any, float] | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.theory = theory
        self.max_rules = max_rules
        self.class_weight = class_weight
        self.random_state = random_state

    def _learn(self, sample: Sample, labels: NDArray[np.intp], weights: Floats) -> list[TableRule]:
        if self.theory is None:
            self.background_ = None
            return self._searched(sample, {}, labels, weights)
        from mlrules.statistical.rule_lists.theory import Background, part_for

        if sample.target == "label" and len(self.theory.targets) == 1:
            ((self.target_, _),) = self.theory.targets
        background = Background(self.theory, self.target_, sample.columns)
        features = {feature.predicate[0]: feature for feature in background.features()}
        columns = background.columns | {name: each.column for name, each in features.items()}
        rules = self._searched(replace(sample, columns=columns), features, labels, weights)
        used = [condition for rule in rules for condition in rule.conditions]
        roots = [features[each.column].predicate for each in used if each.reads]
        names = [name for each in used for name in each.inputs]
        self.background_ = part_for(background.theory, roots, names) if used else None
        return rules

    def _searched(
        self,
        sample: Sample,
        features: Mapping[str, "Feature"],
        labels: NDArray[np.intp],
        weights: Floats,
    ) -> list[TableRule]:
        bins = Bins(sample.columns)
        derived = {bins.names.index(name): feature for name, feature in features.items()}
        examples = Examples(bins, labels, weights, self._generator(), derived.keys())
        found = search(examples, [*self._given(bins, derived)], self.max_rules)

        def condition(test: Test) -> Condition:
            plain = examples.condition(test)
            if feature := derived.get(test.column):
                return replace(plain, reads=feature.reads, is_truth=feature.predicate[1] == 1)
            return plain

        return [TableRule(merged(map(condition, rule.tests)), rule.label) for rule in found]

    def _given(self, bins: Bins, derived: Mapping[int, "Feature"]) -> Iterator[Rule]:
        """The user's rules for the target, as far as they apply to any row and name a class."""
        spellings = [str(constant(label)).casefold() for label in self.classes_]
        for column, feature in derived.items():
            if feature.concludes is None or "true" not in bins.values[column]:
                continue
            said = str(constant(feature.concludes)).casefold()
            known = [word for word in (_YES if said == "true" else [said]) if word in spellings]
            if known:
                test = Test(column, frozenset([bins.values[column].index("true")]))
                yield Rule(spellings.index(known[0]), (test,), is_given=True)

    @property
    def rules_(self) -> Theory:
        return decision_list(self.target_, self.decision_list_, self.background_)

    def _read(self, X: Any, y: Any = None) -> Sample:
        if self.background_ is None:
            return super()._read(X, y)
        needs = Needs(self._numbered()).columns
        if isinstance(X, Sample):  # `decide` respells its cells
            needs = {name: replace(need, keywords=()) for name, need in needs.items()}
        rows = read_rows(X, needs, self.columns_, y, self.classes_)
        return replace(rows, columns={name: rows.columns[name] for name in needs})

    def _places(self, rows: Sample) -> NDArray[np.intp]:
        """The user's predicates may be any program, so only the engine can say what they give."""
        if self.background_ is None:
            return super()._places(rows)
        from mlrules.statistical.rule_lists.theory import decided

        decisions = decided(self._numbered(), rows.columns)
        for row, error in decisions.each_error():
            where = next(iter(rows.columns.values())).locate(row)
            raise InputError(f"{where}: {error.message}")
        return np.array(decisions.to_list(), np.intp)

    def _numbered(self) -> Theory:
        """The rules, with its own place as the label of each."""
        rules = [replace(rule, label=place) for place, rule in enumerate(self.decision_list_)]
        return decision_list(self.target_, rules, self.background_)

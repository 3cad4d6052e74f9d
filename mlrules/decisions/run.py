"""One theory on one table: the outcomes of its targets and, on demand, their reasons."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mlrules.decisions.dataset import Dataset
from mlrules.decisions.outcomes import Failed, Outcomes, Unknown
from mlrules.decisions.reasons import Reasons
from mlrules.decisions.routes import Router
from mlrules.decisions.rulebook import Rulebook
from mlrules.language.errors import LimitError
from mlrules.language.terms import Value
from mlrules.sql.answers import Question, leaves


class Run:
    """`errors` has the `Failed` of each row that has one, and then so has each of `outcomes`."""

    def __init__(
        self, rulebook: Rulebook, dataset: Dataset, router: Router, why: bool, progress: bool
    ) -> None:
        self.table, self.imported = dataset.table, dataset.imported
        self._book, self._router, self._progress = rulebook, router, progress
        self._reasons = Reasons(rulebook, self.table.fields)
        self.errors = Outcomes(self.table.size)
        for cause, positions in dataset.problems():
            self.errors.put(np.array(positions), 0, [Failed(cause)])
        written = rulebook.written
        found = self._answer([*written, *(self._whys if why else ())])
        self.by_prolog = router.by_prolog
        self.errors.adopt(found[0] if found else self.errors, Failed)
        self.outcomes = {t.name: Outcomes(self.table.size) for t in rulebook.targets}
        self.outcomes |= {t.name: each for t, each in zip(written, found, strict=False)}
        for each in self.outcomes.values():
            each.adopt(self.errors, Failed)
        if why:
            self._labels = found[len(written) :]

    @property
    def has_no_error(self) -> NDArray[np.bool_]:
        return ~self.errors.having(Failed)

    def _answer(self, questions: Sequence[Question]) -> list[Outcomes]:
        return (
            self._router.answer(questions, self.has_no_error, self._progress) if questions else []
        )

    @cached_property
    def _whys(self) -> list[Question]:
        return [self._reasons.why(target) for target in self._book.written]

    @cached_property
    def _labels(self) -> list[Outcomes]:
        return self._answer(self._whys)

    def reasons(self, target: str) -> Outcomes:
        """Each row's reason, as text."""
        names = [each.name for each in self._book.written]
        labels = self._labels[names.index(target)] if target in names else None
        texts = self._reasons.texts

        def words(value: Value) -> str:
            if isinstance(value, list):
                return "; ".join(texts[label] for label in value) or texts[1]
            if isinstance(value, Failed):
                return value.message
            if isinstance(value, Unknown) and value.missing:
                return f"missing {', '.join(value.missing)}"
            return texts[1]

        reasons = labels.converted(words) if labels else Outcomes(self.table.size, texts[1])
        reasons.adopt(self.outcomes[target], Unknown | Failed, words)
        return reasons

    def fired(self) -> dict[str, int]:
        """For each rule, in the order of the theory, the number of rows for which it holds."""
        trees = self._reasons.fired()
        try:
            counts = self._router.count(trees, self.has_no_error, self._progress) if trees else {}
        except LimitError:  # in a rule that no decision needed
            return {}
        texts = self._reasons.texts
        found = {texts[label]: counts[label] for label in leaves(trees)}
        rules = sorted(
            (r for each in self._book.rules.values() for r in each), key=lambda r: r.place
        )
        return {name: found[name] for name in map(str, rules) if name in found}

"""`Revision`: the fewest edits that make a theory fit its examples. See prolog/revision.pl."""

from collections.abc import Iterator
from dataclasses import replace
from time import monotonic
from typing import Any, ClassVar, Self

import numpy as np

from mlrules.engine.engine import Engine
from mlrules.engine.session import Session
from mlrules.engine.wire import encode_table, named
from mlrules.fitting.columns import is_table
from mlrules.fitting.estimator import Estimator
from mlrules.fitting.settings import COUNT, FLAG, NONE, POSITIVE, SEED, either
from mlrules.language.errors import InputError
from mlrules.language.explanations import Explanation
from mlrules.language.statements import Case, Clause
from mlrules.language.targets import Target
from mlrules.language.terms import Term, Value
from mlrules.language.theory import Theory
from mlrules.render.revisions import diff, report_text
from mlrules.statistical.explaining import as_table
from mlrules.symbolic.examples import examples_from
from mlrules.symbolic.revision.edits import Edit
from mlrules.symbolic.revision.lessons import Lesson, goal_lesson, verdicts
from mlrules.symbolic.revision.outcomes import (
    Outcomes,
    decisions,
    explanation,
    label_cells,
    labels_of,
)
from mlrules.symbolic.revision.patching import patched

_SEARCHED = 6000  # rows
_FOREVER = 1e6  # seconds
_GRACE = 10  # seconds, for a search that is out of time to report


class Revision(Estimator):
    """Repairs `theory` from a labelled table, or from examples, with at most `max_edits` edits.

    `timeout` is for the whole of `fit`, which then keeps the best edits so far.
    """

    REPAIRS: ClassVar[bool] = True
    _ALLOWED: ClassVar = {
        "timeout": either(POSITIVE, NONE),
        "max_edits": COUNT,
        "random_state": SEED,
        "trusted": FLAG,
    }

    theory_: Theory
    edits_: list[Edit]
    diff_: str
    report_: str
    accuracy_: tuple[float, float] | None
    target_: tuple[str, int]

    def __init__(
        self,
        theory: Theory,
        *,
        timeout: float | None = 60,
        max_edits: int = 10,
        random_state: int | None = 0,
        trusted: bool = False,
    ) -> None:
        self.theory = theory
        self.timeout = timeout
        self.max_edits = max_edits
        self.random_state = random_state
        self.trusted = trusted

    def fit(self, X: Any = None, y: Any = None) -> Self:
        return super().fit(X, y)

    def _fit(self, X: Any, y: Any) -> None:
        end = monotonic() + min(self.timeout or _FOREVER, _FOREVER)
        tested, is_cut_short = (self._fit_table if is_table(X) else self._fit_goals)(X, y, end)
        count, before, after = tested
        self.theory_ = patched(self.theory, self.edits_)
        self.diff_ = diff(self.theory, self.theory_)
        self.accuracy_ = (before / count, after / count) if count else None
        basis = f"on {count:,} held-out {'rows' if is_table(X) else 'examples'}"
        old, new = self.accuracy_ or (None, None)
        self.report_ = report_text(self.edits_, old, new, basis)
        if is_cut_short:
            self.report_ += "\n\nThe time limit was reached, so there may be better edits."

    def _fit_goals(self, X: Any, y: Any, end: float) -> tuple[tuple[int, ...], bool]:
        theory, lesson = goal_lesson(self.theory, X, y)
        with Session(theory, self._limit, trusted=self.trusted) as session:
            return self._search(session, lesson, end, validating=True)

    def _fit_table(self, X: Any, y: Any, end: float) -> tuple[tuple[int, ...], bool]:
        """A large table is searched in part. Its other rows then validate the edits."""
        with Session(self.theory, self._limit, trusted=self.trusted, has_columns=True) as session:
            own, builtins = ({each.args for each in found} for found in session.predicates())
            outcomes = Outcomes(self.theory, X, y, own, builtins)
            is_large = len(outcomes.usable) > 1.25 * _SEARCHED
            rows = self._generator().permutation(outcomes.usable)
            searched, others = np.split(rows, [_SEARCHED if is_large else len(rows)])
            lesson = outcomes.lesson(np.sort(searched))
            loading = Term("load_rows", lesson.columns, encode_table(lesson.rows))
            session.service("revision", loading)
            tested, is_cut_short = self._search(session, lesson, end, validating=not is_large)
        return self._recount(X, outcomes, others) if is_large else tested, is_cut_short

    def _search(
        self, session: Session, lesson: Lesson, end: float, validating: bool
    ) -> tuple[tuple[int, ...], bool]:
        """Sets `edits_`. The counts are of the examples tested, and right before and after."""
        clauses = {n: session.places.clause(n) for n in session.service("revision", "rule_ids")}
        seconds = max(end - monotonic(), 0)
        options = {
            "columns": lesson.columns,
            "classes": lesson.classes,
            "fixed": [*_fixed(self.theory, clauses)],
            "max_edits": self.max_edits,
            "seed": int(self._generator().integers(2**31)),
            "seconds": 0.9 * seconds,
            "validating": validating,
        }
        request = Term("revise", lesson.name, lesson.examples, [Term(*o) for o in options.items()])
        edits, tested, is_cut_short = session.service("revision", request, seconds + _GRACE).args
        self.target_ = lesson.name, len(lesson.arguments)
        self.edits_ = [_edit(each, clauses, lesson) for each in edits]
        return tested.args, is_cut_short == "true"

    def _recount(self, X: Any, outcomes: Outcomes, held_out: Any) -> tuple[int, ...]:
        """Give each edit the rows of the whole table that it fixes and breaks."""
        labels, right = np.array(outcomes.labels, object), []
        for count in range(len(self.edits_) + 1):
            theory = patched(self.theory, self.edits_[:count])
            decided = np.array(decisions(theory, X, outcomes.target, self.trusted), object)
            right.append((decided == labels) & (labels != None))  # noqa: E711
        self.edits_ = [
            replace(edit, fixes=_rows(new & ~old), breaks=_rows(old & ~new))
            for edit, old, new in zip(self.edits_, right, right[1:], strict=False)
        ]
        return len(held_out), int(right[0][held_out].sum()), int(right[-1][held_out].sum())

    @property
    def rules_(self) -> Theory:
        """The revised theory without its cases."""
        return Theory(each for each in self.theory_.statements if not isinstance(each, Case))

    def predict(self, X: Any) -> list[Any]:
        """The revised theory's decision for each row or goal, or None where it is unknown."""
        if is_table(X):
            return decisions(self.theory_, X, self._target, self.trusted)
        return verdicts(self.theory_, X, self.target_, self._limit, self.trusted)

    def score(self, X: Any = None, y: Any = None) -> float:
        """The share of the labelled rows or examples that are decided as labelled."""
        if not is_table(X):
            stated = [example.positive for example in examples_from(self.theory_, X, y)[1]]
            return super().score(X, stated)
        decided = self.predict(X)
        cells = label_cells(X, self._target.name if y is None else y, len(decided))
        labels = labels_of(self.theory_, self._target, cells)
        pairs = zip(decided, labels, strict=True)
        if not (marks := [own == label for own, label in pairs if label is not None]):
            raise InputError("there is nothing to score")
        return sum(marks) / len(marks)

    def explain(self, X: Any, case: str | None = None) -> Explanation:
        """The proof of a goal or of one row's decision, or why there is none."""
        if isinstance(X, str | Term):
            with Engine(self.theory_, trusted=self.trusted) as engine:
                return engine.explain(X, case=case)
        return explanation(self.theory_, as_table(X), self._target, self.trusted)

    @property
    def _limit(self) -> float | None:
        """The seconds for loading a theory, or for running it on goals."""
        return self.timeout and max(self.timeout, 60)

    @property
    def _target(self) -> Target:
        return Target(self.target_[0], "truth" if self.target_[1] == 1 else "first")


def _fixed(theory: Theory, clauses: dict[Value, Clause | None]) -> Iterator[Value]:
    """The predicates that are marked as fixed, and the ids of the rules that are."""
    marked = theory.declared("fixed")
    yield from (each for each in marked if isinstance(each, Term))
    yield from (place for place, clause in clauses.items() if clause and clause.name in marked)


def _edit(found: Term, clauses: dict[Value, Clause | None], lesson: Lesson) -> Edit:
    """`clauses` is kept up to date with the edit."""
    kind, place, following, clause, *moved = found.args
    fixes, breaks = (tuple(lesson.shown[number - 1] for number in each) for each in moved)
    after = None if clause == "none" else Clause(*named([*clause.args[:2]], clause.args[2]))
    if (before := clauses.get(place)) and after:
        after = replace(before, head=after.head, body=after.body)
    clauses[place] = after
    return Edit(kind, before, after, fixes, breaks, None if before else clauses.get(following))


def _rows(mask: Any) -> tuple[int, ...]:
    return tuple(np.flatnonzero(mask).tolist())

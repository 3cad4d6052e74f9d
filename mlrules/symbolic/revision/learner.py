"""`Revision`: the fewest edits that make a theory fit its examples. See prolog/revision.pl."""

from dataclasses import replace
from time import monotonic
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from mlrules.engine.engine import Engine
from mlrules.engine.session import Session
from mlrules.engine.wire import encode_table, named
from mlrules.fitting.columns import is_table
from mlrules.fitting.estimator import Estimator
from mlrules.fitting.settings import COUNT, FLAG, NONE, POSITIVE, SEED, either
from mlrules.language.declarations import check_fixed
from mlrules.language.errors import InputError
from mlrules.language.explanations import Explanation
from mlrules.language.statements import Case, Clause
from mlrules.language.terms import Term, Value
from mlrules.language.theory import Theory
from mlrules.render.revisions import Verdict, report_text
from mlrules.statistical.explaining import as_table
from mlrules.symbolic.examples import examples_from
from mlrules.symbolic.revision.counting import Recount
from mlrules.symbolic.revision.edits import Edit
from mlrules.symbolic.revision.labelling import LabelMap
from mlrules.symbolic.revision.lessons import Goals, Lesson, verdicts
from mlrules.symbolic.revision.outcomes import Outcomes, aimed, decisions, explanation, labels_of
from mlrules.symbolic.revision.patching import diff_of, patched

_SEARCHED = 6000  # rows or goals
_MEMORY = 300_000_000  # bytes, for what the search remembers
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
    labels_: LabelMap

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
        if is_table(X):
            theory, target = aimed(self.theory, X, y)
            with Session(theory, self._limit, trusted=self.trusted, has_columns=True) as session:
                outcomes = Outcomes(session, theory, target, X, y)
                verdict = self._revise(session, outcomes, end)
            self.labels_ = outcomes.label_map
            self.report_ = report_text(self.edits_, verdict, outcomes.key_of)
        else:
            goals = Goals(self.theory, X, y)
            with Session(goals.theory, self._limit, trusted=self.trusted) as session:
                verdict = self._revise(session, goals, end)
            self.labels_ = LabelMap([False, True], [False, True])
            self.report_ = report_text(self.edits_, verdict)
        self.theory_ = patched(self.theory, self.edits_)
        self.diff_ = diff_of(self.theory, self.edits_)
        self.accuracy_ = verdict.accuracy

    def _revise(self, session: Session, source: Goals | Outcomes, end: float) -> Verdict:
        """Many examples are searched in part. The others then validate the edits."""
        is_large = len(source.usable) > 1.25 * _SEARCHED
        places = self._generator().permutation(source.usable)
        searched, others = np.split(places, [_SEARCHED if is_large else len(places)])
        lesson = source.lesson(np.sort(searched))
        check_fixed(source.theory.statements, lesson.columns)
        self.target_ = source.target
        if not (is_large or source.has_gaps):
            return replace(self._search(session, lesson, end, True), noun=source.NOUN)
        recount = Recount(source, end, self._limit, self.trusted)
        verdict = self._search(session, lesson, end - recount.reserve, not is_large)
        if is_large:
            verdict = replace(verdict, tested=recount.tested(self.edits_, others), is_held_out=True)
        counted = recount.counted(self.edits_)
        self.edits_ = counted or self.edits_
        sampled = len(searched) if is_large and counted is None else None
        return replace(verdict, noun=source.NOUN, sampled=sampled)

    def _search(self, session: Session, lesson: Lesson, end: float, validating: bool) -> Verdict:
        """Sets `edits_`."""
        if lesson.rows:
            loading = Term("load_rows", lesson.columns, encode_table(lesson.rows))
            session.service("revision", loading)
        clauses = {n: session.places.clause(n) for n in session.service("revision", "rule_ids")}
        fixed, seconds = _fixed(self.theory, clauses), max(end - monotonic(), 0)
        options = {
            "columns": lesson.columns,
            "classes": lesson.classes,
            "fixed": [*fixed],
            "max_edits": self.max_edits,
            "seed": int(self._generator().integers(2**31)),
            "seconds": 0.9 * seconds,
            "memory": _MEMORY,
            "validating": validating,
        }
        request = Term("revise", lesson.name, lesson.examples, [Term(*o) for o in options.items()])
        result = session.service("revision", request, seconds + _GRACE)
        edits, doubted, tested, is_cut_short = result.args
        self.edits_ = [_edit(each, clauses, lesson) for each in edits]
        return Verdict(tested.args, is_cut_short == "true", tuple(fixed[each] for each in doubted))

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels as they were given."""
        return np.array(sorted(self.labels_.labels, key=str))

    @property
    def rules_(self) -> Theory:
        """The revised theory without its cases."""
        return Theory(each for each in self.theory_.statements if not isinstance(each, Case))

    def predict(self, X: Any) -> list[Any]:
        """The revised theory's decision for each row or goal, spelt as the labels were, or None
        where it is unknown.
        """
        if is_table(X):
            return self.labels_.labelled(decisions(self.theory_, X, self.target_, self.trusted))
        return verdicts(self.theory_, X, self.target_, self._limit, self.trusted)

    def score(self, X: Any = None, y: Any = None) -> float:
        """The share of the labelled rows or examples that are decided as labelled."""
        if not is_table(X):
            stated = [example.positive for example in examples_from(self.theory_, X, y)[1]]
            return super().score(X, stated)
        decided = decisions(self.theory_, X, self.target_, self.trusted)
        _, labels = labels_of(self.theory_, self.target_, X, y, len(decided))
        pairs = zip(decided, labels, strict=False)  # a row of totals has no label
        if not (marks := [own == label for own, label in pairs if label is not None]):
            raise InputError("there is nothing to score")
        return sum(marks) / len(marks)

    def explain(self, X: Any, case: str | None = None) -> Explanation:
        """The proof of a goal or of one row's decision, or why there is none."""
        if isinstance(X, str | Term):
            with Engine(self.theory_, trusted=self.trusted) as engine:
                return engine.explain(X, case=case)
        return explanation(self.theory_, as_table(X), self.target_, self.trusted)

    @property
    def _limit(self) -> float | None:
        """The seconds for loading a theory, or for running it on goals."""
        return self.timeout and max(self.timeout, 60)


def _fixed(theory: Theory, clauses: dict[Value, Clause | None]) -> dict[Value, str]:
    """The predicates that are marked as fixed, and the ids of the rules that are, with names."""
    marked = theory.declared("fixed")
    predicates = {each: "{}/{}".format(*each.args) for each in marked if isinstance(each, Term)}
    return predicates | {at: str(c.name) for at, c in clauses.items() if c and c.name in marked}


def _edit(found: Term, clauses: dict[Value, Clause | None], lesson: Lesson) -> Edit:
    """`clauses` is kept up to date with the edit."""
    kind, place, following, clause, *moved = found.args
    fixes, breaks = (tuple(lesson.shown[number - 1] for number in each) for each in moved)
    after = None if clause == "none" else Clause(*named([*clause.args[:2]], clause.args[2]))
    if (before := clauses.get(place)) and after:
        after = replace(before, head=after.head, body=after.body)
    clauses[place] = after
    return Edit(kind, before, after, fixes, breaks, None if before else clauses.get(following))

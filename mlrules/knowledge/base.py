"""`KnowledgeBase`: rules that last, and improve with use."""

import warnings
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any, Self

from mlrules.engine.engine import Answer, Engine, Goal, case_text
from mlrules.engine.session import MEMORY, TIMEOUT
from mlrules.knowledge.advising import unrestricted, weighed, with_advice
from mlrules.knowledge.costs import Cost, CostLog
from mlrules.knowledge.document import (
    HEADER,
    Entry,
    Origin,
    Rule,
    concept,
    with_entry,
    without_entries,
)
from mlrules.knowledge.examples import case_of, example_of, loose_tests, with_feedback, with_pinned
from mlrules.knowledge.folder import Folder, Stamp
from mlrules.knowledge.lessons import Lesson, gained, lessons_from, with_lessons
from mlrules.knowledge.state import Runner, State
from mlrules.knowledge.study import Study, made, study_for
from mlrules.language.errors import Error, InputError, suggest
from mlrules.language.explanations import Explanation
from mlrules.language.parser import parse
from mlrules.language.statements import Example
from mlrules.language.terms import Value, indicator
from mlrules.language.theory import Theory
from mlrules.learner import Learner
from mlrules.symbolic.advice import Advice, considered
from mlrules.symbolic.ebg import EBG
from mlrules.symbolic.examples import examples_from
from mlrules.symbolic.told import check_known

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class KnowledgeBase:
    """The rules, examples and learned rules in the folder `path`, which is made if need be.

    `learner` learns from each feedback: a learner, its class, or None for none. `notify` is given
    each remark, such as that a learned rule was withdrawn. The rest is as for `Engine`.
    """

    def __init__(
        self,
        path: str | PathLike[str],
        learner: Learner | type[Learner] | None = EBG,
        *,
        create: bool = True,
        notify: Callable[[str], object] = warnings.warn,
        timeout: float | None = TIMEOUT,
        memory: int = MEMORY,
        trusted: bool = False,
    ) -> None:
        if not isinstance(path, str | PathLike):
            raise InputError(f"expected the path of a folder, not {type(path).__name__}")
        self.path, self._notify = Path(path).absolute(), notify
        self._settings: dict[str, Any] = {"timeout": timeout, "trusted": trusted}
        self._start = partial(Runner, timeout=timeout, memory=memory, trusted=trusted)
        self._folder, self._log = Folder(self.path), CostLog(self.path)
        self._study = None if learner is None else self._studying(learner)
        self.file = self._folder.file
        self._seen: tuple[Stamp | None, State | None] = None, None
        self._said: set[str] = set()
        self._remarks: deque[str] = deque()
        if not self._folder.exists():
            if not create:
                raise Error(f"{path} is not a knowledge base", "make one with mlrules kb init")
            self._folder.create(HEADER)
        weakref.finalize(self, self._log.flush)
        self._current()

    def ask(
        self, goal: Goal, /, *, case: str | None = None, limit: int | None = None, **given: Value
    ) -> list[Answer]:
        """As `Engine.ask`."""
        state, began = self._current(), perf_counter()
        answers = state.engine.ask(goal, case=case or state.case, limit=limit, **given)
        self._log.asked(perf_counter() - began, goal, case or state.case, given)
        return answers

    def holds(self, goal: Goal, /, *, case: str | None = None, **given: Value) -> bool:
        """As `Engine.holds`."""
        state, began = self._current(), perf_counter()
        holds = state.engine.holds(goal, case=case or state.case, **given)
        self._log.asked(perf_counter() - began, goal, case or state.case, given)
        return holds

    def stream(self, goal: Goal, /, *, case: str | None = None, **given: Value) -> Iterator[Answer]:
        """As `Engine.stream`. The cost that is logged is that of the first answer."""
        state, began = self._current(), perf_counter()
        answers = state.engine.stream(goal, case=case or state.case, **given)
        first = next(answers, None)
        self._log.asked(perf_counter() - began, goal, case or state.case, given)
        if first is not None:
            yield first
            yield from answers

    def explain(self, goal: Goal, /, *, case: str | None = None, **given: Value) -> Explanation:
        """As `Engine.explain`."""
        state = self._current()
        return state.engine.explain(goal, case=case or state.case, **given)

    def tell(self, text: str | Theory) -> None:
        """Add clauses, declarations or cases, just as they are written."""
        text = str(text) if isinstance(text, Theory) else text
        parse(text)
        with self._changing() as state:
            self._commit(state, with_entry(state.text, Origin(), text))

    def edit(self, old: str, new: str) -> None:
        """Replace the text `old`, which must stand in the file just once, with `new`."""
        if not (isinstance(old, str) and isinstance(new, str)):
            raise InputError("edit takes the old text and the new text")
        with self._changing() as state:
            if (count := state.text.count(old)) != 1:
                hint = "quote it as it is written, with enough around it to be unique"
                raise InputError(f"{old!r:.80} stands {count} times in {self._folder.file}", hint)
            self._commit(state, state.text.replace(old, new))

    def feedback(
        self, goal: Goal, holds: bool = True, *, case: str | None = None, facts: str | None = None
    ) -> list[Rule]:
        """Store that `goal` should hold, or not, in a `case` or given the text `facts`. Returns
        the rules that were learned from that.
        """
        if holds not in (True, False):
            raise InputError(f"holds must be True or False, not {holds!r:.80}")
        if case is not None and facts is not None:
            raise InputError("give either a case or facts, not both")
        own = None if facts is None else case_of(facts)
        with self._changing() as before:
            case_text(case, dict.fromkeys(before.theory.cases))
            example = example_of(goal, bool(holds), before.theory)
            _check_concept(example, before)
            example = example._replace(case=own.name if own else case or before.case)
            text = with_feedback(before.text, before.entries, example, own)
            state = self._commit(before, text)  # stored before learning, which may fail
        new = []
        try:
            new = self._take(self._study.of_feedback(state, example) if self._study else [])
        except Error as error:
            self._notify(f"the example is stored, but nothing was learned: {error}")
        if self._current().engine.contradicts(example):
            verb = "do not prove" if example.positive else "still prove"
            self._notify(f"the example is stored, but the rules {verb} {example}")
        return new

    def advise(self, text: str) -> Advice:
        """Take `text` in as advice, unless it conflicts with the examples or with the rules that
        were told. Induced rules give way to it.
        """
        consider = partial(considered, text, **self._settings)
        with self._changing() as state:
            advice, rest, rivals = weighed(state, consider, self._state)
            if advice.accepted:
                self._commit(state, with_advice(rest, advice, Origin("advice", text), self.file))
                self._remarks.extend(_withdrawals(dict.fromkeys(rivals, "advice overrules it")))
        return advice

    def learn(
        self, learner: Learner | type[Learner] | None = None, X: Any = None, y: Any = None
    ) -> list[Rule]:
        """Learn from `X`, or else from the examples, and for `Speedup` the logged goals too.
        The learner's `theory` is the knowledge base's. Returns the new rules.
        """
        study = self._study if self._study and not learner else self._studying(learner or EBG)
        state = self._current()
        if X is None and y is None:
            return self._take(study.of_all(state))
        X = examples_from(state.theory, None)[1] if X is None else X
        return self._take(lessons_from(state, study.learner, X, y))

    @property
    def theory(self) -> Theory:
        """All that is in effect."""
        return self._current().theory

    @property
    def engine(self) -> Engine:
        """The engine that runs `theory` until the next change. What is added to it is lost."""
        return self._current().engine

    @property
    def rules(self) -> list[Rule]:
        """Every clause in effect outside the cases, with its origin."""
        return [rule for entry in self._current().entries for rule in entry.rules]

    def origin(self, name: str) -> list[Rule]:
        """The `rules` for the predicate `name` or `name/arity`."""
        named = [("{}/{}".format(*concept(rule.clause)), rule) for rule in self.rules]
        if found := [rule for full, rule in named if name in (full, concept(rule.clause)[0])]:
            return found
        raise InputError(f"there is no rule for {name}", suggest(str(name), dict(named)))

    @property
    def costs(self) -> list[Cost]:
        """The latest goals with their costs, and the learning between them, oldest first."""
        return list(self._log)

    def plot(self, path: str | PathLike[str] | None = None) -> "Figure":
        """The cost of each goal over time, with learning marked. It is also saved to `path`."""
        from mlrules.render.costs import cost_figure

        return cost_figure([(cost.seconds, cost.goal) for cost in self._log], path)

    def close(self) -> None:
        """Write the log out and free the engine. A later call starts another."""
        self._log.flush()
        self._seen = None, None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"KnowledgeBase({str(self.path)!r})"

    def _current(self) -> State:
        state = self._read()
        self._deliver()
        return state

    def _read(self, *, afresh: bool = False) -> State:
        stamp, (seen, state) = self._folder.stamp(), self._seen
        if state and stamp and stamp == seen and not afresh:
            return state
        text = self._folder.read()
        if not (state and state.text == text):
            before, state = state, self._state(text)
            self._report(before, state)
        self._seen = stamp, state
        return state

    @contextmanager
    def _changing(self) -> Iterator[State]:
        """Remarks wait until the lock is free, since `notify` may itself make a change."""
        try:
            with self._folder.locked():
                yield self._read(afresh=True)
        finally:
            self._deliver()

    def _deliver(self) -> None:
        while True:
            try:
                remark = self._remarks.popleft()
            except IndexError:
                return
            self._notify(remark)

    def _commit(self, before: State, text: str) -> State:
        """Under the lock: write `text`, if it loads, without the rules that it withdraws."""
        state = before if text == before.text else self._state(text)
        if before.case and before.case != state.case and before.case in state.theory.cases:
            state = self._state(with_pinned(text, loose_tests(before.entries), before.case))
        checked = state
        while state.withdrawn:
            state = self._state(without_entries(state.text, state.withdrawn))
        if state.text != before.text:
            self._folder.replace(before.text, state.text)
        self._seen = None, state
        self._report(before, checked)
        self._said.clear()
        return state

    def _state(self, text: str) -> State:
        return State(text, self._folder.file, self._start)

    def _report(self, before: State | None, state: State) -> None:
        remarks = _withdrawals(state.withdrawn)
        said, self._said = self._said, set(remarks)
        self._remarks.extend(remark for remark in remarks if remark not in said)
        if before is None:
            return
        if before.case not in (None, state.case):
            self._remarks.extend(
                f"{test.source}: this @{test.kind} is no longer in the case {before.case}"
                for test in loose_tests(state.entries)
                if test in loose_tests(before.entries)
            )
        known = set(unrestricted(before))
        self._remarks.extend(
            f"a prohibition does not reach this clause until it is advised again: {clause}"
            for clause in unrestricted(state)
            if clause not in known
        )

    def _studying(self, learner: Learner | type[Learner]) -> Study:
        learner = made(learner, self._settings)
        return study_for(learner)(learner, self._log, self._notify)

    def _take(self, lessons: list[Lesson]) -> list[Rule]:
        if not lessons:
            return []
        with self._changing() as before:
            text, replaced = with_lessons(before, lessons)
            new = gained(before, self._commit(before, text))
            self._remarks.extend(f"replaced: {entry}" for entry in replaced if entry.is_altered)
        if new:
            self._log.learned(new[0].origin.learner)
        return new


def _withdrawals(reasons: dict[Entry, str]) -> list[str]:
    return [f"withdrawn, because {why}: {e}" for e, why in reasons.items() if e.statements]


def _check_concept(example: Example, state: State) -> None:
    predicate = indicator(example.goal)
    if predicate in state.engine.built_in:
        hint = "give one goal, such as poor(ann), or a sentence that a @say template has"
        raise InputError(f"{example.goal} is not a goal for a predicate of the theory", hint)
    check_known(predicate, state.theory, state.engine.defined)

"""`KnowledgeBase`: rules that last, and improve with use."""

import warnings
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from inspect import signature
from os import PathLike
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any, Self

from mlrules.engine.engine import Answer, Engine, Goal, case_text
from mlrules.engine.session import MEMORY, TIMEOUT
from mlrules.knowledge.advising import with_advice
from mlrules.knowledge.costs import Cost, CostLog
from mlrules.knowledge.document import HEADER, Origin, Rule, with_entry, without_entries
from mlrules.knowledge.examples import case_of, with_feedback
from mlrules.knowledge.folder import Folder, Stamp
from mlrules.knowledge.lessons import clause_key, with_lessons
from mlrules.knowledge.state import Runner, State
from mlrules.language.errors import Error, InputError, suggest
from mlrules.language.explanations import Explanation
from mlrules.language.parser import parse
from mlrules.language.statements import Example
from mlrules.language.terms import Value, indicator
from mlrules.language.theory import Theory
from mlrules.learner import Learner
from mlrules.symbolic.advice import Advice, advise
from mlrules.symbolic.ebg import EBG
from mlrules.symbolic.examples import examples_from
from mlrules.symbolic.speedup import Speedup

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SAMPLE = 5000  # of the latest logged goals, for Speedup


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
        self._learner = None if learner is None else self._made(learner)
        self._start = partial(Runner, timeout=timeout, memory=memory, trusted=trusted)
        self._folder, self._log = Folder(self.path), CostLog(self.path)
        self.file = self._folder.file
        self._seen: tuple[Stamp | None, State | None] = None, None
        self._said: set[str] = set()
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
        [example] = examples_from(Theory(), [Example(goal, bool(holds))])[1]
        with self._changing() as before:
            case_text(case, dict.fromkeys(before.theory.cases))
            example = example._replace(case=own.name if own else case or before.case)
            text = with_feedback(before.text, before.entries, example, own)
            state = self._commit(before, text)  # stored before learning, which may fail
            if self._learner is not None:
                state = self._learn_from(example, self._learner, state)
        if state.engine.contradicts(example):
            verb = "do not prove" if holds else "still prove"
            self._notify(f"the example is stored, but the rules {verb} {example}")
        return _gained(before, state)

    def advise(self, text: str) -> Advice:
        """Take `text` in as advice, unless it conflicts with the examples or the rules."""
        with self._changing() as state:
            advice = advise(state.theory, text, **self._settings)
            if advice.accepted:
                self._commit(state, with_advice(state, advice, Origin("advice", text), self.file))
        return advice

    def learn(
        self, learner: Learner | type[Learner] | None = None, X: Any = None, y: Any = None
    ) -> list[Rule]:
        """Learn from `X`, or else from the examples, and for `Speedup` the logged goals too.
        The learner's `theory` is the knowledge base's. Returns the new rules.
        """
        learner = self._made(learner or self._learner or EBG)
        with self._changing() as state:
            X = self._material(learner, state) if X is None else X
            return _gained(state, self._learn(learner, state, X, y))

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
        named = [("{}/{}".format(*_concept(rule)), rule) for rule in self.rules]
        if found := [rule for full, rule in named if name in (full, _concept(rule)[0])]:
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

    def _current(self, *, reread: bool = False) -> State:
        stamp, (seen, state) = self._folder.stamp(), self._seen
        if state and stamp and stamp == seen and not reread:
            return state
        text = self._folder.read()
        if not (state and state.text == text):
            state = self._state(text)
            self._report(state)
        self._seen = stamp, state
        return state

    @contextmanager
    def _changing(self) -> Iterator[State]:
        with self._folder.locked():
            yield self._current(reread=True)

    def _commit(self, before: State, text: str) -> State:
        """Under the lock: write `text`, if it loads, without the rules that it withdraws."""
        checked = state = before if text == before.text else self._state(text)
        while state.withdrawn:
            state = self._state(without_entries(state.text, state.withdrawn))
        if state.text != before.text:
            self._folder.replace(before.text, state.text)
        self._seen = None, state
        self._report(checked)
        self._said.clear()
        return state

    def _state(self, text: str) -> State:
        return State(text, self._folder.file, self._start)

    def _report(self, state: State) -> None:
        remarks = [
            f"withdrawn, because {reason}: {entry.rules[0]}"
            for entry, reason in state.withdrawn.items()
            if entry.rules
        ]
        said, self._said = self._said, set(remarks)
        for remark in remarks:
            if remark not in said:
                self._notify(remark)

    def _made(self, learner: Learner | type[Learner]) -> Learner:
        if isinstance(learner, Learner):
            return learner
        if not (isinstance(learner, type) and issubclass(learner, Learner)):
            raise InputError(f"{learner!r:.80} is not a learner", "give one such as mlrules.EBG")
        offered = {"theory": Theory(), **self._settings}
        wanted = signature(learner).parameters
        return learner(**{name: value for name, value in offered.items() if name in wanted})

    def _material(self, learner: Learner, state: State) -> list[Example]:
        examples = examples_from(state.theory, None)[1]
        if not isinstance(learner, Speedup):
            return examples
        asked = [cost for cost in self._log if cost.seconds is not None][-_SAMPLE:]
        defined = {indicator(c.head) for c in state.theory.clauses if c.body != "true"}
        cases = {None, *state.theory.cases}
        logged = (e for cost in asked if cost.case in cases and (e := cost.example()))
        return examples + [e for e in logged if indicator(e.goal) in defined]

    def _learn(self, learner: Learner, before: State, X: Any, y: Any = None) -> State:
        state = self._commit(before, with_lessons(before, learner, X, y))
        if _gained(before, state):
            self._log.learned(type(learner).__name__)
        return state

    def _learn_from(self, example: Example, learner: Learner, state: State) -> State:
        """EBG explains the example if it can. Others learn again where the rules get it wrong."""
        is_ebg = isinstance(learner, EBG)
        is_wrong = state.engine.contradicts(example)
        is_due = is_wrong or isinstance(learner, Speedup)
        if not (example.positive and not is_wrong if is_ebg else is_due):
            return state
        try:
            material = [example] if is_ebg else self._material(learner, state)
            return self._learn(learner, state, material)
        except Error as error:
            self._notify(f"the example is stored, but nothing was learned: {error}")
            return state


def _concept(rule: Rule) -> tuple[str, int]:
    """The predicate that a rule is for: that of `Goal`, where its head is `Goal = Verdict`."""
    head = rule.clause.head
    return indicator(head.args[0] if indicator(head) == ("=", 2) else head)


def _gained(before: State, after: State) -> list[Rule]:
    known = {clause_key(clause) for entry in before.learned() for clause in entry.clauses}
    rules = (rule for entry in after.learned() for rule in entry.rules)
    return [rule for rule in rules if clause_key(rule.clause) not in known]

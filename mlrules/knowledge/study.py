"""When a learner runs, and on which examples."""

from collections.abc import Callable
from inspect import get_annotations, signature
from typing import Any

from mlrules.knowledge.costs import CostLog
from mlrules.knowledge.lessons import Lesson, lessons_from, no_rules
from mlrules.knowledge.state import State
from mlrules.language.errors import Error, InputError, LimitError
from mlrules.language.statements import Example
from mlrules.language.terms import indicator
from mlrules.language.theory import Theory
from mlrules.learner import Learner
from mlrules.symbolic.ebg import EBG
from mlrules.symbolic.examples import examples_from
from mlrules.symbolic.speedup import Speedup

_SAMPLE = 5000  # of the latest logged goals


class Study:
    """Learns one concept at a time from its examples, whenever the rules get a new one wrong."""

    def __init__(self, learner: Learner, log: CostLog, notify: Callable[[str], object]) -> None:
        self.learner, self._log, self._notify = learner, log, notify

    def of_all(self, state: State) -> list[Lesson]:
        """Of several concepts, those are learned that the rules get wrong."""
        examples = examples_from(state.theory, None)[1]
        if len({indicator(example.goal) for example in examples}) < 2:
            return lessons_from(state, self.learner, examples)
        lessons = []
        wrong = filter(state.engine.contradicts, examples)
        for concept in dict.fromkeys(indicator(example.goal) for example in wrong):
            try:
                lessons += self._of_concept(state, concept)
            except InputError as error:
                self._notify("passed over {}/{}: {}".format(*concept, error.message))
        return lessons

    def of_feedback(self, state: State, example: Example) -> list[Lesson]:
        is_wrong = state.engine.contradicts(example)
        return self._of_concept(state, indicator(example.goal)) if is_wrong else []

    def _of_concept(self, state: State, concept: tuple[str, int]) -> list[Lesson]:
        examples = [e for e in state.theory.examples if indicator(e.goal) == concept]
        return lessons_from(state, self.learner, examples)


class _Explaining(Study):
    """Learns from each example that the rules prove. One that it cannot use stops no other."""

    def of_all(self, state: State) -> list[Lesson]:
        examples = examples_from(state.theory, None)[1]
        positives = [example for example in examples if example.positive]
        try:
            return lessons_from(state, self.learner, examples)
        except Error as error:
            if isinstance(error, LimitError) or not positives:
                raise
        usable = [example for example in positives if self._is_usable(state, example)]
        return lessons_from(state, self.learner, usable) if usable else []

    def of_feedback(self, state: State, example: Example) -> list[Lesson]:
        is_proved = example.positive and not state.engine.contradicts(example)
        return lessons_from(state, self.learner, [example]) if is_proved else []

    def _is_usable(self, state: State, example: Example) -> bool:
        try:
            lessons_from(state, self.learner, [example])
        except Error as error:
            if isinstance(error, LimitError):
                raise
            self._notify(f"passed over the example {example}: {error.message}")
            return False
        return True


class _Sampling(Study):
    """Learns from the logged goals too. That is slow, so feedback waits for twice as many."""

    _sampled = 0

    def of_all(self, state: State) -> list[Lesson]:
        return lessons_from(state, self.learner, self._goals(state))

    def of_feedback(self, state: State, example: Example) -> list[Lesson]:
        if len(goals := self._goals(state)) < 2 * self._sampled:
            return []
        self._sampled = len(goals)
        return lessons_from(state, self.learner, goals)

    def _goals(self, state: State) -> list[Example]:
        asked = [cost for cost in self._log if cost.seconds is not None][-_SAMPLE:]
        defined = {indicator(c.head) for c in state.theory.clauses if c.body != "true"}
        cases = {None, *state.theory.cases}
        logged = (e for cost in asked if cost.case in cases and (e := cost.example()))
        goals = [*examples_from(state.theory, None)[1], *logged]
        return [example for example in goals if indicator(example.goal) in defined]


def study_for(learner: Learner) -> type[Study]:
    kinds = {EBG: _Explaining, Speedup: _Sampling}
    return next((study for kind, study in kinds.items() if isinstance(learner, kind)), Study)


def made(learner: Learner | type[Learner], settings: dict[str, Any]) -> Learner:
    """`learner`, or one of that class. It is refused if rules are not among its stated results."""
    if isinstance(learner, type) and issubclass(learner, Learner):
        offered, wanted = {"theory": Theory(), **settings}, signature(learner).parameters
        learner = learner(**{name: value for name, value in offered.items() if name in wanted})
    if not isinstance(learner, Learner):
        raise InputError(f"{learner!r:.80} is not a learner", "give one such as mlrules.EBG")
    stated = {name for kind in type(learner).__mro__ for name in get_annotations(kind)}
    has_results = any(name.endswith("_") for name in stated)
    if has_results and not ("rules_" in stated or hasattr(type(learner), "rules_")):
        raise no_rules(learner)
    return learner

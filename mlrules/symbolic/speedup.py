"""`Speedup`: a theory that has the same answers, sooner. It is learned in prolog/speedup.pl."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Self

from mlrules.engine.engine import Engine, case_text
from mlrules.engine.session import Session
from mlrules.engine.wire import Raw, named
from mlrules.language.errors import InputError
from mlrules.language.statements import Clause, Example, Statement
from mlrules.language.terms import Term, Value, Var, indicator, is_term, substitute
from mlrules.language.theory import Theory
from mlrules.learner import Learner
from mlrules.symbolic.ebg import alone, proves
from mlrules.symbolic.examples import examples_from

METHODS = ("network", "commitment", "trie")
_HELD_OUT = 10  # one goal in so many
_FEWEST_HELD_OUT = 20
_HELPER = "speedup"
_numbers = count()


@dataclass(frozen=True)
class Proposal:
    """What a `method` proposed for a `predicate`, and the mean seconds that a held-out goal then
    took. `parts` are what the method kept, and `spared` what it found not to pay.
    """

    method: str
    parts: int
    spared: int
    is_kept: bool
    seconds: float = field(repr=False)


@dataclass(frozen=True)
class Gain:
    """`before` and `after` are the mean seconds for a held-out goal of `predicate`. If the theory
    as given did not finish them all, it `is_at_least` so much. With a `reason`, nothing was tried.
    """

    predicate: str
    goals: int
    held_out: int
    before: float = field(repr=False)
    after: float = field(repr=False)
    is_at_least: bool
    proposals: list[Proposal]
    reason: str = ""

    @property
    def factor(self) -> float:
        return self.before / self.after if self.after else 1.0

    def __str__(self) -> str:
        from mlrules.render.gains import gain_text

        return gain_text(self)


class Speedup(Learner):
    """Learns from a sample of goals, true and false, how to answer their like sooner.

    Each of `methods` proposes a rule, which is kept if it multiplies the speed by `min_gain`.
    `timeout` is for the whole of `fit`, which usually takes a few seconds of it.
    """

    rules_: Theory
    theory_: Theory
    report_: list[Gain]

    def __init__(
        self,
        theory: Theory,
        methods: Sequence[str] = METHODS,
        min_gain: float = 1.1,
        timeout: float | None = 60,
        random_state: int = 0,
        trusted: bool = False,
    ) -> None:
        self.theory = theory
        self.methods = methods
        self.min_gain = min_gain
        self.timeout = timeout
        self.random_state = random_state
        self.trusted = trusted

    def fit(self, X: Any = None, y: Any = None) -> Self:
        if isinstance(self.methods, str) or not set(self.methods) <= set(METHODS):
            raise InputError(f"methods must be a list of some of {', '.join(METHODS)}")
        if not isinstance(self.min_gain, int | float):
            raise InputError(f"min_gain must be a number, not {self.min_gain!r}")
        theory, examples = examples_from(self.theory, X, y)
        if not examples:
            hint = "give goals to fit or to --goals, or state them with @positive and @negative"
            raise InputError("there is no goal to learn from", hint)
        theory = _unlearned(theory)
        samples = list(self._samples(examples))
        cases = dict.fromkeys(theory.cases)
        posed = [_posed(training, held_out, cases) for training, held_out in samples]
        with Session(theory, self.timeout, trusted=self.trusted) as session:
            seconds = min(session.timeout / 2, 20 * len(samples))
            settings = Term("settings", [*self.methods], self.min_gain, seconds)
            outcomes, support = session.service("speedup", Term("speed_up", posed, settings)).args
        kept = [t.args[3] for each in outcomes for t in each.args[2] if t.args[3] != "dropped"]
        verdicts = [_clause(each.args[1], each.args[0]) for each in kept]
        helpers = [_clause(helper) for each in kept for helper in each.args[2]]
        self.report_ = [_gain(*pair) for pair in zip(outcomes, samples, strict=True)]
        self.theory_ = theory + Theory([*verdicts, *helpers])
        self.rules_ = alone(list(map(_sufficient, verdicts)), support, theory, session.places)
        return self

    def _samples(self, examples: list[Example]) -> Iterator[tuple[list[Example], list[Example]]]:
        """For each predicate, the goals to learn from and to measure on. A few serve as both."""
        by_predicate: dict[tuple[str, int], list[Example]] = {}
        for example in examples:
            by_predicate.setdefault(indicator(example.goal), []).append(example)
        for goals in by_predicate.values():
            random.Random(self.random_state).shuffle(goals)
            aside = min(max(len(goals) // _HELD_OUT, _FEWEST_HELD_OUT), len(goals) // 4)
            yield goals[aside:], goals[:aside] or goals

    def predict(self, X: Any) -> list[bool]:
        """For each goal, whether it holds."""
        theory, examples = examples_from(self.theory_, X)
        with Engine(theory, self.timeout, trusted=self.trusted) as engine:
            return [proves(engine, example) for example in examples]

    def score(self, X: Any = None, y: Any = None) -> float:
        _, examples = examples_from(self.theory_, X, y)
        labels = [example.positive for example in examples]
        return super().score(X if isinstance(X, Theory) else examples, labels)


def _unlearned(theory: Theory) -> Theory:
    """Verdict rules that were learned before are learned afresh."""
    return Theory(s for s in theory.statements if not _is_learned(s))


def _is_learned(statement: Statement) -> bool:
    if not isinstance(statement, Clause):
        return False
    return statement.name == _HELPER or (
        statement.seal is not None and is_term(statement.head, "=", 2)
    )


def _posed(training: list[Example], held_out: list[Example], cases: dict[str, None]) -> Term:
    def listed(examples: Iterable[Example]) -> list[Term]:
        """Goals do not share their variables, whatever those are called."""
        return [Term("-", Raw(case_text(e.case, cases)), _apart(e.goal)) for e in examples]

    name, arity = indicator(training[0].goal)
    head = Term(name, *[Var("_")] * arity) if arity else name
    return Term("sample", head, listed(training), listed(held_out))


def _apart(goal: Value) -> Value:
    suffix = f"_{next(_numbers)}"
    return substitute(goal, lambda v: v if v.name == "_" else Var(v.name + suffix))


def _clause(found: Term, seal: str | None = None) -> Clause:
    head, body, names = found.args
    head, body = named([head, body], names)
    return Clause(head, body, None if seal else _HELPER, seal=seal)


def _sufficient(verdict: Clause) -> Clause:
    goal, answer = verdict.head.args
    return Clause(goal, Term(",", verdict.body, Term("==", answer, "true")))


def _gain(outcome: Term, sample: tuple[list[Example], list[Example]]) -> Gain:
    head, timing, trials = outcome.args
    name, goals = "{}/{}".format(*indicator(head)), len(sample[0])
    if isinstance(timing, str):
        return Gain(name, goals, 0, 0.0, 0.0, False, [], timing)
    proposals = [
        Proposal(method, account.args[0], account.args[1], kept != "dropped", timed.args[0])
        for method, account, timed, kept in (trial.args for trial in trials)
    ]
    before, _, unfinished = timing.args
    after = min([before, *(each.seconds for each in proposals if each.is_kept)])
    return Gain(name, goals, len(sample[1]), before, after, unfinished > 0, proposals)

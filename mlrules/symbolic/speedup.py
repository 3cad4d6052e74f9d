"""`Speedup`: a theory that has the same answers, sooner. It is learned in prolog/speedup.pl."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple, Self

from mlrules.engine.engine import Engine, case_text
from mlrules.engine.session import Session
from mlrules.engine.wire import Raw, named
from mlrules.language.errors import InputError
from mlrules.language.statements import Clause, Example, Statement
from mlrules.language.terms import Term, Value, Var, indicator, is_term, substitute, subterms
from mlrules.language.theory import Theory
from mlrules.learner import Learner
from mlrules.symbolic.ebg import proves
from mlrules.symbolic.examples import examples_from
from mlrules.symbolic.support import alone

METHODS = ("network", "commitment", "trie")
_HELD_OUT = 10  # one goal in so many
_FEWEST_HELD_OUT = 20
_HELPER = re.compile("helper_of_[0-9a-f]{12}")  # with the seal of the verdict rule that it serves
_numbers = count()


@dataclass(frozen=True)
class Proposal:
    """What a `method` proposed for a `predicate`, and the mean seconds that a choosing goal then
    took. `parts` are what the method kept, and `spared` what it found not to pay.
    """

    method: str
    parts: int
    spared: int
    is_kept: bool
    seconds: float = field(repr=False)


@dataclass(frozen=True)
class Gain:
    """`before` and `after` are the mean seconds for a goal of `predicate`, over `held_out` goals
    that had no part in learning or choosing. If that is 0, they are over the choosing goals, as
    `baseline` and the `proposals` always are. If the theory as given did not finish them all, the
    gain `is_at_least` so much. With a `reason`, nothing was tried.
    """

    predicate: str
    goals: int
    held_out: int
    before: float = field(repr=False)
    after: float = field(repr=False)
    is_at_least: bool
    proposals: list[Proposal]
    reason: str = ""
    baseline: float = field(default=0.0, repr=False)

    @property
    def factor(self) -> float:
        return self.before / self.after if self.after else 1.0

    def __str__(self) -> str:
        from mlrules.render.gains import gain_text

        return gain_text(self)


class _Sample(NamedTuple):
    """The goals of one predicate: to learn from, to choose among proposals, and to report on."""

    training: list[Example]
    choosing: list[Example]
    held_out: list[Example]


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
        posed = [_posed(sample, cases) for sample in samples]
        with Session(theory, self.timeout, trusted=self.trusted) as session:
            seconds = min(session.timeout / 2, 20 * len(samples))
            settings = Term("settings", [*self.methods], self.min_gain, seconds)
            outcomes, support = session.service("speedup", Term("speed_up", posed, settings)).args
        trials = [trial for each in outcomes if isinstance(each, Term) for trial in each.args[1]]
        kept = [trial.args[3].args for trial in trials if trial.args[3] != "dropped"]
        verdicts = [_clause(rule, seal=seal) for seal, rule, _ in kept]
        helpers = [_clause(each, f"helper_of_{seal}") for seal, _, own in kept for each in own]
        self.report_ = [_gain(*pair) for pair in zip(outcomes, samples, strict=True)]
        self.theory_ = theory + Theory([*verdicts, *helpers])
        self.rules_ = alone(list(map(_sufficient, verdicts)), support, theory, session.places)
        return self

    def _samples(self, examples: list[Example]) -> Iterator[_Sample]:
        """Under four goals serve both to learn from and to choose by, and none is held out."""
        by_predicate: dict[tuple[str, int], list[Example]] = {}
        for example in examples:
            by_predicate.setdefault(indicator(example.goal), []).append(example)
        for goals in by_predicate.values():
            random.Random(self.random_state).shuffle(goals)
            aside = min(max(len(goals) // _HELD_OUT, _FEWEST_HELD_OUT), len(goals) // 4)
            yield _Sample(goals[2 * aside :], goals[:aside] or goals, goals[aside : 2 * aside])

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
    """`theory` without its verdict rules, and without their helpers, unless it has come to use
    those itself.
    """
    statements = [s for s in theory.statements if not _is_verdict(s)]
    helpers = [s for s in statements if isinstance(s, Clause) and _HELPER.fullmatch(s.name or "")]
    unused = {id(helper) for helper in helpers}
    users = [s for s in statements if isinstance(s, Clause) and id(s) not in unused]
    while users and unused:
        parts = (part for user in users for part in subterms(user.body))
        called = {indicator(part)[0] for part in parts if isinstance(part, str | Term)}
        users = [h for h in helpers if id(h) in unused and indicator(h.head)[0] in called]
        unused -= set(map(id, users))
    return Theory(s for s in statements if id(s) not in unused)


def _is_verdict(statement: Statement) -> bool:
    return isinstance(statement, Clause) and bool(
        statement.seal and is_term(statement.head, "=", 2)
    )


def _posed(sample: _Sample, cases: dict[str, None]) -> Term:
    def listed(examples: Iterable[Example]) -> list[Term]:
        """Goals do not share their variables, whatever those are called."""
        return [Term("-", Raw(case_text(e.case, cases)), _apart(e.goal)) for e in examples]

    name, arity = indicator(sample.training[0].goal)
    head = Term(name, *[Var("_")] * arity) if arity else name
    return Term("sample", head, *map(listed, sample))


def _apart(goal: Value) -> Value:
    suffix = f"_{next(_numbers)}"
    return substitute(goal, lambda v: v if v.name == "_" else Var(v.name + suffix))


def _clause(found: Term, name: str | None = None, seal: str | None = None) -> Clause:
    head, body, names = found.args
    head, body = named([head, body], names)
    return Clause(head, body, name, seal=seal)


def _sufficient(verdict: Clause) -> Clause:
    goal, answer = verdict.head.args
    return Clause(goal, Term(",", verdict.body, Term("==", answer, "true")))


def _gain(outcome: Term | str, sample: _Sample) -> Gain:
    name, goals = "{}/{}".format(*indicator(sample.training[0].goal)), len(sample.training)
    if isinstance(outcome, str):
        return Gain(name, goals, 0, 0.0, 0.0, False, [], outcome)
    timing, trials, test = outcome.args
    proposals = [
        Proposal(method, account.args[0], account.args[1], kept != "dropped", timed.args[0])
        for method, account, timed, kept in (trial.args for trial in trials)
    ]
    baseline = timing.args[0]
    if test == "none":
        after, held_out = [baseline, *(p.seconds for p in proposals if p.is_kept)][-1], 0
    else:
        timing, (after, held_out, _, _) = test.args[0], test.args[1].args
    before, _, unfinished, _ = timing.args
    return Gain(name, goals, held_out, before, after, unfinished > 0, proposals, baseline=baseline)

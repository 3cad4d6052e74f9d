"""`EBG`: explanation-based generalization. The learning itself is in prolog/ebg.pl."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from mlrules.engine.engine import Engine, case_text
from mlrules.engine.items import Places
from mlrules.engine.session import Session
from mlrules.engine.trees import step_from
from mlrules.engine.wire import Raw, named
from mlrules.language.declarations import is_indicator, predicates_in, require_known
from mlrules.language.errors import Error, InputError, UnknownError
from mlrules.language.proofs import Step
from mlrules.language.statements import (
    Case,
    Clause,
    Declaration,
    Example,
    Import,
    Statement,
    expand,
)
from mlrules.language.terms import Term, indicator, is_term
from mlrules.language.theory import Theory
from mlrules.learner import Learner
from mlrules.symbolic.examples import examples_from
from mlrules.symbolic.support import alone


@dataclass(frozen=True)
class Derivation:
    """A learned rule, the example that it came from, and the two trees that led to it."""

    rule: Clause
    example: Example
    proof: Step
    generalization: Step

    @property
    def clauses(self) -> list[Clause]:
        """The clauses of the theory that the rule was made of."""
        used = (step.clause for _, step in self.generalization.walk() if step.clause)
        return list({(str(clause), clause.source): clause for clause in used}.values())

    def to_html(self) -> str:
        """A self-contained page that shows the proof beside its generalization."""
        from mlrules.render.pages import page

        return page(f"What {self.example} teaches", self._repr_html_())

    def _repr_html_(self) -> str:
        from mlrules.render.pages import derivation_html

        return derivation_html(self.rule, self.example, self.proof, self.generalization)

    def __str__(self) -> str:
        return f"Proof of {self.example}:\n{self.proof}\n\nGeneralized:\n{self.generalization}"


class EBG(Learner):
    """Learns a sound rule from each example, by generalizing its proof in `theory`.

    `operational` lists what a rule may test, as `@operational` does, in place of the theory's own
    declarations. `proofs` is "first" or "all". `timeout` is for the whole of `fit`, in seconds.
    """

    rules_: Theory
    theory_: Theory
    derivations_: list[Derivation]
    unproved_: list[Example]
    contradicted_: list[Example]

    def __init__(
        self,
        theory: Theory,
        operational: Sequence[str] | None = None,
        proofs: str = "first",
        timeout: float | None = 60,
        trusted: bool = False,
    ) -> None:
        self.theory = theory
        self.operational = operational
        self.proofs = proofs
        self.timeout = timeout
        self.trusted = trusted

    def fit(self, X: Any = None, y: Any = None) -> Self:
        if self.proofs not in ("first", "all"):
            raise InputError(f'proofs must be "first" or "all", not {self.proofs!r}')
        theory, examples = examples_from(self.theory, X, y)
        theory = self._with_criterion(theory)
        if not any(example.positive for example in examples):
            hint = "state one with @positive, or give a goal to fit or to --example"
            raise InputError("there is no positive example of a target to learn from", hint)
        cases = dict.fromkeys(theory.cases)
        numbered = [
            Term("example", i, e.positive, e.goal, Raw(case_text(e.case, cases)))
            for i, e in enumerate(examples)
        ]
        with Session(theory, self.timeout, trusted=self.trusted) as session:
            learned = session.service("ebg", Term("learn", numbered, self.proofs))
        rules, support, unproved, contradicted = learned.args
        self.derivations_ = [_derivation(rule, examples, session.places) for rule in rules]
        self.unproved_ = [examples[i] for i in unproved]
        self.contradicted_ = [examples[i] for i in contradicted]
        self.rules_ = alone([d.rule for d in self.derivations_], support, theory, session.places)
        self.theory_ = theory + Theory(map(_shortcut, rules))
        if self.unproved_ and not self.derivations_:
            message = f"nothing was learned, as the theory cannot prove {self.unproved_[0]}"
            warnings.warn(message, stacklevel=2)
        return self

    def predict(self, X: Any) -> list[bool]:
        """For each goal, whether the learned rules alone prove it from the facts of its case."""
        theory, examples = examples_from(self.theory_, X)
        defined = {indicator(derivation.rule.head) for derivation in self.derivations_}
        rules = self.rules_ + _facts_for(self.rules_, theory)
        with Engine(rules, self.timeout, trusted=self.trusted) as engine:
            return [indicator(e.goal) in defined and proves(engine, e) for e in examples]

    def score(self, X: Any = None, y: Any = None) -> float:
        _, examples = examples_from(self.theory_, X, y)
        return super().score(
            X if isinstance(X, Theory) else examples, [e.positive for e in examples]
        )

    def _with_criterion(self, theory: Theory) -> Theory:
        if self.operational is None:
            return theory
        given = [self.operational] if isinstance(self.operational, str) else self.operational
        known = {*predicates_in(theory.statements)}
        criterion = Theory(s for each in given for s in _criterion(each, known))
        return criterion + Theory(
            s
            for s in theory.statements
            if not (isinstance(s, Declaration) and s.kind == "operational")
        )


def _criterion(text: str, known: set[tuple[str, int]]) -> Sequence[Statement]:
    from mlrules.language.parser import parse

    try:
        parsed = parse(f"@operational {text}.")
    except Error:
        hint = "give a name with its number of arguments, as in weight/2"
        raise InputError(f"operational cannot take {text!r:.80}", hint) from None
    for term in parsed.declared("operational"):
        goal = term.args[0] if is_term(term, ":-", 2) else term
        predicate = term.args if is_indicator(term) else indicator(goal)
        require_known(predicate, known, "operational")
    return parsed.statements


def proves(engine: Engine, example: Example) -> bool:
    try:
        return engine.holds(Term("call", example.goal), case=example.case)
    except UnknownError:
        return False


def _derivation(rule: Term, examples: list[Example], places: Places) -> Derivation:
    number, head, _, body, names, _, proof, general = rule.args
    trees = (step_from(named(*tree.args), places) for tree in (proof, general))
    return Derivation(Clause(*named([head, body], names)), examples[number], *trees)


def _shortcut(rule: Term) -> Clause:
    _, head, body, _, names, seal, _, _ = rule.args
    return replace(Clause(*named([head, body], names)), seal=seal)


def _facts_for(rules: Theory, theory: Theory) -> Theory:
    """The theory's cases, imports and global facts, as far as they are operational for `rules`."""
    wanted = {predicate.args for predicate in rules.declared("operational")}
    wanted |= {(column.args[0], 2) for column in rules.declared("input")}

    def facts(statements: Iterable[Statement]) -> tuple[Statement, ...]:
        return tuple(
            replace(s, statements=facts(s.statements)) if isinstance(s, Case) else s
            for s in expand(statements)
            if isinstance(s, Case)
            or (isinstance(s, Import) and (s.name, len(s.columns)) in wanted)
            or (isinstance(s, Clause) and s.body == "true" and indicator(s.head) in wanted)
        )

    return Theory(facts(theory.statements))

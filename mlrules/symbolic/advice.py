"""`advise`: learning by being told. Rules are unfolded and compared in prolog/advice.pl."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeGuard

from mlrules.checks.examples import explained
from mlrules.checks.findings import Finding
from mlrules.checks.static import static_findings
from mlrules.checks.wording import Wording
from mlrules.decisions.expectations import Failure, failures
from mlrules.engine.items import Places
from mlrules.engine.session import TIMEOUT, Session
from mlrules.engine.wire import named
from mlrules.language.errors import InputError, suggest
from mlrules.language.statements import Case, Clause, Facts, Statement
from mlrules.language.terms import (
    Term,
    Value,
    Var,
    chain,
    conjuncts,
    indicator,
    is_term,
    substitute,
    subterms,
    variables,
)
from mlrules.language.theory import Theory
from mlrules.symbolic.advice_text import SOURCE, read_advice
from mlrules.symbolic.ebg import alone

_MISTAKES = ("undefined", "wrong_arity", "not_a_goal", "unmarked_variable")
_FLAWS = ("negative_cycle", "unbound")


@dataclass(frozen=True)
class Conflict:
    """A reason to refuse advice: the `rule` or the `finding` of a check that stands against it.

    `where` is the condition under which a rule gives another value.
    """

    kind: str
    rule: Clause | None = None
    where: Value = "true"
    finding: Finding | None = None

    def __str__(self) -> str:
        from mlrules.render.advice import conflict_text

        return conflict_text(self)


@dataclass(frozen=True)
class Advice:
    """What was `stated`, its operational `rules`, and the `theory` that results.

    Advice that is `implied_by` clauses of the theory is accepted, and adds nothing to it.
    """

    stated: Clause
    rules: Theory
    conflicts: list[Conflict]
    implied_by: list[Clause]
    theory: Theory

    @property
    def accepted(self) -> bool:
        return not self.conflicts

    def __str__(self) -> str:
        from mlrules.render.advice import advice_text

        return advice_text(self)


def advise(
    theory: Theory, text: str, *, timeout: float | None = TIMEOUT, trusted: bool = False
) -> Advice:
    """Take in the rule or prohibition that `text` states, or refuse it and show the conflicts."""
    with Session(theory, timeout, trusted=trusted) as session:
        stated = read_advice(text, theory)
        told = _Told(stated, theory, {each.args for each in session.predicates()[0]})
        implied_by, conflicts = _weighed(told, session)
        known = static_findings(theory, session)[0]
        failed = set(map(_failure_key, failures(theory, session)))
    advised = told.in_effect()
    with Session(advised, timeout, trusted=trusted) as session:
        conflicts += _flaws(advised, session, known)
        rules, never = _operational(told.clause, advised, session)
        broken = [each for each in failures(advised, session) if _failure_key(each) not in failed]
    conflicts = conflicts or never
    conflicts += [
        Conflict("example", finding=f) for f in explained(broken, advised, timeout, trusted)
    ]
    if conflicts:
        return Advice(stated, rules, conflicts, [], theory)
    if implied_by and told.adds_no_guard():
        return Advice(stated, rules, [], implied_by, theory)
    return Advice(stated, rules, [], [], advised)


class _Told:
    """Advice as clauses of a theory, which has the predicates `defined`."""

    def __init__(self, stated: Clause, theory: Theory, defined: set[tuple[str, int]]) -> None:
        self.theory = theory
        self.is_prohibition = is_term(stated.head, "\\+", 1)
        plain = replace(stated, head=stated.head.args[0]) if self.is_prohibition else stated
        self.plain = _with_named_head(plain)
        self.predicate = indicator(plain.head)
        self.prohibited = _prohibited(self.plain.head)
        _check_known(self.predicate, theory, defined)
        if self.is_prohibition:
            _check_concluded(self.predicate, theory)
            self.clause = replace(plain, head=_prohibited(plain.head))
        else:
            self.clause = _guarded(plain) if indicator(self.prohibited) in defined else plain
        self.has_one_value = not self.is_prohibition and _has_one_value(self.predicate, theory)

    def term(self) -> Term:
        head, body = self.plain.head, self.plain.body
        if self.is_prohibition:
            return Term("prohibition", head, body, self.prohibited)
        return Term("rule", head, body, self.clause.body, self.prohibited)

    def in_effect(self) -> Theory:
        """The theory with the advice after the other clauses of its predicate, bar a default."""
        statements = list(self._opened())
        own = [i for i, each in enumerate(statements) if self._is_own(each)]
        if self.is_prohibition:
            guarded = (_guarded(s) if self._is_own(s) else s for s in statements)
            is_new = Theory([self.clause]) not in (Theory([s]) for s in statements)
            return Theory([*guarded, self.clause] if is_new else guarded)
        defaults = (i for i in own if self.has_one_value and _is_default(statements[i]))
        statements.insert(next(defaults, own[-1] + 1 if own else len(statements)), self.clause)
        return Theory(statements)

    def adds_no_guard(self) -> bool:
        """A prohibition that is told again reaches the clauses that were written since."""
        own = (each for each in self._opened() if self._is_own(each))
        return not self.is_prohibition or all(each == _guarded(each) for each in own)

    def _opened(self) -> Iterator[Statement]:
        for statement in self.theory.statements:
            if isinstance(statement, Facts) and self.predicate in statement.indicators():
                yield from statement
            else:
                yield statement

    def _is_own(self, statement: Statement) -> TypeGuard[Clause]:
        if not isinstance(statement, Clause) or statement.seal:
            return False
        return indicator(statement.head) == self.predicate


def _arguments(goal: Value) -> tuple[Value, ...]:
    return goal.args if isinstance(goal, Term) else ()


def _prohibited(head: Value) -> Value:
    name = f"prohibited_{indicator(head)[0]}"
    return Term(name, *head.args) if isinstance(head, Term) else name


def _with_named_head(clause: Clause) -> Clause:
    """`clause` with a name for each `_` of its head, so that a condition can refer to it."""
    taken = variables([clause.head, clause.body])
    spare = (each for n in count(1) if (each := Var(f"Any{n}")) not in taken)
    return replace(
        clause, head=substitute(clause.head, lambda v: v if v.name != "_" else next(spare))
    )


def _unguarded(clause: Clause) -> list[Value]:
    guard = Term("\\+", _prohibited(clause.head))
    return [goal for goal in conjuncts(clause.body) if goal not in ("true", guard)]


def _guarded(clause: Clause) -> Clause:
    clause = _with_named_head(clause)
    return replace(clause, body=chain([*_unguarded(clause), Term("\\+", _prohibited(clause.head))]))


def _is_default(statement: Statement) -> bool:
    if not isinstance(statement, Clause) or _unguarded(statement):
        return False
    return all(isinstance(key, Var) for key in _arguments(statement.head)[:-1])


def _has_one_value(predicate: tuple[str, int], theory: Theory) -> bool:
    """A target may be a mere relation. It is a value in a policy, or if a test expects one."""
    name, arity = predicate
    if Term("/", name, arity) in theory.declared("first"):
        return True
    expected = {indicator(test.args[0]) for test in theory.declared("expect")}
    is_value = bool(theory.declared("input")) or (name, arity - 1) in expected
    return arity > 1 and theory.targets.get(predicate) is False and is_value


def _check_known(predicate: tuple[str, int], theory: Theory, defined: set[tuple[str, int]]) -> None:
    """Advice may start a new concept, unless its name looks like a slip."""
    known = defined | theory.targets.keys()
    if predicate in known:
        return
    uses = [clause.body for clause in theory.clauses] + [d.term for _, d in theory.declarations()]
    if any(isinstance(t, str | Term) and indicator(t) == predicate for t in subterms(uses)):
        return
    name, arity = predicate
    arities = [f"{name}/{other}" for same, other in sorted(known) if same == name]
    near = f"did you mean {arities[0]}?" if arities else suggest(name, (n for n, _ in known))
    if near:
        hint = f"{near} Or declare a new concept: @target {name}/{arity}."
        raise InputError(f"the theory has no predicate {name}/{arity}", hint, SOURCE)


def _check_concluded(predicate: tuple[str, int], theory: Theory) -> None:
    """A prohibition restricts clauses, so it has no hold on facts that come from elsewhere."""
    name, arity = predicate
    given = {each.args for each in theory.declared("operational") if is_term(each, "/", 2)}
    given |= {(column.args[0], 2) for column in theory.declared("input")}
    given |= {(each.name, len(each.columns)) for each in theory.imports.values()}
    cases = (Theory(s.statements) for s in theory.statements if isinstance(s, Case))
    given |= {indicator(clause.head) for case in cases for clause in case.clauses}
    if predicate in given:
        hint = "prohibit a conclusion that rules draw from it"
        raise InputError(f"{name}/{arity} is given as data, and cannot be prohibited", hint, SOURCE)


def _weighed(told: _Told, session: Session) -> tuple[list[Clause], list[Conflict]]:
    """The clauses that imply the advice, and those that it conflicts with."""
    values = "one" if told.has_one_value else "many"
    covering, found = session.service("advice", Term("weighed", told.term(), values)).args
    conflicts = []
    for each in found:
        clause, where, names = each.args
        rule = _clause(clause, session.places)
        if not (each.name == "other_value" and _is_default(rule)):
            conflicts.append(Conflict(each.name, rule, named(where, names)))
    return list(dict.fromkeys(_clause(each, session.places) for each in covering)), conflicts


def _clause(found: Term, places: Places) -> Clause:
    place, head = found.args
    return places.clause(place) or Clause(head)


def _flaws(advised: Theory, session: Session, known: list[Finding]) -> list[Conflict]:
    """The flaws that the advice brings. A slip in its wording is an error instead."""
    new = [each for each in static_findings(advised, session)[0] if each not in known]
    for finding in new:
        if finding.kind in _MISTAKES and finding.source == SOURCE:
            raise InputError(finding.message, finding.hint, SOURCE)
    return [Conflict(each.kind, finding=each) for each in new if each.kind in _FLAWS]


def _operational(
    clause: Clause, advised: Theory, session: Session
) -> tuple[Theory, list[Conflict]]:
    names = [Term("=", v.name, v) for v in variables([clause.head, clause.body]) if v.name != "_"]
    rule = Term("rule", clause.head, clause.body, names)
    found = session.service("advice", Term("operational", rule))
    if found.name == "never":
        finding = Wording(session.places, [], []).finding(named(*found.args), 0)
        return Theory(), [Conflict(finding.kind, finding=finding)]
    rules, support = found.args
    clauses = [Clause(*named(list(each.args[:2]), each.args[2])) for each in rules]
    return alone(clauses, support, advised, session.places), []


def _failure_key(failure: Failure) -> tuple[object, ...]:
    """A test that lacked an answer is broken anew when what it denies is proved."""
    return failure.test, failure.case, failure.found == "it is true"

"""`advise`: learning by being told. Rules are unfolded and compared in prolog/advice.pl."""

from dataclasses import dataclass

from mlrules.checks.examples import explained
from mlrules.checks.findings import Finding
from mlrules.checks.static import static_findings
from mlrules.checks.wording import Wording
from mlrules.decisions.expectations import Failure, failures
from mlrules.engine.items import Places
from mlrules.engine.session import TIMEOUT, Session
from mlrules.engine.wire import named
from mlrules.language.errors import InputError
from mlrules.language.statements import Clause
from mlrules.language.terms import Term, Value, variables
from mlrules.language.theory import Theory
from mlrules.symbolic.advice_text import SOURCE, read_advice
from mlrules.symbolic.support import alone
from mlrules.symbolic.told import Told, is_default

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


@dataclass(frozen=True)
class Grounds:
    """Advice joins `theory`. Only its `certain` part can make the advice redundant, and the tests
    that the `former` theory passed must still pass.
    """

    theory: Theory
    certain: Theory
    former: Theory


def advise(
    theory: Theory, text: str, *, timeout: float | None = TIMEOUT, trusted: bool = False
) -> Advice:
    """Take in the rule or prohibition that `text` states, or refuse it and show the conflicts."""
    return considered(text, Grounds(theory, theory, theory), timeout, trusted)


def considered(text: str, grounds: Grounds, timeout: float | None, trusted: bool) -> Advice:
    """As `advise`, where some of the theory is guessed."""
    theory = grounds.theory
    with Session(theory, timeout, trusted=trusted) as session:
        stated = read_advice(text, theory)
        told = Told(stated, theory, {each.args for each in session.predicates()[0]})
        implied_by, conflicts = _weighed(told, session)
        known = static_findings(theory, session)[0]
        failed = set(map(_failure_key, failures(theory, session)))
    if implied_by and grounds.certain is not theory:
        with Session(grounds.certain, timeout, trusted=trusted) as session:
            implied_by = _weighed(told, session)[0]
    if grounds.former is not theory:
        with Session(grounds.former, timeout, trusted=trusted) as session:
            failed = set(map(_failure_key, failures(grounds.former, session)))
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


def _weighed(told: Told, session: Session) -> tuple[list[Clause], list[Conflict]]:
    """The clauses that imply the advice, and those that it conflicts with."""
    values = "one" if told.has_one_value else "many"
    covering, found = session.service("advice", Term("weighed", told.term(), values)).args
    conflicts = []
    for each in found:
        clause, where, names = each.args
        rule = _clause(clause, session.places)
        if not (each.name == "other_value" and is_default(rule)):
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

"""`transfer`: a base's facts and rules as conjectures. They are judged in prolog/transfer.pl."""

from dataclasses import dataclass
from typing import NamedTuple

from mlrules.engine.session import TIMEOUT, Session
from mlrules.language.errors import Error
from mlrules.language.statements import Clause, Declaration
from mlrules.language.terms import Term, Value, indicator, is_term, subterms, variables, variant_key
from mlrules.language.theory import Theory
from mlrules.symbolic.analogy.carrying import (
    all_statements,
    calls,
    carry,
    declare_lacking,
    declared_empty,
    first_mapping,
    heads,
    is_denial,
    names_in,
    only_case,
    runnable,
)
from mlrules.symbolic.analogy.mapping import Mapping


class Rejection(NamedTuple):
    """A conjecture that the target contradicts. `reason` says what its `evidence` is:

    - `denied`: a `not(P)` fact or rule, or an `@negative` example, that it would break
    - `lost`: an `@positive` example or an `@expect` line that would no longer hold
    - `clash`: a conjecture that stands, or a known fact, that it would contradict
    - `error`, `endless`: what could no longer be checked
    - `cycle`: the predicate that would depend on its own negation
    - `value`: the fact that gives an `@input` or `@first` predicate another value
    - `proved`: the fact that it denies
    - `input`: the name of an `@input` that cannot have that value, or a rule
    - `hidden`: a built-in that it calls, where the target has a predicate of that name
    """

    clause: Clause
    reason: str
    evidence: Value


@dataclass(frozen=True)
class Transfer:
    """`conjectures` stand, the `known` hold in the target already, and the `dropped` cannot.

    `rules` has the conjectures alone, and `theory` has them after the target's own theory.
    `entities` are the new ones, each under the base's entity that it is like.
    """

    base: str
    target: str
    conjectures: list[Clause]
    known: list[Clause]
    dropped: list[Rejection]
    entities: dict[str, str]
    rules: Theory
    theory: Theory

    def __str__(self) -> str:
        from mlrules.render.transfers import transfer_text

        return transfer_text(self)


class _Constraint(NamedTuple):
    test: Term
    reason: str
    evidence: Value


def transfer(
    mapping: Mapping | list[Mapping], *, timeout: float | None = TIMEOUT, trusted: bool = False
) -> Transfer:
    """What the base suggests of the target, checked against its theory. See docs/transfer.md."""
    mapping = first_mapping(mapping)
    target = runnable(mapping.target.theory)
    constraints = _constraints(mapping.target.theory)
    with Session(target, timeout, trusted=trusted) as session:
        clauses, entities, firsts = _carried(session, mapping)
    with Session(Theory(firsts) + target, timeout, trusted=trusted) as session:
        lacking = declare_lacking(session, target, mapping.base.theory)
        dropped = _refused(session, mapping, clauses)
        clauses = [c for c in clauses if not any(c is each.clause for each in dropped)]
        pairs = [Term("-", clause.head, clause.body) for clause in clauses]
        judging = Term("judge", only_case(target), pairs, [each.test for each in constraints])
        verdicts, undefined = session.service("transfer", judging).args
    judged = list(zip(clauses, verdicts, strict=True))
    blamed = [(each.reason, each.evidence) for each in constraints]
    blamed += [("clash", _as_term(clause)) for clause in clauses]
    dropped += [_rejection(c, v, blamed) for c, v in judged if v not in _STANDING]
    conjectures = [clause for clause, verdict in judged if verdict in ("assumed", "unstatable")]
    known = [clause for clause, verdict in judged if verdict == "known"]
    assumed = [clause for clause, verdict in judged if verdict == "assumed"]
    called = {name for each in (*assumed, *all_statements(target)) for name in names_in(each)}
    needed = [each for each in (*lacking, *undefined) if each.args[0] in called]
    rules = _marked(assumed, mapping.base.name, firsts, needed)
    mentioned = {name for clause in conjectures for name in names_in(clause)}
    entities = {old: new for old, new in entities.items() if new in mentioned}
    names = mapping.base.name, mapping.target.name
    return Transfer(*names, conjectures, known, dropped, entities, rules, target + rules)


_STANDING = ("assumed", "unstatable", "known")


def _carried(
    session: Session, mapping: Mapping
) -> tuple[list[Clause], dict[str, str], list[Declaration]]:
    """The candidate clauses, the new entities, and the `@first` of predicates that are new."""
    inferences = mapping.inferences
    skolems = {t.args[0] for t in subterms([*inferences]) if is_term(t, "skolem", 1)}
    new = sorted(skolems - {*mapping.base.facts}, key=str)  # a proposition keeps its name
    sources = [each.source for each in inferences]
    *facts, fresh = carry(session, mapping, [*sources, new], new=new)
    general = [Term(":-", clause.head, clause.body) for clause in _domain(mapping)]
    firsts = mapping.base.theory.declared("first")
    carried = carry(session, mapping, [*firsts, *general], "rule", new)
    firsts, rules = carried[: len(firsts)], carried[len(firsts) :]
    candidates = [*([fact, "true"] for fact in facts), *([*rule.args] for rule in rules)]
    clauses = [Clause(*pair) for pair in {variant_key(p): p for p in candidates}.values()]
    wanted = {indicator(c.head) for c in clauses} - {p.args for p in session.predicates()[0]}
    declarations = [Declaration("first", each) for each in firsts if each.args in wanted]
    return clauses, dict(zip(new, fresh, strict=True)), declarations


def _domain(mapping: Mapping) -> list[Clause]:
    """The base's clauses beyond its case. Those of a shared theory that speak of the target's
    own symbols are not the base's.
    """
    symbols = [*mapping.symbols("entity"), *mapping.symbols("functor")]
    theirs = {other for _, other in symbols} - {own for own, _ in symbols}
    shared = {variant_key([c.head, c.body]) for c in mapping.target.theory.clauses}
    described = set() if mapping.base.theory.cases else {*map(variant_key, mapping.base.facts)}
    return [
        clause
        for clause in mapping.base.theory.clauses
        if not clause.seal
        and not (clause.body == "true" and variant_key(clause.head) in described)
        and not (names_in(clause) & theirs and variant_key([clause.head, clause.body]) in shared)
    ]


def _as_term(clause: Clause) -> Value:
    return clause.head if clause.body == "true" else Term(":-", clause.head, clause.body)


def _constraints(theory: Theory) -> list[_Constraint]:
    found = []
    firsts = {each.args for each in theory.declared("first")}
    for each in all_statements(theory):
        match each:
            case Clause(head, body) if is_denial(head):
                never = Term("never", head.args[0], body)
                found.append(_Constraint(never, "denied", _as_term(each)))
            case Clause(head, "true") if indicator(head) in firsts and not variables(head):
                found.append(_Constraint(Term("always", head), "value", head))
            case Declaration("negative", goal):
                found.append(_Constraint(Term("never", goal, "true"), "denied", Term("not", goal)))
            case Declaration("positive", goal):
                found.append(_Constraint(Term("always", goal), "lost", goal))
            case Declaration("expect", line):
                expect = Term("expect", _mode(theory, line.args[0]), *line.args)
                found.append(_Constraint(expect, "lost", line))
    return found


def _mode(theory: Theory, goal: Value) -> str:
    """How the left side of an `@expect` is asked."""
    (name, arity), targets = indicator(goal), theory.targets
    if (name, arity) in targets:
        return "truth"
    return "all" if targets.get((name, arity + 1)) else "first"


def _refused(session: Session, mapping: Mapping, clauses: list[Clause]) -> list[Rejection]:
    """The clauses that cannot mean in the target what they meant in the base."""
    own, builtins = ({each.args for each in group} for group in session.predicates())
    hidden = (own & builtins) - heads(mapping.base.theory)
    refused = []
    for clause in clauses:
        if captured := calls(clause) & hidden:
            refused.append(Rejection(clause, "hidden", Term("/", *min(captured))))
        elif _is_ill_typed(session, clause):
            refused.append(Rejection(clause, "input", clause.head.name))
    return refused


def _is_ill_typed(session: Session, clause: Clause) -> bool:
    """True when `clause` gives an `@input` a value outside its type."""
    try:
        session.inputs.extended([clause])
    except Error:
        return True
    return False


def _rejection(clause: Clause, verdict: Value, blamed: list[tuple[str, Value]]) -> Rejection:
    match verdict:
        case Term("-", (how, number)):
            reason, evidence = blamed[number]
            return Rejection(clause, reason if how == "breaks" else how, evidence)
        case Term(reason, (evidence,)):
            return Rejection(clause, reason, evidence)
    return Rejection(clause, verdict, clause.head.name)


def _marked(
    clauses: list[Clause], base: str, firsts: list[Declaration], undefined: list[Term]
) -> Theory:
    """What is called and nobody defines is declared to have no facts."""
    defined = {indicator(clause.head) for clause in clauses}
    return Theory(
        [
            *(each for each in firsts if each.term.args in defined),
            *(declared_empty(each) for each in undefined if each.args not in defined),
            *(Clause(c.head, c.body, "conjecture", f"from {base}") for c in clauses),
        ]
    )

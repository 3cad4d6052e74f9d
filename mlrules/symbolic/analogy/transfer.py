"""`transfer`: a base's facts and rules as conjectures. They are judged in prolog/transfer.pl."""

from dataclasses import dataclass
from typing import NamedTuple

from mlrules.engine.session import TIMEOUT, Session
from mlrules.language.errors import Error
from mlrules.language.statements import Clause, Declaration
from mlrules.language.terms import Term, Value, indicator, is_term, subterms, variant_key
from mlrules.language.theory import Theory
from mlrules.symbolic.analogy.carrying import (
    best,
    calls,
    carry,
    declare_lacking,
    empty,
    flat,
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
    - `lost`: an `@positive` example that would no longer hold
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
    never: Term
    reason: str
    evidence: Value


def transfer(
    mapping: Mapping | list[Mapping], *, timeout: float | None = TIMEOUT, trusted: bool = False
) -> Transfer:
    """What the base suggests of the target, checked against its theory. See docs/transfer.md."""
    mapping = best(mapping)
    target = runnable(mapping.target.theory)
    constraints = _constraints(mapping.target.theory)
    with Session(target, timeout, trusted=trusted) as session:
        clauses, entities, firsts = _carried(session, mapping)
    with Session(Theory(firsts) + target, timeout, trusted=trusted) as session:
        lacking = declare_lacking(session, target, mapping.base.theory)
        dropped = _refused(session, mapping, clauses)
        clauses = [c for c in clauses if not any(c is each.clause for each in dropped)]
        pairs = [Term("-", clause.head, clause.body) for clause in clauses]
        judging = Term("judge", only_case(target), pairs, [each.never for each in constraints])
        verdicts, undefined = session.service("transfer", judging).args
    judged = list(zip(clauses, verdicts, strict=True))
    dropped += [_rejection(c, v, constraints) for c, v in judged if v not in _STANDING]
    conjectures = [clause for clause, verdict in judged if verdict in ("assumed", "unstatable")]
    known = [clause for clause, verdict in judged if verdict == "known"]
    assumed = [clause for clause, verdict in judged if verdict == "assumed"]
    called = {name for each in (*assumed, *flat(target)) for name in names_in(each)}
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
    facts, fresh = carry(session, mapping, [sources, new], new=new)
    general = [[clause.head, clause.body] for clause in _domain(mapping)]
    firsts = mapping.base.theory.declared("first")
    firsts, *rules = carry(session, mapping, [firsts, *general], "rule", new)
    candidates = [*([fact, "true"] for fact in facts), *rules]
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


def _constraints(theory: Theory) -> list[_Constraint]:
    found = []
    for each in flat(theory):
        match each:
            case Clause(head, body) if is_denial(head):
                evidence = head if body == "true" else Term(":-", head, body)
                found.append(_Constraint(Term("never", head.args[0], body), "denied", evidence))
            case Declaration("negative", goal):
                found.append(_Constraint(Term("never", goal, "true"), "denied", Term("not", goal)))
            case Declaration("positive", goal):
                found.append(_Constraint(Term("never", Term("\\+", goal), "true"), "lost", goal))
    return found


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


def _rejection(clause: Clause, verdict: Value, constraints: list[_Constraint]) -> Rejection:
    match verdict:
        case Term("breaks", (number,)):
            return Rejection(clause, constraints[number].reason, constraints[number].evidence)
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
            *(empty(each) for each in undefined if each.args not in defined),
            *(Clause(c.head, c.body, "conjecture", f"from {base}") for c in clauses),
        ]
    )

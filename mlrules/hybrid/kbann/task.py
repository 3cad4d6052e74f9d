"""Fitting a theory to a table: its target, the classes, and what cannot be translated."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.hybrid.kbann.translation import ROW, is_fixed, with_spare_rules
from mlrules.language.errors import InputError, LimitError, suggest
from mlrules.language.needs import Need, Needs
from mlrules.language.reach import Definitions, Reach
from mlrules.language.statements import Case, Clause, Declaration, Statement
from mlrules.language.terms import Term, Value, Var, indicator, subterms, variables
from mlrules.language.theory import Theory
from mlrules.language.uses import Predicate
from mlrules.symbolic.revision.labelling import LabelMap, classes_of

MAX_DEPTH, MAX_CLASSES = 30, 50
_KEPT = ("input", "operational", "first", "directive", "say", "fixed")


def refusal(clause: Clause, reason: str, hint: str = "") -> InputError:
    text = " ".join(str(Clause(clause.head, clause.body)).split())
    return InputError(f"cannot translate `{text:.200}`: {reason}", hint, clause.source)


def checked(theory: Theory, target: Predicate, columns: Sequence[str]) -> Theory:
    """`theory` with `target` as its only one, and without cases, if a network can compute it."""
    if theory.imports:
        hint = "write its rows as facts, or join them to the table"
        raise InputError("a network cannot be made of a theory with @import", hint)
    definitions = Definitions(theory)
    _check_layers(definitions, target)
    for clause in definitions.clauses.get(target, ()):
        if not isinstance(clause.head.args[0], Var):
            raise refusal(clause, "it is about one row, not any")
        if variables([*clause.head.args[1:]]):
            raise refusal(clause, "it works out its class", "write a rule for each class")
    if definitions.has_facts(target):
        raise InputError(f"{target[0]} has facts about single rows", "give them as labels")
    heading = [Declaration("target", Term("/", *target))]
    if target[1] == 2 and Term("/", *target) not in theory.declared("first"):
        heading.append(Declaration("first", Term("/", *target)))
    theory = Theory([*heading, *filter(_is_kept, theory.statements)])
    needs = Needs(theory, present=columns)
    for name in sorted({name for name, arity in definitions.clauses if arity == 2} & {*columns}):
        raise InputError(f"the table has a column {name}, but rules define it", "rename one")
    if not needs.is_local:
        raise InputError(
            f"{target[0]} depends on other rows than its own", "join them to the table"
        )
    return theory


def _is_kept(statement: Statement) -> bool:
    if isinstance(statement, Declaration):
        return statement.kind in _KEPT
    return not isinstance(statement, Case) and getattr(statement, "seal", None) is None


def _check_layers(definitions: Definitions, target: Predicate) -> None:
    depths: dict[Predicate, int] = {}
    for predicate, uses in Reach(definitions, {*definitions.predicates}, [target]).uses.items():
        depth = 0
        for clause, use in zip(definitions.clauses.get(predicate, ()), uses, strict=True):
            if any(each == "!" for each in subterms(clause.body)):
                raise refusal(clause, "it has a cut", "order the rules with @first")
            for call in use.calls:
                if call.predicate not in depths:
                    raise refusal(clause, "it is recursive, and a network has a fixed depth")
                depth = max(depth, depths[call.predicate] + 1)
        depths[predicate] = depth
    if depths[target] > MAX_DEPTH:
        raise LimitError(f"the rules of {target[0]} are nested over {MAX_DEPTH} deep")


def concepts_of(theory: Theory, target: Predicate, columns: Sequence[str]) -> list[Term]:
    """The yes-or-no predicates of a row that rules may call, also if none does yet."""
    definitions = Definitions(theory)
    own = {*definitions.predicates}
    used, found = Reach(definitions, own, [target]).uses, []
    rest = Theory(s for s in theory.statements if getattr(s, "kind", None) != "target")
    for predicate in (each for each in definitions.clauses if each[1] == 1):
        if predicate not in used:
            if target in Reach(definitions, own, [predicate]).uses:
                continue
            try:
                needs = Needs(checked(rest, predicate, columns), present=columns)
            except InputError:
                continue
            if not needs.columns or needs.relations or needs.columns.keys() - {*columns}:
                continue
        found.append(Term(predicate[0], ROW))
    return found


def conclusions(
    theory: Theory, target: Predicate, labels: NDArray[Any]
) -> tuple[NDArray[Any], list[Value]]:
    """The classes in order, and what the rules call each. A class that only they have is added."""
    if len(labels) > MAX_CLASSES:
        raise LimitError(f"y has {len(labels):,} classes, over {MAX_CLASSES}", "MLP takes more")
    spelling = LabelMap.of(theory, target, labels)
    spelling.require_overlap(theory, target)
    values, named = spelling.conclusions, classes_of(theory, target)
    if len({*values}) < max(len(values), 2 * (target[1] == 1)):
        listed = ", ".join(map(str, labels))
        raise InputError(f"the labels, {listed:.200}, do not each name one class of {target[0]}")
    unseen = [each for each in named if each not in values]
    if not unseen:
        return labels, values
    added = np.array([str(v) if isinstance(v, Term) else v for v in unseen])
    order = np.argsort(labels := np.concatenate([labels, added]))
    return labels[order], [[*values, *unseen][index] for index in order]


def completed(theory: Theory, concepts: Iterable[Term], classes: Sequence[Term]) -> Theory:
    """With room to learn: a spare rule for each concept and class, and a class for every row.

    `classes` are the target's conclusions, the commonest first.
    """
    own = [c for c in theory.clauses if classes and indicator(c.head) == indicator(classes[0])]
    default = own[-1].head if own and own[-1].body == "true" else None
    if classes and default is None:
        named = [clause.head.args[1] for clause in own]
        usual = next((each for each in classes if each.args[1] not in named), classes[0])
        default = Term(usual.name, Var("_"), usual.args[1])
        if is_fixed(Clause(default), theory.declared("fixed")):
            hint = f"add one, as in {Clause(default)}"
            raise InputError(f"{default.name} is fixed, and has no default rule", hint)
        theory += Theory([Clause(default)])
    rest = [each for each in classes if default and each.args[1] != default.args[1]]
    return with_spare_rules(theory, [*concepts, *rest])


def needs_of(theory: Theory, concepts: Iterable[Term], columns: Sequence[str]) -> dict[str, Need]:
    """How the target and the `concepts` read the `columns`, which must have all that they need."""
    asked = Theory(Declaration("target", Term("/", each.name, 1)) for each in concepts)
    needs = Needs(theory + asked, present=columns).columns
    rows = (each for clause in theory.clauses for each in _asked_of_the_row(clause))
    for name in sorted(needs.keys() & {*rows} - {*columns, "missing"}):
        hint = suggest(name, columns) or f"its columns are {', '.join(columns):.200}"
        raise InputError(f"the rules read {name}, which the table does not have", hint)
    return {name: need for name, need in needs.items() if name in columns}


def _asked_of_the_row(clause: Clause) -> Iterator[str]:
    """Which tells a column from a built-in that has two arguments."""
    if isinstance(clause.head, Term):
        goals = (each for each in subterms(clause.body) if isinstance(each, Term))
        yield from (goal.name for goal in goals if goal.args[:1] == clause.head.args[:1])

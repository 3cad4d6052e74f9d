"""Refined rules put in their places: in a theory that loads alone, and in the author's own."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from mlrules.language.needs import Needs
from mlrules.language.statements import Clause, Declaration, Statement
from mlrules.language.terms import Term, indicator
from mlrules.language.theory import Theory
from mlrules.symbolic.revision.edits import Edit
from mlrules.symbolic.revision.patching import patched

Outcomes = Mapping[int, Sequence[Clause]]
"""The clauses that take the place of some clauses of the prior theory, by the `id` of each."""


def plain(prior: Theory, refined: Mapping[int, Clause]) -> Outcomes:
    """A rule that never applies stays only where its predicate would have none."""
    clauses = {id(each): refined.get(id(each), each) for each in prior.clauses}
    defined = {indicator(each.head) for each in clauses.values() if each.body != "false"}
    outcomes = {}
    for key, each in clauses.items():
        is_idle = each.body == "false" and indicator(each.head) in defined
        outcomes[key] = [] if is_idle else [each]
        defined.add(indicator(each.head))
    return outcomes


def graded(prior: Theory, rules: Sequence[Clause]) -> Outcomes:
    """`rules` take the place of those of the target, for which the first of them is."""
    own = [id(each) for each in prior.clauses if indicator(each.head) == indicator(rules[0].head)]
    return {**plain(prior, {}), **dict.fromkeys(own, ()), own[0]: rules}


def score_names(predicates: Iterable[str], taken: set[str]) -> Iterator[str]:
    for name in predicates:
        name += "_score"
        while name in taken:
            name += "_score"
        taken.add(name)
        yield name


def alone(prior: Theory, outcomes: Outcomes, kinds: Mapping[str, str]) -> Theory:
    """With each column that it reads declared. The prior theory's own are read as before."""
    statements: list[Statement] = [c for s in prior.statements for c in outcomes.get(id(s), [s])]
    declared = {term.args[0] for kind in ("input", "operational") for term in prior.declared(kind)}
    every = Theory(Declaration("operational", Term("/", name, 2)) for name in kinds)
    own, used = (Needs(each + every).columns for each in (prior, Theory(statements)))
    added = [
        Declaration("operational", Term("/", name, 2))
        if name in own
        else Declaration("input", Term(":", name, kind))
        for name, kind in kinds.items()
        if name in used and name not in declared
    ]
    place = next(i for i, each in enumerate(statements) if not isinstance(each, Declaration))
    return Theory([*statements[:place], *sorted(added, key=lambda d: d.kind), *statements[place:]])


def edits_of(theory: Theory, prior: Theory, outcomes: Outcomes) -> Iterator[Edit]:
    """From the author's `theory`, which lacks the spare rules and the default of `prior`."""
    own = {id(each) for each in theory.clauses}
    for clause in prior.clauses:
        added = [*outcomes[id(clause)]]
        if id(clause) in own and (after := added.pop(0) if added else None) != clause:
            yield Edit("change condition" if after else "drop rule", clause, after)
        yield from (Edit("add rule", None, each) for each in added)


def whole(theory: Theory, prior: Theory, edits: Iterable[Edit]) -> Theory:
    """The author's text after `edits`, with a `@first` if the network took one for granted."""
    revised = patched(theory, edits)
    lacking = [
        Declaration("first", each)
        for each in prior.declared("first")
        if each not in theory.declared("first")
    ]
    statements, written = [*lacking, *revised.statements], revised.written
    if not (lacking and written):
        return Theory(statements) if lacking else revised
    text = f"{str(Theory(lacking)).strip()}\n{written.text}"
    return Theory(statements, written._replace(text=text), verbatim=True)

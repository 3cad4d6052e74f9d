"""The trees of prolog/proof.pl as `Step`s."""

from collections.abc import Iterator

from mlrules.engine.items import Places
from mlrules.language.proofs import Row, Step
from mlrules.language.statements import Clause
from mlrules.language.terms import Term, indicator


def step_from(tree: Term, places: Places) -> Step:
    return Step.from_rows(_rows(tree, places))


def _rows(tree: Term, places: Places) -> Iterator[Row]:
    pending = [(0, tree)]
    while pending:
        depth, tree = pending.pop()
        goal, how, children = tree.args
        kind = indicator(how)[0]
        place = how.args[0] if isinstance(how, Term) else None
        source = places.source(place)
        clause = Clause(goal, source=source) if kind == "fact" else None
        yield depth, goal, kind, places.clause(place) or clause, source
        pending += [(depth + 1, child) for child in reversed(children)]

"""The trees of prolog/proof.pl as `Step`s."""

from collections.abc import Iterator

from mlrules.engine.items import Places
from mlrules.engine.wire import named
from mlrules.language.explanations import Change, Explanation, Template
from mlrules.language.proofs import Row, Step
from mlrules.language.statements import Clause
from mlrules.language.terms import Term, Value, indicator
from mlrules.language.theory import Theory

_BOUNDS = {"up": "at least", "down": "at most"}


def step_from(tree: Term, places: Places) -> Step:
    return Step.from_rows(_rows(tree, places))


def explanation_from(result: Term, places: Places, said: tuple[Template, ...]) -> Explanation:
    verdict, tree, repairs = named(*result.args).args
    changes = [[_change(*change.args) for change in repair] for repair in repairs]
    holds = {"true": True, "false": False}.get(verdict)
    return Explanation(holds, step_from(tree, places), changes, said)


def templates(theory: Theory) -> tuple[Template, ...]:
    return tuple(template.args for template in theory.declared("say"))


def _change(old: Value, new: Value, bound: str) -> Change:
    return Change(old or None, new or None, _BOUNDS.get(bound))


def _rows(tree: Term, places: Places) -> Iterator[Row]:
    pending = [(0, tree)]
    while pending:
        depth, tree = pending.pop()
        goal, how, children = tree.args
        kind = indicator(how)[0]
        place = how.args[0] if isinstance(how, Term) else None
        given = tuple(place) if isinstance(place, list) else ()
        source = places.source(place)
        clause = Clause(goal, source=source) if kind == "fact" else None
        yield depth, goal, kind, places.clause(place) or clause, source, given
        pending += [(depth + 1, child) for child in reversed(children)]

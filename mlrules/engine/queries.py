"""What a caller gives an engine: goals, as text for the wire, and clauses."""

from collections import Counter
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from mlrules.engine import wire
from mlrules.language.errors import Error
from mlrules.language.terms import Term, Value, Var, is_term, subterms
from mlrules.language.theory import Theory


class Query(NamedTuple):
    """A `goal` for the wire, and the `row` of those variables whose `names` answers have."""

    goal: str
    variables: dict[str, wire.Raw]
    names: list[str]
    row: str


def theory_from(clauses: str | Theory) -> Theory:
    if isinstance(clauses, Theory):
        return clauses
    from mlrules.language.parser import parse

    if isinstance(clauses, str) and not clauses.rstrip().endswith((".", "。", "}")):
        with suppress(Error):
            return parse(clauses + "\n.")
    return parse(clauses)


def query_from(goal: str | Term) -> Query:
    return _parsed_query(goal) if isinstance(goal, str) else encoded_query(goal)


@lru_cache(maxsize=1024)
def _parsed_query(text: str) -> Query:
    from mlrules.language.parser import parse_goal

    return encoded_query(parse_goal(text))


def encoded_query(goal: Value) -> Query:
    variables: dict[str, wire.Raw] = {}
    text = wire.encode(goal, variables)
    outside = Counter(t.name for t in subterms(goal) if isinstance(t, Var))
    for aggregate in (t for t in subterms(goal) if is_term(t, "for", 2)):
        outside.subtract(t.name for t in subterms(aggregate) if isinstance(t, Var))
    names = [name for name in variables if not name.startswith("_") and outside[name] > 0]
    row = f"row({','.join(variables[name] for name in names)})" if names else "row"
    return Query(text, variables, names, row)

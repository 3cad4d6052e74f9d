"""A theory's dependency graph, from prolog/graph.pl."""

from mlrules.engine.export import inert
from mlrules.engine.session import Session
from mlrules.language.terms import Term
from mlrules.language.theory import Theory


def dependencies(theory: Theory) -> tuple[dict[Term, str], list[tuple[Term, Term, bool]]]:
    """The kind of each predicate, and each caller with a callee and whether it negates it.

    Nothing in the theory is run, so it needs no trust.
    """
    with Session(Theory(map(inert, theory.statements)), read_imports=False) as session:
        nodes, edges = session.service("graph", "dependency_graph").args
    calls = (edge.args for edge in edges)
    return dict(node.args for node in nodes), [(a, b, sign == "negative") for a, b, sign in calls]

"""The transitive closure of a graph, with its answers in Python, beside clingo."""

import random

import clingo

import mlrules as ml
from benchmarks.measure import best, faster

NODES = 1000
RECURSIONS = {"left": "path(X, Z), edge(Z, Y)", "right": "edge(X, Z), path(Z, Y)"}


def program(recursion: str) -> str:
    """Rules that both engines read, and a random graph with three edges for each node."""
    rng = random.Random(0)
    edges = {(rng.randrange(NODES), rng.randrange(NODES)) for _ in range(3 * NODES)}
    facts = "".join(f"edge({a}, {b}).\n" for a, b in sorted(edges))
    return f"path(X, Y) :- edge(X, Y).\npath(X, Y) :- {RECURSIONS[recursion]}.\n{facts}"


def with_mlrules(text: str) -> list[dict[str, int]]:
    with ml.Engine(ml.parse(text), 120) as engine:
        return engine.ask("path(X, Y)")


def with_clingo(text: str) -> list[tuple[int, int]]:
    control = clingo.Control()
    control.add("base", [], text + "#show path/2.")
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        pairs = (symbol.arguments for symbol in next(iter(models)).symbols(shown=True))
        return [(x.number, y.number) for x, y in pairs]


def compare(recursion: str) -> None:
    text = program(recursion)
    pairs = sorted(with_clingo(text))
    assert [(answer["X"], answer["Y"]) for answer in with_mlrules(text)] == pairs
    ours, theirs = best(lambda: with_mlrules(text), 3), best(lambda: with_clingo(text), 3)
    faster(f"Closure, {len(pairs):,} pairs, {recursion} recursion", ours, "clingo", theirs, 2)


def run() -> None:
    for recursion in RECURSIONS:
        compare(recursion)

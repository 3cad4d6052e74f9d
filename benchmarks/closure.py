"""The transitive closure of a graph, with its answers in Python, beside clingo."""

import random
import re

import clingo

import mlrules as ml
from benchmarks.measure import best, faster

Edges = set[tuple[int, int]] | set[tuple[str, str]]

LEFT, RIGHT = "path(X, Z), edge(Z, Y)", "edge(X, Z), path(Z, Y)"
GUARDED = f"{LEFT}, not closed(Z)"
TABLED = f"{RIGHT}, not closed(Z)"  # the search does not cover it


def random_graph(nodes: int = 1000) -> Edges:
    rng = random.Random(0)
    return {(rng.randrange(nodes), rng.randrange(nodes)) for _ in range(3 * nodes)}


def grid(side: int = 40) -> Edges:
    """Named nodes, long paths and no cycles."""
    steps = [(a, b) for a in range(side) for b in range(side - 1)]
    across = {(f"n{a}_{b}", f"n{a}_{b + 1}") for a, b in steps}
    return across | {(f"n{b}_{a}", f"n{b + 1}_{a}") for a, b in steps}


def program(edges: Edges, recursion: str) -> str:
    """Rules and facts that both engines read."""
    facts = "".join(f"edge({a}, {b}).\n" for a, b in sorted(edges))
    return f"path(X, Y) :- edge(X, Y).\npath(X, Y) :- {recursion}.\nclosed(0).\n{facts}"


def with_mlrules(text: str) -> list[dict]:
    with ml.Engine(ml.parse(text), 120) as engine:
        return engine.ask("path(X, Y)")


def with_clingo(text: str, node: type) -> list[tuple]:
    """Reading the model as text is quicker than taking each symbol apart."""
    control = clingo.Control()
    control.add("base", [], text + "#show path/2.")
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        pairs = re.findall(r"\((\w+),(\w+)", str(next(iter(models))))
    return [(node(x), node(y)) for x, y in pairs]


def compare(name: str, edges: Edges, recursion: str) -> None:
    text, node = program(edges, recursion), type(min(edges)[0])
    pairs = sorted(with_clingo(text, node))
    assert [(answer["X"], answer["Y"]) for answer in with_mlrules(text)] == pairs
    work = f"Closure of {name}, {len(pairs):,} pairs"
    del pairs
    ours, theirs = best(lambda: with_mlrules(text), 3), best(lambda: with_clingo(text, node), 3)
    faster(work, ours, "clingo", theirs, 2)


def run() -> None:
    compare("a random graph, left recursion", random_graph(), LEFT)
    compare("a random graph, right recursion", random_graph(), RIGHT)
    compare("a random graph, with a condition", random_graph(), GUARDED)
    compare("a random graph, right recursion with a condition", random_graph(), TABLED)
    compare("a grid, right recursion", grid(), RIGHT)

"""The engine's answers, and how cases, changes and functions affect them."""

import pytest
from engine_helpers import LOOPS, column
from hypothesis import given, settings
from hypothesis import strategies as st

import mlrules as ml

# Answers are right or absent.

RECURSIONS = [
    "path(X, Y) if path(X, Z), edge(Z, Y).",
    "path(X, Y) if edge(X, Z), path(Z, Y).",
    "path(X, Y) if path(X, Z), path(Z, Y).",
    "path(X, Y) if via(X, Z), edge(Z, Y). via(X, Y) if path(X, Y).",
]
GRAPH = """
@operational edge/2.
path(X, Y) if edge(X, Y).
node(0). node(1). node(2). node(3). node(4).
apart(X, Y) if node(X), node(Y), not path(X, Y).
"""
EDGES = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=6)


@settings(max_examples=60)
@given(st.sampled_from(RECURSIONS), EDGES, EDGES)
def test_datalog_equals_a_naive_fixpoint_as_facts_arrive(recursion, first, second):
    with ml.Engine(ml.parse(recursion + GRAPH), timeout=5) as engine:
        paths = set()
        for edges in (first, second):
            engine.add_facts("edge", edges)
            paths |= set(edges)
            while new := {(a, d) for a, b in paths for c, d in paths if b == c} - paths:
                paths |= new
            apart = [(a, b) for a in range(5) for b in range(5) if (a, b) not in paths]
            assert [(a["X"], a["Y"]) for a in engine.ask("path(X, Y)")] == sorted(paths)
            assert [(a["X"], a["Y"]) for a in engine.ask("apart(X, Y)")] == apart
            assert column(engine, "aggregate_all(count, path(_, _), X)") == [len(paths)]


ENDS = st.sampled_from(["X, Y", "Y, X", "X, Z", "Z, Y", "Z, X", "Y, Z", "X, X", "X, 1"])
STEPS = st.sampled_from(["edge", "path", "other"])
NEAR_CLOSURES = st.builds(
    "path(X, Y) if edge({}). path(X, Y) if {}({}), {}({}).".format,
    st.sampled_from(["X, Y", "Y, X"]),
    STEPS,
    st.sampled_from(["X, Z", "Z, X", "Z, Y"]) | ENDS,
    STEPS,
    st.sampled_from(["Z, Y", "Y, Z", "X, Z"]) | ENDS,
).filter(lambda rules: rules.count("X") > 3 and rules.count("Y") > 3)
CONDITIONS = [
    "",
    ", not other(Z, _)",
    ", not other(_, Y)",
    ", Y \\== X",
    ", Z @< Y",
    ", edge(Y, _)",
]
LEFT_CLOSURES = st.builds(
    "{}. path(X, Y) if path(X, Z), {}{}.".format,
    st.sampled_from(["path(X, Y) if edge(X, Y)", "path(X, X) if edge(_, X)", "path(a, 1)"]),
    st.sampled_from(["edge(Z, Y)", "(edge(Y, Z) ; other(Z, Y))", "Z \\= 1, edge(Z, Y)"]),
    st.sampled_from([*CONDITIONS, ", path(Y, _)"]),
)
NODES = st.sampled_from([0, 1, 2, 1.5, 2**70, "a", "b", ml.Term("f", 1)])


@settings(max_examples=300)
@given(
    st.sampled_from([f"path(X, Y) if edge(X, Y). {rule}" for rule in RECURSIONS])
    | NEAR_CLOSURES
    | LEFT_CLOSURES,
    st.lists(st.tuples(NODES, NODES), max_size=10),
)
def test_all_pairs_at_once_are_those_found_one_by_one(rules, edges):
    with ml.Engine(ml.parse(f"@operational edge/2. other(1, 2). {rules}"), timeout=5) as engine:
        engine.add_facts("edge", edges)
        for goal in ("path(X, Y)", "path(Y, X)"):
            assert engine.ask(goal) == list(engine.stream(goal))


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ("p(X)", ["c", "a", "b"]),
        ("findall(_Y, p(_Y), X)", [["c", "a", "c", "b"]]),
        ("aggregate_all(count, p(_), X)", [4]),
        ("first(X)", ["c"]),
        ("in(X, [3, 1, 2])", [3, 1, 2]),
        ("down(2, X)", [2, 1, 0]),
        ("if p(z) then X = 1 else X = 2", [2]),
        ("later(X)", []),
    ],
)
def test_prolog_order_elsewhere(engine_for, goal, expected):
    engine = engine_for("""
        @operational later/1.
        p(c). p(a). p(c). p(b). first(X) if p(X), !.
        in(X, [X|_]). in(X, [_|T]) if in(X, T).
        down(N, N). down(N, X) if N > 0, M is N - 1, down(M, X).
    """)
    assert column(engine, goal) == expected


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        ("fragil(X)", "did you mean fragile/1"),
        ("fragile(a, b)", "did you mean fragile/1"),
        ("not fragil(a)", "did you mean fragile/1"),
        ("catch(fragil(a), _, fail)", "did you mean fragile/1"),
        ("membr(X, [])", "did you mean member/2"),
        ("typo", "(?s)<text>:2.*did you mean fragile/1"),
        ("half(0, X)", "<text>:3: division by zero"),
        ("win(a)", "neither true nor false"),
    ],
)
def test_errors_say_what_and_where(engine_for, goal, words):
    text = "fragile(a).\ntypo if fragil(a).\nhalf(N, X) if X is 1 / N.\n"
    with pytest.raises(ml.Error, match=words):
        engine_for(text + "move(a, b). move(b, a). win(X) if move(X, Y), not win(Y).").ask(goal)


# Cases, changes, streams and functions.


def test_a_query_sees_at_most_one_case(engine_for):
    engine = engine_for(RECURSIONS[0] + GRAPH + "edge(0, 1). @case one { edge(1, 2). }")
    assert column(engine, "path(0, X)") == [1, 2]
    engine.add("@case two { edge(1, 3). }")
    for case, expected in [("two", [1, 3]), ("one", [1, 2]), (None, [1]), ("two", [1, 3])]:
        assert column(engine, "path(0, X)", case=case) == expected
    with pytest.raises(ml.InputError, match="did you mean two"):
        engine.ask("path(0, X)", case="twoo")


def test_add_and_remove(engine_for):
    engine = engine_for(GRAPH + "edge(0, 1).")
    engine.add_facts("edge", iter([(1, 2), (2, 0)]))
    assert column(engine, "path(0, X)") == [1]
    engine.add(RECURSIONS[0])
    assert column(engine, "path(0, X)") == [0, 1, 2]
    assert (engine.remove("edge(2, _)"), engine.remove("edge(2, _)")) == (1, 0)
    assert column(engine, "path(0, X)") == [1, 2]
    assert engine.remove("path(A, B) if path(A, C), edge(C, B).") == 1
    assert column(engine, "path(0, X)") == [1]


@pytest.mark.parametrize(
    "change",
    [
        lambda engine: engine.add("p(2). p("),
        lambda engine: engine.add("p(2). X is Y if p(X), p(Y)."),
        lambda engine: engine.add("p(2). @case c { p(3). } :- fail."),
        lambda engine: engine.add_facts("p", [(2,), (3, 4)]),
        lambda engine: engine.add_facts("p", [*range(10_001), object()]),
        lambda engine: engine.add_facts("p", [2, "\ud800"]),
        lambda engine: engine.remove("p(1). @target p/1."),
    ],
)
def test_failed_change_changes_nothing(engine_for, change):
    engine = engine_for("p(0).")
    engine.add("p(1).")
    with pytest.raises(ml.Error):
        change(engine)
    assert column(engine, "p(X)") == [0, 1]


def test_limit_counts_distinct_answers(engine_for):
    engine = engine_for(LOOPS)
    assert column(engine, "nat(X)", limit=3) == [0, 1, 2]
    assert column(engine, "member(X, [a, a, b, c])", limit=2) == ["a", "b"]
    assert engine.ask("nat(X)", limit=0) == []
    assert (engine.holds("nat(X)"), engine.ask("ok(1)"), engine.ask("ok(2)")) == (True, [{}], [])
    with pytest.raises(ml.InputError):
        engine.ask("nat(X)", limit=-1)


def test_streams_are_lazy_and_interleave(engine_for):
    engine = engine_for(LOOPS + "@case a { p(1). p(2). } @case b { p(3). p(3). p(4). }")
    streams = [engine.stream("nat(X)"), *(engine.stream("p(X)", case=case) for case in "ab")]
    assert [[next(s)["X"] for s in streams] for _ in range(2)] == [[0, 1, 3], [1, 2, 4]]
    streams[0].close()
    assert ([*streams[1]], engine.holds("ok(1)")) == ([], True)


def test_registered_functions(engine_for):
    engine = engine_for("big(X) if upto(5, X), even(X).")
    engine.register("upto", lambda n: iter(range(n)))
    engine.register("even", lambda n: n % 2 == 0)
    engine.register("find", lambda key: {"a": [1, "二"]}.get(key))
    assert column(engine, "big(X)") == [0, 2, 4]
    assert column(engine, "member(_K, [a, b]), find(_K, X)") == [[1, "二"]]
    assert [answer["X"] for answer in engine.stream("big(X)")] == [0, 2, 4]


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda engine: 1 / 0, "ZeroDivisionError"),
        (lambda engine: object(), "no counterpart"),
        (lambda engine: engine.holds("true"), "own engine"),
    ],
)
def test_faulty_function_is_an_error(engine_for, function, words):
    engine = engine_for("ok(1).")
    engine.register("f", lambda: function(engine))
    with pytest.raises(ml.Error, match=words):
        engine.ask("f(X)")
    assert engine.holds("ok(1)")

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date
from decimal import Decimal
from fractions import Fraction
from textwrap import dedent

import psutil
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import mlrules as ml
from mlrules import Term
from mlrules.language.terms import variant_key

LOOPS = """
ok(1).
spin if repeat, fail.
stubborn if catch(spin, _, stubborn).
grow(N, [N|T]) if M is N + 1, grow(M, T), ok(_).
nat(0). nat(N) if nat(M), N is M + 1.
"""


def column(engine, goal, **options):
    return [answer["X"] for answer in engine.ask(goal, **options)]


def worker_of(engine):
    return psutil.Process(engine._session._worker._process.pid)


def ends(process):
    for _ in range(400):
        try:
            if process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.025)
    return False


# The host survives.


@pytest.mark.parametrize(
    ("goal", "trusted"),
    [
        ("spin", False),
        ("not spin", False),
        ("stubborn", False),
        ("nat(X)", False),
        ("_ is 7 ** (10 ** 9)", False),
        ("stubborn", True),
        ("sleep(1000)", True),
    ],
)
def test_endless_goal_is_an_error_and_the_engine_goes_on(engine_for, goal, trusted):
    engine = engine_for(LOOPS, timeout=0.4, trusted=trusted)
    with pytest.raises(ml.LimitError):
        engine.ask(goal)
    assert engine.holds("ok(1)")


@pytest.mark.parametrize("goal", ["grow(0, _)", "catch(grow(0, _), _, fail)"])
def test_memory_limit(engine_for, goal):
    engine = engine_for(LOOPS, timeout=20, memory=64)
    with pytest.raises(ml.LimitError, match="memory limit of 64 MB"):
        engine.ask(goal)
    assert engine.holds("ok(1)")


@pytest.mark.parametrize("trusted", [False, True])
@pytest.mark.parametrize("goal", ["halt", "halt(3)", "abort", "throw(oops)", "X = f(X)"])
def test_fatal_goal_is_an_error_and_the_engine_goes_on(engine_for, goal, trusted):
    engine = engine_for(LOOPS, trusted=trusted)
    with pytest.raises(ml.Error):
        engine.ask(goal)
    assert engine.holds("ok(1)")


@pytest.mark.parametrize(
    "options", [{"timeout": 0}, {"timeout": "1"}, {"memory": 1}, {"theory": "p."}]
)
def test_bad_settings(options):
    with pytest.raises(ml.InputError):
        ml.Engine(**options)


# Theories are data.


@pytest.mark.parametrize(
    "goal",
    [
        "open(F, write, _)",
        "shell(true)",
        "assertz(ok(2))",
        "retract(ok(1))",
        "nb_setval(key, 1)",
        "set_prolog_flag(occurs_check, true)",
        "_ is random(10)",
        "system:open(F, write, _)",
        "call(open, F, write, _)",
        "call(call, system:open(F), write, _)",
        "G =.. [open, F, write, _], G",
        "atom_concat(op, en, N), call(N, F, write, _)",
        "term_to_atom(G, 'open(_, write, _)'), arg(1, G, F), findall(x, G, _)",
        "maplist(open, [F], [write], _)",
        "G = open(F, write, S), setof(x, S^G, _)",
        "G = open(F, write, _), catch(G, _, true)",
        "G = {open(F, write, _)}, phrase(G, [])",
        "format(atom(_), '~@', [open(F, write, _)])",
    ],
)
def test_side_effects_are_refused(engine_for, tmp_path, goal):
    path = tmp_path / "made"
    with pytest.raises(ml.Error, match=r"pure built-in|nothing defines"):
        engine_for("ok(1).").ask(f"atom(F), {goal}", F=str(path))
    with pytest.raises(ml.Error, match=r"pure built-in|nothing defines"):
        engine_for(f"ok(1). p(F) if {goal}.").ask("p(F)", F=str(path))
    assert not path.exists()


@pytest.mark.parametrize("text", [":- {}.", ":- initialization({}).", "user:p if {}."])
def test_loading_has_no_side_effects(engine_for, tmp_path, text):
    text = text.format(Term("open", str(tmp_path / "made"), "write", ml.Var("_")))
    (tmp_path / "t.pl").write_text(text.replace(" if ", " :- "))
    with suppress(ml.Error):
        engine_for(ml.load(tmp_path / "t.pl"))
    assert not (tmp_path / "made").exists()


def test_trust_lifts_the_limits(engine_for, tmp_path):
    assert engine_for(trusted=True).holds("open(F, write, S), close(S)", F=str(tmp_path / "made"))
    assert (tmp_path / "made").exists()


def test_engines_never_share_clauses(engine_for):
    first, second = engine_for("p(1). own(1)."), engine_for("p(2).", trusted=True)
    assert second.holds("assertz(user:own(2))")
    assert (column(first, "p(X)"), column(second, "p(X)")) == ([1], [2])
    first.close()
    second.close()
    for later in (engine_for(), engine_for()):
        with pytest.raises(ml.Error, match="nothing defines"):
            later.ask("own(X)")
    with pytest.raises(ml.Error, match="closed"):
        first.ask("p(X)")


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
NODES = st.sampled_from([0, 1, 2, 1.5, 2**70, "a", "b", ml.Term("f", 1)])


@settings(max_examples=300)
@given(
    st.sampled_from([f"path(X, Y) if edge(X, Y). {rule}" for rule in RECURSIONS]) | NEAR_CLOSURES,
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


# Threads, processes and signals.


def test_threads_get_their_own_answers(engine_for):
    engine = engine_for("@operational seen/1.")

    def work(n):
        engine.add_facts("seen", [n])
        return column(engine, "seen(N), X is N * 2", N=n)

    with ThreadPoolExecutor(8) as pool:
        assert [*pool.map(work, range(200))] == [[n * 2] for n in range(200)]


def test_recovers_after_the_worker_is_killed(engine_for):
    engine = engine_for("p(1). p(2).")
    engine.add_facts("p", [3])
    engine.remove("p(1).")
    engine.register("double", lambda n: n * 2)
    process = worker_of(engine)
    process.kill()
    assert ends(process)
    assert column(engine, "p(_N), double(_N, X)") == [4, 6]


@pytest.fixture
def host(python):
    """The output of a script that has an `engine`, in a process of its own."""

    def output(script):
        start = "import os, signal, threading, mlrules as ml\n"
        done = python("-c", f"{start}engine = ml.Engine(ml.parse({LOOPS!r}), 5)\n{dedent(script)}")
        assert done.stderr == ""
        return done.stdout.splitlines()

    return output


def test_fork_gives_the_child_its_own_copy(host):
    script = """
        if os.fork() == 0:
            engine.add("ok(2).")
            print(len(engine.ask("ok(X)")))
            try:
                ml.Engine(ml.parse("spin if repeat, fail."), 0.2).ask("spin")
            except ml.LimitError:
                print("limit")
        else:
            os.wait()
            print(len(engine.ask("ok(X)")))
    """
    assert host(script) == ["2", "limit", "1"]


def test_ctrl_c_interrupts_a_query(host):
    script = """
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            engine.ask("stubborn")
        except KeyboardInterrupt:
            print(engine.ask("ok(X)"))
    """
    assert host(script) == ["[{'X': 1}]"]


@pytest.mark.parametrize(
    "ending", ["pass", "die()", "threading.Timer(0.2, die).start(); engine.ask('stubborn')"]
)
def test_no_worker_outlives_its_host(host, ending):
    [pid] = host(f"""
        print(engine._session._worker._process.pid, flush=True)
        die = lambda: os.kill(os.getpid(), signal.SIGKILL)
        {ending}
    """)
    with suppress(psutil.NoSuchProcess):
        assert ends(psutil.Process(int(pid)))


# Values.

VALUES = st.recursive(
    st.text() | st.integers() | st.floats(),
    lambda parts: st.lists(parts, max_size=3) | st.builds(Term, st.text(), parts),
    max_leaves=6,
)


@settings(max_examples=200)
@given(VALUES)
@example(["\0", "\a\v\x7f\x85\u2028\ufeff\uffff\U0010ffff", "\\U0001f600", "a'). halt. %"])
@example(["[]", [], "{}", "", "X", "1", -0.0, 5e-324, 1e22, 2**70, Fraction(1, 3)])
@example([Term("[]", 1), Term("{}", 1), Term("$VAR", 1), Term(".", 1, 2), Term("dict", 1, 2, 3)])
def test_values_come_back_equal(empty_engine, value):
    assert variant_key(column(empty_engine, "X = Y", Y=value)) == variant_key([value])
    empty_engine.add_facts("kept", [(value,)])
    found = column(empty_engine, "kept(X)")
    empty_engine.remove("kept(_).")
    assert variant_key(found) == variant_key([value])


@pytest.mark.parametrize("wrap", [lambda t: [t], lambda t: Term("s", t)], ids=["list", "term"])
def test_deep_values_come_back_equal(empty_engine, wrap):
    value = 0
    for _ in range(20_000):
        value = wrap(value)
    assert Term("t", *column(empty_engine, "X = Y", Y=value)) == Term("t", value)


def test_huge_integers_come_back_equal(empty_engine):
    assert column(empty_engine, "X = Y", Y=-(7**10_000)) == [-(7**10_000)]


def test_other_python_values(empty_engine):
    values = (True, date(2016, 12, 1), Decimal("0.10"))
    assert column(empty_engine, "X = Y", Y=values) == [["true", Term("date", 2016, 12, 1), 0.1]]
    for bad in ({"X": None}, {"X": "\ud800"}, {"Z": 1}):
        with pytest.raises(ml.InputError):
            empty_engine.ask("X = 1", **bad)

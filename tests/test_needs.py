"""What a theory needs of its tables."""

import pytest

import mlrules as ml
from mlrules.language.needs import Need, Needs


def needs(text: str) -> Needs:
    return Needs(ml.parse("@target ok/1.\n" + text), {("atomic_list_concat", 2), ("name", 2)})


def kinds(text: str) -> dict[str, str]:
    return {name: need.kind for name, need in needs(text).columns.items()}


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("x(A, _)", "any"),
        ("x(A, X), X > 5", "number"),
        ("x(A, 12)", "number"),
        ("x(A, X), _ is X * 2", "number"),
        ("sum(X for x(A, X)) > 0", "number"),
        ("N = mean(X for x(A, X)), N > 0", "number"),
        ("count(X for x(A, X)) > 0", "any"),
        ("aggregate_all(sum(X), x(A, X), _)", "number"),
        ("findall(X, x(A, X), L), sum_list(L, _)", "number"),
        ("x(A, X), X < date(2020, 1, 1)", "date"),
        ("x(A, date(2020, _, _))", "date"),
        ("x(A, X), years_between(X, date(2020, 1, 1)) > 17", "date"),
        ("x(A, X), _ is max(X, date(2020, 1, 1))", "date"),
        ("max(X for x(A, X)) > date(2020, 1, 1)", "date"),
        ("x(A, X), _ is date_add(date(2020, 1, 1), months(X))", "number"),
        ("x(A, X), x(A, Y), X < Y", "any"),
        ("x(A, X), _ is round(1.5, 0, X)", "any"),
        ("not x(A, false)", "boolean"),
        ("(x(A, true) or x(A, maybe))", "text"),
        ('x(A, "02134")', "text"),
        ("x(A, X), starts_with(X, '02')", "text"),
        ("x(A, X), (X = none or X > 5)", "any"),
        ("x(A, X), (if number(X) then X > 5 else true)", "any"),
        ("not missing(A, x)", "any"),
        ("call(x, A, X), X > 1", "number"),
        ("maplist(x(A), [1, 2])", "number"),
        ("maplist([V]>>x(A, V), [a]), maplist([V]>>(V > 1), [2])", "text"),
        ("x(A, X), atomic_list_concat([X, 1], _)", "any"),
    ],
)
def test_kind_from_use(body, kind):
    assert kinds(f"ok(A) if {body}.") == {"x": kind}


def test_keywords_flow_through_heads_facts_and_lists():
    found = needs("""
        ok(A) if job(A, J), limit(J, L), debt(A, D), D < L, J \\= student, good(J).
        ok(A) if job(A, J), (memberchk(J, [nurse, 'Vet']) or allowed(Js), member(J, Js)).
        limit(employed, 5000). limit(retired, 100). allowed([pilot]).
        good(J) if J = judge.
    """).columns
    assert found["debt"] == Need("number")
    assert found["job"].kind == "text"
    expected = {"employed", "retired", "student", "judge", "nurse", "Vet", "pilot"}
    assert set(found["job"].keywords) == expected


@pytest.mark.parametrize(
    "text",
    [
        "ok(A) if x(A, X), differ(X, 5), y(A, Y), differ(Y, Y). differ(P, Q) if P \\= Q.",
        "ok(A) if x(A, X), has(X, [1]), y(A, Y), has(Y, _)."
        " has(X, [X|_]). has(X, [_|T]) if has(X, T).",
        "ok(A) if v(A, _). v(A, X) if x(A, X), X > 1. v(A, Y) if y(A, Y).",
        "ok(A) if v(A, _), x(A, 1). v(A, Y) if y(A, Y). v(_, 0).",
        "ok(A) if x(A, X), X > 1, y(A, Y), _ = [X, Y].",
    ],
)
def test_one_columns_kind_does_not_leak_to_another(text):
    assert kinds(text) == {"x": "number", "y": "any"}


def test_alternatives_take_their_callers_use_unless_a_constant_picks_one():
    summed = "ok(A) if sum(V for v(A, V)) > 1. v(A, V) if x(A, V). v(A, V) if y(A, V)."
    picked = "ok(A) if v(A, x, V), V > 1. v(A, x, V) if x(A, V). v(A, y, V) if y(A, V)."
    assert kinds(summed) == {"x": "number", "y": "number"}
    assert kinds(picked)["y"] == "any"


def test_inputs_decide():
    found = needs("""
        @input job: one_of([a, b]), n: integer, born: date, length: text, unused: number.
        @import event(who, day).
        ok(A) if job(A, _), n(A, _), length(A, _), born(A, B), event(A, D), D > B.
    """)
    assert {name: (n.kind, n.keywords, n.declared.name) for name, n in found.columns.items()} == {
        "job": ("text", ("a", "b"), "job"),
        "n": ("number", (), "n"),
        "born": ("date", (), "born"),
        "length": ("text", (), "length"),
    }
    assert found.imported == {"event": [Need(is_key=True), Need("date")]}


def test_columns_optional_columns_and_relations():
    found = needs("""
        @operational a/2, b/2, c/3, far/2.
        @import d(x, y).
        b(k, 1).
        ok(A) if a(A, _), b(A, _), c(A, _, _), d(A, _), e(A, _), typo(A, _).
        other(A) if far(A, _).
        @case one { e(k, 1). }
    """)
    assert (list(found.columns), list(found.optional)) == (["a", "e"], ["b"])
    assert found.relations == {("c", 3), ("typo", 2)}


def test_undeclared_columns():
    assert kinds("@import d(x, y). ok(A) if d(A, Y), e(A, Y), Y > 1.") == {"e": "number"}
    assert kinds("ok(A) if length(A, L), L > 1, name(A, bob).") == {
        "length": "number",
        "name": "text",
    }
    assert kinds("ok(A) if size([A], _). size(L, N) if length(L, N).") == {}
    assert kinds(":- dynamic d/2. ok(A) if d(A, _).") == {}
    assert list(Needs(ml.parse("p(A) if x(A, _). q(A) if y(A, _).")).columns) == ["x", "y"]


def test_goals_built_at_run_time_reach_what_is_named():
    found = needs("""
        @operational x/2, y/2, z/2.
        ok(A) if test(T), call(T, A), column(C), not missing(A, C).
        test(low). column(y).
        low(A) if x(A, X), X < 1.
    """)
    assert (found.columns, found.is_local) == ({"x": Need("number"), "y": Need()}, False)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("ok(A) if x(A, _).", "any"),
        ("ok(A) if vip(A). vip(17).", "any"),
        ("ok(A) if vip(A). vip(ann).", "any"),
        ("ok(A) if vip(A). vip('17').", "text"),
        ("ok(A) if starts_with(A, '0').", "text"),
        ("ok(A) if A > 100.", "number"),
    ],
)
def test_key(text, kind):
    found = needs("@import order(who, n). ok(A) if order(A, _). " + text)
    assert found.key == found.imported["order"][0] == Need(kind, is_key=True)


@pytest.mark.parametrize(
    ("text", "is_local"),
    [
        ("ok(A) if not bad(1, A). bad(N, B) if x(B, N).", True),
        ("ok(A) if p(A, 3). p(A, N) if x(A, N) or M is N - 1, p(A, M).", True),
        ("@import o(c, n). ok(A) if x(A, C), sum(N for o(C, N)) > 1.", True),
        ("ok(A) if maplist(x(A), [1]).", True),
        ("ok(A) if maplist(x, [A, b], _).", False),
        ("ok(A) if boss(A, B), x(B, _).", False),
        ("ok(A) if x(A, X), X > mean(Y for x(_, Y)).", False),
        ("ok(_) if x(ann, 1).", False),
        ("ok(A) if boss(A, B), ok(B).", False),
        ("@target v/2. ok(_). v(_, B) if x(B, _).", False),
        ("ok(A) if G = x(A, _), call(G).", False),
        ("@first band/2. ok(A) if x(A, X), band(X, low). band(_, low).", True),
        ("@first band/2. ok(A) if (x(A, X) or X = 1), band(X, low). band(_, low).", True),
        ("@first band/2. ok(A) if not x(A, X), band(X, low). band(_, low).", False),
        ("@first band/2. ok(_) if count(B for band(B, low)) > 1. band(_, low).", False),
    ],
)
def test_is_local(text, is_local):
    assert needs(text).is_local is is_local


def test_deep_terms_and_long_chains():
    chain = "".join(f"p{i}(A, X) if p{i + 1}(A, X).\n" for i in range(3000))
    text = f"ok(A) if p0(A, X), 0 < X{' + 1' * 5000}.\n{chain}p3000(A, X) if x(A, X)."
    found = needs(text)
    assert (found.columns, found.is_local) == ({"x": Need("number")}, True)


def test_a_run_of_facts_knows_its_predicates():
    [run] = ml.parse(
        """a(1.5, 'x, y). b(1)'). % c(1).\nd([1, 2], f(1, 2)). 名(甲)。e("%")."""
    ).statements
    assert run.indicators() == {("a", 2), ("d", 2), ("名", 1), ("e", 1)}

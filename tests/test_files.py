import subprocess

import pytest

import mlrules as ml


@pytest.fixture
def write(tmp_path):
    def file(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return file


def rows(engine, goals):
    return [[[*answer.values()] for answer in engine.ask(goal)] for goal in goals]


@pytest.mark.parametrize("name", ["t.rules", "t.pl"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "gbk"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_encodings_and_line_ends(write, name, encoding, end):
    text = "材料(杯子, 玻璃).\n易碎(X) :- 材料(X, 玻璃).\n"
    theory = ml.load(write(name, text.replace("\n", end), encoding))
    assert theory == ml.parse(text)
    assert [clause.source.line for clause in theory.clauses] == [1, 2]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize("text", ["", "a.", "p(男).", "p(是).", "p(玻璃)."])
def test_very_short_files(write, text, encoding):
    assert ml.load(write("t.rules", text, encoding)) == ml.parse(text)


@pytest.mark.parametrize("name", ["absent.rules", ".", "binary.rules"])
def test_unreadable_file_is_named(tmp_path, name):
    (tmp_path / "binary.rules").write_bytes(bytes(range(256)) * 4)
    with pytest.raises(ml.Error) as caught:
        ml.load(tmp_path / name)
    assert str(tmp_path / name) in str(caught.value)


def test_includes_are_relative_in_place_and_read_once(write):
    write("sub/b.rules", '@include "../a.rules". @include "c.pl". b.')
    write("sub/c.pl", "c.")
    path = write("a.rules", 'a. @include "sub/b.rules". @include "sub/c.pl". z.')
    theory = ml.load(path)
    assert theory == ml.parse("a. c. b. z.")
    assert theory.clauses[1].source.file.endswith("c.pl")


@pytest.mark.parametrize(("name", "words"), [("no.rules", "find"), ("notes.txt", "include")])
def test_bad_include_points_at_its_line(write, name, words):
    write("notes.txt", "a.")
    with pytest.raises(ml.Error, match=rf"a\.rules:2: cannot {words} .*{name}"):
        ml.load(write("a.rules", f'a.\n@include "{name}".'))


PATHS = "path(X, Y) :- path(X, Z), e(Z, Y). path(X, Y) :- e(X, Y). e(a, b). e(b, a). e(b, c)."
PROLOG = {
    "dcg": (
        "s(N) --> [a], !, s(M), [b], {N is M + 1}.\ns(0) --> [].",
        ["phrase(s(N), [a, a, b, b])", "phrase(s(N), [a, b, c], R)", "s(N, [a], [])"],
    ),
    "op": (
        ":- op(700, xfx, likes).\nann likes bob.\nfan(X) :- X likes _.",
        ["fan(X)", "likes(X, Y)"],
    ),
    "dynamic": (
        ":- dynamic seen/1, gone/2.\nnew(X) :- member(X, [b, a]), \\+ seen(X).",
        ["new(X)"],
    ),
    "table": (
        f":- table path/2.\n{PATHS}\nall(L) :- setof(Y, path(a, Y), L).",
        ["all(L)", "path(c, a)"],
    ),
    "memo": (
        ":- table fib/2.\nfib(0, 0). fib(1, 1).\n"
        "fib(N, F) :- N > 1, A is N-1, B is N-2, fib(A, X), fib(B, Y), F is X+Y.",
        ["fib(100, F)"],
    ),
    "words": ("if(and, or). p(X) :- if(X, _), not(if(or, _)).", ["p(X)"]),
}


@pytest.mark.parametrize(("text", "goals"), PROLOG.values(), ids=PROLOG)
def test_prolog_file_answers_as_in_swipl(write, engine_for, swipl, text, goals):
    path = write("t.pl", text + "\n")
    theory, expected = ml.load(path), swipl(goals, path)
    assert any(expected)
    assert rows(engine_for(theory), goals) == expected
    assert ml.parse(str(theory)) == theory
    assert swipl(goals, write("out.pl", theory.to_prolog())) == expected


@pytest.mark.parametrize("bad", ["p(a b).", "p if q.", "p(", "p :- X = 'a."])
def test_prolog_syntax_error_is_not_skipped(write, bad):
    with pytest.raises(ml.ParseError, match=r"t\.pl:3:"):
        ml.load(write("t.pl", f"材料(玻璃).\n% comment\n{bad}"))


def test_operators_stay_in_their_file(write):
    assert len(ml.load(write("a.pl", ":- op(700, xfx, likes).\na likes b.")).clauses) == 1
    with pytest.raises(ml.ParseError):
        ml.load(write("b.pl", "a likes b."))


EXPORTS = {
    "decimals": (
        "fee(X) if X is round(16.75 * 0.06, 2). ok if 1200.38 / 3000.95 <= 0.4.",
        {"fee(X)": [[1.01]], "ok": [[]]},
    ),
    "recursion": (
        f"{PATHS} all(L) if findall(Y, path(a, Y), L).",
        {"all(L)": [[["a", "b", "c"]]], "path(a, Y)": [["a"], ["b"], ["c"]], "path(c, a)": []},
    ),
    "aggregates": (
        "v(a, 0.1). v(b, 0.1). v(c, 0.1). sum(S) if aggregate_all(sum(V), v(_, V), S)."
        " mean(M) if aggregate_all(mean(V), v(_, V), M).",
        {"sum(S)": [[0.3]], "mean(M)": [[0.1]]},
    ),
    "chinese": ("材料(杯子, 玻璃)。易碎(?物) if 材料(?物, 玻璃)。", {"易碎(X)": [["杯子"]]}),
    "length": (
        "length(rod, 3). long(X) if length(X, L), L > 2."
        " n(N) if aggregate_all(count, length(_, _), N).",
        {"long(X)": [["rod"]], "n(N)": [[1]]},
    ),
    "warnings": (
        '@operational gone/1. p(1, Unused). q("a b"). p(2, _). r(X) if p(X, Y), not gone(X).',
        {"r(X)": [[1], [2]], "q(X)": [["a b"]]},
    ),
    "case": ("p(X) if q(X). q(1). @case c { q(2). }", {"p(X)": [[1], [2]]}),
}


@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
@pytest.mark.parametrize(("text", "answers"), EXPORTS.values(), ids=EXPORTS)
def test_export_runs_in_plain_swipl(tmp_path, engine_for, swipl, text, answers, locale):
    ml.parse(text).save(tmp_path / "out.pl")
    assert rows(engine_for(text), answers) == [*answers.values()]
    assert swipl(answers, "out.pl", LC_ALL=locale) == [*answers.values()]


def test_facts_in_a_prolog_file_keep_their_text_and_lines(tmp_path):
    path = tmp_path / "t.pl"
    path.write_text("p('Ann Lee', \"x\", -1.5). p('it''s', [], '[]').\n\np('', '%', '北京').\n")
    found = [(clause.head.args, clause.source.line) for clause in ml.load(path).clauses]
    assert found == [(("Ann Lee", "x", -1.5), 1), (("it's", [], "[]"), 1), (("", "%", "北京"), 3)]


def test_an_export_keeps_its_helpers_apart_from_the_theorys_names(tmp_path):
    theory = ml.parse("""
        name(a, ann). table(t). member(h, a). must_be(a, b). maplist(1, 2, 3). e(1, 2).
        p(X, Y) if e(X, Y). p(X, Y) if p(X, Z), e(Z, Y).
        go([N, T, M, S, R]) if name(a, N), table(T), member(h, M),
            S is sum(X for p(_, X)), R is round(sqrt(2) * 1.5, 2).
    """)
    theory.save(tmp_path / "t.pl")
    words = ["swipl", "-g", "go(X), writeq(X)", "-t", "halt", tmp_path / "t.pl"]
    done = subprocess.run(words, capture_output=True, text=True, timeout=30)
    assert (done.stdout, done.stderr) == ("[ann,t,a,2,2.12]", "")


def test_one_directive_may_make_several_declarations(tmp_path):
    path = tmp_path / "t.pl"
    path.write_text(":- style_check(-singleton), op(700, xfx, likes), dynamic(q/1).\na likes b.\n")
    with ml.Engine(ml.load(path)) as engine:
        assert engine.ask("likes(a, X), not q(X)") == [{"X": "b"}]


@pytest.mark.parametrize(("name", "hint"), [("m.npz", "load_model"), ("t.CSV", "rules first")])
def test_models_and_tables_are_not_taken_for_theories(tmp_path, name, hint):
    (tmp_path / name).write_text("a,b")
    with pytest.raises(ml.Error, match=hint):
        ml.load(tmp_path / name)

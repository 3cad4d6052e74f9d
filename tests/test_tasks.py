"""Popper's and Aleph's files, and `mlrules learn` on them."""

import pytest

import mlrules as ml
from mlrules.formats.programs import read_program

FACTS = "".join(f"has_car(t{n}, c{n}).\n{'short' if n % 2 else 'long'}(c{n}).\n" for n in range(30))
EXAMPLES = "".join(f"{'pos' if n % 2 else 'neg'}(east(t{n})).\n" for n in range(24))
TESTS = "".join(f"{'pos' if n % 2 else 'neg'}(east(t{n})).\n" for n in range(24, 30))
BIAS = """head_pred(east,1). body_pred(has_car,2). body_pred(short,1). body_pred(long,1).
type(east,(train,)). type(has_car,(train,car)). type(short,(car,)). type(long,(car,)).
"""
MODES = """:- modeh(1, east(+train)).
:- modeb(*, has_car(+train, -car)).
:- modeb(1, short(+car)).
:- determination(east/1, has_car/2).
:- determination(east/1, short/1).
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")


@pytest.fixture
def popper(tmp_path):
    def task(bias=BIAS, exs=EXAMPLES, bk=FACTS):
        write(tmp_path, {"bk.pl": bk, "exs.pl": exs, "bias.pl": bias})
        return ml.load_task(tmp_path)

    return task


@pytest.fixture
def aleph(tmp_path):
    def task(b=MODES + FACTS, **others):
        f, n = ("".join(f"east(t{n}).\n" for n in range(first, 24, 2)) for first in (1, 0))
        write(tmp_path, {f"t.{k}": text for k, text in {"b": b, "f": f, "n": n, **others}.items()})
        return ml.load_task(tmp_path / "t.b")

    return task


def modes(task):
    return [str(mode) for mode in task.theory.declared("mode")]


@pytest.mark.parametrize(
    "text",
    [
        "a(1).b(2).",
        "a(1). a(X) :- b(X). a(2.5). % a(3).\n/* a(4).\n a(5). */ a('x. y').\na(-1).",
        "a(X) :-\n b(X),\nc(1).\nc(2).\nd(X) :- X =.. [f|_], X \\== 0'., X \\== 0''', b(\"a. b\").",
        ":- op(700, xfx, likes).\nf(a).\na likes b.\nf(g(h(i))).\nf([a,b], [], g(1)).\nf(1.0e5).",
        "f('it''s.\\n').\r\nf(b).\r\n好(的).\r\nf(c).",
        "f(a).\nend_of_file.\nf(b).\n",
    ],
)
def test_the_quick_reader_agrees_with_prolog(tmp_path, text):
    write(tmp_path, {"p.pl": text})

    def outcome(read):
        try:
            return [(str(each), each.source) for each in read(tmp_path / "p.pl").clauses]
        except ml.Error as error:
            return error.source

    assert outcome(lambda path: ml.Theory(read_program(path))) == outcome(ml.load)


def test_popper(popper):
    task = popper(
        BIAS + "direction(has_car,(in,out)). max_body(3). enable_recursion.\n"
        ":- clause(C),\n  #count{V : var_type(C,V,train)} != 1."
    )
    assert modes(task) == ["east(+train)", "has_car(+train, -car)", "short(?car)", "long(?car)"]
    assert task.settings == {
        **{"use": ["has_car/2", "short/1", "long/1"], "single": ("train",), "longest": 3},
        **{"recursion": True, "negation": False, "thresholds": False},
    }
    assert task.ignored == []
    assert task.examples[1][:2] == (ml.Term("east", "t1"), True)
    assert task.examples[1].source.line == 2


def test_rules_generate_declarations(popper):
    task = popper(
        """%* a block. *% head_pred(east,1). constant((short;long;odd), car). off(odd).
        body_pred(P,1) :- constant(P,_), not off(P).  type(P,(T,)) :- constant(P,T), P != long."""
    )
    assert modes(task) == ["east(+any)", "short(?car)", "long(?any)"]
    assert task.ignored == []


def test_what_popper_would_do_otherwise_is_named(popper):
    task = popper(
        BIAS + "max_vars(4).\n:- body_literal(0,_,2,_).\nbodypred(a,1).\n"
        "body_pred(b,1) :- not var_type(0,0,car).\n"
    )
    assert [each.source.line for each in task.ignored] == [3, 4, 5, 6]
    assert "bias.pl:3: not honoured: max_vars(4)" in str(task.ignored[0])
    assert "did you mean body_pred?" in str(task.ignored[2])


def test_a_definition_of_is_list_gives_way(popper):
    task = popper(bk="is_list([]).\na(1).\nis_list([_|_]).\n")
    assert ([str(c.head) for c in task.theory.clauses], len(task.ignored)) == (["a(1)"], 1)


def test_examples_may_be_lists_or_generated(popper):
    task = popper(exs="pos(east([1, [a]])).\nneg(east(-2.5)). neg(east('A')).")
    assert [each.goal.args[0] for each in task.examples] == [[1, ["a"]], -2.5, "A"]
    task = popper(exs="pos(east(t1)).\nneg(east(T)) :- has_car(T, C), long(C).")
    assert [each.positive for each in task.examples] == [True] + [False] * 15


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"bias": BIAS + "body_pred(a,1)\nmax_body(2)."}, "bias.pl:4:1: `max_body` cannot"),
        ({"bias": BIAS + "body_pred(a,1"}, "bias.pl:3:13: the text ends"),
        ({"bias": BIAS + "body_pred(a,b)."}, "bias.pl:3: cannot use"),
        ({"bias": BIAS + "body_pred(Short,1)."}, "bias.pl:3: nothing gives"),
        ({"bias": BIAS + "direction(short,(up,))."}, "bias.pl:3: cannot use"),
        ({"bias": BIAS + "direction(short,(in,in))."}, "bias.pl:3: short/1 is given 2"),
        ({"bias": BIAS + "n(0). n(s(X)) :- n(X)."}, "bias.pl:3: this rule never stops"),
        ({"exs": "pos(eats(t1))."}, "exs.pl:1: eats/1 is not declared"),
        ({"exs": "pos(east(t1)).\neast(t2)."}, "exs.pl:2: east.t2. is not an example"),
        ({"exs": "pos(east(t1)).\npos(east(T2))."}, "exs.pl:2: .* has a variable"),
        ({"exs": "pos(east(t1)).\npos(west(t2))."}, "exs.pl:2: .* of east/1"),
        ({"exs": "% none"}, "holds no examples"),
        ({"bk": "a(1).\na(2). a(3 b)."}, r"bk.pl:2:\d+: .*\n    a\(2\). a\(3 b\)"),
        ({"bk": "a(1).\n:- [gone]."}, "bk.pl:2: cannot find"),
    ],
)
def test_bad_popper_tasks(popper, files, message):
    with pytest.raises(ml.Error, match=message):
        popper(**files)


def test_aleph(aleph):
    task = aleph(
        MODES + ":- modeb(1, long(+car)).\n:- set(noise, 5).\n:- set(clauselength, 4).\n"
        ":- mode(*, east(#train)), determination(east/1, east/1).\n"
        "false :- east(t0).\n:- ['t.pl'].\n",
        pl=FACTS,
    )
    assert modes(task)[:2] == ["east(+train)", "east(#(train))"]
    assert task.settings == {
        **{"use": ["has_car/2", "short/1"], "longest": 3},
        **{"recursion": True, "negation": False, "thresholds": False},
    }
    assert [each.source.line for each in task.ignored] == [6, 7, 10]
    assert (len(task.theory.clauses), len(task.examples)) == (60, 24)


def test_aleph_in_one_file(tmp_path):
    start = ":- use_module(library(aleph)).\n:- if(current_predicate(use_rendering/1)).\n"
    start += ":- use_rendering(prolog).\n:- endif.\n:- aleph.\n"
    sections = ":- begin_in_pos.\neast(t1).\n:- end_in_pos.\n:- begin_in_neg.\neast(t0).\n"
    write(tmp_path, {"t.pl": f"{start}{MODES}:- begin_bg.\n{FACTS}:- end_bg.\n{sections}"})
    task = ml.load_task(tmp_path / "t.pl")
    assert ([each.positive for each in task.examples], task.ignored) == ([True, False], [])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"b": ":- modeh(1 east(+t))."}, r"t.b:1:1\d: .*\n    :- modeh"),
        ({"b": MODES + ":- modeb(short(+car))."}, "t.b:6: cannot use"),
        ({"b": MODES + ":- determination(east, short)."}, "t.b:6: cannot use"),
        ({"n": "east(t0).\neast(X) :- long(X)."}, "t.n:2: an example is a fact"),
    ],
)
def test_bad_aleph_tasks(aleph, files, message):
    with pytest.raises(ml.Error, match=message):
        aleph(**files)


def test_a_folder_without_a_task(tmp_path):
    with pytest.raises(ml.Error, match="holds no task"):
        ml.load_task(tmp_path)


@pytest.fixture
def learn(mlrules, tmp_path):
    write(tmp_path, {"test.pl": TESTS})
    return lambda *args: mlrules("learn", *args)


def is_the_rule(text):
    return ml.parse(text).clauses[0].body.args[1].name == "short"


def test_learn_from_a_popper_folder(popper, learn):
    popper(BIAS + "max_vars(4).")
    done = learn(".", "--test", "test.pl")
    assert done.returncode == 0 and is_the_rule(done.stdout)
    assert all(text in done.stderr for text in ("max_vars(4)", "@mode", "accuracy 1.000"))


def test_learn_from_aleph_files(aleph, learn):
    aleph()
    assert is_the_rule(learn("t.b").stdout)


def test_learn_from_a_theory_and_examples(learn, tmp_path):
    stated = EXAMPLES.replace("pos(", "@positive ").replace("neg(", "@negative ")
    files = {"t.rules": FACTS, "exs.pl": EXAMPLES, "e.rules": stated.replace("))", ")")}
    write(tmp_path, files)
    for examples in ("exs.pl", "e.rules"):
        done = learn("t.rules", examples, "--test", "e.rules")
        assert done.returncode == 0 and "accuracy 1.000" in done.stderr
    assert learn("t.rules", "exs.pl", "--method", "ebg").returncode == 2


def test_the_background_runs_in_the_sandbox(popper, learn, tmp_path):
    popper(bk=FACTS + ":- open('made.txt', write, S), close(S).")
    done = learn(".")
    assert done.returncode == 2 and "bk.pl:61" in done.stderr
    assert not (tmp_path / "made.txt").exists()


def test_learn_does_not_overwrite_a_task(popper, learn, tmp_path):
    popper()
    assert learn(".", "-o", "bk.pl").returncode == 2
    assert (tmp_path / "bk.pl").read_text() == FACTS

"""The formatter, `mlrules fmt`, and the Pygments lexer."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from pygments.token import Comment, Error, Keyword, Name, Number, String

import mlrules as ml
from mlrules.cli.fmt import fmt
from mlrules.language import layout
from mlrules.language.layout import format_text
from mlrules.render.lexer import RulesLexer

ROOT = Path(__file__).parent.parent
EXAMPLES = sorted(ROOT.glob("examples/*.rules"))
LAYOUTS = [
    ("", ""),
    ("\n\n% only  \n\n", "% only\n"),
    ("p( a,b ) .\n\n\n\nq([ 1,2|T ]).", "p(a, b).\n\nq([1, 2|T]).\n"),
    ("\ufeffp(a).\r\nq(b). r(c).%x\r\n", "p(a).\nq(b).  r(c).  %x\n"),
    ("p(X):-q(X),X>1;\\+r(X).", "p(X) :- q(X), X > 1 ; \\+r(X).\n"),
    ("p(X)  if\n\t\tq(X)  and\nnot   r(X).", "p(X) if\n    q(X) and\n    not r(X).\n"),
    (
        "p(X) if X is A*max(0,B-1)/2, q(a-b,f/2).",
        "p(X) if X is A * max(0, B - 1) / 2, q(a-b, f/2).\n",
    ),
    ("p if A-(B+1)>C -1, D=(a,b).", "p if A - (B + 1) > C - 1, D = (a, b).\n"),
    ("p(-1,- 1,-(1),- (1),-2^2,a- -1).", "p(-1, - 1, -(1), - (1), -2^2, a- -1).\n"),
    ("p(0' ,0'a,0x1F,1 000,1.50,1e3).", "p(0' , 0'a, 0x1F, 1 000, 1.50, 1e3).\n"),
    ("p('a  ,b',\"c  %d\",'e\n  f').", "p('a  ,b', \"c  %d\", 'e\n  f').\n"),
    ("p(X) if X = +  .", "p(X) if X = + .\n"),
    ("p(a,/* b\n   c */d/* e */).", "p(a, /* b\n   c */ d /* e */).\n"),
    ("p(a).% one\n     % two\n  % three", "p(a).  % one\n       % two\n% three\n"),
    ("@rule  r  'x' :p.".replace("'", '"'), '@rule r "x": p.\n'),
    ("@input  n: 1..5 ,m: -3..-1 .", "@input n: 1..5, m: -3..-1.\n"),
    ("@mode w(+a,-b,#c).", "@mode w(+a, -b, #c).\n"),
    ("@case c{p({a}).}", "@case c { p({a}). }\n"),
    ("@case c{\n\np(a).\n% x\n\n  }", "@case c {\n    p(a).\n    % x\n}\n"),
    ("甲（ ?物 ， 乙 ）if  丙（?物）。丁（１）。", "甲（?物，乙） if 丙（?物）。丁（１）。\n"),
    (
        "@textbook{\nA(x,y)∧¬ B(x')\n→C-D(x)\nE(Obj)\n}",
        "@textbook {\n    A(x,y) ∧ ¬B(x')\n        → C-D(x)\n    E(Obj)\n}\n",
    ),
    ("p :-\n( a\n-> b,\nc\n; d\n).", "p :-\n    (   a\n    ->  b,\n        c\n    ;   d\n    ).\n"),
    ("p([\na,\nb\n]).", "p([\n    a,\n    b\n]).\n"),
    ("好(a,\nb).", "好(a,\n   b).\n"),
    ("好('\t').% a\n\n% b", "好('\t').  % a\n\n% b\n"),
]


@pytest.mark.parametrize(("text", "expected"), LAYOUTS)
def test_layout(text, expected):
    assert format_text(text) == expected
    assert format_text(expected) == expected


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_examples_are_formatted_and_coloured(path):
    text = path.read_text(encoding="utf-8")
    assert format_text(text) == text
    tokens = list(RulesLexer().get_tokens(text))
    assert "".join(word for _, word in tokens) == text
    assert [word for kind, word in tokens if kind is Error] == []


@settings(max_examples=300)
@given(st.sampled_from([text for text, _ in LAYOUTS]), st.randoms(use_true_random=True))
def test_only_space_changes_and_only_once(text, random):
    gaps = [" ", "   ", "\n", "\n\n\n\t", " % c\n", " /* c */ ", " /* c\n */", "\n % d\n"]
    for _ in range(8):
        at = random.randint(0, len(text))
        changed = text[:at] + random.choice(gaps) + text[at:]
        try:
            ml.parse(changed)
        except ml.Error:
            continue
        text = changed
    formatted = format_text(text)
    assert ml.parse(formatted) == ml.parse(text)
    assert re.sub(r"[\s\ufeff]", "", formatted) == re.sub(r"[\s\ufeff]", "", text)
    assert format_text(formatted) == formatted


@pytest.mark.parametrize("text", ["p(- 1).", "p if q."])
def test_a_layout_that_changes_the_theory_is_refused(monkeypatch, text):
    monkeypatch.setattr(layout, "_spaces", lambda left, right: 0)
    with pytest.raises(ml.Error, match="would change its meaning"):
        format_text(text)


def test_depth_is_no_limit():
    text = "p(" + "f(" * 3000 + "a" + ")" * 3001 + ".\n"
    assert format_text(text.replace("a", " a ")) == text


def test_check_then_rewrite_in_utf8(tmp_path):
    path = tmp_path / "a.rules"
    original = '@include "absent.rules".\n材料(盒子,玻璃)。 % 玻璃做的盒子很容易碎\n'.encode("gbk")
    path.write_bytes(original)
    checked = CliRunner().invoke(fmt, ["--check", str(path)])
    assert (checked.exit_code, checked.stdout, path.read_bytes()) == (1, f"{path}\n", original)
    assert CliRunner().invoke(fmt, [str(path)]).exit_code == 0
    assert "材料(盒子, 玻璃)。  % 玻璃" in path.read_text(encoding="utf-8")
    assert CliRunner().invoke(fmt, ["--check", str(path)]).exit_code == 0


def test_a_bad_file_is_untouched_and_stops_no_other(tmp_path, python):
    texts = {
        "bad.rules": "p( a",
        "old.pl": "p( a ).",
        "notes.txt": "p( a ).",
        "ok.rules": "p( a ).",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    done = python("-m", "mlrules", "fmt", "absent.rules", *texts)
    assert (done.returncode, done.stdout) == (2, "")
    for message in ("cannot read absent", "bad.rules:1", "is a Prolog file", "format notes.txt"):
        assert message in done.stderr
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == texts | {"ok.rules": "p(a).\n"}


def test_standard_input():
    assert CliRunner().invoke(fmt, ["-"], input="p( a ).").stdout == "p(a).\n"
    assert CliRunner().invoke(fmt, ["-", "--check"], input="p( a ).").stdout == "<stdin>\n"
    assert "not text in UTF-8" in CliRunner().invoke(fmt, ["-"], input=b"\xff").stderr


def test_lexer_tells_the_kinds_of_token():
    text = "@textbook { Big(x') → Ok(Box) } 碎（?物） if q(X, y, 0'a, 'a.b'). % c"
    kinds = {word: kind for kind, word in RulesLexer().get_tokens(text)}
    expected = {
        "@textbook": Keyword.Declaration,
        **dict.fromkeys(["Big", "碎", "q"], Name.Function),
        **dict.fromkeys(["x'", "?物", "X"], Name.Variable),
        **dict.fromkeys(["Box", "y"], Name),
        "if": Keyword,
        "0'a": Number,
        "'a.b'": String.Single,
        "% c": Comment,
    }
    assert {word: kinds[word] for word in expected} == expected


@given(st.text("ab X?@{}()'\"%/*.。（\n0\\¬"))
def test_lexer_loses_nothing_of_any_text(text):
    assert "".join(word for *_, word in RulesLexer().get_tokens_unprocessed(text)) == text

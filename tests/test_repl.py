"""`mlrules repl`, through a pipe and through a terminal."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest
from click.testing import CliRunner

import mlrules as ml
from mlrules.cli.repl import repl

THEORY = """\
@operational weight/2.
colour(red).  colour(green).  colour(blue).
heavy(X) if weight(X, W), W > 10.
@case van { weight(piano, 200).  weight(lamp, 2).  @positive heavy(piano). }
@case car { weight(dog, 30). }
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.rules").write_text(THEORY)


def piped(text, *args):
    return CliRunner().invoke(repl, args or ["t.rules"], input=text, catch_exceptions=False)


@pytest.mark.parametrize(
    ("queries", "output"),
    [
        ("colour(X).", "X = red ;\nX = green ;\nX = blue.\n"),
        ("?- colour(red). colour(pink)。 % done.", "true.\nfalse.\n"),
        ("/* a.\nb. */ X =\n 'a. b',\nY = 0'. .\nZ = 1", "X = 'a. b', Y = 46.\nZ = 1.\n"),
        ("case(car). heavy(X). case(_).", "true.\nX = dog.\nvan\ncar  % in use\n"),
        ("listing(heavy/1).", "heavy(X) if weight(X, W), W > 10.\n"),
        ("case(car), listing(weight).", "@case car {\n    weight(dog, 30).\n}\n"),
        ("asserta(colour(a)), once(colour(X)).", "X = a.\n"),
        ("retract(colour(X)). colour(X).", "X = red.\nX = green ;\nX = blue.\n"),
        ("retract(colour(pink)), colour(red).", "false.\n"),
        ("retract((heavy(a) :- _, _ > N)). heavy(_).", "N = 10.\nfalse.\n"),
        ("assert(p(_)), assert(p(1)), retract(p(2)). p(X).", "true.\nX = 1.\n"),
        ("case(van), retract(weight(piano, W)). heavy(_).", "W = 200.\nfalse.\n"),
        ("assert(why(me)). why(X).", "true.\nX = me.\n"),
        ("halt. colour(red).", ""),
    ],
)
def test_pipe(queries, output):
    done = piped(queries)
    assert (done.stdout, done.stderr, done.exit_code) == (output, "", 0)


def test_errors_do_not_end_a_pipe():
    errors = {
        "color(X).": "did you mean colour/1",
        "colour('red).": "never closed",
        "write(a).": "--trust",
        "case(vam).": "did you mean van",
        "listing(heavi).": "did you mean heavy/1",
        "learn(heavy(lamp)).": "cannot prove",
        "origin(heavy).": "no rule has been learned",
        "assert(3).": "cannot be the head",
        "why(X).": "is not a goal",
        "save('t.rules').": "would lose its comments",
        "save('no/such.rules').": "cannot write",
    }
    done = piped("\n".join([*errors, "colour(red)."]))
    assert (done.stdout, done.exit_code) == ("true.\n", 2)
    for message, said in zip(errors.values(), done.stderr.split("error: ")[1:], strict=True):
        assert message in said


def test_what_is_saved_is_what_was_running():
    changes = "assert(n(1)), assert(n(1)), assert(n(2)), retract(n(1)), retractall(colour(_))"
    asked = "findall(_N, n(_N), L). colour(_).\n"
    assert piped(f"{changes}, save('new.rules'). {asked}").stdout == "true.\nL = [1, 2].\nfalse.\n"
    assert piped(asked, "new.rules").stdout == "L = [1, 2].\nfalse.\n"


def test_reload_reads_the_file_and_keeps_the_case():
    output = piped("case(car), retractall(weight(_, _)). heavy(_). reload. heavy(X).").stdout
    assert output == "true.\nfalse.\ntrue.\nX = dog.\n"


def test_a_learned_rule_is_saved_once_and_keeps_its_origin():
    done = piped("case(van). learn(heavy(piano)). learn(heavy(piano)). save('new.rules').")
    assert "Generalized:" in done.stdout
    assert sum(clause.seal is not None for clause in ml.load("new.rules").clauses) == 1
    assert "from heavy(piano) in the case van" in piped("origin(heavy).", "new.rules").stdout


def test_why_prints_the_explanation(engine_for):
    explanation = engine_for(ml.load("t.rules")).explain("heavy(piano)", case="van")
    output = piped("why(heavy(piano)).", "t.rules", "--case", "van").stdout
    assert output.strip() == str(explanation).strip()


def test_the_manuals_transcript(root):
    page = (root / "docs" / "repl.md").read_text(encoding="utf-8")
    [theory] = re.findall(r"```prolog\n(.*?)```", page, re.DOTALL)
    [transcript] = re.findall(r"```text\n(.*?)```", page, re.DOTALL)
    Path(theory.split()[1]).write_text(theory)
    lines = transcript.splitlines(keepends=True)
    done = piped("".join(x for x in lines if x.startswith("?- ")), theory.split()[1])
    assert done.stdout == "".join(x for x in lines if not x.startswith("?- "))


def command(*args, text):
    words = [sys.executable, "-X", "importtime", "-m", "mlrules", "repl", *args]
    return subprocess.run(words, input=text, capture_output=True, text=True, timeout=40)


def test_a_real_pipe_needs_no_file_and_no_terminal_library():
    done = command(text="X is 1 + 2.\n")
    assert done.stdout == "X = 3.\n"
    assert "prompt_toolkit" not in done.stderr


def test_swipl_has_the_theory_and_the_case():
    done = command("t.rules", "--swipl", "--case", "car", text="heavy(X), write(X), nl, halt(7).\n")
    assert (done.stdout.strip(), done.returncode) == ("dog", 7)


def test_swipl_runs_no_untrusted_directive():
    Path("t.rules").write_text(":- open('made', write, S), close(S).")
    assert "--trust" in command("t.rules", "--swipl", text="halt.\n").stderr
    assert not Path("made").exists()


@pytest.fixture
def terminal(tmp_path):
    children = []

    def start(*args):
        env = os.environ | {"XDG_STATE_HOME": str(tmp_path / "state"), "TERM": "xterm"}
        env["PROMPT_TOOLKIT_NO_CPR"] = "1"
        words = ["-m", "mlrules", "repl", "t.rules", *args]
        child = pexpect.spawn(sys.executable, words, env=env, encoding="utf-8", timeout=30)
        children.append(child)
        child.delaybeforesend = None
        expect_prompt(child)
        return child

    yield start
    for child in children:
        child.close(force=True)


def expect_prompt(child):
    child.expect_exact("\x1b[?2004h")  # a prompt starts by asking for bracketed paste
    child.expect_exact("?-")


def enter(child, keys, reply):
    child.send(keys)
    child.expect_exact(reply)
    expect_prompt(child)


def test_terminal_answers_lines_completion_and_history(terminal, tmp_path):
    child = terminal()
    enter(child, "colour(X).\r;\r", "X = red ;\r\nX = green.")
    enter(child, "colour(X), X \\= red.\r;;", "X = blue ;\r\nfalse.")
    enter(child, "X is\r6 *\r7.\r", "X = 42.")
    enter(child, "once(colo\t(X)).\r", "X = red.")
    enter(child, "once(atom_len\t(abc, N)).\r", "N = 3.")
    child.sendeof()
    child.expect(pexpect.EOF)
    assert child.wait() == 0
    assert "+6 *\n" in (tmp_path / "state" / "mlrules" / "history").read_text()

    child = terminal()
    child.send("\x1b[A")
    child.expect_exact("atom_length")
    enter(child, "\r", "N = 3.")


def test_ctrl_c_stops_only_the_query(terminal):
    child = terminal("--trust")
    enter(child, "assert(kept(1)).\r", "true.")
    child.send("format('~w~n', [6-7]), flush_output, repeat, fail.\r")
    child.expect_exact("6-7\r\n")
    enter(child, "\x03", "interrupted")
    child.send("half typed\x03")
    expect_prompt(child)
    enter(child, "kept(X).\r\x03", "X = 1.")

    Path("t.rules").write_text("broken(")
    enter(child, "reload.\r", "ends too early")
    enter(child, "once(kept(Y)).\r", "Y = 1.")
    child.send("halt.\r")
    child.expect(pexpect.EOF)
    assert child.wait() == 0

import json
import shutil

import pytest

import mlrules as ml

THEORY = """
@target cup/1.
cup(X) if liftable(X).
liftable(X) if light(X).
light(杯子). light(b).
spin if repeat, fail.
"""


@pytest.fixture(autouse=True)
def theories(tmp_path):
    (tmp_path / "t.rules").write_text(THEORY, encoding="utf-8")
    (tmp_path / "bad.rules").write_text("a.\np(.")


@pytest.fixture
def cli(python):
    def command(*args, **env):
        done = python("-m", "mlrules", *args, **env)
        assert "Traceback" not in done.stderr
        return done

    return command


def test_learn_prints_only_the_rules(cli, root):
    path = root / "examples" / "safe_to_stack.rules"
    done = cli("learn", path)
    assert (done.returncode, done.stdout) == (0, str(ml.EBG(ml.load(path)).fit().rules_))
    assert all(word in done.stderr for word in ("ebg", "Proof", "Generalized"))


def test_learn_writes_the_full_theory(mlrules, tmp_path):
    done = mlrules("learn", "t.rules", "--example", "cup(b)", "--full", "-o", "out.rules")
    assert (done.returncode, done.stdout) == (0, "")
    assert ml.load(tmp_path / "out.rules") == ml.EBG(ml.parse(THEORY)).fit(["cup(b)"]).theory_


def test_learning_nothing_is_status_1(cli):
    done = cli("learn", "t.rules", "--example", "cup(z)")
    assert (done.returncode, done.stdout) == (1, "")
    assert "cannot prove" in done.stderr


@pytest.mark.parametrize(
    ("args", "status", "output"),
    [
        (["cup(X)"], 0, "X = 杯子\nX = b\n"),
        (["cup(X)", "--limit", "1"], 0, "X = 杯子\n"),
        (["cup(杯子)"], 0, "true\n"),
        (["cup(z)"], 1, "false\n"),
        (["cup(z)", "--json"], 1, "[]\n"),
    ],
)
def test_ask(cli, args, status, output):
    done = cli("ask", "t.rules", *args, LC_ALL="C", SWI_HOME_DIR="nowhere")
    assert (done.returncode, done.stdout, done.stderr) == (status, output, "")


def test_what_a_trusted_theory_prints_is_not_the_result(cli):
    done = cli("ask", "t.rules", "writeln(noise), X = [1, 0.5, 杯子]", "--trust", "--json")
    assert json.loads(done.stdout) == [{"X": [1, 0.5, "杯子"]}]
    assert "noise" in done.stderr


def test_export(cli):
    done = cli("export", "t.rules", "--to", "prolog")
    assert (done.returncode, done.stdout, done.stderr) == (0, ml.parse(THEORY).to_prolog(), "")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("ask absent.rules p", "absent.rules"),
        ("ask bad.rules p", "bad.rules:2:"),
        ("ask t.rules cup(", "^"),
        ("ask t.rules cupp(X)", "did you mean cup/1"),
        ("ask t.rules halt", "--trust"),
        ("ask t.rules spin --timeout 0.2", "time limit"),
        ("ask t.rules cup(X) --case none", "no case"),
        ("learn t.rules", "no positive example"),
        ("export t.rules --to prolog -o t.rules", "overwrite"),
        ("export t.rules --to prolog -o absent/t.pl", "cannot write"),
        ("lern", "No such command"),
    ],
)
def test_errors_are_status_2(mlrules, line, words):
    done = mlrules(*line.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("why t.rules cup(b)", 0),
        ("graph t.rules", 0),
        ("kb init base t.rules", 0),
        ("ask absent p", 2),
    ],
)
def test_a_fresh_process_does_as_this_one(cli, mlrules, tmp_path, line, status):
    fresh = cli(*line.split())
    shutil.rmtree(tmp_path / "base", ignore_errors=True)
    here = mlrules(*line.split())
    assert fresh.returncode == here.returncode == status
    assert (fresh.stdout, fresh.stderr) == (here.stdout, here.stderr)


def test_doctor(cli, run):
    done = cli("doctor")
    assert done.returncode == 0
    assert f"SWI-Prolog {run('swipl', '--version').stdout.split()[2]} at " in done.stdout


@pytest.mark.parametrize("line", ["doctor", "ask t.rules cup(X)"])
def test_without_swipl_says_how_to_get_it(cli, tmp_path, line):
    done = cli(*line.split(), PATH=str(tmp_path))
    assert done.returncode == 2
    assert "apt install swi-prolog" in done.stderr


@pytest.mark.parametrize(
    ("code", "modules"),
    [("pass", "pyswip numpy lark click"), ("ml.Engine().holds('true')", "pyswip numpy sklearn")],
)
def test_imports_are_lazy(python, code, modules):
    loaded = python("-c", f"import sys, mlrules as ml; {code}; print(*sys.modules)").stdout.split()
    assert "mlrules" in loaded
    assert not set(modules.split()) & set(loaded)

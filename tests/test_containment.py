"""A theory's names and terms never become the engine's, and the engine gives its memory back."""

import subprocess
import sys
import time

import pytest

import mlrules as ml


@pytest.mark.parametrize("name", ["?=>", "=>", "==>", "-->", ":-", "term_expansion"])
def test_a_fact_cannot_become_a_rule_or_a_hook(name):
    with ml.Engine() as engine, pytest.raises(ml.Error, match="part of the language"):
        engine.add_facts(name, [("p", "true")])


def test_reading_a_prolog_file_runs_no_library(tmp_path):
    mark = tmp_path / "ran"
    (tmp_path / "m.pl").write_text(f":- if(make_directory('{mark}')).\n:- endif.\n")
    (tmp_path / "t.pl").write_text(f":- use_module(library('{'../' * 12}{tmp_path}/m')).\np.\n")
    assert len(ml.load(tmp_path / "t.pl").clauses) == 1
    assert not mark.exists()


def test_a_library_lends_its_operators(tmp_path):
    (tmp_path / "t.pl").write_text(":- use_module(library(clpfd)).\np(X) :- X #= 1.\n")
    assert ml.load(tmp_path / "t.pl").clauses[0].body.name == "#="


def test_a_theory_may_use_the_names_of_built_ins_that_its_code_needs():
    theory = """
        @target ok/1. @input s: number.
        throw(ball). catch(ann, cod, 3). copy_term(a, b). table(t). s(a, 1).
        ok(A) if not s(A, 1).
        path(X, Y) if copy_term(X, Y). path(X, Y) if path(X, Z), path(Z, Y).
    """
    with ml.Policy(ml.parse(theory)) as policy, ml.Engine(ml.parse(theory)) as engine:
        assert policy.decide({})["ok"] is ml.UNKNOWN
        assert engine.ask("s(a, X), table(T)") == [{"X": 1, "T": "t"}]
        assert engine.explain("path(a, b)").holds


@pytest.mark.parametrize("goal", ["max_list([random(9)], X)", "format(atom(X), '~2f', [cputime])"])
def test_impure_functions_are_refused_everywhere(goal):
    with ml.Engine() as engine, pytest.raises(ml.Error, match="not a pure built-in"):
        engine.ask(goal)


@pytest.mark.parametrize("formal", ["unknown(1)", "cancelled", "refused(x)", "resource_error(x)"])
def test_a_theory_cannot_forge_the_engines_errors(formal):
    with ml.Engine() as engine, pytest.raises(ml.Error, match="the theory threw"):
        engine.ask(f"throw(error({formal}, _))")


def test_queries_give_their_memory_back():
    with ml.Engine(memory=150) as engine:
        assert all(len(engine.ask("between(1, 100000, X)")) == 100_000 for _ in range(25))


def test_many_small_calls_meet_the_memory_limit():
    with ml.Engine(memory=64) as engine, pytest.raises(ml.LimitError):
        for batch in range(2000):
            engine.add_facts("p", [(batch, i) for i in range(1000)])
    with ml.Engine(ml.parse("a."), memory=64) as engine:
        assert engine.holds("a")


def test_a_late_function_gives_no_answer():
    with ml.Engine(timeout=0.1) as engine:
        engine.register("slow", lambda: time.sleep(0.3) or True)
        with pytest.raises(ml.LimitError):
            engine.holds("slow")


def test_a_refused_addition_leaves_streams_open():
    with ml.Engine(ml.parse("p(1). p(2).")) as engine:
        stream = engine.stream("p(X)")
        assert next(stream) == {"X": 1}
        with pytest.raises(ml.Error):
            engine.add("p(3). q(X) if p(X). is(1, 2).")
        assert list(stream) == [{"X": 2}]
        assert engine.ask("p(X)") == [{"X": 1}, {"X": 2}]


def test_swipls_top_level_runs_no_hook_of_the_theory(tmp_path):
    theory, mark = tmp_path / "t.rules", tmp_path / "ran"
    theory.write_text(f"message_hook(_, _, _) :- make_directory('{mark}'), fail.\np(found).\n")
    words = [sys.executable, "-m", "mlrules", "repl", theory, "--swipl"]
    done = subprocess.run(words, input="p(X).\n", capture_output=True, text=True, timeout=30)
    assert "X = found" in done.stdout
    assert not mark.exists()

import gc
import io
import json
import os
import subprocess
import sys
from contextlib import ExitStack, chdir
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

import mlrules as ml
from mlrules.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # as the command line does


def pytest_collection_finish():
    gc.freeze()  # what has been imported stays, and is too much to look through at each collection


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture
def engine_for():
    """Makes engines from text or theories, and closes them after the test."""
    with ExitStack() as stack:

        def make(theory="", timeout=10, **options):
            theory = ml.parse(theory) if isinstance(theory, str) else theory
            return stack.enter_context(ml.Engine(theory, timeout, **options))

        yield make


@pytest.fixture(scope="module")
def empty_engine():
    with ml.Engine(timeout=10) as engine:
        yield engine


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Saves text or bytes as a file, and gives its path."""
    folder = tmp_path_factory.mktemp("tables")

    def save(content, name="t.csv"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return save


@pytest.fixture
def run(tmp_path):
    """Runs a command in the test's own directory. Keywords are environment variables."""

    def command(*args, timeout=40, **env):
        return subprocess.run(
            [*map(str, args)],
            cwd=tmp_path,
            env=os.environ | {"LC_ALL": "C.UTF-8"} | env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )

    return command


@pytest.fixture
def python(run):
    return lambda *args, **env: run(sys.executable, *args, **env)


@pytest.fixture
def mlrules(tmp_path):
    """What `python("-m", "mlrules", *args)` gives, without the time that a process takes to start.

    Each command also has a test in a real process, where nothing has been imported for it.
    """

    def command(*args, input=""):
        argv, status = ["mlrules", *map(str, args)], 0
        stdin, stdout, stderr = (
            io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", write_through=True)
            for text in (input, "", "")
        )
        streams = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
        with chdir(tmp_path), patch.multiple(sys, argv=argv, **streams):
            try:
                main()
            except SystemExit as ending:
                status = ending.code
        texts = (stream.buffer.getvalue().decode() for stream in (stdout, stderr))
        return subprocess.CompletedProcess(argv, status, *texts)

    return command


_ORACLE = r"""
:- module(oracle, []).
main :-
    current_prolog_flag(argv, Argv),
    last(Argv, Mode),
    open('input.txt', read, In, [encoding(utf8)]),
    repeat,
    read_line_to_string(In, Line),
    (   Line == end_of_file -> !
    ;   ( result(Mode, Line, Result) -> json(Result) ; write(null) ), nl, fail
    ).
result(read, Line, Term) :-
    catch(term_string(Term, Line, [double_quotes(atom), variable_names(Names)]), _, fail),
    maplist([N=V]>>(V = '$oracle'(N)), Names).
result(ask, Line, Answers) :-
    term_string(Goal, Line, [double_quotes(atom), variable_names(Names)]),
    findall(Values, (user:Goal, maplist(arg(2), Names, Values)), Answers).
json(T) :- var(T), !, json('$oracle'('_')).
json('$oracle'(N)) :- !, write('{"var":'), json(N), write('}').
json(T) :- number(T), !, write(T).
json(T) :- is_list(T), !, write('['), members(T), write(']').
json(T) :- is_dict(T), !, write(null).
json(T) :- atomic(T), !, atom_codes(T, Codes), format('{"atom":~w}', [Codes]).
json(T) :- compound_name_arguments(T, N, A), write('{"term":'), json([N|A]), write('}').
members([]).
members([T|Ts]) :- json(T), ( Ts == [] -> true ; write(',') ), members(Ts).
"""


def _term(tagged):
    [(kind, value)] = tagged.items()
    if kind == "atom":
        return "".join(map(chr, value))
    return ml.Var(value) if kind == "var" else ml.Term(*value)


@pytest.fixture
def swipl(run, tmp_path):
    """Plain swipl's result for each line: the term that it reads (None for a syntax error) or,
    given a program, the rows that answer it. Any warning fails the test.
    """

    def results(lines, program=None, **env):
        (tmp_path / "oracle.pl").write_text(_ORACLE)
        (tmp_path / "input.txt").write_text("".join(f"{x}\n" for x in lines), encoding="utf-8")
        files, mode = (["oracle.pl", program], "ask") if program else (["oracle.pl"], "read")
        options = ["-q", "-f", "none", "-g", "oracle:main", "-t", "halt"]
        done = run("swipl", *options, *files, "--", mode, **env)
        assert (done.returncode, done.stderr) == (0, "")
        return [json.loads(line, object_hook=_term) for line in done.stdout.splitlines()]

    return results

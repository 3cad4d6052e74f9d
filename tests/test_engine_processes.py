"""The engine among threads, processes and signals."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from textwrap import dedent

import psutil
import pytest
from engine_helpers import LOOPS, column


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

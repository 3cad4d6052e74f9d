"""Sixteen threads on engines, policies, learners and a knowledge base, shared and their own."""

import sys
from collections.abc import Callable
from functools import partial
from random import Random
from tempfile import TemporaryDirectory
from threading import Thread
from time import monotonic

import mlrules as ml
from benchmarks.stress import calls
from benchmarks.stress.faults import described, report

Call = Callable[[Random], None]

_THREADS = 16
_SECONDS = 15
_PATIENCE = 60
_ON_ENGINES = (calls.ask, calls.holds, calls.change, calls.explain, calls.abandon_stream, calls.err)


def in_threads(count: int, work: Callable[[int], None], seconds: float) -> list[str]:
    """Runs `work` with each thread's number, and gives a fault for each that does not end."""
    threads = [Thread(target=work, args=[number], daemon=True) for number in range(count)]
    deadline = monotonic() + seconds + _PATIENCE
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(0, deadline - monotonic()))
    return ["a thread hangs" for thread in threads if thread.is_alive()]


def _calls_on(engine: ml.Engine, policy: ml.Policy) -> list[Call]:
    return [*(partial(call, engine) for call in _ON_ENGINES), partial(calls.decide, policy)]


def _tell(base: ml.KnowledgeBase, random: Random) -> None:
    fact = f"mark(m{random.getrandbits(60)})"
    base.tell(f"{fact}.")
    assert base.holds(fact)


def run(scale: float, seed: int) -> None:
    faults, done = [], []

    def work(number: int) -> None:
        with ml.Engine(calls.GRAPH) as own_engine, ml.Policy(calls.CREDIT) as own_policy:
            quick = [*shared, *_calls_on(own_engine, own_policy)]
            random, end = Random(f"{seed} {number}"), monotonic() + _SECONDS * scale
            while monotonic() < end:
                try:
                    done.append(random.choice(quick if random.random() < 0.97 else slow)(random))
                except Exception as error:
                    faults.append(described(error))

    with (
        ml.Engine(calls.GRAPH) as engine,
        ml.Policy(calls.CREDIT) as policy,
        TemporaryDirectory() as folder,
        ml.KnowledgeBase(folder) as base,
    ):
        base.tell(calls.GRAPH)
        learners = {type(each): each for each in (calls.fitted(Random(n)) for n in range(30))}
        shared = _calls_on(engine, policy) + [partial(calls.predict, x) for x in learners.values()]
        shared.append(partial(calls.ask, base))
        slow = [calls.fit, calls.induce, calls.reopen, calls.decide_table, partial(_tell, base)]
        interval = sys.getswitchinterval()
        sys.setswitchinterval(1e-4)  # so that races show
        faults += in_threads(_THREADS, work, _SECONDS * scale)
        sys.setswitchinterval(interval)
    report(f"{_THREADS} threads", f"{len(done):,} calls checked", faults)

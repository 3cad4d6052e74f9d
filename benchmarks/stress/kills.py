"""Our workers are killed at random, and then their host: no wrong answer, and no orphan."""

import gc
import multiprocessing
from collections import Counter
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from random import Random
from threading import Thread
from time import monotonic, sleep

import psutil

import mlrules as ml
from benchmarks.stress import calls
from benchmarks.stress.faults import described, is_alive, report, workers
from benchmarks.stress.threads import Call, in_threads

_SECONDS = 20
_HOSTS = 5
_WARM_WORKERS = 2


def _kill_workers(seconds: float, random: Random, tally: Counter[str]) -> None:
    end = monotonic() + seconds
    while monotonic() < end:
        answered = tally["right"]
        while tally["right"] == answered and monotonic() < end:  # or few calls would ever end
            sleep(0.01)
        sleep(random.uniform(0, 0.2))
        with suppress(IndexError, psutil.NoSuchProcess):
            random.choice(workers()).kill()
            tally["kills"] += 1


def _attempt(call: Call, random: Random, tally: Counter[str], faults: list[str]) -> None:
    try:
        call(random)
        tally["right"] += 1
    except Exception as error:
        if isinstance(error, ml.Error) and "SWI-Prolog stopped" in str(error):
            tally["errors"] += 1
        else:
            faults.append(described(error))


def _under_fire(seconds: float, seed: int) -> tuple[Counter[str], list[str]]:
    tally, faults = Counter(), []

    def work(number: int) -> None:
        random, end = Random(f"{seed} {number}"), monotonic() + seconds
        if number == len(groups):
            return _kill_workers(seconds, random, tally)
        while monotonic() < end:
            _attempt(random.choice(groups[number]), random, tally, faults)
        return None

    with ml.Engine(calls.GRAPH) as engine, ml.Policy(calls.CREDIT) as policy:
        lasting = [partial(call, engine) for call in (calls.ask, calls.explain, calls.change)]
        lasting.append(partial(calls.decide, policy))
        groups = [lasting, [calls.fit, calls.induce, partial(calls.decide_table, size=2000)]]
        faults += in_threads(len(groups) + 1, work, seconds)
        sleep(0.2)
        for call in lasting:  # they have recovered
            call(Random(seed))
    return tally, faults


def _host(pipe: Connection) -> None:
    engines = [ml.Engine(timeout=None) for _ in range(3)]
    Thread(target=engines[0].holds, args=["between(1, inf, N), N < 0"]).start()
    Thread(target=engines[1].holds, args=["X is 7 ** (10 ** 9), X < 0"]).start()
    pipe.send("busy")
    sleep(60)


def _orphans(random: Random) -> list[str]:
    """Kills a host whose workers are idle, looping and deep in one built-in."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    (host := context.Process(target=_host, args=[theirs])).start()
    theirs.close()
    ours.recv()
    left = workers(host.pid)
    sleep(random.uniform(0, 0.3))
    host.kill()
    host.join()
    end = monotonic() + 3
    while (left := [*filter(is_alive, left)]) and monotonic() < end:
        sleep(0.02)
    for orphan in left:
        orphan.kill()
    return ["a worker outlived its host"] * len(left)


def run(scale: float, seed: int) -> None:
    before = len(workers())
    tally, faults = _under_fire(_SECONDS * scale, seed)
    gc.collect()
    faults += ["a worker outlived its engine"] * (len(workers()) - before - _WARM_WORKERS)
    done = "{kills:,} kills, {right:,} right answers, {errors:,} clear errors".format_map(tally)
    report("Workers killed at random", done, faults)
    hosts, random = max(1, round(_HOSTS * scale)), Random(seed)
    report("Hosts killed", f"{hosts} kills", [x for _ in range(hosts) for x in _orphans(random)])

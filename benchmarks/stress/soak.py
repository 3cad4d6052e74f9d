"""A million mixed calls, after which the host and its workers are no larger than early on."""

import gc
from functools import partial
from random import Random

import psutil

import mlrules as ml
from benchmarks.measure import row
from benchmarks.stress import calls
from benchmarks.stress.faults import described, report, workers

_CALLS = 1_000_000
_WARM_SHARE = 0.2
_GROWTH_MEGABYTES = 10


def _footprint() -> tuple[float, float, int]:
    """The megabytes of the host and of its largest worker, and the host's open files."""
    gc.collect()
    host, largest = psutil.Process(), max(each.memory_info().rss for each in workers())
    return host.memory_info().rss / 2**20, largest / 2**20, host.num_fds()


def run(scale: float, seed: int) -> None:
    random, faults, total = Random(seed), [], round(_CALLS * scale)
    with ml.Engine(calls.GRAPH) as engine, ml.Policy(calls.CREDIT) as policy:
        weights = {
            partial(calls.ask, engine): 3000,
            partial(calls.holds, engine): 4500,
            partial(calls.decide, policy): 2000,
            partial(calls.ask_anew, engine): 200,
            partial(calls.change, engine): 150,
            partial(calls.abandon_stream, engine): 50,
            partial(calls.err, engine): 50,
            partial(calls.explain, engine): 40,
            calls.reopen: 5,
            calls.fit: 2,
            calls.decide_table: 0.5,
        }
        mixed = random.choices([*weights], [*weights.values()], k=total)
        mixed[:0] = [*weights] * 20  # what is imported on first use is no leak
        for count, call in enumerate(mixed):
            if count == int(total * _WARM_SHARE):
                early = _footprint()
            try:
                call(random)
            except Exception as error:
                faults.append(described(error))
        late = _footprint()
    report("A soak of mixed calls", f"{total:,} calls", faults)
    parts = [("the host", "MB", _GROWTH_MEGABYTES), ("a worker", "MB", _GROWTH_MEGABYTES)]
    parts.append(("open files", "files", 10))  # two warm workers may come and go
    for (what, unit, most), before, after in zip(parts, early, late, strict=True):
        sizes = f"{after:.0f} {unit}", f"after a fifth: {before:.0f}", f"{after - before:+.0f}"
        row(f"The soak: {what}", *sizes, f"≤ +{most}", after - before <= most)

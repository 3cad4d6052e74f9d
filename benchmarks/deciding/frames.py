"""From a pandas frame to a list of decisions, beside other engines."""

from typing import NamedTuple, Protocol

import pandas as pd

import mlrules as ml
from benchmarks.deciding import for_mlrules
from benchmarks.deciding.for_clingo import Clingo
from benchmarks.deciding.for_clips import Clips
from benchmarks.deciding.for_zen import Zen
from benchmarks.deciding.workload import Workload
from benchmarks.measure import best, costs, faster

ROWS = 1_000_000
SAMPLE = 20_000
ROUNDS = 3


class Peer(Protocol):
    name: str
    batches: tuple[int, ...]

    def rows(self, frame: pd.DataFrame) -> list: ...

    def decide(self, rows: list) -> list[bool]: ...


class Timing(NamedTuple):
    name: str
    seconds: float


def in_batches(peer: Peer, frame: pd.DataFrame, size: int) -> list[bool]:
    rows = peer.rows(frame)
    return [
        d for start in range(0, len(rows), size) for d in peer.decide(rows[start : start + size])
    ]


def timing(peer: Peer, frame: pd.DataFrame, expected: list[bool]) -> Timing:
    """The peer's time on a sample at its best batch size, scaled to the whole frame."""
    sample = frame[:SAMPLE]

    def check(size: int) -> None:
        assert in_batches(peer, sample, size) == expected[:SAMPLE], f"{peer.name} disagrees"

    seconds = min(best(lambda size=size: check(size), ROUNDS) for size in peer.batches)
    return Timing(f"{peer.name}, scaled from {SAMPLE:,} rows", seconds * len(frame) / SAMPLE)


def compare(workload: Workload) -> None:
    theory, frame = ml.parse(for_mlrules.text(workload)), workload.frame(ROWS)
    expected = ml.decide(theory, frame).to_list()
    assert 0.1 < sum(expected) / ROWS < 0.9
    zen, clips, clingo = (timing(peer(workload), frame, expected) for peer in (Zen, Clips, Clingo))
    work = f"{workload.name}, a frame of {ROWS:,} rows"

    ours = best(lambda: ml.decide(theory, frame).to_list(), ROUNDS)
    faster(work, ours, *zen, 20)
    faster(work, ours, *clips, 100)

    explained = best(lambda: ml.decide(theory, frame, why=True).reasons(), ROUNDS)
    costs(f"{work}, `why=True`", explained, "without", ours, 3)

    def through_prolog() -> None:
        assert ml.decide(theory, frame, route="prolog").to_list() == expected

    forced = best(through_prolog, 1)
    faster(f"{work}, through Prolog", forced, *clips, 5)
    faster(f"{work}, through Prolog", forced, *clingo, 3)

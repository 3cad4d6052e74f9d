"""Timing, and the rows of the report."""

from collections.abc import Callable
from time import perf_counter


def best(work: Callable[[], object], rounds: int = 5, repeat: int = 1) -> float:
    """Seconds for one call of `work`, in the best of several rounds."""
    times = []
    for _ in range(rounds):
        start = perf_counter()
        for _ in range(repeat):
            work()
        times.append((perf_counter() - start) / repeat)
    return min(times)


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.1f} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 1 else f"{seconds:.2f} s"


def row(work: str, ours: str, other: str, result: str, target: str, is_met: bool) -> None:
    missed = "" if is_met else " (missed)"
    print(f"| {work} | {ours} | {other} | {result} | {target}{missed} |", flush=True)


def faster(work: str, ours: float, peer: str, theirs: float, target: float) -> None:
    ratio = theirs / ours
    other = f"{peer}: {duration(theirs)}"
    row(work, duration(ours), other, f"{ratio:.1f}× faster", f"{target:g}×", ratio >= target)


def costs(work: str, ours: float, base: str, theirs: float, target: float) -> None:
    ratio = ours / theirs
    other = f"{base}: {duration(theirs)}"
    row(work, duration(ours), other, f"{ratio:.2f}× the cost", f"≤ {target:g}×", ratio <= target)

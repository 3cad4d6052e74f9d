"""Recall from a library of cases, beside mapping every one of them.

python -m benchmarks.recall [CASES [PROBES [SEED]]]
"""

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from time import perf_counter

import mlrules as ml
from benchmarks.measure import duration, row

Facts = list[ml.Term]
SAMPLE = 400


@dataclass(frozen=True)
class World:
    """A source of random cases: relations among entities, and `higher` facts about those."""

    name: str
    relations: int
    higher: tuple[int, int]
    functions: int = 0
    vocabulary: str = ""

    def case(self, rng: random.Random) -> Facts:
        entities = [f"e{n}" for n in range(rng.randint(5, 9))]
        facts = [self.relation(rng, entities) for _ in range(rng.randint(8, 14))]
        for _ in range(rng.randint(*self.higher)):
            facts.append(ml.Term(rng.choice(["cause", "enable"]), *rng.sample(facts, 2)))
        return facts

    def relation(self, rng: random.Random, entities: list[str]) -> ml.Term:
        pair: list = rng.sample(entities, 2)
        if self.functions and rng.random() < 0.3:
            function = f"f{rng.randrange(self.functions)}"
            return ml.Term("greater", *(ml.Term(function, entity) for entity in pair))
        return ml.Term(f"r{rng.randrange(self.relations)}", *pair)


DECLARED = "@function f0/1, f1/1, f2/1, f3/1. @commutative r0/2. @taxonomy act: [r1, r2, r3]."
WORLDS = [
    World("stories of 30 relations", 30, (2, 5)),
    World("stories of 4 relations", 4, (2, 5)),
    World("stories with functions and a taxonomy", 8, (2, 5), 4, DECLARED),
    World("flat graphs of 6 relations", 6, (0, 0)),
]


def renamed(term: ml.Term | str) -> ml.Term | str:
    return f"new_{term}" if isinstance(term, str) else ml.Term(term.name, *map(renamed, term.args))


def part(facts: Facts, share: float, rng: random.Random) -> Facts:
    return [*map(renamed, rng.sample(facts, max(1, round(share * len(facts)))))]


PROBES: dict[str, Callable[[World, Facts, random.Random], Facts]] = {
    "noisy copies": lambda world, case, rng: part(case, 0.8, rng) + part(world.case(rng), 0.2, rng),
    "partial probes": lambda world, case, rng: part(case, 0.4, rng),
    "unrelated probes": lambda world, case, rng: world.case(rng),
}


def timed(library: ml.CaseLibrary, probe: Facts, shortlist: int | None) -> tuple[float, float]:
    """The best normalized score that was found, and the seconds that it took."""
    start = perf_counter()
    found = library.recall(probe, 1, shortlist=shortlist, timeout=None)
    return found[0].normalized if found else 0, perf_counter() - start


def mapping_each(sample: ml.CaseLibrary, probe: Facts) -> float:
    """Seconds to map one case inside the worker, without the fixed cost of a recall."""
    fixed = timed(sample, probe, 1)[1]
    return (timed(sample, probe, len(sample))[1] - fixed) / len(sample)


def compare(world: World, size: int, probes: int, seed: int) -> None:
    rng = random.Random(seed)
    cases = [world.case(rng) for _ in range(size)]
    start = perf_counter()
    library = ml.CaseLibrary(cases, ml.parse(world.vocabulary))
    seconds = perf_counter() - start
    each = f"{duration(seconds / size)} a case"
    row(f"Index {size:,} {world.name}", duration(seconds), "", each, "seconds", seconds < 60)
    sample = ml.CaseLibrary(cases[:SAMPLE], ml.parse(world.vocabulary))
    library.recall(cases[0])
    for name, make in PROBES.items():
        asked = [make(world, rng.choice(cases), rng) for _ in range(probes)]
        # With a shortlist of all but one, only the bounds rule cases out, and they are sound.
        ours, full = ([timed(library, probe, most) for probe in asked] for most in (None, size - 1))
        hits = sum(a >= b for (a, _), (b, _) in zip(ours, full, strict=True))
        quick = fmean(time for _, time in ours)
        slow = size * fmean(mapping_each(sample, probe) for probe in asked)
        row(
            f"Recall among them, {name}",
            duration(quick),
            f"mapping all, from a sample: {duration(slow)}",
            f"{quick / slow:.2%} of the cost, best in {hits} of {probes}",
            "< 1%, best in 95%",
            quick < slow / 100 and hits >= 0.95 * probes,
        )


def run(size: int = 10_000, probes: int = 20, seed: int = 2) -> None:
    for world in WORLDS:
        compare(world, size, probes, seed)


if __name__ == "__main__":
    run(*map(int, sys.argv[1:]))

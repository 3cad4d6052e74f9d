"""Rules from a network's answers to real rows and to blends of them."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from mlrules.fitting.arrays import Indices
from mlrules.fitting.column import Columns
from mlrules.hybrid.blending import blends
from mlrules.hybrid.kbann import theories
from mlrules.hybrid.kbann.cells import Decider, derive, taken
from mlrules.hybrid.kbann.circuit import UNKNOWN
from mlrules.hybrid.kbann.network import RuleNetwork
from mlrules.hybrid.kbann.points import points_for
from mlrules.hybrid.kbann.refinement import Refinement, searched
from mlrules.hybrid.kbann.translation import Derived
from mlrules.hybrid.kbann.writing import Writer
from mlrules.language.terms import indicator
from mlrules.language.theory import Theory

_MOST_REAL, _SEARCHED, _TESTED = 5000, 3000, 1000
_PER_ROW = 30  # blends


class Probes(NamedTuple):
    """The `real` rows. Those `searched` for rules, of which the first are the real ones that
    `kept` numbers. And other blends, on which the rules are `tested`.
    """

    real: Columns
    searched: Columns
    kept: Indices
    tested: Columns


class Fidelity(NamedTuple):
    agreed: int
    decided: int
    unknown: int

    @property
    def share(self) -> float:
        return self.agreed / max(self.decided, 1)


def probes_for(
    prior: Theory,
    derived: Mapping[str, Derived],
    cells: Columns,
    decider: Decider,
    generator: np.random.Generator,
) -> Probes:
    """Cells are blended first, so that what is derived from them is true of each row."""
    rows = np.arange(size := len(next(iter(cells.values()))))
    more, tests = (min(max(n, 0), _PER_ROW * size) for n in (_SEARCHED - size, _TESTED))
    origins = blends(rows, len(cells), more + tests, generator)[1]
    mixed = {n: cells[n].take(np.append(rows, o)) for n, o in zip(cells, origins, strict=True)}
    columns = derive(prior, derived, mixed, decider, size)
    kept = np.sort(generator.permutation(size)[:_MOST_REAL])
    searching, testing = np.split(size + np.arange(more + tests), [more])
    parts = rows, np.append(kept, searching), testing
    real, for_search, tested = (taken(columns, each) for each in parts)
    return Probes(real, for_search, kept, tested)


def outcomes_for(
    network: RuleNetwork,
    prior: Theory,
    kinds: Mapping[str, str],
    probes: Probes,
    labels: Indices,
    is_late: Callable[[], bool],
) -> tuple[theories.Outcomes, bool]:
    """Plain rules, unless graded ones are far nearer to the network; and whether they are.

    Rows with an unknown test are left out if half of the rows remain, as rules cannot guess.
    """
    truths = network.truths(probes.searched)
    is_used = (truths != UNKNOWN).all(axis=1)
    is_used |= is_used.mean() < 0.5
    search = searched(network, taken(probes.searched, is_used), is_late)
    if points := points_for(network, truths[is_used], search.classes()):
        writer = Writer(network, Refinement(search.counts, [*network.thresholds]), kinds)
        used = {*kinds, *(indicator(clause.head)[0] for clause in prior.clauses)}
        names = [*theories.score_names(points.groups, used)]
        target = network.circuit.gates[network.circuit.outputs[0] - len(network.circuit.tests)]
        return theories.graded(prior, writer.graded(points, target.goal, names)), True
    refinement = search.borne_out(labels[probes.kept][is_used[: len(probes.kept)]])
    return theories.plain(prior, Writer(network, refinement, kinds).refined()), False

"""Where a tree has begun to err more than it used to.

Each node sums its rows and errors for as long as they are worse than usual, as in Page's CUSUM. The
alarm is raised when the two spells are too unlikely to have had one rate of errors.
"""

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.statistical.streams.nodes import Nodes
from mlrules.statistical.streams.splits import entropies

_SLACK = 0.02  # a rise in the rate of errors that is not worth heeding
_MEMORY = 10_000  # the rows over which the usual rate is taken
_HINT = 3.0  # the evidence, in nats, that puts a node near an alarm under suspicion


def drifted(nodes: Nodes, outcomes: Floats, bar: float) -> int | None:
    """Take in each node's new rows and errors. Returns the node to regrow, if there is one."""
    usual, lately = nodes.table["usual"], nodes.table["lately"]
    lately += outcomes
    rates = (usual[:, 1] + 1) / (usual[:, 0] + 1)
    excess = lately[:, 1] - rates * lately[:, 0]
    is_calm = excess <= _SLACK * lately[:, 0]
    usual += lately * is_calm[:, None]
    usual *= _MEMORY / np.maximum(usual[:, :1], _MEMORY)
    lately *= ~is_calm[:, None]
    spells = np.array([usual.T, lately.T]).swapaxes(0, 1)
    spells[0] -= spells[1]
    evidence = entropies(spells.sum(axis=1)) - entropies(spells).sum(axis=0)
    evidence *= ~is_calm
    alarms = np.flatnonzero(evidence > bar)
    return _extent(nodes, int(alarms[0]), evidence > _HINT) if len(alarms) else None


def _extent(nodes: Nodes, node: int, is_suspect: NDArray[np.bool_]) -> int:
    """The smallest subtree around an alarm at `node` beside which all is quiet."""
    parents, children = nodes.table["parent"].tolist(), nodes.table["child"].tolist()
    while node and is_suspect[children[parents[node]] :][:2].all():
        node = parents[node]
    while (first := children[node]) != node and is_suspect[first] != is_suspect[first + 1]:
        node = first + int(is_suspect[first + 1])
    return node

"""Where a tree has begun to err more than it used to.

Each node sums its rows and errors for as long as they are worse than usual, as in Page's CUSUM. The
alarm is raised when the two spells are too unlikely to have had one rate of errors.
"""

import numpy as np

from mlrules.fitting.arrays import Floats
from mlrules.statistical.streams.nodes import Nodes
from mlrules.statistical.streams.splits import entropies

_SLACK, _MEMORY, _NEARLY_ALL = 0.02, 10_000, 0.8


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
    if not len(alarms := np.flatnonzero((evidence > bar) & ~is_calm)):
        return None
    node, children = int(alarms[0]), nodes.table["child"]
    while (first := int(children[node])) != node:  # to the smallest part that explains it
        worse = first + int(evidence[first + 1] > evidence[first])
        if evidence[worse] < _NEARLY_ALL * evidence[alarms[0]]:
            break
        node = worse
    return node

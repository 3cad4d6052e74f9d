"""Graded rules, for a network that trades partial evidence as no crisp circuit can.

As in Towell and Shavlik's MofN, links get a few whole weights, and those of one weight are counted.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.hybrid.kbann.circuit import Gate
from mlrules.hybrid.kbann.network import RuleNetwork

_FEWEST_TESTS, _MOST_TESTS, _HEAVIEST = 6, 48, 6
_PRICE = 0.0005  # of a test, as a share of the rows
_LEAST_MISSED, _LEAST_GAIN = 0.06, 0.03  # shares of the rows: for plain rules, and for points
_NOTHING = 1e-6


class Points(NamedTuple):
    """The answer is yes from `least` points. `groups` has, for some predicates of the theory, the
    points of each of their tests, by its number.
    """

    groups: dict[str, dict[int, int]]
    least: int


def points_for(network: RuleNetwork, truths: Floats, plain: NDArray[np.intp]) -> Points | None:
    """For a yes or a no, if many tests add up to answers nearer to the network's than the
    `plain` ones. They would take the place of every rule, so none may be fixed.
    """
    circuit, beliefs = network.circuit, network.shares(truths)[:, 1]
    if len(circuit.outputs) > 1 or any(gate.role == "fixed" for gate in circuit.gates):
        return None
    wanted = beliefs > 0.5
    if (missed := np.mean(plain != wanted)) < _LEAST_MISSED:
        return None
    best, weights, least = -np.inf, np.zeros(0), 0
    for guess in _guesses(truths, np.log(beliefs / (1 - beliefs))):
        agreement, cut = _best_cut(truths @ guess, wanted)
        if (merit := agreement - _PRICE * np.count_nonzero(guess)) > best:
            best, weights, least = merit, guess, cut
    if np.count_nonzero(weights) < _FEWEST_TESTS:
        return None
    if np.mean((truths @ weights >= least) != wanted) > missed - _LEAST_GAIN:
        return None
    groups: dict[str, dict[int, int]] = {}
    for test in map(int, np.flatnonzero(weights)):
        groups.setdefault(_owner(network, test), {})[test] = int(weights[test])
    return Points(groups, least)


def _guesses(truths: Floats, odds: Floats) -> Iterator[Floats]:
    """Whole weights, by least squares on more and more tests: each the one that explains most."""
    centred = truths - truths.mean(axis=0)
    moments = (odds - odds.mean()) @ centred
    spreads, unexplained = np.square(centred).sum(axis=0), moments.copy()
    chosen, factors = list[int](), np.zeros((0, len(moments)))
    while len(chosen) < _MOST_TESTS:
        gains = np.square(unexplained) / np.where(spreads > _NOTHING, spreads, np.inf)
        if gains[test := int(gains.argmax())] < _NOTHING:
            return
        length = np.sqrt(spreads[test])
        factor = (centred[:, test] @ centred - factors[:, test] @ factors) / length
        unexplained -= factor * unexplained[test] / length
        spreads -= np.square(factor)
        chosen, factors = [*chosen, test], np.vstack([factors, factor])
        weights = np.zeros(len(moments))
        weights[chosen] = np.linalg.solve(
            factors[:, chosen].T @ factors[:, chosen], moments[chosen]
        )
        for steps in range(1, _HEAVIEST + 1):
            yield np.round(weights * steps / abs(weights).max())


def _best_cut(totals: Floats, wanted: NDArray[np.bool_]) -> tuple[float, int]:
    """The share of the rows that it answers as `wanted`, and the least total for a yes."""
    lowest = int(np.floor(totals.min()))
    gains = np.bincount((totals - lowest).astype(np.intp), 2.0 * wanted - 1)[::-1].cumsum()[::-1]
    return (gains.max() + np.sum(~wanted)) / len(wanted), lowest + int(gains.argmax())


def _owner(network: RuleNetwork, test: int) -> str:
    """The predicate whose rules weigh a test most."""
    gates = network.circuit.gates
    gate = gates[int(abs(network.weights[test]).argmax())]
    while gate.clause is None:
        gate = next(each for each in gates if _reads(each, gate))
    return str(gate.clause.head.name)


def _reads(gate: Gate, other: Gate) -> bool:
    return any(signal is other for signal, _ in gate.conditions)

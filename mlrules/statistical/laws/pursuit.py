"""Robust least squares, and a beam search for the few features whose sum gives a target."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mlrules.fitting.arrays import Floats

ENOUGH_ROWS = 100
"""Further rows add no weight to a refinement: one that needs more to show is not worth its ink."""

_BEAM, _LOOKAHEAD, _ROUNDS, _REWEIGHTINGS, _EXACT = 4, 80, 7, 4, 1e-9
_HOPELESS = 15


class Solution(NamedTuple):
    """`covariance` is for errors of size 1, and `basis` spans the weighted design."""

    values: Floats
    covariance: Floats
    basis: Floats


def solve(design: Floats, target: Floats) -> Solution:
    """Least squares on finite numbers, whatever the sizes of the columns."""
    sizes = np.abs(design).max(axis=0) + 1e-300
    scaled = design / sizes
    squares, axes = np.linalg.eigh(scaled.T @ scaled)
    whitening = axes / np.sqrt(np.maximum(squares, 1e-14))
    basis, root = scaled @ whitening, whitening / sizes[:, None]
    return Solution(root @ (basis.T @ target), root @ root.T, basis)


def typical(errors: Floats, constants: int = 0) -> float:
    """A robust deviation of `errors`, of which a fit may have made `constants` vanish."""
    middle = min((len(errors) + constants) // 2, len(errors) - 1)
    return 1.48 * float(np.partition(np.abs(errors), middle)[middle])


def trust(errors: Floats) -> Floats:
    """The root of a weight that is near 1 for standardized `errors` up to 2, and then dies away."""
    return 1 / (1 + (errors / 3.5) ** 4)


class Subset(NamedTuple):
    """`values` and their `doubts` are for the `chosen` features. A lower `length` is better."""

    length: float
    chosen: tuple[int, ...]
    values: Floats
    doubts: Floats
    deviation: float
    weights: Floats


class Pursuit:
    """`features` has a row for each feature, which costs `prices` nats. NaN is an empty cell."""

    def __init__(self, features: Floats, prices: Floats, target: Floats) -> None:
        self._known = np.isfinite(features) & np.isfinite(target)
        self._target = np.where(np.isfinite(target), target, 0)
        cells = np.where(self._known, features, 0)
        self._sizes = np.abs(cells).max(axis=1) + 1e-300
        self._features = cells / self._sizes[:, None]
        self._present, self._coverage = np.isfinite(target), self._known * 1.0
        self._gapped = np.flatnonzero((self._known != self._present).any(axis=1))
        self._rows = min(int(self._present.sum()), ENOUGH_ROWS)
        self._prices = np.where(self._known.mean(axis=1) > 0.3, prices, np.inf)
        self._floor = _EXACT * typical(self._target) + 1e-300

    def best(self, fixed: tuple[int, ...], most: int) -> list[Subset]:
        """Subsets with the `fixed` features and at `most` so many others, best first."""
        most = min(len(fixed) + most, self._rows - 2)
        if most <= len(fixed):
            return []
        beam = [self._fitted(fixed, self._present * 1.0)]
        found = {fixed: beam[0]}
        for _ in range(_ROUNDS):
            moves = [
                (*move, each)
                for each in beam
                for move in self._moves(each, fixed, most, may_pair=each is beam[0])
            ]
            beam = []
            for _, chosen, parent in sorted(moves, key=lambda move: move[0]):
                if chosen not in found and len(beam) < _BEAM:
                    found[chosen] = self._fitted(chosen, parent.weights)
                    beam.append(found[chosen])
            shortest = min(each.length for each in found.values())
            beam = [each for each in beam if each.length < shortest + _HOPELESS]
            beam.sort(key=lambda each: each.length)
        del found[fixed]
        fitted = (each for each in found.values() if np.isfinite(each.length))
        return sorted(fitted, key=lambda each: each.length)

    def _length(self, chosen: tuple[int, ...], deviation: float) -> float:
        fit = (self._rows - len(chosen)) * np.log(deviation / self._floor * _EXACT)
        return float(fit + self._prices[[*chosen]].sum())

    def _fitted(self, chosen: tuple[int, ...], weights: Floats) -> Subset:
        rows = self._known[[*chosen]].all(axis=0) & self._present
        if not chosen or rows.sum() < len(chosen) + 2:
            deviation = typical(self._target[self._present]) + self._floor
            weights = self._present * trust(self._target / deviation)
            return Subset(np.inf, chosen, np.ones(0), np.ones(0), deviation, weights)
        design, target = self._features[[*chosen]].T[rows], self._target[rows]
        trusted = np.maximum(weights[rows], 0.05)
        for _ in range(_REWEIGHTINGS):
            solution = solve(design * trusted[:, None], target * trusted)
            errors = target - design @ solution.values
            leverage = np.minimum((solution.basis**2).sum(axis=1), 0.99)
            deviation = typical(errors, len(chosen)) + self._floor
            trusted = trust(errors / np.sqrt(1 - leverage) / deviation)
        clipped = np.minimum(np.abs(errors), 3 * deviation)
        deviation = float(np.sqrt(clipped @ clipped / (len(errors) - len(chosen)))) + self._floor
        weights = np.zeros(len(rows))
        weights[rows] = trusted
        sizes = self._sizes[[*chosen]]
        doubts = deviation * np.sqrt(solution.covariance.diagonal()) / sizes
        length = self._length(chosen, deviation)
        return Subset(length, chosen, solution.values / sizes, doubts, deviation, weights)

    def _moves(
        self, subset: Subset, fixed: tuple[int, ...], most: int, may_pair: bool
    ) -> list[tuple[float, tuple[int, ...]]]:
        """Subsets with a feature fewer, or one or two more, and their expected lengths."""
        chosen, moves = subset.chosen, []
        spare = max(float(subset.weights @ subset.weights) - len(chosen), 1)
        for feature, value, doubt in zip(chosen, subset.values, subset.doubts, strict=False):
            if feature not in fixed and len(chosen) > len(fixed) + 1:
                growth = np.sqrt(1 + (value / doubt) ** 2 / spare)
                moves.append((tuple(each for each in chosen if each != feature), growth))
        if len(chosen) < most:
            additions = self._additions(subset, may_pair and len(chosen) + 2 <= most)
            moves += [(tuple(sorted({*chosen, *more})), ratio) for more, ratio in additions]
        return [(self._length(each, subset.deviation * ratio), each) for each, ratio in moves]

    def _additions(self, subset: Subset, may_pair: bool) -> Iterator[tuple[list[int], float]]:
        """The best features, and pairs, to add, with the share of the errors that each leaves."""
        novel, errors = self._novelties(subset)
        shares = novel @ errors
        prices = self._prices.copy()
        prices[[*subset.chosen]] = np.inf
        left = np.clip(1 - shares**2 / (self._coverage @ errors**2 + 1e-300), 1e-12, 1)
        lengths = self._rows / 2 * np.log(left) + prices
        order = np.argsort(lengths)[: np.isfinite(lengths).sum()]
        yield from (([each], left[each] ** 0.5) for each in order[:_BEAM].tolist())
        if may_pair and len(firsts := order[:_LOOKAHEAD]):
            overlaps = novel[firsts] @ novel.T
            extra = (shares - overlaps * shares[firsts, None]) ** 2 / (1 + 1e-9 - overlaps**2)
            both = np.clip(1 - shares[firsts, None] ** 2 - extra, 1e-12, 1)
            lengths = self._rows / 2 * np.log(both) + prices + prices[firsts, None]
            lengths[np.arange(len(firsts)), firsts] = np.inf
            seconds = lengths.argmin(axis=1)
            for place in np.argsort(lengths.min(axis=1))[:_BEAM]:
                second = int(seconds[place])
                yield [int(firsts[place]), second], both[place, second] ** 0.5

    def _novelties(self, subset: Subset) -> tuple[Floats, Floats]:
        """What the subset does not explain of each feature and of the target, as unit vectors."""
        novel, errors = self._features * subset.weights, self._target * subset.weights
        whole = np.einsum("ij,ij->i", novel, novel)
        if subset.chosen:
            basis = solve(novel[[*subset.chosen]].T, errors).basis
            errors = errors - basis @ (basis.T @ errors)
            parts, gaps, size = novel @ basis, self._gapped, len(subset.chosen)
            outer = (basis[:, :, None] * basis[:, None]).reshape(len(basis), -1)
            grams = (self._coverage[gaps] @ outer).reshape(-1, size, size) + 1e-9 * np.eye(size)
            parts[gaps] = np.linalg.solve(grams, parts[gaps, :, None])[..., 0]
            novel -= parts @ basis.T
            novel *= self._coverage
        novel /= np.sqrt(np.einsum("ij,ij->i", novel, novel) + 1e-13 * whole + 1e-300)[:, None]
        errors = errors / (np.abs(errors).max() + 1e-300)
        return novel, errors / (np.linalg.norm(errors) + 1e-300)

"""Radial units, and the pooling of the scores of instances into those of bags."""

from dataclasses import dataclass

import numpy as np

from mlrules.learner import saved
from mlrules.neural.mlp_groups import sizes_of, softmax_within
from mlrules.neural.mlp_layers import LOSSES, Array

_FAR, _FLOOR = 1e6, -9  # within these, single precision neither overflows nor turns subnormal
_SOFTNESS = 0.2
_WIDE = 0.25  # the height of the widest bell, against 1 for each of the others
_TREND = 0.4
_LEAST_EIGENVALUE = 1e-3
_ROWS_AT_ONCE = 256


@saved
@dataclass(frozen=True, eq=False)
class RadialUnits:
    """A unit answers to the distance from its centre, with each input times its `stretch`.

    Bells fade where instances are sparse, which would make the worst defects look harmless. So by
    its `trend` a unit also answers to how far an instance lies out, on the side of its centre.
    """

    centres: Array
    stretch: Array
    trend: float = 0

    @classmethod
    def around(
        cls, centres: Array, relevance: Array, variances: Array, has_trend: bool
    ) -> "RadialUnits":
        """Stretched so that the mean squared distance between two instances is 1."""
        distance = 2 * float(relevance @ variances)
        return cls(centres, np.sqrt(relevance / (distance or 1)), _TREND * has_trend)

    def combined(self, inputs: Array, weights: Array) -> Array:
        """The weighted sums of the units' answers."""
        sums = np.empty((len(inputs), weights.shape[1]), np.float32)
        weights = weights.astype(np.float32)
        for start in range(0, len(inputs), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            sums[part] = self._answers(inputs[part]) @ weights
        return sums

    def whitening(self) -> Array:
        """Weights that turn the answers into Nyström's features of the kernel."""
        values, vectors = np.linalg.eigh(self._answers(self.centres))
        return np.asarray(vectors / np.sqrt(np.maximum(values, _LEAST_EIGENVALUE)) @ vectors.T)

    def sensitivity(self, inputs: Array, weights: Array) -> Array:
        """For each input, how steeply the weighted sums change with it around these rows."""
        wide, middle, narrow = self._bells(inputs)
        steepness, total = _WIDE * wide + 4 * middle + 8 * narrow, np.zeros(inputs.shape[1])
        origin = self.centres.mean(axis=0)
        sides = (self.centres - origin).clip(min=0), (self.centres - origin).clip(max=0)
        for column in weights.T:
            pulls = steepness * column.astype(np.float64)
            slopes = pulls @ self.centres - pulls.sum(axis=1, keepdims=True) * inputs
            trends = np.where(inputs > origin, column @ sides[0], column @ sides[1])
            total += ((2 / (_WIDE + 2) * slopes + self.trend * trends) ** 2).sum(axis=0)
        return np.asarray(np.sqrt(total) * self.stretch**2)

    def _answers(self, inputs: Array) -> Array:
        wide, middle, narrow = self._bells(inputs)
        answers = (_WIDE * wide + middle + narrow) / (_WIDE + 2)
        if self.trend:
            rows, centres = (np.hstack([p, -p]).clip(min=0) for p in self._stretched(inputs))
            answers += self.trend * rows @ centres.T
        return np.asarray(answers)

    def _stretched(self, inputs: Array) -> list[Array]:
        """The rows and the centres, from the middle of the centres."""
        origin = self.centres.mean(axis=0)
        return [
            ((points - origin) * self.stretch).clip(-_FAR, _FAR).astype(np.float32)
            for points in (inputs, self.centres)
        ]

    def _bells(self, inputs: Array) -> tuple[Array, Array, Array]:
        """exp(−d), exp(−4d) and exp(−8d), where d is the squared distance from each centre."""
        rows, centres = self._stretched(inputs)
        wide = 2 * rows @ centres.T
        wide -= (rows**2).sum(axis=1, keepdims=True)
        wide -= (centres**2).sum(axis=1)
        np.exp(wide.clip(_FLOOR, 0, out=wide), out=wide)
        middle = np.square(np.square(wide))
        return wide, middle, np.square(middle)


def pooled(scores: Array, starts: Array) -> tuple[Array, Array]:
    """For each class, a soft maximum over each bag, and each instance's share in it."""
    shares, tops = softmax_within(scores / _SOFTNESS, starts)
    return _SOFTNESS * (tops - np.log(sizes_of(starts, len(scores)))[:, None]), shares


def bag_loss(scores: Array, wanted: Array, starts: Array) -> float:
    """The cross-entropy of the bags. Each weighs as much as the rows of an average one."""
    errors, shares = pooled(scores, starts)
    weight = len(scores) / len(starts)
    loss = LOSSES["cross_entropy"]("softmax", errors, wanted[starts])
    scores[:] = weight * shares * errors.repeat(sizes_of(starts, len(scores)), 0)
    return weight * loss

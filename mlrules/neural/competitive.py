"""`Competitive`: the winner takes all."""

import warnings
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from mlrules.fitting.arrays import Floats
from mlrules.fitting.settings import COUNT, FLAG, NONE, SCALING, SEED, Allowed, either
from mlrules.neural.encoding import Scaling
from mlrules.neural.nearest import compete, distances, nearest
from mlrules.neural.organizing import STEP, PrototypeNetwork, decay, principal_axes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from mlrules.render.figures import Destination

_USUAL_UNITS = 8
_LAST_RATE = 0.01
_SEED_TRIALS = 4
_SEED_ROWS = 2000


class Competitive(PrototypeNetwork):
    """The unit nearest to each row moves towards it by `rate · (row − weights)`. The rate falls
    from `learning_rate` to a hundredth of it.

    Units start at `weights`, in the units of the data, or on rows that lie far apart. After each
    epoch, a unit that wins no row moves to the row farthest from its winner, so none stays dead.
    """

    loss_curve_: Floats

    _ALLOWED: ClassVar[dict[str, Allowed]] = {
        "units": either(COUNT, NONE),
        "learning_rate": STEP,
        "epochs": COUNT,
        "scaling": SCALING,
        "shuffle": FLAG,
        "random_state": SEED,
    }

    def __init__(
        self,
        units: int | None = None,
        *,
        learning_rate: float = 0.2,
        epochs: int = 20,
        weights: Any = None,
        scaling: Scaling = "standard",
        shuffle: bool = True,
        random_state: int | None = 0,
    ) -> None:
        self.units = units
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.weights = weights
        self.scaling = scaling
        self.shuffle = shuffle
        self.random_state = random_state

    def _fit(self, X: Any, y: Any) -> None:
        inputs, indices = self._start(X, y)
        generator, count, first = self._generator(), len(inputs), self.learning_rate
        if self.weights is None:
            weights = _far_apart(inputs, self.units or min(_USUAL_UNITS, count), generator)
        else:
            weights = self.encoding_.inputs(self._given_weights(self.units, inputs), np.float64)
        learn, errors = compete.sized(self.epochs * count * weights.size), []
        radii, winners = np.zeros(count), np.zeros(count, np.intp)
        for epoch in self._epochs(self.epochs):
            order = generator.permutation(count) if self.shuffle else np.arange(count)
            rates = decay(first, first * _LAST_RATE, epoch, self.epochs, count)
            learn(weights[np.newaxis], inputs, order, rates, radii, winners)
            errors.append(_revive(weights, inputs))
            self._check_finite(epoch, errors[-1])
        self.loss_curve_ = np.array(errors)
        self._finish(weights, inputs, indices)
        if dead := np.count_nonzero(self.counts_ == 0):
            message = f"too few rows differ for {len(weights)} units, so {dead} win none"
            warnings.warn(message, stacklevel=3)

    def transform(self, X: Any) -> Floats:
        """The distance from each row to each unit."""
        inputs = self._inputs(X)
        return np.column_stack([distances(inputs, unit) for unit in self.weights_])

    def plot(self, X: Any = None, *, path: "Destination" = None) -> "Figure":
        """The units, among the rows of `X` if it is given, and the error after each epoch."""
        from mlrules.render.organizing import draw_clusters

        units = self.weights_
        rows = units[:0] if X is None else self._inputs(X)
        winners, names = self._winners(rows), self.encoding_.names
        if len(names) == 2:
            rows, units = self.encoding_.restore(rows), self.centres_
        else:
            mean, axes, _ = principal_axes(rows if len(rows) > len(units) else units)
            rows, units = (rows - mean) @ axes[:2].T, (units - mean) @ axes[:2].T
            names = ["first principal axis", "second principal axis"]
        return draw_clusters(
            units, self._unit_names(), rows, winners, names, self.loss_curve_, path
        )


def _far_apart(inputs: Floats, units: int, generator: np.random.Generator) -> Floats:
    """Greedy k-means++: each next row is the best of a few, drawn by their squared distance."""
    rows = inputs[generator.permutation(len(inputs))[: max(_SEED_ROWS, 10 * units)]]
    chosen, gaps = [0], distances(rows, rows[0]) ** 2
    while len(chosen) < units:
        bounds = np.cumsum(gaps)
        drawn = np.searchsorted(bounds[:-1], generator.random(_SEED_TRIALS) * bounds[-1])
        trials = [np.minimum(gaps, distances(rows, rows[row]) ** 2) for row in drawn]
        best = np.sum(trials, axis=1).argmin()
        chosen.append(drawn[best])
        gaps = trials[best]
    return rows[chosen]


def _revive(weights: Floats, inputs: Floats) -> float:
    """Move dead units to the rows that are served worst. Gives the quantization error."""
    for _ in range(len(weights) + 1):  # a unit that sits on a row does not die again
        winners = nearest(inputs, weights)[0]
        gaps = distances(inputs, weights[winners])
        dead = np.flatnonzero(np.bincount(winners, minlength=len(weights)) == 0)
        if not (dead.size and gaps.any()):
            break
        for unit in dead:
            weights[unit] = inputs[gaps.argmax()]
            gaps = np.minimum(gaps, distances(inputs, weights[unit]))
    return float(gaps.mean())

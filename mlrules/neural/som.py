"""`SOM`: Kohonen's self-organizing map."""

from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np

from mlrules.fitting.arrays import Floats
from mlrules.fitting.settings import (
    COUNT,
    FLAG,
    NONE,
    POSITIVE,
    SCALING,
    SEED,
    Allowed,
    either,
    one_of,
)
from mlrules.neural.encoding import Scaling
from mlrules.neural.nearest import REACH, compete, nearest
from mlrules.neural.organizing import STEP, PrototypeNetwork, decay, principal_axes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from mlrules.render.figures import Destination

_SHAPE = Allowed(
    "the numbers of rows and columns, such as (10, 10)",
    lambda value: type(value) in (tuple, list) and len(value) == 2 and all(map(COUNT.holds, value)),
)
_LONGEST_USUAL_SIDE = 20
_LAST_RATE = 0.1
_CACHE_LINE = 64


class SOM(PrototypeNetwork):
    """Units on a grid of `shape`. A row pulls its winner, and the winner's neighbours by a Gaussian
    of their distance on the grid, whose radius falls from `radius` to `final_radius`.

    In the mode "online", rows pull one at a time, at a rate that falls from `learning_rate` to a
    tenth of it. In "batch", each epoch moves every unit to the weighted mean of the rows that pull
    it. The grid starts flat, on the principal plane of the data.
    """

    _ALLOWED: ClassVar[dict[str, Allowed]] = {
        "shape": either(_SHAPE, NONE),
        "mode": one_of("batch", "online"),
        "epochs": COUNT,
        "radius": either(POSITIVE, NONE),
        "final_radius": POSITIVE,
        "learning_rate": STEP,
        "scaling": SCALING,
        "shuffle": FLAG,
        "random_state": SEED,
    }

    def __init__(
        self,
        shape: tuple[int, int] | None = None,
        *,
        mode: Literal["batch", "online"] = "batch",
        epochs: int = 20,
        radius: float | None = None,
        final_radius: float = 1.0,
        learning_rate: float = 0.5,
        scaling: Scaling = "standard",
        shuffle: bool = True,
        random_state: int | None = 0,
    ) -> None:
        self.shape = shape
        self.mode = mode
        self.epochs = epochs
        self.radius = radius
        self.final_radius = final_radius
        self.learning_rate = learning_rate
        self.scaling = scaling
        self.shuffle = shuffle
        self.random_state = random_state

    def _fit(self, X: Any, y: Any) -> None:
        inputs, indices = self._start(X, y)
        side = min(round((5 * len(inputs) ** 0.5) ** 0.5), _LONGEST_USUAL_SIDE)
        height, width = self.shape or (side, side)
        mean, axes, spreads = principal_axes(inputs)
        grid = _flat_grid(axes[:2] * spreads[:2, np.newaxis], height, width)
        radius = self.radius or max(height / 5, width / 5, self.final_radius)
        if self.mode == "batch":
            grid += mean
            self._train_in_batches(grid, inputs, radius, axes[:2].T)
        elif len(axes) == len(mean):  # distances stay, but come to lie mostly in the first inputs
            grid = self._trained_online(grid @ axes.T, (inputs - mean) @ axes.T, radius)
            grid = grid @ axes + mean
        else:
            grid = self._trained_online(grid + mean, inputs, radius)
        self._finish(grid, inputs, indices)

    def transform(self, X: Any) -> Floats:
        """The row and the column of each winner on the grid."""
        return np.column_stack(np.divmod(self.winners(X), self.weights_.shape[1])).astype(float)

    def topographic_error(self, X: Any) -> float:
        """The share of rows whose two nearest units do not touch, even at a corner."""
        best = nearest(self._inputs(X), self._points(), 2)
        places = np.array(np.divmod(best, self.weights_.shape[1]))
        return float(np.mean(np.abs(places[:, 0] - places[:, 1]).max(axis=0) > 1))

    def u_matrix(self) -> Floats:
        """Each unit's mean distance to the units beside, above and below it."""
        grid = self.weights_
        totals, counts = np.zeros((2, *grid.shape[:2]))
        for before, after in ((np.s_[:-1], np.s_[1:]), (np.s_[:, :-1], np.s_[:, 1:])):
            gaps = np.linalg.norm(grid[before] - grid[after], axis=2)
            for side in (before, after):
                totals[side] += gaps
                counts[side] += 1
        return np.asarray(totals / np.maximum(counts, 1))

    def plot(self, X: Any = None, *, path: "Destination" = None) -> "Figure":
        """The U-matrix, and how many rows each unit wins: those of `X`, or else of the fit."""
        from mlrules.render.organizing import draw_map

        counts = self.counts_
        if X is not None:
            counts = np.bincount(self.winners(X), minlength=counts.size).reshape(counts.shape)
        return draw_map(self.u_matrix(), counts, self._unit_names(), path)

    def _trained_online(self, start: Floats, inputs: Floats, radius: float) -> Floats:
        generator, count, rate = self._generator(), len(inputs), self.learning_rate
        grid, winners = _aligned(start), np.zeros(count, np.intp)
        learn = compete.sized(self.epochs * count * grid.size)
        for epoch in self._epochs(self.epochs):
            rates = decay(rate, rate * _LAST_RATE, epoch, self.epochs, count)
            radii = decay(radius, self.final_radius, epoch, self.epochs, count)
            order = generator.permutation(count) if self.shuffle else np.arange(count)
            learn(grid, inputs, order, rates, radii, winners)
            self._check_finite(epoch, grid)
        return grid

    def _train_in_batches(self, grid: Floats, inputs: Floats, radius: float, plane: Floats) -> None:
        """The grid starts on the `plane`, so two coordinates settle the first winners."""
        height, width, size = grid.shape
        points = grid.reshape(-1, size)
        cells, columns = np.empty(inputs.shape, np.intp), np.arange(size)
        for epoch in self._epochs(self.epochs):
            (now,) = decay(radius, self.final_radius, epoch, self.epochs, 1)
            seen = (inputs @ plane, points @ plane) if epoch == 1 else (inputs, points)
            winners = nearest(*seen)[0]
            np.add(winners[:, np.newaxis] * size, columns, out=cells)
            sums = np.bincount(cells.ravel(), inputs.ravel(), grid.size)
            counts = np.bincount(winners, minlength=len(points))
            down, across = _bell(height, now), _bell(width, now)  # a Gaussian is separable
            pulls = across @ (down @ sums.reshape(height, -1)).reshape(grid.shape)
            shares = (down @ counts.reshape(height, width) @ across)[..., np.newaxis]
            np.divide(pulls, shares, out=grid, where=shares > 0)
            self._check_finite(epoch, grid)


def _bell(length: int, radius: float) -> Floats:
    """How much each place along one axis of the grid shares in the wins of each other."""
    gaps = np.abs(np.subtract.outer(np.arange(length), np.arange(length)))
    return np.asarray(np.exp(-0.5 * (gaps / radius) ** 2) * (gaps <= REACH * radius))


def _flat_grid(axes: Floats, height: int, width: int) -> Floats:
    """A grid that reaches twice each of two `axes` from 0, with its longer side along the first."""
    down, across = axes if height >= width else axes[::-1]
    rows, columns = ((np.arange(side) + 0.5) / side * 4 - 2 for side in (height, width))
    return np.asarray(np.outer(rows, down)[:, np.newaxis] + np.outer(columns, across))


def _aligned(values: Floats) -> Floats:
    """A copy that starts on a cache line, where vector instructions write a fifth faster."""
    room = np.empty(values.size + _CACHE_LINE // values.itemsize)
    start = -room.ctypes.data % _CACHE_LINE // values.itemsize
    room[start : start + values.size] = values.ravel()
    return room[start : start + values.size].reshape(values.shape)

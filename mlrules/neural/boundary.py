"""Where on a plane a classifier predicts each class."""

from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from mlrules.fitting.labels import as_array, as_labels
from mlrules.neural.network import Network
from mlrules.neural.organizing import principal_axes

if TYPE_CHECKING:
    from mlrules.render.boundaries import Regions

_GRID = 150
_MOST_POINTS = 3000


def regions(network: Network, X: Any, y: Any) -> "Regions":
    """Rows with over two inputs are shown on the plane of their first two principal components."""
    from mlrules.render.boundaries import Regions

    inputs, y = network._examples(X, y)
    encoding, stride = network.encoding_, len(inputs) // _MOST_POINTS + 1
    labels = (network.predict(X) if y is None else as_labels(as_array(len(inputs), y)))[::stride]
    inputs = inputs[::stride]
    if inputs.shape[1] <= 2:
        origin = -encoding.centre / encoding.spread
        directions = np.eye(2, inputs.shape[1]) / encoding.spread
        points = encoding.restore(inputs) @ np.eye(inputs.shape[1], 2)
        names = [*encoding.names, ""][:2]
    else:
        origin, axes, _ = principal_axes(inputs)
        directions, names = axes[:2], ["first component", "second component"]
        points = (inputs - origin) @ directions.T
    padding = np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1) * 0.15
    xs, ys = np.linspace(points.min(axis=0) - padding, points.max(axis=0) + padding, _GRID).T
    plane = origin + np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2) @ directions
    on_numbers = copy(network)
    on_numbers.encoding_ = replace(encoding, columns=[])
    chosen = np.searchsorted(network.classes_, on_numbers.predict(encoding.restore(plane)))
    return Regions(xs, ys, chosen.reshape(_GRID, _GRID), points, labels, network.classes_, names)

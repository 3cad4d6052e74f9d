"""The regions into which a classifier divides a plane."""

from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GRID = 150
_MOST_POINTS = 3000


def draw_boundary(axes: "Axes", network: Any, X: Any, y: Any = None) -> None:
    """Rows with over two inputs are shown on the plane of their first two principal components."""
    from matplotlib import colormaps

    inputs, y = network._examples(X, y)
    encoding, stride = network.encoding_, len(inputs) // _MOST_POINTS + 1
    labels = np.asarray(network.predict(X) if y is None else y)[::stride]
    inputs = inputs[::stride]
    if inputs.shape[1] <= 2:
        origin = -encoding.centre / encoding.spread
        directions = np.eye(2, inputs.shape[1]) / encoding.spread
        points = encoding.restore(inputs) @ np.eye(inputs.shape[1], 2)
        names = [*encoding.names, ""][:2]
    else:
        origin, names = inputs.mean(axis=0), ["first component", "second component"]
        directions = np.linalg.eigh(np.cov(inputs.T, bias=True))[1][:, :-3:-1].T
        points = (inputs - origin) @ directions.T
    padding = np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1) * 0.15
    xs, ys = np.linspace(points.min(axis=0) - padding, points.max(axis=0) + padding, _GRID).T
    plane = origin + np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2) @ directions
    on_numbers = copy(network)
    on_numbers.encoding_ = replace(encoding, columns=[])
    regions = np.searchsorted(network.classes_, on_numbers.predict(encoding.restore(plane)))
    colours = colormaps["tab10" if len(network.classes_) <= 10 else "tab20"]
    image = colours(regions.reshape(_GRID, _GRID) % colours.N)
    axes.imshow(image, origin="lower", extent=(xs[0], xs[-1], ys[0], ys[-1]), alpha=0.25)
    for index, label in enumerate(network.classes_):
        size, colour = 40 if len(points) < 100 else 8, colours(index % colours.N)
        own = points[labels == label]
        axes.scatter(own[:, 0], own[:, 1], s=size, color=colour, label=str(label))
    axes.set(title="Boundary", xlabel=names[0], ylabel=names[1], aspect="auto")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")

"""Plots of Hopfield and Boltzmann networks."""

from math import isqrt
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mlrules.language.errors import InputError
from mlrules.render.figures import Destination, by_epoch, drawing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Shape = tuple[int, int] | None

_MOST_TILES = 64
_OUTCOMES = {"stable": "Recalled", "cycle": "In a cycle", "limit": "Not settled"}


def recall_figure(
    states: NDArray[Any],
    energies: NDArray[Any],
    outcome: str,
    off: float,
    shape: Shape,
    path: Destination,
) -> "Figure":
    """The first and last of `states` as pictures, beside the energy."""
    with drawing(path, 10, 3.2) as figure:
        first, last, trace = figure.subplots(1, 3, width_ratios=[1, 1, 1.7])
        for axes, state, title in (
            (first, states[0], "Probe"),
            (last, states[-1], _OUTCOMES[outcome]),
        ):
            colours = _colours("Greys", "lightblue")
            axes.imshow(_picture(state, shape), cmap=colours, vmin=off, vmax=1)
            axes.set(title=title, xticks=[], yticks=[])
        _curve(trace, np.arange(len(energies)), energies, "Energy", "changes")
    return figure


def machine_figure(
    losses: NDArray[Any],
    weights: NDArray[Any],
    is_restricted: bool,
    shape: Shape,
    path: Destination,
) -> "Figure":
    """The losses, if there was learning, beside the weights."""
    with drawing(path, 10 if len(losses) else 5, 4) as figure:
        *curves, axes = figure.subplots(1, 1 + bool(len(losses)), squeeze=False)[0]
        for curve in curves:
            by_epoch(curve, losses)
            curve.set_title("Reconstruction error")
        is_square = len(weights) >= 16 and isqrt(len(weights)) ** 2 == len(weights)
        is_tiled = bool(is_restricted and (shape or is_square))
        if is_tiled:
            image = _mosaic([_picture(each, shape) for each in weights.T[:_MOST_TILES]])
            axes.set(title="Weights of each hidden unit", xticks=[], yticks=[])
        else:
            image = weights
            x, y = ("hidden unit", "visible unit") if is_restricted else ("unit", "unit")
            axes.set(title="Weights", xlabel=x, ylabel=y)
            axes.locator_params(integer=True)
        limit = float(np.nanmax(np.abs(image))) or 1
        colours = _colours("RdBu_r", "grey")
        drawn = axes.imshow(image, colours, vmin=-limit, vmax=limit, interpolation="nearest")
        axes.set_aspect("equal" if is_tiled else "auto")
        figure.colorbar(drawn)
    return figure


def _curve(axes: "Axes", x: NDArray[Any], y: NDArray[Any], title: str, unit: str) -> None:
    axes.plot(x, y, marker="." if len(x) <= 60 else "")
    axes.set(title=title, xlabel=unit)
    axes.locator_params("x", integer=True, min_n_ticks=1)


def _colours(name: str, blank: str) -> Any:
    from matplotlib import colormaps

    return colormaps[name].with_extremes(bad=blank)


def _picture(values: NDArray[Any], shape: Shape) -> NDArray[Any]:
    """`values` in `shape`, or in rows that make nearly a square."""
    if shape is not None:
        if np.shape(shape) != (2,) or min(shape) < 1 or shape[0] * shape[1] != len(values):
            raise InputError(f"shape must be the rows and columns of {len(values)} units: {shape}")
        return values.reshape(shape)
    width = isqrt(len(values) - 1) + 1
    return np.append(values, [np.nan] * (-len(values) % width)).reshape(-1, width)


def _mosaic(tiles: list[NDArray[Any]]) -> NDArray[Any]:
    width = isqrt(len(tiles) - 1) + 1
    tiles = [*tiles, *[tiles[0] * np.nan] * (-len(tiles) % width)]
    framed = [np.pad(tile, (0, 1), constant_values=np.nan) for tile in tiles]
    return np.block([framed[i : i + width] for i in range(0, len(framed), width)])[:-1, :-1]

"""Plots of the self-organizing networks: components, clusters and maps."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mlrules.render.figures import Destination, by_epoch, drawing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Array = NDArray[Any]

_MOST_INPUTS = 12
_MOST_UNITS = 5
_MOST_ROWS = 5000
_MOST_NAMES = 20


def draw_components(
    weights: Array, names: Sequence[str], lengths: Array, outputs: Array | None, path: Destination
) -> "Figure":
    """`weights` has a row for each unit. `lengths` and `outputs` have a column for each."""
    panels, weights = 2 if outputs is None else 3, weights[:_MOST_UNITS]
    with drawing(path, 4 * panels) as figure:
        bars, curve, *rest = figure.subplots(1, panels)
        shown = np.sort(np.argsort(-np.abs(weights).max(axis=0))[:_MOST_INPUTS])
        places, thickness = np.arange(len(shown)), 0.8 / len(weights)
        for unit, row in enumerate(weights):
            bars.barh(places - 0.4 + (unit + 0.5) * thickness, row[shown], thickness)
            by_epoch(curve, lengths[:, unit], f"unit {unit}")
        bars.set_yticks(places, [names[index][:30] for index in shown])
        bars.invert_yaxis()
        bars.set_title("Largest weights, at length 1")
        curve.set_title("Length of the weights")
        if lengths.max() > 100 * lengths.min() > 0:
            curve.set_yscale("log")
            curve.yaxis.set_major_formatter("{x:g}")
            curve.minorticks_off()
        curve.legend()
        if outputs is not None:
            _draw_outputs(rest[0], outputs)
    return figure


def _draw_outputs(axes: "Axes", outputs: Array) -> None:
    if outputs.shape[1] == 1:
        axes.hist(outputs[:, 0], 30, color="grey")
        axes.set(title="Outputs", xlabel="unit 0", ylabel="rows")
    else:
        across, up = _some(outputs).T[:2]
        axes.scatter(across, up, 8, "grey", alpha=0.6, linewidths=0)
        axes.set(title="Outputs", xlabel="unit 0", ylabel="unit 1")


def draw_clusters(
    units: Array,
    labels: Sequence[str] | None,
    rows: Array,
    winners: Array,
    names: Sequence[str],
    errors: Array,
    path: Destination,
) -> "Figure":
    """`units` and `rows` are points in a plane, whose axes have `names`."""
    with drawing(path, 9) as figure:
        plane, curve = figure.subplots(1, 2, width_ratios=[3, 2])
        colours = np.array([f"C{unit % 10}" for unit in range(len(units))])
        plane.scatter(*_some(rows).T, 10, colours[_some(winners)], alpha=0.5, linewidths=0)
        plane.scatter(*units.T, 110, colours, marker="X", edgecolors="black")
        if len(units) <= _MOST_NAMES:
            for label, point in zip(labels or range(len(units)), units, strict=True):
                plane.annotate(str(label), point, (6, 6), textcoords="offset points")
        plane.set(title="Units", xlabel=names[0], ylabel=names[1])
        by_epoch(curve, errors)
        curve.set_title("Quantization error")
    return figure


def draw_map(
    gaps: Array, counts: Array, labels: Sequence[str] | None, path: Destination
) -> "Figure":
    """`gaps` and `counts` have the shape of the grid, and `labels` go along its rows."""
    with drawing(path, 10, 4.4) as figure:
        left, right = figure.subplots(1, 2)
        figure.colorbar(left.imshow(gaps, cmap="bone_r"), label="distance to neighbours")
        left.set_title("U-matrix")
        right.set_title("Rows won")
        if labels and len(set(labels)) <= _MOST_NAMES:
            _draw_classes(right, counts, np.reshape(labels, counts.shape))
        else:
            figure.colorbar(right.imshow(counts, cmap="Blues", vmin=0), label="rows")
        for axes in (left, right):
            axes.locator_params(integer=True, min_n_ticks=1)
    return figure


def _draw_classes(axes: "Axes", counts: Array, labels: Array) -> None:
    from matplotlib import colormaps

    widest = min(220 / max(counts.shape), 30)
    axes.imshow(np.zeros(counts.shape), cmap="Greys")
    for index, label in enumerate(np.unique(labels[counts > 0])):
        down, across = np.nonzero((labels == label) & (counts > 0))
        areas = widest**2 * counts[down, across] / counts.max()
        colour = colormaps["tab20"](index * 2 % 20 + index // 10)
        axes.scatter(across, down, areas, color=colour, linewidths=0)
        axes.plot([], [], "o", color=colour, label=label[:24])
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")


def _some(rows: Array) -> Array:
    return rows[:: len(rows) // _MOST_ROWS + 1]

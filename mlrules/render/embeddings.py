"""The plot of an embedding."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mlrules.render.figures import Destination, drawing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Array = NDArray[Any]

_MOST_ROWS = 10_000
_MOST_CLASSES = 10


def draw_embedding(
    points: Array, labels: Array | None, is_scale: bool, residuals: Array, path: Destination
) -> "Figure":
    """The first two dimensions. `labels` are classes, or numbers on a scale."""
    rows = np.random.default_rng(0).permutation(len(points))[:_MOST_ROWS]
    is_line = points.shape[1] == 1
    shown = np.column_stack([points[rows, 0], rows if is_line else points[rows, 1]])
    style: Any = {"s": np.clip(15_000 / len(rows), 3, 30), "linewidths": 0}
    with drawing(path, 10, 4.8) as figure:
        plane, curve = figure.subplots(1, 2, width_ratios=[5, 2])
        if labels is None:
            plane.scatter(*shown.T, **style)
        elif is_scale:
            figure.colorbar(plane.scatter(*shown.T, c=labels[rows], **style))
        else:
            _draw_classes(plane, shown, labels[rows], style)
        plane.set(title="Embedding", xlabel="dimension 1")
        plane.set(ylabel="row" if is_line else "dimension 2")
        curve.plot(range(1, len(residuals) + 1), residuals, marker="o", clip_on=False)
        curve.set(title="Residual variance", xlabel="dimensions", ylim=(0, None))
        curve.locator_params("x", integer=True, min_n_ticks=1)
    return figure


def _draw_classes(axes: "Axes", points: Array, labels: Array, style: Any) -> None:
    """The commonest classes have colours, and the rest are pale."""
    names, counts = np.unique(labels, return_counts=True)
    common = names[np.sort(np.argsort(-counts, kind="stable")[:_MOST_CLASSES])]
    axes.scatter(*points[~np.isin(labels, common)].T, color="lightgrey", **style)
    marks = [axes.scatter(*points[labels == name].T, **style) for name in common]
    texts, scale = [str(name)[:30] for name in common], (30 / style["s"]) ** 0.5
    axes.legend(marks, texts, loc="upper left", bbox_to_anchor=(1, 1), markerscale=scale)

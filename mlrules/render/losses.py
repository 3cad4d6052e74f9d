"""The plot of a network's training."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlrules.render.boundaries import Regions, draw_boundary
from mlrules.render.figures import Destination, by_epoch, drawing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Fit(NamedTuple):
    """What a regression predicts and, where they are known, the actual values and R²."""

    predicted: NDArray[Any]
    actual: NDArray[Any] | None = None
    score: float | None = None


def plot_training(
    training: list[float], validation: list[float], view: Regions | Fit | None, path: Destination
) -> "Figure":
    panels = 1 if view is None else 2
    with drawing(path, 1 + 4.5 * panels) as figure:
        _draw_losses(figure.add_subplot(1, panels, 1), training, validation)
        if isinstance(view, Fit):
            _draw_fit(figure.add_subplot(1, 2, 2), view)
        elif view is not None:
            draw_boundary(figure.add_subplot(1, 2, 2), view)
    return figure


def plot_errors(errors: NDArray[Any], regions: Regions | None, path: Destination) -> "Figure":
    with drawing(path, 6 if regions is None else 10) as figure:
        axes = figure.subplots(1, 1 if regions is None else 2, squeeze=False)[0]
        by_epoch(axes[0], errors)
        axes[0].set(title="Errors", ylim=0)
        axes[0].locator_params("y", integer=True)
        if regions is not None:
            draw_boundary(axes[1], regions)
    return figure


def _draw_losses(axes: "Axes", training: list[float], validation: list[float]) -> None:
    by_epoch(axes, training, "training")
    if validation:
        by_epoch(axes, validation, "validation")
        axes.plot(1 + np.argmin(validation), min(validation), "ko", label="lowest")
        axes.legend()
    if 0 < 20 * min(training) < max(training):
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.tick_params(axis="y", which="minor", labelleft=False)
    axes.set(ylabel="mean loss", title="Loss")


def _draw_fit(axes: "Axes", fit: Fit) -> None:
    if fit.actual is None:
        axes.hist(fit.predicted, bins=30)
        axes.set(xlabel="predicted", ylabel="rows", title="Predictions")
        return
    predicted, actual = (np.ravel(each).astype(float) for each in (fit.predicted, fit.actual))
    axes.scatter(actual, predicted, s=12, alpha=0.6)
    axes.axline((actual[0], actual[0]), slope=1, color="grey", linewidth=1)
    axes.set(xlabel="actual", ylabel="predicted", title=f"R² = {fit.score:.3f}")

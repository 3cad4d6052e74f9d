"""The plot of a network's training."""

from typing import TYPE_CHECKING, Any

import numpy as np

from mlrules.render.boundaries import draw_boundary
from mlrules.render.figures import Destination, drawing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def plot_training(network: Any, X: Any, y: Any, path: Destination) -> "Figure":
    curves = network.loss_curve_, network.validation_curve_
    panels = 1 if X is None else 2
    with drawing(path, 1 + 4.5 * panels) as figure:
        _draw_losses(figure.add_subplot(1, panels, 1), *curves)
        if X is not None:
            draw = _draw_fit if network.task_ == "regression" else draw_boundary
            draw(figure.add_subplot(1, 2, 2), network, X, y)
    return figure


def _draw_losses(axes: "Axes", training: list[float], validation: list[float]) -> None:
    epochs, marker = np.arange(1, len(training) + 1), "." if len(training) < 20 else ""
    axes.plot(epochs, training, marker=marker, label="training")
    if validation:
        axes.plot(epochs, validation, marker=marker, label="validation")
        axes.plot(1 + np.argmin(validation), min(validation), "ko", label="lowest")
        axes.legend()
    if 0 < 20 * min(training) < max(training):
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.tick_params(axis="y", which="minor", labelleft=False)
    axes.locator_params(axis="x", integer=True)
    axes.set(xlabel="epoch", ylabel="mean loss", title="Loss")


def _draw_fit(axes: "Axes", network: Any, X: Any, y: Any) -> None:
    if y is None:
        axes.hist(network.predict(X), bins=30)
        axes.set(xlabel="predicted", ylabel="rows", title="Predictions")
        return
    predicted, actual = (np.ravel(each).astype(float) for each in network._answers(X, y))
    axes.scatter(actual, predicted, s=12, alpha=0.6)
    axes.axline((actual[0], actual[0]), slope=1, color="grey", linewidth=1)
    axes.set(xlabel="actual", ylabel="predicted", title=f"R² = {network.score(X, y):.3f}")

"""The learning curve of an agent."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mlrules.render.figures import Destination, drawing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_returns(returns: NDArray[np.float64], path: Destination) -> "Figure":
    """The return of each episode, and their running mean."""
    window, episodes = max(1, len(returns) // 50), np.arange(1, len(returns) + 1)
    sums = np.cumsum([0, *returns])
    with drawing(path) as figure:
        axes = figure.subplots()
        axes.plot(episodes, returns, ".", markersize=2, alpha=0.3, rasterized=True)
        axes.plot(episodes[window - 1 :], (sums[window:] - sums[:-window]) / window)
        axes.set(xlabel="episode", ylabel="return, while exploring")
    return figure

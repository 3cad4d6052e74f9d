"""A plot of what goals cost over time."""

from collections.abc import Sequence
from statistics import median
from typing import TYPE_CHECKING

from mlrules.language.errors import Error
from mlrules.render.figures import Destination, drawing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def cost_figure(log: Sequence[tuple[float | None, str]], path: Destination = None) -> "Figure":
    """`log` has the seconds for each goal, and None with its name where a learner learned."""
    costs: list[float] = []
    events: dict[str, list[float]] = {}
    for seconds, name in log:
        if seconds is None:
            events.setdefault(name, []).append(len(costs) + 0.5)
        else:
            costs.append(seconds * 1e6)
    if not costs:
        raise Error("no goal has been logged, so there is nothing to plot", "ask some first")
    with drawing(path) as figure:
        _draw(figure.subplots(), costs, events)
        figure.legend(loc="outside lower center", ncols=4, frameon=False)
    return figure


def _draw(axes: "Axes", costs: list[float], events: dict[str, list[float]]) -> None:
    numbers, width = range(1, len(costs) + 1), min(max(len(costs) // 20, 3), 200)
    medians = [median(costs[max(0, n - width) : n]) for n in numbers]
    axes.plot(numbers, costs, ".", color="0.65", markersize=3, label="a goal")
    axes.plot(numbers, medians, color="C0", label=f"median of the last {width}")
    for color, (name, places) in enumerate(events.items(), 1):
        for place in dict.fromkeys(places):
            label = f"{name} learned" if place == places[0] else None
            axes.axvline(place, color=f"C{color}", linestyle="--", label=label)
    axes.set(title="Cost per goal", xlabel="goals, in the order asked", ylabel="microseconds")
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_minor_formatter(lambda x, _: f"{x:,.0f}" if f"{x:e}"[0] in "235" else "")

"""A plot of what goals cost over time."""

from collections.abc import Sequence
from io import BytesIO
from os import PathLike
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

from mlrules.language.errors import Error, InputError
from mlrules.language.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def cost_figure(
    log: Sequence[tuple[float | None, str]], path: str | PathLike[str] | None = None
) -> "Figure":
    """`log` has the seconds for each goal, and None with its name where a learner learned."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise Error("plots need matplotlib", "pip install 'mlrules[plot]'") from None
    costs: list[float] = []
    events: dict[str, list[float]] = {}
    for seconds, name in log:
        if seconds is None:
            events.setdefault(name, []).append(len(costs) + 0.5)
        else:
            costs.append(seconds * 1e6)
    if not costs:
        raise Error("no goal has been logged, so there is nothing to plot", "ask some first")
    figure = Figure(figsize=(8, 4), layout="constrained")
    _draw(figure.subplots(), costs, events)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    if path is not None:
        _save(figure, path)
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


def _save(figure: "Figure", path: str | PathLike[str]) -> None:
    kind, image = Path(path).suffix[1:].lower(), BytesIO()
    if kind not in ("png", "svg", "pdf"):
        raise InputError(f"cannot save a plot as {path}", "end its name in .png, .svg or .pdf")
    figure.savefig(image, format=kind)
    write_atomically(path, image.getvalue())

"""The regions into which a classifier divides a plane."""

from typing import TYPE_CHECKING, Any, NamedTuple

from numpy.typing import NDArray

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Regions(NamedTuple):
    """`chosen` indexes `classes` at each of `ys` and `xs`. `names` are those of the two axes."""

    xs: NDArray[Any]
    ys: NDArray[Any]
    chosen: NDArray[Any]
    points: NDArray[Any]
    labels: NDArray[Any]
    classes: NDArray[Any]
    names: list[str]


def draw_boundary(axes: "Axes", regions: Regions) -> None:
    from matplotlib import colormaps

    xs, ys, chosen, points, labels, classes, names = regions
    colours = colormaps["tab10" if len(classes) <= 10 else "tab20"]
    image = colours(chosen % colours.N)
    axes.imshow(image, origin="lower", extent=(xs[0], xs[-1], ys[0], ys[-1]), alpha=0.25)
    for index, label in enumerate(classes):
        size, colour = 40 if len(points) < 100 else 8, colours(index % colours.N)
        own = points[labels == label]
        axes.scatter(own[:, 0], own[:, 1], s=size, color=colour, label=str(label))
    axes.set(title="Boundary", xlabel=names[0], ylabel=names[1], aspect="auto")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")

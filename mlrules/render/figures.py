"""Making and saving the figure of a plot."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mlrules.language.errors import Error, InputError
from mlrules.language.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Destination = str | PathLike[str] | None
_CHINESE = re.compile("Noto Sans CJK|Source Han Sans|WenQuanYi|PingFang|Heiti|Microsoft YaHei")


@contextmanager
def drawing(path: Destination, width: float = 8, height: float = 4) -> Iterator["Figure"]:
    """A figure to draw on, which is then saved if there is a `path`."""
    try:
        from matplotlib import rc_context

        from mlrules.render.picture import Picture
    except ImportError:
        raise Error("plots need matplotlib", "pip install 'mlrules[plot]'") from None
    kind = "png" if path is None else Path(path).suffix[1:].lower()
    if kind not in ("png", "svg", "pdf"):
        raise InputError(f"cannot save a plot as {path}", "end its name in .png, .svg or .pdf")
    plain: Any = {"text.parse_math": False, "axes.formatter.use_mathtext": False}
    with rc_context(plain | {"font.family": _fonts()}):
        figure = Picture(figsize=(width, height), layout="constrained")
        yield figure
    if path is not None:
        write_atomically(path, figure.image(kind))


@cache
def _fonts() -> list[str]:
    """The usual font, then those that are installed and have Chinese."""
    from matplotlib.font_manager import fontManager

    return ["sans-serif", *sorted({f.name for f in fontManager.ttflist if _CHINESE.match(f.name)})]


def by_epoch(axes: "Axes", values: Any, label: str | None = None) -> None:
    """A curve of one value, or one row of values, for each epoch."""
    axes.plot(range(1, len(values) + 1), values, marker="." * (len(values) < 30), label=label)
    axes.locator_params("x", integer=True, min_n_ticks=1)
    axes.set_xlabel("epoch")

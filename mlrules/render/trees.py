"""A decision tree as text, as DOT and as a plot."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from mlrules.language.errors import LimitError
from mlrules.render import figures, graphs, wording

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OTHERS = "* also takes empty cells or categories that did not get there in training"
_MAX_INDENT = 40
_MAX_PLOTTED = 300
_MAX_WIDTH = 60
_INCHES_A_LETTER, _INCHES_A_LINE = 0.085, 0.3

Outline = Sequence[tuple[int, str, bool, int, list[int]]]
"""Each node's depth, test, whether that takes other cells too, class and, for a leaf, counts."""


class _Line(NamedTuple):
    """A node in words. Its `parent` is an earlier line, and only a leaf has a `verdict`."""

    parent: int
    label: int
    depth: int
    test: str
    verdict: str


def tree_text(tree: Outline, classes: Sequence[object]) -> str:
    lines = _lines(tree, classes)
    texts = [_indent(line.depth) + _joined(line) for line in lines[1:] or lines]
    return "\n".join([*texts, *_notes(tree)])


def tree_dot(tree: Outline, classes: Sequence[object]) -> str:
    lines = _lines(tree, classes)
    nodes = [
        graphs.Node([*filter(None, (test, verdict))], "rules" if verdict else "facts")
        for *_, test, verdict in lines
    ]
    edges = [graphs.Edge(line.parent, row, False) for row, line in enumerate(lines) if row]
    nodes += [graphs.Node([note], "unknown") for note in _notes(tree)]
    return graphs.dot_text(graphs.Drawing(nodes, edges))


def plot_tree(tree: Outline, classes: Sequence[object], path: figures.Destination) -> "Figure":
    """An outline with a row for each node, which stays legible at any depth."""
    if len(tree) > _MAX_PLOTTED:
        message = f"a plot has room for {_MAX_PLOTTED} nodes, and this tree has {len(tree):,}"
        raise LimitError(message, "set max_depth, or use to_dot()")
    lines = _lines(tree, classes)
    texts = [_joined(line._replace(test=_clipped(line.test))) for line in lines]
    width = max(len(_OTHERS), *(4 * x.depth + len(t) for x, t in zip(lines, texts, strict=True)))
    with figures.drawing(path, width * _INCHES_A_LETTER, (len(lines) + 2) * _INCHES_A_LINE) as fig:
        axes = fig.add_subplot(xlim=(-1, width), ylim=(len(lines) + 0.5, -1))
        axes.set_axis_off()
        for y, (line, text) in enumerate(zip(lines, texts, strict=True)):
            x = 4 * line.depth
            colour = (f"C{line.label % 10}", 0.25) if line.verdict else "#f3f4f6"
            box = {"boxstyle": "round", "facecolor": colour, "edgecolor": "#6e7781"}
            axes.text(x, y, text, va="center", size=9, bbox=box)
            if y:
                axes.plot([x - 3, x - 3, x - 0.5], [line.parent, y, y], color="#6e7781", lw=1)
        axes.text(0, len(lines), "".join(_notes(tree)), va="center", size=8)
    return fig


def _lines(tree: Outline, classes: Sequence[object]) -> list[_Line]:
    lines, latest = [], {-1: 0}
    for row, (depth, test, is_open, label, counts) in enumerate(tree):
        words = wording.visible(test + " *" * is_open) if depth else "all rows"
        verdict = _verdict(counts, label, classes) if counts else ""
        lines.append(_Line(latest[depth - 1], label, depth, words, verdict))
        latest[depth] = row
    return lines


def _verdict(counts: list[int], label: int, classes: Sequence[object]) -> str:
    name = _clipped(wording.visible(str(classes[label])))
    return f"{name} ({counts[label]:,} of {sum(counts):,})"


def _joined(line: _Line) -> str:
    return f"{line.test}: {line.verdict}" if line.verdict else line.test


def _notes(tree: Outline) -> list[str]:
    return [_OTHERS] if any(is_open for _, _, is_open, *_ in tree) else []


def _indent(depth: int) -> str:
    """Past some depth it is given as a number, so that the text does not grow as its square."""
    return "|   " * (depth - 1) if depth <= _MAX_INDENT else f"{'|   ' * _MAX_INDENT}[{depth}] "


def _clipped(text: str) -> str:
    return text if len(text) <= _MAX_WIDTH else text[: _MAX_WIDTH - 1] + "…"

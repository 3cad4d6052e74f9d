"""A decision tree as text, as DOT and as a plot."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from mlrules.language.errors import LimitError
from mlrules.render import figures, graphs, wording
from mlrules.statistical.trees.nodes import Tree

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OTHERS = "* also takes empty cells or categories that did not get there in training"
_MAX_INDENT = 40
_MAX_PLOTTED = 300
_MAX_WIDTH = 60
_INCHES_A_LETTER, _INCHES_A_LINE = 0.085, 0.3


class _Line(NamedTuple):
    """A node in words. Only a leaf has a `verdict`."""

    node: int
    depth: int
    test: str
    verdict: str


def tree_text(tree: Tree, classes: Sequence[object]) -> str:
    lines = _lines(tree, classes)
    texts = [_indent(line.depth) + _joined(line) for line in lines[1:] or lines]
    return "\n".join([*texts, *_notes(tree)])


def tree_dot(tree: Tree, classes: Sequence[object]) -> str:
    lines = _lines(tree, classes)
    places = {line.node: place for place, line in enumerate(lines)}
    nodes = [
        graphs.Node([*filter(None, (test, verdict))], "rules" if verdict else "facts")
        for _, _, test, verdict in lines
    ]
    edges = [
        graphs.Edge(places[branch.parent], places[node], False)
        for node, branch in enumerate(tree.branches, 1)
    ]
    nodes += [graphs.Node([note], "unknown") for note in _notes(tree)]
    return graphs.dot_text(graphs.Drawing(nodes, edges))


def plot_tree(tree: Tree, classes: Sequence[object], path: figures.Destination) -> "Figure":
    """An outline with a row for each node, which stays legible at any depth."""
    if len(tree.counts) > _MAX_PLOTTED:
        message = (
            f"a plot has room for {_MAX_PLOTTED} nodes, and this tree has {len(tree.counts):,}"
        )
        raise LimitError(message, "set max_depth, or use to_dot()")
    lines, labels = _lines(tree, classes), tree.labels()
    texts = [_joined(line._replace(test=_clipped(line.test))) for line in lines]
    places = {line.node: (4 * line.depth, row) for row, line in enumerate(lines)}
    width = max(len(_OTHERS), *(4 * x.depth + len(t) for x, t in zip(lines, texts, strict=True)))
    with figures.drawing(path, width * _INCHES_A_LETTER, (len(lines) + 2) * _INCHES_A_LINE) as fig:
        axes = fig.add_subplot(xlim=(-1, width), ylim=(len(lines) + 0.5, -1))
        axes.set_axis_off()
        for line, text in zip(lines, texts, strict=True):
            x, y = places[line.node]
            colour = (f"C{labels[line.node] % 10}", 0.25) if line.verdict else "#f3f4f6"
            box = {"boxstyle": "round", "facecolor": colour, "edgecolor": "#6e7781"}
            axes.text(x, y, text, va="center", size=9, bbox=box)
            if line.node:
                left, top = places[tree.branches[line.node - 1].parent]
                axes.plot([left + 1, left + 1, x - 0.5], [top, y, y], color="#6e7781", lw=1)
        axes.text(0, len(lines), "".join(_notes(tree)), va="center", size=8)
    return fig


def _lines(tree: Tree, classes: Sequence[object]) -> list[_Line]:
    labels, lines = tree.labels(), []
    for node, depth, is_leaf in tree.walk():
        verdict = _verdict(tree.counts[node].tolist(), labels[node], classes) if is_leaf else ""
        lines.append(_Line(node, depth, wording.visible(_test(tree, node)), verdict))
    return lines


def _test(tree: Tree, node: int) -> str:
    if not node:
        return "all rows"
    branch = tree.branches[node - 1]
    return str(branch.seen) + " *" * (branch.seen != branch.condition)


def _verdict(counts: list[int], label: int, classes: Sequence[object]) -> str:
    name = _clipped(wording.visible(str(classes[label])))
    return f"{name} ({counts[label]:,} of {sum(counts):,})"


def _joined(line: _Line) -> str:
    return f"{line.test}: {line.verdict}" if line.verdict else line.test


def _notes(tree: Tree) -> list[str]:
    return [_OTHERS] if any(branch.seen != branch.condition for branch in tree.branches) else []


def _indent(depth: int) -> str:
    """Past some depth it is given as a number, so that the text does not grow as its square."""
    return "|   " * (depth - 1) if depth <= _MAX_INDENT else f"{'|   ' * _MAX_INDENT}[{depth}] "


def _clipped(text: str) -> str:
    return text if len(text) <= _MAX_WIDTH else text[: _MAX_WIDTH - 1] + "…"

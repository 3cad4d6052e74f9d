"""Trees and dependency graphs, as DOT and as Mermaid."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from mlrules.language.explanations import Explanation
from mlrules.language.printer import term_text
from mlrules.language.terms import Term
from mlrules.render import wording

_MAX_LABEL = 200
_COLOURS = {  # fill and outline
    "true": ("#e6f4ea", "#1a7f37"),
    "false": ("#fdecea", "#cf222e"),
    "unknown": ("#fff6d6", "#9a6700"),
    "rules": ("#e7f0fd", "#0b5cad"),
    "facts": ("#f3f4f6", "#6e7781"),
    "foreign": ("#fdecea", "#cf222e"),
}
_NEGATIONS = ("negation", "blocked")
# Mermaid finds markup, Markdown, formulas and its own keyword `direction` even inside quotes.
_MERMAID_SYNTAX = re.compile(r"[^\w ,()./\x80-\U0010ffff]|\b_|_\b|(?<=direction)\s|\.(?= )")


class Node(NamedTuple):
    """The lines of a label, and a key of `_COLOURS`."""

    label: list[str]
    style: str


class Edge(NamedTuple):
    """Its ends are positions in the list of nodes."""

    start: int
    end: int
    negative: bool


class Drawing(NamedTuple):
    nodes: list[Node]
    edges: list[Edge]


def tree_drawing(explanation: Explanation) -> Drawing:
    tree = list(wording.lines(explanation.tree, explanation.templates))
    nodes = [
        Node(
            [f"{line.mark} {line.text}", *filter(None, (line.sentence, line.origin))],
            wording.TRUTH[line.holds],
        )
        for line in tree
    ]
    edges = [
        Edge(line.parent, line.number, tree[line.parent].step.kind in _NEGATIONS)
        for line in tree
        if line.parent is not None
    ]
    return Drawing(nodes, edges)


def dependency_drawing(
    kinds: Mapping[Term, str], calls: Iterable[tuple[Term, Term, bool]]
) -> Drawing:
    """`kinds` has the kind of each predicate. A call is a caller, a callee and "is negative"."""
    nodes = [Node(_predicate_label(*each), each[1]) for each in kinds.items()]
    numbers = {predicate: number for number, predicate in enumerate(kinds)}
    return Drawing(nodes, [Edge(numbers[a], numbers[b], negative) for a, b, negative in calls])


def dot_text(drawing: Drawing) -> str:
    lines = ["rankdir=LR;", 'node [shape=box, style="rounded,filled", fontname="sans-serif"];']
    for number, node in enumerate(drawing.nodes):
        label = "\\n".join(_dot_escaped(_clipped(part)) for part in node.label)
        fill, outline = _COLOURS[node.style]
        lines.append(f'n{number} [label="{label}", fillcolor="{fill}", color="{outline}"];')
    for start, end, negative in drawing.edges:
        marked = ' [label="not", style=dashed, color="#cf222e"]' if negative else ""
        lines.append(f"n{start} -> n{end}{marked};")
    return "digraph {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def mermaid_text(drawing: Drawing) -> str:
    lines = []
    styled: dict[str, list[str]] = {}
    for number, node in enumerate(drawing.nodes):
        label = "<br>".join(_mermaid_escaped(_clipped(part)) for part in node.label)
        lines.append(f'n{number}["{label}"]')
        styled.setdefault(node.style, []).append(f"n{number}")
    for start, end, negative in drawing.edges:
        lines.append(f"n{start} {'-. not .->' if negative else '-->'} n{end}")
    for style, names in styled.items():
        fill, outline = _COLOURS[style]
        lines.append(f"classDef is_{style} fill:{fill},stroke:{outline},color:#1f2328")
        lines.append(f"class {','.join(names)} is_{style}")
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)


def _predicate_label(predicate: Term, kind: str) -> list[str]:
    name, arity = predicate.args
    return [f"{term_text(name)}/{arity}", *(["not in this theory"] if kind == "foreign" else [])]


def _clipped(text: str) -> str:
    return wording.visible(text if len(text) <= _MAX_LABEL else text[: _MAX_LABEL - 1] + "…")


def _dot_escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def _mermaid_escaped(text: str) -> str:
    """Even escaped, `$$` starts a formula and `fa:fa-` an icon, so a word joiner parts them."""
    parted = re.sub(r"(?<=\$)(?=\$)|(?<=:)(?=fa-)", "\N{WORD JOINER}", text)
    return _MERMAID_SYNTAX.sub(lambda found: f"#{ord(found[0])};", parted)

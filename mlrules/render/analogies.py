"""A mapping as text, as JSON, and as a picture of its two cases side by side."""

from collections.abc import Iterable, Iterator
from html import escape
from textwrap import wrap
from typing import TYPE_CHECKING, Any, NamedTuple

from wcwidth import wcswidth

from mlrules.language.printer import term_text
from mlrules.language.terms import Value, subterms
from mlrules.render.data import json_value
from mlrules.render.wording import visible

if TYPE_CHECKING:
    from mlrules.symbolic.analogy.mapping import Inference, Mapping

CUT_SHORT = "A limit of time or memory was reached: this is the best mapping found until then."
_COLUMNS, _MOST_ROWS = 46, 60  # of a side of the picture, and of each of its sections
_CHARACTER, _LINE, _GAP, _MARGIN = 7.9, 18, 70, 16  # in pixels
_STYLE = """text { font: 13px ui-monospace, 'DejaVu Sans Mono', monospace; fill: #222; }
.title { font-weight: bold; font-size: 15px; } .section { fill: #777; font-size: 11px; }
.conjecture { fill: #1f7a3a; font-style: italic; }
path { fill: none; stroke: #5577aa; } path.conjecture { fill: none; stroke: #1f7a3a; }"""


def mapping_text(mapping: "Mapping") -> str:
    def paired(pairs: Iterable[tuple[Value, Value]], sign: str = "->") -> list[str]:
        return [f"{term_text(own)} {sign} {term_text(other)}" for own, other in pairs]

    def supported(inferences: Iterable["Inference"]) -> list[str]:
        return [f"{each}  (support {each.support:.2f})" for each in inferences]

    base, target = mapping.base.name, mapping.target.name
    lines = [f"{base} -> {target}: score {mapping.score:g}, normalized {mapping.normalized:.2f}"]
    lines += [CUT_SHORT] if mapping.is_cut_short else []
    if base == target:
        base, target = "the base", "the target"
    for heading, entries in {
        "Entities": paired(mapping.symbols("entity")),
        "Functions": paired(_functions(mapping)),
        "Near predicates": paired(mapping.near_predicates.items()),
        f"Conjectures about {target}": supported(mapping.inferences),
        f"Conjectures about {base}": supported(mapping.reverse_inferences),
        "Differences": paired(mapping.differences, "vs"),
    }.items():
        lines += [f"{heading}:", *(f"  {entry}" for entry in entries)] if entries else []
    return "\n".join(map(visible, lines))


def _functions(mapping: "Mapping") -> list[tuple[str, str]]:
    return [pair for pair in mapping.functions.items() if pair[0] not in mapping.near_predicates]


def mapping_data(mapping: "Mapping") -> dict[str, Any]:
    def texts(pairs: Iterable[tuple[Value, Value]]) -> list[list[str]]:
        return [[term_text(own), term_text(other)] for own, other in pairs]

    return {
        "score": mapping.score,
        "normalized": mapping.normalized,
        "entities": {str(json_value(b)): json_value(t) for b, t in mapping.symbols("entity")},
        "functions": mapping.functions,
        "expressions": texts(mapping.expressions),
        "inferences": [str(each) for each in mapping.inferences],
        "support": [each.support for each in mapping.inferences],
        "reverse_inferences": [str(each) for each in mapping.reverse_inferences],
        "reverse_support": [each.support for each in mapping.reverse_inferences],
        "differences": texts(mapping.differences),
        "is_cut_short": mapping.is_cut_short,
    }


class _Row(NamedTuple):
    """`guess` is the side that is only conjectured: 1 for the right, -1 for the left, or 0."""

    left: Value
    right: Value
    guess: int = 0


def _sections(mapping: "Mapping") -> dict[str, list[_Row]]:
    inner = {id(part) for own, _ in mapping.expressions for part in [*subterms(own)][1:]}
    inner |= {id(own) for own, _ in mapping.differences}
    denied = {id(part) for _, other in mapping.differences for part in subterms(other)}
    shared = (
        p for p in mapping.expressions[::-1] if id(p[0]) not in inner and id(p[1]) not in denied
    )
    return {
        "entities": [_Row(*pair) for pair in mapping.symbols("entity")],
        "functions": [_Row(*pair) for pair in _functions(mapping)],
        "near predicates": [_Row(*pair) for pair in mapping.near_predicates.items()],
        "shared structure": [_Row(*pair) for pair in shared],
        "differences": [_Row(*pair) for pair in mapping.differences],
        "conjectures": [
            *(_Row(each.source, each, 1) for each in mapping.inferences),
            *(_Row(each, each.source, -1) for each in mapping.reverse_inferences),
        ],
    }


def mapping_svg(mapping: "Mapping") -> str:
    """The base is on the left and the target on the right, with a line for each correspondence."""
    sections = {name: rows for name, rows in _sections(mapping).items() if rows}
    titles = [visible(mapping.base.name), visible(mapping.target.name)]
    shown = (row for rows in sections.values() for row in rows[:_MOST_ROWS])
    lines = [line for row in shown for side in row[:2] for line in _lines(side)]
    side = _CHARACTER * max(12, *map(wcswidth, lines), *(1.2 * wcswidth(t) for t in titles))
    left, right = _MARGIN + side, _MARGIN + side + _GAP
    y = _MARGIN + _LINE
    parts = [_text(left, y, titles[0], "title", "end"), _text(right, y, titles[1], "title")]
    for name, rows in sections.items():
        more = f" ({_MOST_ROWS} of {len(rows)})" if len(rows) > _MOST_ROWS else ""
        parts.append(_text(left + _GAP / 2, y := y + 2 * _LINE, name + more, "section", "middle"))
        for row in rows[:_MOST_ROWS]:
            parts += _row(row, left, right, y + _LINE + 4)
            y += _LINE * max(len(_lines(row.left)), len(_lines(row.right))) + 4
    size = f'width="{right + side + _MARGIN:.0f}" height="{y + _MARGIN}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" class="mlrules-analogy" {size}>'
    style = " ".join(f".mlrules-analogy {rule.strip()} }}" for rule in _STYLE.split("}")[:-1])
    ground = f'<style>{style}</style><rect width="100%" height="100%" fill="white"/>'
    return "\n".join([opening, ground, *parts, "</svg>\n"])


def _row(row: _Row, left: float, right: float, y: int) -> Iterator[str]:
    for term, x, anchor, side in ((row.left, left, "end", -1), (row.right, right, "start", 1)):
        kind = "conjecture" if row.guess == side else "fact"
        for number, line in enumerate(_lines(term)):
            yield _text(x, y + number * _LINE, line, kind, anchor)
    start, end = (right - 8, left + 8) if row.guess < 0 else (left + 8, right - 8)
    line = f"M{start:.0f} {y - 4} H{end:.0f}"
    if row.guess:
        back = -6 * row.guess
        yield f'<path class="conjecture" stroke-dasharray="4 3" d="{line}"/>'
        yield f'<path class="conjecture" d="M{end:.0f} {y - 4} m{back} -4 l{-back} 4 l{back} 4"/>'
    else:
        yield f'<path d="{line}"/>'


def _lines(term: Value) -> list[str]:
    return wrap(visible(term_text(term)), _COLUMNS, max_lines=8, break_on_hyphens=False) or [""]


def _text(x: float, y: int, text: str, kind: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y}" class="{kind}" text-anchor="{anchor}">{escape(text)}</text>'

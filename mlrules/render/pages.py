"""Results as HTML: fragments for notebooks, and whole pages. They need no script and no network."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import islice

from mlrules.language.explanations import Explanation
from mlrules.language.printer import theory_text
from mlrules.language.proofs import Step
from mlrules.language.statements import Clause, Example, expand
from mlrules.language.theory import Theory
from mlrules.render import style, wording
from mlrules.render.marks import MARKS
from mlrules.render.sentences import sentences
from mlrules.render.wording import MAX_INDENT, Line

_OPEN_LEVELS = 8
_MAX_LINES = 200


def page(title: str, fragment: str) -> str:
    return f"""<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{_text(title)}</title>
<style>{style.PAGE}</style>
</head>
<body>
{fragment}
</body>
</html>
"""


def explanation_page(explanation: Explanation) -> str:
    return page(wording.verdict(explanation), explanation_html(explanation))


def explanation_html(explanation: Explanation) -> str:
    """The verdict and what to do about it come first, and the tree last."""
    tree = list(wording.lines(explanation.tree, explanation.templates))
    failed = wording.failed_lines(explanation, tree)
    repairs = map(wording.repair_text, explanation.repairs)
    return _fragment(
        f"<h2>{_mark(explanation.holds)} {_text(wording.verdict(explanation))}</h2>",
        _listed("", map(_text, sentences(explanation))),
        _listed(wording.conditions_heading(explanation), map(_row, failed)),
        _listed(wording.REPAIRS, (f"<code>{_text(repair)}</code>" for repair in repairs)),
        _tree("Proof" if explanation.holds else "What was tried", tree),
    )


def derivation_html(rule: Clause, example: Example, proof: Step, generalization: Step) -> str:
    return _fragment(
        "<h2>Learned rule</h2>",
        _code(str(rule).split("\n")),
        '<div class="beside">',
        _tree(f"Proof of {example}", wording.lines(proof)),
        _tree("Generalized", wording.lines(generalization)),
        "</div>",
    )


def theory_html(theory: Theory) -> str:
    return _fragment(_listing(theory))


def learner_html(settings: str, fitted: bool, rules: object) -> str:
    return _fragment(
        f"<div><code>{_text(settings)}</code><small>{'' if fitted else 'not '}fitted</small></div>",
        _listing(rules) if isinstance(rules, Theory) else "",
    )


def _fragment(*parts: str) -> str:
    """The two other classes keep Jupyter from reading `$...$` as a formula."""
    opening = f'<div class="mlrules tex2jax_ignore mathjax_ignore"><style>{style.RESULT}</style>'
    return "\n".join([opening, *filter(None, parts), "</div>"])


def _listing(theory: Theory) -> str:
    """Only the start of a long theory, so that a million facts do not fill a notebook."""
    lines = theory_text(islice(expand(theory.statements), _MAX_LINES + 1)).splitlines()
    is_cut = len(lines) > _MAX_LINES or any(islice(expand(theory.statements), _MAX_LINES, None))
    more = "<small>This is the start. print() shows all of it.</small>" if is_cut else ""
    return _code(lines[:_MAX_LINES]) + more


def _tree(heading: str, tree: Iterable[Line]) -> str:
    steps = "\n".join(_nested(tree))
    return f'<section><h3>{_text(heading)}</h3><div class="tree">\n{steps}\n</div></section>'


def _nested(tree: Iterable[Line]) -> Iterator[str]:
    """Browsers limit how deeply elements nest, so very deep steps are listed with their level."""
    opened = 0
    for line in tree:
        depth = min(line.depth, MAX_INDENT + 1)
        closing, opened = "</details>" * (opened - depth), depth
        if line.step.children and depth <= MAX_INDENT:
            is_open = depth != _OPEN_LEVELS and line.step.kind != "negation"
            yield f"{closing}<details{' open' * is_open}><summary>{_row(line)}</summary>"
            opened += 1
        else:
            yield f'{closing}<div class="step">{line.level}{_row(line)}</div>'
    yield "</details>" * opened


def _row(line: Line) -> str:
    said = f' <q dir="auto">{_text(line.sentence)}</q>' if line.sentence else ""
    clause = line.step.clause
    rule = f' title="{_text(" ".join(str(clause).split()))}"' if clause else ""
    origin = f" <small{rule}>{_text(line.origin)}</small>" if line.origin else ""
    return f"{_mark(line.holds)} <code>{_text(line.text)}</code>{said}{origin}"


def _mark(holds: bool | None) -> str:
    truth = wording.TRUTH[holds]
    return f'<span class="{truth}" role="img" aria-label="{truth}">{MARKS[holds]}</span>'


def _listed(heading: str, entries: Iterable[str]) -> str:
    items = "".join(f"<li>{entry}</li>\n" for entry in entries)
    return items and f"{heading and f'<h3>{heading}</h3>'}<ul>\n{items}</ul>"


def _code(lines: Iterable[str]) -> str:
    return "<pre>" + "\n".join(map(_text, lines)) + "</pre>"


def _text(text: str) -> str:
    """All of a user's text passes through here."""
    return escape(wording.visible(text))

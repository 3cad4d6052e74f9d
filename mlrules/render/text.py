"""Results as text for a terminal."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from mlrules.language.explanations import Explanation
from mlrules.language.printer import term_text
from mlrules.language.proofs import Step
from mlrules.language.terms import Value, Var, substitute
from mlrules.render import wording
from mlrules.render.wording import MAX_INDENT, Line, visible


def tree_text(root: Step) -> str:
    """A tree of goals with their citations. Only the steps that do not hold are marked."""
    return "\n".join(_branches(wording.lines(root), _plain))


def explanation_text(explanation: Explanation) -> str:
    """The verdict, the tree, the failed conditions and the repairs."""
    tree = list(wording.lines(explanation.tree, explanation.templates))
    paragraphs = [wording.verdict(explanation), "\n".join(_branches(tree, _full))]
    if failed := wording.failed_lines(explanation, tree):
        paragraphs.append(_listed(wording.conditions_heading(explanation), map(_full, failed)))
    if explanation.repairs:
        repairs = (f"- {wording.repair_text(repair)}" for repair in explanation.repairs)
        paragraphs.append(_listed(wording.REPAIRS, repairs))
    return "\n\n".join(paragraphs)


def _branches(tree: Iterable[Line], show: Callable[[Line], str]) -> Iterator[str]:
    path: list[tuple[Step, str]] = []
    for line in tree:
        lead = indent = ""
        if line.depth:
            parent, indent = path[line.depth - 1]
            branch, below = ("└ ", "  ") if line.step is parent.children[-1] else ("├ ", "│ ")
            lead = indent + branch
            indent += below if line.depth <= MAX_INDENT else ""
        path[line.depth :] = [(line.step, indent)]
        yield lead + line.level + visible(show(line))


def _plain(line: Line) -> str:
    step = line.step
    cited = f"  [{step.clause.citation}]" if step.clause and step.clause.citation else ""
    return (wording.goal_text(step.goal) if step.holds else f"{line.mark} {line.text}") + cited


def _full(line: Line) -> str:
    said = f"  “{line.sentence}”" if line.sentence else ""
    origin = f"  [{line.origin}]" if line.origin else ""
    return f"{line.mark} {line.text}{said}{origin}"


def _listed(heading: str, entries: Iterable[str]) -> str:
    return "\n  ".join([f"{heading}:", *map(visible, entries)])


def answer_text(answer: Mapping[str, Value]) -> str:
    """One answer as a Prolog top level shows it. A variable without a value keeps its name."""
    names = {
        value: Var(name) for name, value in reversed([*answer.items()]) if isinstance(value, Var)
    }
    shown = (
        (Var(n), substitute(v, lambda x: names.get(x, x)) if names else v)
        for n, v in answer.items()
    )
    return ", ".join(f"{n!r} = {term_text(v, 699)}" for n, v in shown if v != n) or "true"

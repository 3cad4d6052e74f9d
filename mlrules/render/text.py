"""Results as text for a terminal."""

from collections.abc import Mapping

from mlrules.language.printer import term_text
from mlrules.language.proofs import Step
from mlrules.language.terms import Value, Var

_MAX_INDENT = 40


def tree_text(root: Step) -> str:
    """A proof as an indented tree. Past 40 levels the indentation gives way to a number."""
    lines = []
    pending = [(root, 0, "", "")]
    while pending:
        step, depth, lead, indent = pending.pop()
        level = f"[{depth}] " if depth > _MAX_INDENT else ""
        cited = f"  [{step.clause.citation}]" if step.clause and step.clause.citation else ""
        lines.append(lead + level + term_text(step.goal, words=True) + cited)
        for child in reversed(step.children):
            branch, below = ("└ ", "  ") if child is step.children[-1] else ("├ ", "│ ")
            deeper = indent + below if depth < _MAX_INDENT else indent
            pending.append((child, depth + 1, indent + branch, deeper))
    return "\n".join(lines)


def answer_text(answer: Mapping[str, Value]) -> str:
    """One answer as a Prolog top level shows it, without the variables that have no value."""
    bound = {name: value for name, value in answer.items() if not isinstance(value, Var)}
    return ", ".join(f"{Var(n)!r} = {term_text(v, 699)}" for n, v in bound.items()) or "true"

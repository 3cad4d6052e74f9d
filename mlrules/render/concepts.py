"""Concepts in words: the hierarchy as an outline, and why a row belongs where it does."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from mlrules.render.counts import counted

if TYPE_CHECKING:
    from mlrules.statistical.concepts.portraits import Membership, Portrait, Trait, Usual
    from mlrules.statistical.conditions import TableRule

_REASONS = 5


def membership_text(why: "Membership") -> str:
    head = f"cluster {why.cluster}"
    lines = [head if why.rival is None else f"{head} rather than cluster {why.rival}"]
    for column, value, weight, here, there in why.reasons[:_REASONS]:
        figures = f"{_usual_text(here)} here, {_usual_text(there)} there"
        lines.append(f"{'for' if weight >= 0 else 'against'}: {column} is {value} ({figures})")
    if why.rule:
        tests = " and ".join(map(str, why.rule.conditions))
        lines.append(f"it {'meets' if why.meets_rule else 'does not meet'} the rule: {tests}")
    if why.label is not None:
        lines.append(f"the rows most like it are {why.label}")
    return "\n  ".join(lines)


def _usual_text(usual: "Usual") -> str:
    if not isinstance(usual, tuple):
        return f"{usual:.0%}"
    mean, deviation = usual
    if mean is None:
        return "always empty"
    if not isinstance(mean, float):
        return f"{mean} ± {deviation:.0f} days"
    return f"{_rounded(mean, 4)} ± {_rounded(deviation * (deviation > 1e-7 * abs(mean)), 2)}"


def _rounded(number: float, digits: int) -> str:
    return f"{float(f'{number:.{digits}g}'):.12g}"


def _trait_text(trait: "Trait") -> str:
    return " ".join(filter(None, (trait.column, trait.category, _usual_text(trait.usual))))


def outline(portraits: Iterable["Portrait"]) -> str:
    lines = []
    for depth, rows, cluster, majority, traits in portraits:
        words = f"cluster {cluster}, " * (cluster >= 0) + counted(rows, "row")
        if majority:
            words += f", {majority[1]:.0%} {majority[0]}"
        if traits:
            words += f": {', '.join(map(_trait_text, traits))}"
        lines.append("  " * depth + words)
    return "\n".join(lines)


def summary(
    clusters: int, concepts: int, utility: float, rules: Sequence["TableRule"], has_labels: bool
) -> str:
    rows = sum(rule.support for rule in rules)
    right = sum(rule.correct for rule in rules) / rows
    found = f"{counted(clusters, 'cluster')} from {counted(concepts, 'concept')}"
    agreed = f"the rules give the cluster of {right:.1%} of {counted(rows, 'row')}"
    note = "\nthe rules give clusters, not labels; predict gives labels, from narrower concepts"
    return f"{found}, category utility {utility:.3g}; {agreed}{note * has_labels}"

"""Concepts in words: the hierarchy as an outline, and why a row belongs where it does."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlrules.fitting.column import day_of
from mlrules.statistical.concepts.coding import Coding
from mlrules.statistical.concepts.growth import Indices, Reals
from mlrules.statistical.concepts.tree import Hierarchy
from mlrules.statistical.conditions import TableRule
from mlrules.statistical.sample import Sample

_TRAITS, _REASONS = 3, 5


@dataclass(frozen=True)
class Reason:
    """`weight` is the log of how much likelier the cell is in the cluster than in its rival."""

    column: str
    value: Any
    weight: float
    here: str
    there: str

    def __str__(self) -> str:
        verdict = "for" if self.weight >= 0 else "against"
        return f"{verdict}: {self.column} is {self.value} ({self.here} here, {self.there} there)"


@dataclass(frozen=True, repr=False)
class Membership:
    """`reasons` has the weightiest first. `rule` describes the cluster, but does not decide it."""

    cluster: int
    rival: int | None
    reasons: list[Reason]
    rule: TableRule | None
    meets_rule: bool
    label: Any = None

    def __repr__(self) -> str:
        head = f"cluster {self.cluster}"
        lines = [head if self.rival is None else f"{head} rather than cluster {self.rival}"]
        lines += map(str, self.reasons[:_REASONS])
        if self.rule:
            tests = " and ".join(map(str, self.rule.conditions))
            lines.append(f"it {'meets' if self.meets_rule else 'does not meet'} the rule: {tests}")
        if self.label is not None:
            lines.append(f"the rows most like it are {self.label}")
        return "\n  ".join(lines)


def membership(
    tree: Hierarchy,
    coding: Coding,
    level: Indices,
    rules: Sequence[TableRule],
    row: Sample,
    label: Any,
) -> Membership:
    cells = coding.rows(row.columns, 1)
    concept = int(tree.sort(cells, level)[0])
    cluster = int(level[concept])
    rule = next((each for each in rules if each.label == cluster and each.conditions), None)
    meets_rule = bool(rule and rule.select(row.columns, np.arange(1)).size)
    others = np.flatnonzero((level >= 0) & (level != cluster)).tolist()
    if not others:
        return Membership(cluster, None, [], rule, meets_rule, label)
    rival = max(others, key=lambda other: tree.likelihood(other, cells)[0])
    weights = (tree.evidence(concept, cells) - tree.evidence(rival, cells))[0].tolist()
    reasons = []
    for name, weight in zip(coding.names, weights, strict=True):
        if weight:
            value = row.columns[name].cell(0)
            here, there = (_usual(coding, tree.totals[c], name, value) for c in (concept, rival))
            reasons.append(Reason(name, value, weight, here, there))
    reasons.sort(key=lambda reason: -abs(reason.weight))
    return Membership(cluster, int(level[rival]), reasons, rule, meets_rule, label)


def _usual(coding: Coding, totals: Reals, name: str, value: Any = None) -> str:
    """The share of a concept's rows that have a category, or the range of its numbers."""
    if name in coding.places:
        return f"{totals[coding.slots(name)[value]] / totals[0]:.0%}"
    mean, deviation = coding.spread(totals, name)
    if np.isnan(mean):
        return "always empty"
    if coding.scales[name][0] == "date":
        return f"{day_of(round(mean))} ± {deviation:.0f} days"
    return f"{_rounded(mean, 4)} ± {_rounded(deviation * (deviation > 1e-7 * abs(mean)), 2)}"


def _rounded(number: float, digits: int) -> str:
    return f"{float(f'{number:.{digits}g}'):.12g}"


def _traits(coding: Coding, own: Reals, parent: Reals) -> str:
    """What most sets a concept apart from its parent."""
    found = []
    for name in coding.places:
        rises = {v: own[s] / own[0] - parent[s] / parent[0] for v, s in coding.slots(name).items()}
        value = max(rises, key=rises.__getitem__)
        found.append((rises[value], f"{name} {value} {_usual(coding, own, name, value)}"))
    for name in coding.scales:
        (mean, _), (usual, deviation) = coding.spread(own, name), coding.spread(parent, name)
        rise = abs(mean - usual) / deviation / 2 if deviation else 0
        found.append((rise, f"{name} {_usual(coding, own, name)}"))
    marked = sorted((each for each in found if each[0] > 1e-6), key=lambda each: -round(each[0], 6))
    return ", ".join(words for _, words in marked[:_TRAITS])


def outline(
    tree: Hierarchy,
    coding: Coding,
    level: Indices,
    named: tuple[Any, Reals] | None,
    max_depth: int | None,
) -> str:
    """`named` has the classes, and how many of each reach each concept."""
    lines, pending = [], [(0, 0)]
    while pending:
        concept, depth = pending.pop()
        words = _counted(int(tree.sizes[concept]), "row")
        if named and (votes := named[1][concept]).any():
            words += f", {votes.max() / votes.sum():.0%} {named[0][votes.argmax()]}"
        if level[concept] >= 0:
            words = f"cluster {level[concept]}, {words}"
        if concept and (traits := _traits(coding, *tree.totals[[concept, tree.parents[concept]]])):
            words += f": {traits}"
        lines.append("  " * depth + words)
        if depth < max_depth if max_depth else level[concept] < 0:
            children = sorted(tree.children(concept), key=lambda child: -tree.sizes[child])
            pending += [(child, depth + 1) for child in reversed(children)]
    return "\n".join(lines)


def report(tree: Hierarchy, level: Indices, rules: Sequence[TableRule], text: str) -> str:
    rows = sum(rule.support for rule in rules)
    right = sum(rule.correct for rule in rules) / rows
    found = f"{_counted(int(level.max()) + 1, 'cluster')} from {_counted(len(level), 'concept')}"
    agreed = f"the rules give the cluster of {right:.1%} of {_counted(rows, 'row')}"
    return f"{found}, category utility {tree.utility():.3g}; {agreed}\n{text}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"

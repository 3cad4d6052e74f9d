"""What marks each concept, and why a row belongs where it does, as plain data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mlrules.fitting.arrays import Indices
from mlrules.fitting.column import day_of
from mlrules.statistical.concepts.coding import Coding
from mlrules.statistical.concepts.growth import Reals
from mlrules.statistical.concepts.tree import Hierarchy
from mlrules.statistical.conditions import TableRule
from mlrules.statistical.sample import Sample

_TRAITS = 3


class Spread(NamedTuple):
    """`mean` is a number, a date, or None if the cells are all empty."""

    mean: Any
    deviation: float


Usual = float | Spread
"""The share of a concept's rows that have a category, or the spread of its numbers."""


class Reason(NamedTuple):
    """`weight` is the log of how much likelier the cell is in the cluster than in its rival."""

    column: str
    value: Any
    weight: float
    here: Usual
    there: Usual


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
        from mlrules.render.concepts import membership_text

        return membership_text(self)


class Trait(NamedTuple):
    column: str
    category: str | None
    usual: Usual


class Portrait(NamedTuple):
    """`cluster` is -1 off the clusters' level. `majority` is the commonest label and its share."""

    depth: int
    rows: int
    cluster: int
    majority: tuple[Any, float] | None
    traits: list[Trait]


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


def portraits(
    tree: Hierarchy,
    coding: Coding,
    level: Indices,
    named: tuple[Any, Reals] | None,
    max_depth: int | None,
) -> Iterator[Portrait]:
    """Depth first. `named` has the classes, and how many of each reach each concept."""
    pending = [(0, 0)]
    while pending:
        concept, depth = pending.pop()
        majority = None
        if named and (votes := named[1][concept]).any():
            majority = named[0][votes.argmax()], votes.max() / votes.sum()
        traits = _traits(coding, *tree.totals[[concept, tree.parents[concept]]]) if concept else []
        yield Portrait(depth, int(tree.sizes[concept]), int(level[concept]), majority, traits)
        if depth < max_depth if max_depth else level[concept] < 0:
            children = sorted(tree.children(concept), key=lambda child: -tree.sizes[child])
            pending += [(child, depth + 1) for child in reversed(children)]


def _traits(coding: Coding, own: Reals, parent: Reals) -> list[Trait]:
    """What most sets a concept apart from its parent."""
    found = []
    for name in coding.places:
        rises = {v: own[s] / own[0] - parent[s] / parent[0] for v, s in coding.slots(name).items()}
        value = max(rises, key=rises.__getitem__)
        found.append((rises[value], Trait(name, value, _usual(coding, own, name, value))))
    for name in coding.scales:
        (mean, _), (usual, deviation) = coding.spread(own, name), coding.spread(parent, name)
        rise = abs(mean - usual) / deviation / 2 if deviation else 0
        found.append((rise, Trait(name, None, _usual(coding, own, name))))
    marked = sorted((each for each in found if each[0] > 1e-6), key=lambda each: -round(each[0], 6))
    return [trait for _, trait in marked[:_TRAITS]]


def _usual(coding: Coding, totals: Reals, name: str, value: Any = None) -> Usual:
    if name in coding.places:
        return float(totals[coding.slots(name)[value]] / totals[0])
    mean, deviation = coding.spread(totals, name)
    if np.isnan(mean):
        return Spread(None, 0)
    return Spread(day_of(round(mean)) if coding.scales[name][0] == "date" else mean, deviation)

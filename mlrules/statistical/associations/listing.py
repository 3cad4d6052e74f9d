"""The rules that frequent item sets give, and the few among them that say something new."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.learner import saved
from mlrules.statistical.associations.itemsets import Itemsets, Listing, Places, Query
from mlrules.statistical.associations.search import Search, SetTree

MAX_RULES = 20_000_000
SHORT = 4  # items in a rule that is meant to be read


class Association(NamedTuple):
    """Baskets with all of `antecedent` tend to hold `consequent`. So many `baskets` hold both."""

    antecedent: frozenset[Any]
    consequent: Any
    support: float
    confidence: float
    lift: float
    baskets: int

    def __str__(self) -> str:
        from mlrules.render.associations import association_text

        return association_text(self)


class Rules(NamedTuple):
    """Each rule's antecedent, as a set of a tree, its consequent, and the baskets with both."""

    bodies: Places
    heads: Places
    counts: Places

    def take(self, places: Any) -> "Rules":
        return Rules(*(column[places] for column in self))


class _Level(NamedTuple):
    """For the sets of one length, a row each: each member, and the set that is left without it."""

    nodes: Places
    members: Places
    subsets: Places


def _levels(tree: SetTree) -> Iterator[_Level]:
    """Without a member, a set is its parent without that member, with its own last item."""
    width = np.int64(tree.last.max() + 1)
    row = np.zeros(len(tree.last), np.int32)
    none = np.zeros((1, 0), np.int32)
    level = _Level(np.zeros(1, np.int32), none, none)
    for length in range(1, tree.lengths.max() + 1):
        nodes = np.flatnonzero(tree.lengths == length).astype(np.int32)
        row[nodes] = np.arange(len(nodes))
        parents, last = tree.parents[nodes], tree.last[nodes]
        keys = tree.parents[level.nodes] * width + tree.last[level.nodes]
        order = np.argsort(keys)
        keys, known = keys[order], level.nodes[order]
        subsets = [
            known[np.searchsorted(keys, column[row[parents]] * width + last)]
            for column in level.subsets.T
        ]
        members = np.column_stack([level.members[row[parents]], last])
        yield (level := _Level(nodes, members, np.column_stack([*subsets, parents])))


@saved
@dataclass(frozen=True, eq=False, repr=False)
class Associations(Listing[Association]):
    """The rules with one consequent, by falling lift, then confidence, then support.

    They are worked out when first used. Only the items from `first_head` on are consequents.
    `best` has at most `most` of them.
    """

    frequent: Itemsets
    min_confidence: float
    min_lift: float
    most: int
    first_head: int

    _FIELDS = Association._fields

    @cached_property
    def short(self) -> "Associations":
        """Those that are short enough to read, or as long as was asked, within `MAX_RULES`."""
        sets = self.frequent
        counts = np.bincount(sets.tree.lengths)
        affordable = np.count_nonzero((counts * np.arange(len(counts))).cumsum() <= MAX_RULES) - 1
        length = min(sets.max_length or SHORT, int(affordable))
        shorter = replace(sets, tree=sets.tree.up_to(length), max_length=length)
        return replace(self, frequent=shorter)

    @cached_property
    def best(self) -> list[Association]:
        """The short rules that add the most information."""
        rules = self.short.informative.take(slice(self.most))
        return self.short.described(rules.take(self.short.best_first(rules)))

    @cached_property
    def _item_counts(self) -> Places:
        tree, counts = self.frequent.tree, np.zeros(len(self.frequent.items), np.int64)
        counts[tree.last[tree.lengths == 1]] = tree.counts[tree.lengths == 1]
        return counts

    def measures(self, rules: Rules) -> tuple[Floats, Floats]:
        """Confidence and lift, each rounded once, so that a rule on a threshold meets it."""
        covered, counts = self.frequent.tree.counts[rules.bodies], rules.counts.astype(np.float64)
        chance = covered * self._item_counts[rules.heads]
        return counts / covered, counts * self.frequent.baskets / chance

    def _candidates(self, level: _Level) -> tuple[Rules, Floats, NDArray[np.bool_]]:
        """The rule for each member of each set, its confidence, and whether it is wanted."""
        counts = np.broadcast_to(self.frequent.tree.counts[level.nodes, None], level.members.shape)
        rules = Rules(level.subsets, level.members, counts)
        confidence, lift = self.measures(rules)
        is_strong = (confidence >= self.min_confidence) & (lift >= self.min_lift)
        return rules, confidence, is_strong & (rules.heads >= self.first_head) & (rules.bodies > 0)

    def _levels(self) -> Iterator[_Level]:
        if self.frequent.tree.lengths.sum() > MAX_RULES:
            raise self.frequent.too_many(f"{MAX_RULES:,} rules to check")
        return _levels(self.frequent.tree)

    @cached_property
    def _rules(self) -> Rules:
        candidates = map(self._candidates, self._levels())
        return _joined([rules.take(is_wanted) for rules, _, is_wanted in candidates])

    @cached_property
    def _order(self) -> Places:
        return self.best_first(self._rules)

    def best_first(self, rules: Rules) -> Places:
        confidence, lift = self.measures(rules)
        lengths = self.frequent.tree.lengths[rules.bodies]
        return np.lexsort((lengths, -rules.counts, -confidence, -lift))

    @cached_property
    def informative(self) -> Rules:
        """The rules that are surer than any with a part of their antecedent, or with none of it.

        They come in order of the information that they add to the best such rule.
        """
        row = np.zeros(len(self.frequent.tree.last), np.int32)
        found, gains, best = [], [np.zeros(0)], np.zeros((1, 0))
        for level in self._levels():
            rules, confidence, is_wanted = self._candidates(level)
            simpler = np.zeros_like(confidence)
            for dropped, subsets in enumerate(level.subsets.T):
                rivals = np.insert(best[row[subsets]], dropped, 0, axis=1)
                np.maximum(simpler, rivals, out=simpler)
            row[level.nodes], best = np.arange(len(level.nodes)), np.maximum(confidence, simpler)
            is_wanted &= confidence > simpler
            found.append(rules.take(is_wanted))
            gains.append(_gain(found[-1].counts, confidence[is_wanted], simpler[is_wanted]))
        return _joined(found).take(np.argsort(-np.concatenate(gains), kind="stable"))

    def described(self, rules: Rules) -> list[Association]:
        sets, (confidence, lift) = self.frequent, self.measures(rules)
        heads = [sets.items[head] for head in rules.heads.tolist()]
        figures = (rules.counts / sets.baskets, confidence, lift, rules.counts)
        bodies = self.frequent.sets(rules.bodies)
        return list(map(Association, bodies, heads, *(each.tolist() for each in figures)))

    def _records(self, places: Places) -> list[Association]:
        return self.described(self._rules.take(self._order[places]))

    def __len__(self) -> int:
        return len(self._rules.heads)

    def __repr__(self) -> str:
        return f"<association rules in {self.frequent.baskets:,} baskets>"


def sets_for_rules(query: Query, search: Search) -> Itemsets:
    """Closed sets lack the parts that rules need, so the short frequent ones are mined as well."""
    for length in dict.fromkeys([query.max_length or SHORT, *range(SHORT, 1, -1)]):
        shorter = query._replace(closed=False, max_length=min(length, query.max_length or length))
        if (sets := shorter.within(MAX_RULES // length, search)) is not None:
            return sets
    return shorter.mined(search)


def _joined(parts: list[Rules]) -> Rules:
    empty = Rules(*np.zeros((3, 0), np.int32))
    return Rules(*map(np.concatenate, zip(empty, *parts, strict=True)))


def _gain(counts: Places, confidence: Floats, expected: Floats) -> Floats:
    """The log-likelihood ratio of a rule's baskets, under its confidence and a lower one."""
    misses = np.maximum(1 - confidence, 1e-300)
    hit, miss = np.log(confidence / expected), np.log(misses / (1 - expected))
    gain: Floats = counts * (hit + misses / confidence * miss)
    return gain

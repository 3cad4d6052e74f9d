"""A hierarchy of concepts: growing it within bounds, cutting it, and sorting rows down it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mlrules.fitting.arrays import Indices
from mlrules.learner import saved
from mlrules.statistical.concepts.growth import (
    MOST_CHILDREN,
    SPARE,
    Reals,
    Slots,
    first_category,
    grow,
    guesses,
    moments,
    squared_counts,
    worth,
)

_STEPS_PER_CELL = 60
_TRIALS, _TRIAL_ROWS = 4, 300
_OVERCUT = 3  # concepts for each wanted cluster
_NOTABLE, _SETTLED = 0.15, 0.3  # the shares that make a concept a mixture
_PRIOR_ROWS = 1.0  # rows of the whole table that are mixed into a concept when it is matched
_PARENT_ROWS = 1.5  # rows of its parent that are mixed into a concept when it predicts
_BLUR = 0.1  # of the noise, added to a variance when a concept is matched


class Rows(NamedTuple):
    """The place of each category among a concept's totals, or -1, and each number, or NaN."""

    slots: Slots
    numbers: Reals

    def take(self, rows: Indices | slice) -> "Rows":
        return Rows(self.slots[rows], self.numbers[rows])

    @property
    def size(self) -> int:
        return len(self.slots)


@saved
@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Concept 0 is the root. Each concept comes after its parent, and beside its siblings."""

    parents: Indices
    totals: Reals
    noise: Reals

    @property
    def sizes(self) -> Reals:
        return self.totals[:, 0]

    @cached_property
    def widths(self) -> Indices:
        return np.bincount(self.parents[1:], minlength=len(self.parents))

    def leaves(self, count: int) -> Indices:
        """`count` leaves, each as often as its share of the rows calls for."""
        leaves = np.flatnonzero(self.widths == 0)
        ends = self.sizes[leaves].cumsum()
        marks = (np.arange(count) + 0.5) * ends[-1] / max(count, 1)
        return np.asarray(leaves[ends.searchsorted(marks)])

    @cached_property
    def _firsts(self) -> Indices:
        firsts = np.zeros(len(self.parents), np.intp)
        parents, places = np.unique(self.parents[1:], return_index=True)
        firsts[parents] = places + 1
        return firsts

    @cached_property
    def worths(self) -> Reals:
        return worth(self.totals, self.noise)

    def children(self, concept: int) -> range:
        return range(self._firsts[concept], self._firsts[concept] + self.widths[concept])

    def utility(self, concept: int = 0) -> float:
        """The category utility of a concept's children."""
        return self._surplus(concept) / max(float(self.widths[concept] * self.sizes[concept]), 1)

    def _surplus(self, concept: int) -> float:
        parts = self.children(concept)
        return float(self.worths[parts].sum() - self.worths[concept]) if parts else 0.0

    def _gain(self, concept: int) -> float:
        """What splitting a concept gains, for each concept that this adds."""
        return round(self._surplus(concept) / max(int(self.widths[concept]) - 1, 1), 6)

    def _is_mixture(self, concept: int) -> bool:
        """Whether a split matters beside the root's, and settles much of what is left to guess.

        What it tells of its best column does not count, as even noise can be split on one.
        """
        totals, width, parts = self.totals[concept], len(self.noise), self.children(concept)
        gains = guesses(self.totals[parts], self.noise).sum(axis=0) - guesses(totals, self.noise)
        alone = max(gains[:width].max(initial=0), np.sort(gains[width:])[-len(parts) :].sum())
        cells = moments(totals, width)[0].sum() + totals[first_category(width) :].sum()
        is_settled = gains.sum() - alone > _SETTLED * (cells - self.worths[concept])
        return bool(is_settled and self._gain(concept) >= _NOTABLE * self._gain(0))

    def grown(self, rows: Rows, most: int, work: int = 0) -> "Hierarchy":
        """With `rows` added, and at most `most` concepts, in a job of `work` rows in all."""
        steps = (work or rows.size) * (rows.slots.shape[1] + self.totals.shape[1] / 4)
        kernel, tree = grow.sized(steps * _STEPS_PER_CELL), self
        while rows.size:
            used = len(tree.parents)
            room = min(3 * rows.size, max(most, SPARE)) + SPARE + 2
            totals = np.zeros((used + room, tree.totals.shape[1]))
            squares, worths = np.zeros((2, used + room))
            widths = np.zeros(used + room, np.intp)
            children = np.zeros((used + room, MOST_CHILDREN), np.intp)
            totals[:used], worths[:used], widths[:used] = tree.totals, tree.worths, tree.widths
            squares[:used] = squared_counts(tree.totals, len(self.noise))
            children[:used] = tree._firsts[:, np.newaxis] + np.arange(MOST_CHILDREN)
            done = kernel(totals, squares, worths, children, widths, used, *rows, self.noise)
            parents, kept = _pruned(totals[:, 0], children, widths, most)
            tree, rows = Hierarchy(parents, totals[kept], self.noise), rows.take(slice(done, None))
        return tree

    def shuffled_in(self, rows: Rows, most: int, generator: np.random.Generator) -> "Hierarchy":
        """`grown` in a random order. As the first rows shape the top, it tries several starts."""
        rows = rows.take(generator.permutation(rows.size))
        if self.sizes[0]:
            return self.grown(rows, most)
        first = min(rows.size, _TRIAL_ROWS)
        work = rows.size + (_TRIALS - 1) * first
        orders = (generator.permutation(first) for _ in range(_TRIALS))
        trials = (self.grown(rows.take(order), most, work) for order in orders)
        best = max(trials, key=lambda trial: round(trial.utility(), 9))
        return best.grown(rows.take(slice(first, None)), most, work)

    def cut(self, count: int | None) -> Indices:
        """The cluster of each concept on one level, largest first, and -1 for other concepts.

        The clusters are the root's children, with any that is plainly a mixture split. For `count`
        clusters, concepts are split until there are too many, and the most alike are then joined.
        """
        level = [*self.children(0)] or [0]
        while len(level) < (_OVERCUT * count if count else MOST_CHILDREN):
            splittable = [c for c in level if self.widths[c] and (count or self._is_mixture(c))]
            if not splittable:
                break
            chosen = max(splittable, key=self._gain)
            level = [each for each in level if each != chosen] + [*self.children(chosen)]
        groups = _joined(self.totals[level], self.noise, count or len(level))
        order = np.argsort(-np.bincount(groups, self.sizes[level]), kind="stable")
        clusters = np.full(len(self.parents), -1)
        clusters[level] = np.argsort(order)[groups]
        return clusters

    def evidence(self, concept: int, rows: Rows) -> Reals:
        """The log-likelihood in a concept of each cell, categories first; 0 if it is empty."""
        root, start = self.totals[0], first_category(len(self.noise))
        totals = self.totals[concept] + _PRIOR_ROWS * root / root[0]
        shares = np.zeros(len(totals) + 1)
        shares[start:-1] = np.log(totals[start:] / totals[0])
        if not len(self.noise):
            return shares[rows.slots]
        counts, means, variances = moments(self.totals[concept], len(self.noise))
        _, usual, overall = moments(root, len(self.noise))
        means = np.where(counts, means, usual)
        spreads = (counts * variances + _PRIOR_ROWS * overall) / (counts + _PRIOR_ROWS)
        spreads += _BLUR * self.noise
        densities = -((rows.numbers - means) ** 2 / spreads + np.log(spreads)) / 2
        return np.hstack([shares[rows.slots], np.where(np.isnan(densities), 0, densities)])

    def likelihood(self, concept: int, rows: Rows) -> Reals:
        """Its logarithm, weighted by the concept's size. Rounding lets ties go to the first."""
        total = self.evidence(concept, rows).sum(axis=1) + np.log(self.sizes[concept])
        return np.asarray(total.round(8))

    def lift(self, rows: Rows, clusters: Indices) -> float:
        """The mean log-likelihood of rows in their clusters, less that in the root."""
        reached = ((c, rows.take(own)) for c, own in self.paths(rows, clusters) if clusters[c] >= 0)
        total = sum(self.evidence(concept, own).sum() for concept, own in reached)
        return float(total - self.evidence(0, rows).sum()) / rows.size

    def paths(self, rows: Rows, clusters: Indices | None = None) -> Iterator[tuple[int, Indices]]:
        """Each concept that rows reach, with those rows. They go on to the likeliest child, down
        to a leaf or to one of the `clusters`.
        """
        pending = [(0, np.arange(rows.size))]
        while pending:
            concept, members = pending.pop()
            yield concept, members
            if self.widths[concept] and (clusters is None or clusters[concept] < 0):
                own, children = rows.take(members), self.children(concept)
                chosen = np.argmax([self.likelihood(child, own) for child in children], axis=0)
                pending += [(children[c], members[chosen == c]) for c in np.unique(chosen)]

    def sort(self, rows: Rows, clusters: Indices | None = None) -> Indices:
        """The last concept on each row's path."""
        reached = np.zeros(rows.size, np.intp)
        for concept, members in self.paths(rows, clusters):
            reached[members] = concept
        return reached

    def expected(self, sums: Reals, counts: Reals) -> Reals:
        """Each concept's `sums` / `counts`, drawn towards its parent's if it has few rows."""
        means = sums / np.maximum(counts, 1)[:, np.newaxis]
        level = np.flatnonzero(self.parents == 0)
        while level.size:
            drawn = sums[level] + _PARENT_ROWS * means[self.parents[level]]
            means[level] = drawn / (counts[level, np.newaxis] + _PARENT_ROWS)
            level = np.flatnonzero(np.isin(self.parents, level))
        return means


def _pruned(sizes: Reals, children: Indices, widths: Indices, most: int) -> tuple[Indices, Indices]:
    """The new parents and old numbers of at most `most` concepts. The largest keep children."""
    inner = np.flatnonzero(widths)
    inner = inner[np.argsort(-sizes[inner], kind="stable")]
    inner = inner[np.cumsum(widths[inner]) < most]
    is_child = np.arange(MOST_CHILDREN) < widths[inner, np.newaxis]
    kept = np.append(0, children[inner][is_child])
    renumbered = np.zeros(len(sizes), np.intp)
    renumbered[kept] = np.arange(len(kept))
    return np.append(-1, np.repeat(renumbered[inner], widths[inner])), kept


def _joined(totals: Reals, noise: Reals, count: int) -> Indices:
    """A group for each concept: the two groups that lose least by it join, till `count` remain."""

    def losses_with(one: int) -> Reals:
        lost = worths[one] + worths - worth(totals[one] + totals, noise)
        return np.where((groups == places) & (places != one), lost, np.inf)

    places, groups, worths = np.arange(len(totals)), np.arange(len(totals)), worth(totals, noise)
    losses = np.array([losses_with(one) for one in range(len(totals))])
    for _ in range(len(totals) - count):
        one, other = divmod(int(losses.argmin()), len(totals))
        groups[groups == other] = one
        totals[one] += totals[other]
        worths[one] = worth(totals[one], noise)
        losses[other] = losses[:, other] = np.inf
        losses[one] = losses[:, one] = losses_with(one)
    return np.unique(groups, return_inverse=True)[1]

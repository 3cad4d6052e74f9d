"""COBWEB's four operators (Fisher 1987), with CLASSIT's numbers (Gennari et al. 1989).

A concept is a row of totals, so that two concepts are merged by adding them: its size, then the
count, sum and sum of squares of each column of numbers, then the count of each category.

Its *worth* is the number of its members' cells that could be guessed from the concept alone.
The category utility of k concepts is (their worth − their parent's) / k / the parent's size.
"""

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Indices
from mlrules.fitting.kernels import Kernel

Reals = NDArray[np.float64]
Slots = NDArray[np.int32]

MOST_CHILDREN = 32
SPARE = 64  # concepts that one row may add
_TIE = 1e-7  # rounding must not choose between equals


def first_category(numeric_columns: int) -> int:
    return 1 + 3 * numeric_columns


def moments(totals: Reals, numeric_columns: int) -> tuple[Reals, Reals, Reals]:
    """The count, mean and variance of each column of numbers, in each concept."""
    end = first_category(numeric_columns)
    counts, sums, squares = (totals[..., start:end:3] for start in (1, 2, 3))
    means = sums / np.maximum(counts, 1)
    return counts, means, np.maximum(squares / np.maximum(counts, 1) - means**2, 0)


def squared_counts(totals: Reals, numeric_columns: int) -> Reals:
    counts = totals[..., first_category(numeric_columns) :]
    return np.asarray(np.einsum("...i,...i", counts, counts))


def guesses(totals: Reals, noise: Reals) -> Reals:
    """Worth by column of numbers, and then by category.

    `noise` is added to each variance, so that a number counts as one guess at the most.
    """
    counts, _, variances = moments(totals, len(noise))
    numbers = counts**2 / np.sqrt(1 + variances / noise)
    categories = totals[..., first_category(len(noise)) :] ** 2
    return np.asarray(np.concatenate([numbers, categories], -1) / np.maximum(totals[..., :1], 1))


def worth(totals: Reals, noise: Reals) -> Reals:
    return np.asarray(guesses(totals, noise).sum(axis=-1))


@Kernel
def grow(
    totals: Reals,
    squares: Reals,
    worths: Reals,
    children: Indices,
    widths: Indices,
    used: int,
    slots: Slots,
    numbers: Reals,
    noise: Reals,
) -> int:
    """Sort rows into the hierarchy while it has room after its `used` concepts. Gives how many.

    `slots` holds the places of each row's categories among the totals, or -1 for an empty cell.
    """
    categories = 1 + 3 * len(noise)

    def worth_with(concept: int, row: int) -> float:
        right: float = squares[concept]
        for j in range(slots.shape[1]):
            if slots[row, j] >= 0:
                right += 2 * totals[concept, slots[row, j]] + 1
        for j in range(len(noise)):
            count, total = totals[concept, 3 * j + 1], totals[concept, 3 * j + 2]
            square, x = totals[concept, 3 * j + 3], numbers[row, j]
            if x == x:
                count, total, square = count + 1, total + x, square + x * x
            if count:
                variance = max(square / count - (total / count) ** 2, 0.0)
                right += count * count / np.sqrt(1 + variance / noise[j])
        return float(right / (totals[concept, 0] + 1))

    def add(concept: int, row: int, new_worth: float) -> None:
        worths[concept] = new_worth
        totals[concept, 0] += 1
        for j in range(slots.shape[1]):
            if slots[row, j] >= 0:
                squares[concept] += 2 * totals[concept, slots[row, j]] + 1
                totals[concept, slots[row, j]] += 1
        for j in range(len(noise)):
            if numbers[row, j] == numbers[row, j]:
                totals[concept, 3 * j + 1] += 1
                totals[concept, 3 * j + 2] += numbers[row, j]
                totals[concept, 3 * j + 3] += numbers[row, j] ** 2

    def unite(union: int, one: int, other: int) -> None:
        square = 0.0
        for slot in range(totals.shape[1]):
            totals[union, slot] = totals[one, slot] + totals[other, slot]
        for slot in range(categories, totals.shape[1]):
            square += totals[union, slot] ** 2
        squares[union] = square

    def hosts(parent: int, row: int) -> tuple[float, int, float, int, float]:
        """The children's worth, then the place and gain of the two that gain most by the row."""
        together, best, most, second, next_most = 0.0, 0, -np.inf, 0, -np.inf
        for place in range(widths[parent]):
            child = children[parent, place]
            together += worths[child]
            gain = worth_with(child, row) - worths[child]
            if gain > most + _TIE:
                best, most, second, next_most = place, gain, best, most
            elif gain > next_most + _TIE:
                second, next_most = place, gain
        return together, best, most, second, next_most

    def adopt(parent: int, child: int) -> None:
        children[parent, widths[parent]] = child
        widths[parent] += 1

    def disown(parent: int, place: int) -> None:
        widths[parent] -= 1
        for later in range(place, widths[parent]):
            children[parent, later] = children[parent, later + 1]

    empty, trial = len(totals) - 1, len(totals) - 2
    for row in range(len(slots)):
        if used + SPARE > trial:
            return row
        concept, alone = 0, worth_with(empty, row)
        while concept >= 0:
            whole, k, host = worth_with(concept, row), widths[concept], -1
            if k:
                together, best, gain, second, next_gain = hosts(concept, row)
                one, other = children[concept, best], children[concept, second]
                surplus = together - whole
                adding, creating, merging, splitting = (surplus + gain) / k, -1.0, -1.0, -1.0
                if k < MOST_CHILDREN:
                    creating = (surplus + alone) / (k + 1)
                if k > 2 and used + 2 < trial:
                    unite(trial, one, other)
                    change = worth_with(trial, row) - worths[one] - worths[other]
                    merging = (surplus + change) / (k - 1)
                if 0 < widths[one] <= MOST_CHILDREN - k + 1:
                    parts, _, part_gain, _, _ = hosts(one, row)
                    change = parts - worths[one] + max(part_gain, next_gain)
                    splitting = (surplus + change) / (k - 1 + widths[one])
                enough = max(adding, creating, merging, splitting) - _TIE
                if adding >= enough:
                    host = one
                elif creating >= enough:
                    host, used = used, used + 1
                    adopt(concept, host)
                elif merging >= enough:
                    host, used = used, used + 1
                    unite(host, one, other)
                    adopt(host, one)
                    adopt(host, other)
                    children[concept, best] = host
                    disown(concept, second)
                else:
                    disown(concept, best)
                    for place in range(widths[one]):
                        adopt(concept, children[one, place])
                    widths[one] = 0
                    continue
            elif whole < worths[concept] + alone - _TIE:  # a leaf, and the row is not its like
                unite(used, concept, empty)
                worths[used] = worths[concept]
                adopt(concept, used)
                host, used = used + 1, used + 2
                adopt(concept, host)
            add(concept, row, whole)
            concept = host
    return len(slots)

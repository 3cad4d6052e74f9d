"""The inner loops of growing a tree.

A *bin* is one code of one column: column `j` has bins `starts[j]` up to `starts[j + 1]`, and its
last two are for empty cells and rare categories. `counts[bin, label]` counts the rows at a node.
A *line* is the occupied bins of a column in some order, so that a split is a cut in a line.
"""

from math import log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.kernels import ExactKernel

Array = NDArray[Any]


@ExactKernel
def count_rows(codes: Array, labels: Array, rows: Array, starts: Array, counts: Array) -> None:
    for row in rows:
        label = labels[row]
        for column in range(codes.shape[1]):
            counts[starts[column] + codes[row, column], label] += 1


@ExactKernel
def sort_rows(codes: Array, rows: Array, counts: Array, branches: Array, totals: Array) -> Array:
    """Group `rows` by the branch of their code, and return where each group ends.

    `counts` are by code, and are added up in `totals` by branch.
    """
    places = np.zeros(len(totals) + 1, np.int64)
    for code in range(len(branches)):
        for label in range(totals.shape[1]):
            totals[branches[code], label] += counts[code, label]
            places[np.int64(branches[code]) + 1] += counts[code, label]
    for branch in range(len(totals)):
        places[branch + 1] += places[branch]
    for row in rows.copy():
        branch = branches[codes[row]]
        rows[places[branch]] = row
        places[branch] += 1
    return places[:-1]


@ExactKernel
def line_up(
    counts: Array, starts: Array, is_ordered: Array, leaders: Array, sizes: Array, lines: Array
) -> int:
    """Fill `sizes` with the rows in each bin, and return how many `lines` are written.

    A line is its column, its length and its bins. Numbers are lined up with empty cells last and
    again first, and categories by their share of each class in `leaders`.
    """
    written = 0
    for column in range(len(is_ordered)):
        length, empty = 0, starts[column + 1] - 2
        for bin in range(starts[column], empty + 2):
            size = 0
            for label in range(counts.shape[1]):
                size += counts[bin, label]
            sizes[bin] = size
            if size:
                lines[written, 2 + length] = bin
                length += 1
        if length < 2:
            continue
        orders = 1
        if length > 2:
            orders = min(2, 1 + sizes[empty]) if is_ordered[column] else len(leaders)
        for order in range(orders):
            line = lines[written + order]
            line[0], line[1] = column, length
            for place in range(length):
                bin = lines[written, 2 + place]
                if is_ordered[column]:
                    line[2 + (place + order) % length] = bin
                    continue
                leader = leaders[order]
                share = counts[bin, leader] / sizes[bin] - 1e-12
                while place and share > counts[line[1 + place], leader] / sizes[line[1 + place]]:
                    line[2 + place] = line[1 + place]
                    place -= 1
                line[2 + place] = bin
        written += orders
    return written


@ExactKernel
def rate_cuts(
    counts: Array,
    sizes: Array,
    lines: Array,
    totals: Array,
    weights: Array,
    least: int,
    ratings: Array,
) -> None:
    """For each line: the entropy left by its best cut, that of the split itself, and the cut.

    Entropies are in nats, summed over the rows. The cut is 0 if none leaves `least` on each side.
    """
    left = np.zeros(len(totals), np.int64)
    size, mass = 0, 0.0
    for label in range(len(totals)):
        size += totals[label]
        mass += totals[label] * weights[label]
    for number in range(len(lines)):
        left[:] = 0
        best, passed = np.inf, 0
        ratings[number, 2] = 0
        for cut in range(1, lines[number, 1]):
            bin = lines[number, 1 + cut]
            passed += sizes[bin]
            within, share = 0.0, 0.0
            for label in range(len(totals)):
                left[label] += counts[bin, label]
                before = left[label] * weights[label]
                after = (totals[label] - left[label]) * weights[label]
                share += before
                within += before * log(before) if before else 0.0
                within += after * log(after) if after else 0.0
            if passed < least or size - passed < least or not 0 < share < mass:
                continue
            sides = share * log(share) + (mass - share) * log(mass - share)
            if sides - within < best - 1e-9:
                best = sides - within
                ratings[number, 0] = best
                ratings[number, 1] = mass * log(mass) - sides
                ratings[number, 2] = cut


@ExactKernel
def choose_line(
    lines: Array,
    ratings: Array,
    is_ordered: Array,
    entropy: float,
    by_ratio: bool,
    toll: float,
    unit: float,
) -> tuple[int, float]:
    """The line to split, or -1, and the cost in nats of saying where it is cut.

    A nat is worth a `unit` of gain. As in C4.5, the best gain ratio is sought only among gains
    that are at least the average.
    """
    gains = np.full(len(lines), -np.inf)
    best, total, useful = -1, 0.0, 0
    for number in range(len(lines)):
        if ratings[number, 2]:
            gaps = lines[number, 1] - 1
            cost = log(gaps) if is_ordered[lines[number, 0]] else toll * (gaps - 1)
            gains[number] = gain = entropy - ratings[number, 0] - cost * unit
            if best < 0 or gain > gains[best] + 1e-9:
                best = number
            if gain > 1e-9:
                total, useful = total + gain, useful + 1
    if best < 0:
        return -1, 0.0
    for number in range(len(lines) if by_ratio and useful else 0):
        is_better = gains[number] * ratings[best, 1] > gains[best] * ratings[number, 1] + 1e-9
        if is_better and gains[number] >= total / useful - 1e-9:
            best = number
    return best, (entropy - ratings[best, 0] - gains[best]) / unit

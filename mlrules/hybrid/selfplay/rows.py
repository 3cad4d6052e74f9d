"""Rows of different lengths, held as a matrix that is padded with 0 and grows."""

import numpy as np

from mlrules.neural.mlp_layers import Array


def enlarged(array: Array, *shape: int) -> Array:
    """`array`, with at least so many rows and perhaps columns. Rows double, to be copied seldom."""
    rows = len(array) if shape[0] <= len(array) else max(shape[0], 2 * len(array))
    wanted = (rows, *map(max, array.shape[1:], shape[1:]))
    if wanted == array.shape:
        return array
    larger = np.zeros(wanted, array.dtype)
    larger[tuple(map(slice, array.shape))] = array
    return larger


def written(array: Array, start: int, rows: Array) -> Array:
    """`array` with `rows` from `start` on, in place if they fit."""
    array = enlarged(array, start + len(rows), *rows.shape[1:])
    array[start : start + len(rows)] = 0
    array[start : start + len(rows), *map(slice, rows.shape[1:])] = rows
    return array


def padded(items: Array, lengths: Array) -> Array:
    """The rows of those `lengths` that stand one after another in `items`."""
    is_item = np.arange(lengths.max(initial=1)) < lengths[:, None]
    rows = np.zeros(is_item.shape, items.dtype)
    rows[is_item] = items
    return rows


def drawn(weights: Array, generator: np.random.Generator) -> Array:
    """A column for each row, with a chance in proportion to its weight."""
    totals = weights.cumsum(axis=1)
    return np.asarray((totals > generator.random((len(weights), 1)) * totals[:, -1:]).argmax(1))

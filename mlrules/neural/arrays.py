"""The `X` and `y` of a network, as checked arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.language.errors import InputError
from mlrules.learner import labels_for

Floats = NDArray[np.float64]


def matrix(X: Any, columns: int | None = None) -> Floats:
    """`X` as rows of finite numbers, with so many `columns` if that is given."""
    try:
        rows = np.asarray(X, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be rows of numbers, all of one length: {error}") from None
    if rows.ndim != 2 or 0 in rows.shape:
        raise InputError(f"X must have rows and columns, but its shape is {rows.shape}")
    if columns not in (None, rows.shape[1]):
        raise InputError(f"X has {rows.shape[1]} columns, but the learner was fitted on {columns}")
    for row, column in np.argwhere(~np.isfinite(rows))[:1]:
        raise InputError(f"X has {rows[row, column]} in row {row}, column {column}")
    return rows


def classes(count: int, y: Any) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The distinct labels of `y` in order, and the index of each row's label among them."""
    labels = labels_for(count, y)
    if not all(np.isscalar(label) and label == label for label in labels):
        raise InputError("y must hold one label for each row, and none may be missing")
    distinct, indices = np.unique(labels, return_inverse=True)
    if len(distinct) < 2:
        raise InputError(f"y has only the label {distinct[0]}", "give examples of two classes")
    return distinct, indices

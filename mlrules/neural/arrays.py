"""The `X` and `y` of a network, as checked arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.language.errors import InputError
from mlrules.learner import labels_for

Floats = NDArray[np.float64]


def matrix(X: Any, columns: int | None = None, may_lack: bool = False) -> NDArray[Any]:
    """`X` as rows of finite numbers, or NaN if it `may_lack` some. Single precision is kept."""
    if isinstance(X, np.ndarray) and X.dtype.kind == "c":
        raise InputError("Complex data not supported: X must hold real numbers")
    try:
        rows = np.asarray(X, np.float32 if getattr(X, "dtype", None) == np.float32 else np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be rows of numbers, all of one length: {error}") from None
    if rows.ndim != 2 or 0 in rows.shape:
        hint = "Reshape your data: one row is [[1, 2, 3]]" if rows.ndim == 1 else ""
        raise InputError(f"X must have rows and columns, but its shape is {rows.shape}", hint)
    if columns not in (None, rows.shape[1]):
        raise InputError(f"X has {rows.shape[1]} columns, but the learner was fitted on {columns}")
    if not (np.isfinite(rows.min()) and np.isfinite(rows.max())):
        for row, column in np.argwhere(np.isinf(rows) if may_lack else ~np.isfinite(rows))[:1]:
            raise InputError(f"X has {rows[row, column]} in row {row}, column {column}")
    return rows


def classes(count: int, y: Any) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The distinct labels of `y` in order, and the index of each row's label among them."""
    if y is None:
        hint = "give the labels, or the name of their column"
        raise InputError("this learner requires y to be passed, but the target y is None", hint)
    y = y[:, 0] if isinstance(y, np.ndarray) and y.shape == (count, 1) else y
    is_plain = isinstance(y, np.ndarray) and y.shape == (count,) and y.dtype.kind in "biuU"
    labels = y if is_plain else labels_for(count, y)
    if not (is_plain or all(np.isscalar(label) and label == label for label in labels)):
        raise InputError("y must hold one label for each row, and none may be missing")
    distinct, indices = np.unique(labels, return_inverse=True)
    if distinct.dtype.kind == "f" and len(distinct) > 2 and (distinct % 1).any():
        raise InputError("y is continuous, but must hold classes", "MLP learns to predict numbers")
    if len(distinct) < 2:
        raise InputError(f"y has only one class, {distinct[0]}", "give examples of two classes")
    return distinct, indices

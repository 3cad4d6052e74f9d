"""The `X` of a learner, as a checked array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.language.errors import InputError

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


def surely_finite(values: NDArray[Any]) -> bool:
    """A sum of squares is the quickest pass. It can overflow, so False is only a doubt."""
    flat = values.ravel("K")
    with np.errstate(all="ignore"):
        return bool(np.isfinite(flat @ flat))


def matrix(X: Any, may_lack: bool = False) -> NDArray[Any]:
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
    if not surely_finite(rows):
        for row, column in np.argwhere(np.isinf(rows) if may_lack else ~np.isfinite(rows))[:1]:
            raise InputError(f"X has {rows[row, column]} in row {row}, column {column}")
    return rows

"""The `y` of a learner: checking it, and telling classes from quantities."""

import warnings
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.language.errors import InputError
from mlrules.learner import labels_for

_FEW_VALUES, _MANY_VALUES = 10, 20


def as_array(count: int, y: Any) -> NDArray[Any]:
    """`y` with a label, or a row of numbers, for each of `count` rows."""
    if y is None:
        hint = "give the labels, or the name of their column"
        raise InputError("this learner requires y to be passed, but the target y is None", hint)
    cells = np.asarray(y) if hasattr(y, "__array__") else None
    if cells is None or cells.dtype.kind == "O" or cells.shape[:1] != (count,):
        labels = labels_for(count, y if cells is None else cells.tolist())
        if any(
            label is None or (np.isscalar(label) and label != label) for label in _distinct(labels)
        ):
            raise InputError("y must hold one label for each row, and none may be missing")
        if len({isinstance(label, str) for label in _distinct(labels)}) > 1:
            raise InputError("y mixes text with other labels", "make them all text")
        try:
            cells = np.asarray(labels)
        except ValueError:
            raise InputError("y must hold one label, or equally many numbers, a row") from None
    if cells.ndim > 2 or not cells.size or cells.dtype.kind == "c":
        raise InputError("y must hold one label, or some real numbers, for each row")
    if cells.dtype.kind == "f" and not np.isfinite(cells).all():
        raise InputError("y must be finite, but has a missing value, NaN or infinity")
    return cells


def _distinct(labels: list[Any]) -> Iterable[Any]:
    return set(labels) if labels and isinstance(labels[0], Hashable) else labels


def as_labels(y: NDArray[Any]) -> NDArray[Any]:
    """One label for each row, also where `y` is a column."""
    if y.shape[1:] not in ((), (1,)):
        raise InputError(f"y must hold one label for each row, not {y.shape[1]}")
    return y.ravel()


def are_continuous(y: NDArray[Any]) -> bool:
    """Whether `y` cannot be classes: it has rows of numbers, or fractions among over two values."""
    if y.ndim == 2 and y.shape[1] > 1:
        return True
    return y.dtype.kind == "f" and bool((y % 1).any()) and len(np.unique(y)) > 2


def are_quantities(y: NDArray[Any]) -> bool:
    """Whether `y` is continuous, or has whole numbers that are too varied to be likely classes."""
    if are_continuous(y):
        return True
    if y.dtype.kind not in "iuf":
        return False
    values = np.unique(y)
    if len(values) > max(_MANY_VALUES, 0 if y.dtype.kind == "f" else len(y) / 10):
        return True
    is_numbering = bool((np.diff(values) == 1).all())
    return len(values) > max(_FEW_VALUES, 0.8 * len(y)) and not is_numbering


def classes(y: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The distinct labels of `y` in order, and the index of each row's label among them."""
    y = as_labels(y)
    if are_continuous(y):
        raise InputError("y is continuous, but must hold classes", "MLP learns to predict numbers")
    if y.dtype.kind not in "biufUS":
        raise InputError(f"a label must be a word or a number, not {y[0]!r:.80}")
    distinct, indices = np.unique(y, return_inverse=True)
    if len(distinct) < 2:
        raise InputError(f"y has only one class, {distinct[0]}", "give examples of two classes")
    spellings: dict[str, str] = {}
    for label in map(str, distinct):
        if (other := spellings.setdefault(label.strip().casefold(), label)) != label:
            warnings.warn(f"{other!r} and {label!r} are learned as two classes", stacklevel=2)
            break
    return distinct, indices

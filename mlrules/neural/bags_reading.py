"""Bags as the rows of one table, and their labels."""

from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from mlrules.fitting.columns import is_table
from mlrules.fitting.labels import as_array, as_labels
from mlrules.language.errors import InputError
from mlrules.neural.mlp_layers import Array

_HINT = "give a list of arrays or frames, or one table and the setting bag"


class Bags(NamedTuple):
    """`groups` has the number of each row's bag, and `names` what each bag is called."""

    data: Any
    groups: Array
    names: list[Any]
    is_table: bool

    @property
    def order(self) -> Array:
        """The rows, bag after bag."""
        return self.groups.argsort(kind="stable")

    @property
    def starts(self) -> Array:
        """Where each bag starts in `order`."""
        sizes = np.bincount(self.groups)
        return np.asarray(sizes.cumsum() - sizes)

    def labels(self, y: Any) -> Array:
        """One for each bag. A table may have one for each row."""
        count, rows = len(self.names), len(self.groups)
        given = len(y) if hasattr(y, "__len__") and getattr(y, "ndim", 1) > 0 else count
        if given == count:
            return as_labels(as_array(count, y))
        if given != rows or not self.is_table:
            raise InputError(f"X has {count} bags of {rows} rows in all, but y has {given} labels")
        by_row = as_labels(as_array(rows, y))
        labels = by_row[self.order[self.starts]]
        for row in np.flatnonzero(by_row != labels[self.groups])[:1]:
            bag = self.groups[row]
            message = f"bag {self.names[bag]} is labelled both {labels[bag]} and {by_row[row]}"
            raise InputError(message, "give every row the label of its bag")
        return np.asarray(labels)


def are_listed(X: Any) -> bool:
    """Whether the items of `X` are bags, and not rows."""
    if is_table(X) or not (isinstance(X, list | tuple | np.ndarray) or hasattr(X, "iloc")):
        return False
    return getattr(X, "ndim", 1) in (1, 3) and any(map(_is_bag, X))


def _is_bag(item: Any) -> bool:
    if isinstance(item, list | tuple):
        return bool(item) and (isinstance(item[0], list | tuple | dict) or np.ndim(item[0]) == 1)
    return getattr(item, "ndim", 0) == 2


def joined(bags: list[Any]) -> tuple[Any, Array]:
    """The instances of all the bags, and the number of each one's bag."""
    for number, bag in enumerate(bags):
        if not _is_bag(bag) or not len(bag):
            raise InputError(f"bag {number} must have one or more rows of cells", _HINT)
        if (columns := _columns(bag)) != (first := _columns(bags[0])):
            raise InputError(f"bag {number} has {columns:.200}, but bag 0 has {first:.200}")
    groups = np.repeat(np.arange(len(bags)), [*map(len, bags)])
    if all(hasattr(bag, "iloc") for bag in bags):
        from pandas import concat

        return concat(bags, ignore_index=True), groups
    if is_table(bags[0]):
        return [*chain(*bags)], groups
    if all(isinstance(bag, np.ndarray) for bag in bags):
        return np.concatenate(bags), groups
    return [*chain(*(bag.to_numpy() if hasattr(bag, "iloc") else bag for bag in bags))], groups


def _columns(bag: Any) -> str:
    if hasattr(bag, "iloc") and is_table(bag):
        return f"the columns {', '.join(sorted(map(str, bag.columns)))}"
    if is_table(bag):
        return "records"
    return f"{bag.shape[1] if hasattr(bag, 'shape') else len(bag[0])} columns"

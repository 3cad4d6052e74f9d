"""Made-up rows to ask a model about, since the real ones say little of what lies between them."""

import numpy as np

from mlrules.fitting.arrays import Indices

_BORROWED = 0.25


def blends(
    rows: Indices, columns: int, count: int, generator: np.random.Generator
) -> tuple[Indices, Indices]:
    """`count` of the `rows`, and for each column the rows that their cells come from: their own
    or, for a quarter of the cells, another.
    """
    bases, donors = generator.choice(rows, count), generator.choice(rows, (columns, count))
    return bases, np.where(generator.random(donors.shape) < _BORROWED, donors, bases)

"""`NeighborLearner`: a learner that takes rows as points, and measures between them."""

import warnings
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from mlrules.fitting.columns import Columns, read
from mlrules.fitting.settings import one_of
from mlrules.language.errors import InputError
from mlrules.neural.encoding import Scaling
from mlrules.neural.nearest import Array
from mlrules.neural.network import Network

AutoScaling = Scaling | Literal["auto"]
AUTO_SCALING = one_of("auto", "standard", "unit", None)

_LARGEST = 1e60
_LIKE_SPANS = 4


class NeighborLearner(Network):
    """Scaling changes which rows are near. So `"auto"` leaves an array as it is, and scales a
    table only if its columns seem to be in different units.
    """

    def _begin(
        self, X: Any, y: Any, scaling: AutoScaling, dtype: DTypeLike = np.float64
    ) -> tuple[Array, Any]:
        data, labels = read(X, y)
        inputs = super()._begin(data, None, None if scaling == "auto" else scaling, dtype)[0]
        if scaling == "auto" and self.encoding_.columns and _differ_in_units(inputs):
            inputs = super()._begin(data, None, "standard", dtype)[0]
        _warn_of_empty_rows(data)
        self.target_ = y if isinstance(y, str) else None
        return _measurable(inputs), labels

    def _inputs(self, X: Any, dtype: DTypeLike = np.float64) -> Array:
        data = read(X, None, self.encoding_.needs)[0]
        inputs = _measurable(super()._inputs(data, dtype))
        _warn_of_empty_rows(data)
        return inputs


def _warn_of_empty_rows(data: Columns | Array) -> None:
    if isinstance(data, dict):
        is_empty = np.all([column.is_empty for column in data.values()], axis=0)
    else:
        is_empty = np.isnan(data[np.isnan(data[:, 0])]).all(axis=1)
    if count := np.count_nonzero(is_empty):
        message = f"every cell is empty in {count:,} of the rows, which are taken as average rows"
        warnings.warn(message, stacklevel=4)


def _differ_in_units(inputs: Array) -> bool:
    spans = np.sort(np.ptp(inputs, axis=0))
    spans = spans[spans > 0]
    return bool(len(spans) and spans[-1] > _LIKE_SPANS * spans[len(spans) // 4])


def _measurable(inputs: Array) -> Array:
    if max(inputs.max(), -inputs.min()) > _LARGEST:
        raise InputError(f"X has numbers over {_LARGEST:g}, too large to measure distances with")
    return inputs

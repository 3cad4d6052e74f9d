"""Where an `MLP` starts, if not at random: from given weights, or from another task's layers."""

from itertools import pairwise
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from mlrules.language.errors import InputError
from mlrules.neural.mlp_layers import Array

if TYPE_CHECKING:
    from mlrules.neural.mlp import MLP


def fitted_source(network: "MLP", y: Any) -> "MLP | None":
    """The network whose hidden layers are reused."""
    source, frozen = network.source, network.frozen
    if source is None:
        if frozen:
            raise InputError("there are no layers to freeze", "set source to a fitted MLP")
        return None
    if network.weights is not None:
        raise InputError("give either weights or a source, not both")
    if isinstance(source, str | PathLike):
        from mlrules.models import load_model

        source = load_model(source)
    if source is network or not isinstance(source, type(network)) or not source._results():
        hint = "fit it first; in a grid of settings, give the path of its saved model"
        raise InputError(f"source must be another, fitted MLP, not {source!r:.80}", hint)
    if not source.hidden_:
        raise InputError("the source has no hidden layer to reuse")
    if frozen > len(source.hidden_):
        raise InputError(f"frozen is {frozen}, but the source's hidden layers are {source.hidden_}")
    if isinstance(y, str):
        from mlrules.tables.names import find_column

        if find_column(y, [*source.encoding_.needs], "the source") is not None:
            raise InputError(f"{y} is an input of the source, so it cannot be the label")
    return source


def checked_weights(weights: Any, inputs: int, outputs: int) -> list[Array]:
    hint = "give a matrix for each layer, with a column for each unit: its weights, then its bias"
    try:
        matrices = [np.asarray(each, np.float64) for each in weights]
    except (TypeError, ValueError):
        matrices = []
    if not matrices or not all(m.ndim == 2 and m.size and np.isfinite(m).all() for m in matrices):
        raise InputError("weights must be a list of matrices of finite numbers", hint)
    sizes = [inputs, *(matrix.shape[1] for matrix in matrices[:-1]), outputs]
    for index, (below, above) in enumerate(pairwise(sizes)):
        if (shape := matrices[index].shape) != (wanted := (below + 1, above)):
            raise InputError(f"weights[{index}] must have the shape {wanted}, not {shape}", hint)
    return matrices

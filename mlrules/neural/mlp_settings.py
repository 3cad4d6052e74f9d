"""What each setting of an `MLP` may be, and the shapes that `hidden` stands for."""

from typing import Any

import numpy as np

from mlrules.fitting import settings as may
from mlrules.neural.mlp_layers import ACTIVATIONS, LOSSES, SQUASHES
from mlrules.neural.mlp_optimizers import OPTIMIZERS
from mlrules.neural.mlp_search import SEARCHES

_AUTO_HIDDEN = [(4,), (16,), (64,), (256,)]


def _is_shape(value: Any) -> bool:
    is_list = isinstance(value, list | tuple)
    return all(map(may.COUNT.holds, value)) if is_list else may.COUNT.holds(value)


def _are_shapes(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(
        isinstance(each, list | tuple) and _is_shape(each) for each in value
    )


SHAPE = may.Allowed("the sizes of layers, such as (64, 32)", _is_shape)
ALLOWED = {
    "hidden": may.either(
        SHAPE,
        may.Allowed("a list of such tuples to choose from", _are_shapes),
        may.Allowed("'auto'", may.one_of("auto").holds),
    ),
    "activation": may.one_of("relu", *SQUASHES, "linear"),
    "output": may.one_of(None, *(name for name in ACTIVATIONS if name != "relu")),
    "loss": may.one_of(None, *LOSSES),
    "task": may.one_of(None, "classification", "regression"),
    "optimizer": may.one_of(*OPTIMIZERS),
    "learning_rate": may.either(may.POSITIVE, may.NONE),
    "momentum": may.SHARE,
    "adaptive": may.FLAG,
    "weight_decay": may.NOT_NEGATIVE,
    "batch_size": may.either(may.COUNT, may.NONE),
    "shuffle": may.FLAG,
    "epochs": may.COUNT,
    "target_loss": may.either(may.NOT_NEGATIVE, may.NONE),
    "validation": may.either(may.SHARE, may.NONE),
    "patience": may.either(may.COUNT, may.NONE),
    "search": may.one_of(None, *SEARCHES),
    "attempts": may.COUNT,
    "frozen": may.either(may.one_of(0), may.COUNT),
    "scaling": may.SCALING,
    "random_state": may.SEED,
}


def shapes_of(hidden: Any) -> list[tuple[int, ...]]:
    """The sizes of the hidden layers, for each network that is to be tried."""
    if isinstance(hidden, str):
        return [*_AUTO_HIDDEN]
    shapes = hidden if hidden and _are_shapes(hidden) else [hidden]
    return [tuple(int(size) for size in np.atleast_1d(shape)) for shape in shapes]

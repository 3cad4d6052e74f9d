"""How `y` becomes the values that output units should give, and which rows are held out."""

import numpy as np

from mlrules.language.errors import InputError
from mlrules.neural.mlp_layers import SQUASHES, Array


def as_numbers(y: Array) -> Array:
    try:
        numbers = y.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"y must hold numbers for regression: {error}") from None
    if not np.isfinite(numbers).all():
        raise InputError("y must be finite, but has NaN or infinity")
    return numbers


def class_targets(indices: Array, count: int, output: str) -> Array:
    """A unit for each class, but two classes share one unless the output is a softmax."""
    units = np.arange(count) if count > 2 or output == "softmax" else np.array([1])
    return np.where(indices[:, None] == units, np.int8(1), np.int8(lowest(output)))


def lowest(output: str) -> float:
    return SQUASHES[output].low if output in SQUASHES else 0


def target_scale(y: Array, output: str) -> tuple[Array, Array]:
    """The centre and spread that standardize `y`, or bring it into the range of the output."""
    span = np.ptp(y, axis=0)
    if output not in SQUASHES:
        return y.mean(axis=0), np.where(span > 0, y.std(axis=0), 1)
    low, least = lowest(output), y.min(axis=0)
    is_ready = (least >= low) & (y.max(axis=0) <= 1)
    spread = np.where(is_ready | (span == 0), 1, span / (0.8 * (1 - low)))
    return np.where(is_ready, 0, least + span / 2 - spread * (1 + low) / 2), spread


def held_out(groups: Array, share: float, generator: np.random.Generator) -> Array:
    """A mask of about `share` of the rows of each group, but never all of them."""
    order = generator.permutation(len(groups))
    order = order[np.argsort(groups[order], kind="stable")]
    sizes = np.bincount(groups)
    ranks = np.arange(len(groups)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    mask = np.empty(len(groups), bool)
    mask[order] = ranks < np.repeat(np.minimum(np.round(share * sizes), sizes - 1), sizes)
    return mask


def r_squared(predictions: Array, y: Array) -> float:
    """The mean over the outputs. A constant output scores 1 if it is met, and else 0."""
    y = y.reshape(len(y), -1)
    predictions = predictions.reshape(len(y), -1)
    if y.shape != predictions.shape:
        raise InputError(f"y has {y.shape[1]} columns, but must have {predictions.shape[1]}")
    errors, spreads = np.mean((y - predictions) ** 2, axis=0), y.var(axis=0)
    return float(1 - np.divide(errors, spreads, out=np.sign(errors), where=spreads > 0).mean())

"""The energy of units with symmetric weights, which Hopfield and Boltzmann networks share."""

from typing import Any

import numpy as np

from mlrules.fitting.arrays import Floats
from mlrules.language.errors import InputError, LimitError

MAX_UNITS = 20_000


def energies(states: Floats, weights: Floats, thresholds: Floats) -> Floats:
    """E = −½ Σ wij·vi·vj + Σ θi·vi, for one state or for each row."""
    return np.asarray(((thresholds - 0.5 * (states @ weights)) * states).sum(axis=-1))


def of_given(states: Any, weights: Floats, thresholds: Floats) -> float | Floats:
    """`energies` of states that are yet to be checked. One state gives a plain number."""
    levels = energies(given_states(states, len(thresholds)), weights, thresholds)
    return levels if levels.ndim else float(levels)


def check_size(units: int) -> None:
    if units > MAX_UNITS:
        raise LimitError(f"{units:,} units are too many to join in pairs: over {MAX_UNITS:,}")


def given_weights(value: Any) -> Floats:
    weights = numbers(value, "weights")
    if weights.ndim != 2 or not 0 < len(weights) == weights.shape[1]:
        raise InputError(f"weights must be a square matrix, but their shape is {weights.shape}")
    if weights.diagonal().any() or not np.allclose(weights, weights.T, rtol=1e-9, atol=1e-12):
        raise InputError("weights must be symmetric, with zeros on the diagonal")
    return (weights + weights.T) / 2


def given_thresholds(value: Any, units: int) -> Floats:
    thresholds = numbers(0 if value is None else value, "thresholds")
    if thresholds.shape not in ((), (units,)):
        raise InputError(f"thresholds must be one number, or one for each of the {units} units")
    return np.full(units, thresholds)


def given_states(value: Any, units: int) -> Floats:
    states = numbers(value, "states")
    if states.ndim not in (1, 2) or states.shape[-1] != units:
        raise InputError(f"a state must have {units} units, but the shape is {states.shape}")
    return states


def numbers(value: Any, name: str) -> Floats:
    try:
        array = np.asarray(value, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be numbers, not {value!r:.80}") from None
    if not np.isfinite(array).all():
        raise InputError(f"{name} must be finite numbers")
    return array

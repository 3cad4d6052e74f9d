"""`Hopfield`: a memory that recalls a stored pattern from a damaged or partial one."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats, Indices
from mlrules.fitting.columns import is_table
from mlrules.fitting.settings import COUNT, FLAG, SEED, Allowed, one_of
from mlrules.language.errors import InputError
from mlrules.neural import energy
from mlrules.neural.nearest import nearest
from mlrules.neural.organizing import OrganizingNetwork
from mlrules.neural.settling import Dynamics, Order, Recall
from mlrules.neural.storage import RULES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from mlrules.render.figures import Destination

_BLOCK = 256


class Hopfield(OrganizingNetwork):
    """`fit` stores each row as a pattern by `rule`, unless `weights` are given.

    `states` are "binary" (0/1) or "bipolar" (±1); "auto" is bipolar for patterns of ±1. Units
    update in index order, or with `shuffle` in a new order in each of at most `sweeps`.
    Without `thresholds`, stored patterns are recalled alike in both kinds of state.
    """

    weights_: Floats
    thresholds_: Floats
    patterns_: Floats
    pattern_classes_: Indices | None
    off_: float
    tolerance_: float
    stable_: float

    scaling: ClassVar[None] = None
    _ALLOWED: ClassVar[Mapping[str, Allowed]] = {
        "rule": one_of(*RULES),
        "update": one_of("asynchronous", "synchronous"),
        "states": one_of("auto", "binary", "bipolar"),
        "sweeps": COUNT,
        "shuffle": FLAG,
        "random_state": SEED,
    }

    def __init__(
        self,
        rule: str = "hebb",
        *,
        update: str = "asynchronous",
        states: str = "auto",
        weights: Any = None,
        thresholds: Any = None,
        sweeps: int = 100,
        shuffle: bool = False,
        random_state: int | None = 0,
    ) -> None:
        self.rule = rule
        self.update = update
        self.states = states
        self.weights = weights
        self.thresholds = thresholds
        self.sweeps = sweeps
        self.shuffle = shuffle
        self.random_state = random_state

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """`X` may be left out if `weights` are given. Labels `y` name the patterns."""
        return super().fit(X, y)

    def _fit(self, X: Any, y: Any) -> None:
        given = None if self.weights is None else energy.given_weights(self.weights)
        if X is None and given is None:
            raise InputError("there is nothing to store", "give patterns to fit, or set weights")
        blank = None if given is None else np.ones((1, len(given)))
        values, self.pattern_classes_ = self._start(*((blank, None) if X is None else (X, y)))
        self._store(values, given, X is not None)
        if self.stable_ < 1 and given is None:
            advice = "" if self.rule == "projection" else ', or use rule="projection"'
            share = f"{round(self.stable_ * len(values)):,} of {len(values):,} patterns"
            warnings.warn(f"only {share} are stable: store fewer{advice}", stacklevel=4)

    def _store(self, values: Floats, given: Floats | None, has_patterns: bool) -> None:
        units = values.shape[1]
        energy.check_size(units)
        if given is not None and len(given) != units:
            raise InputError(f"the patterns have {units} units, but the weights {len(given)}")
        is_signed = bool(values.min() == -1 and values.max() <= 1)
        is_bipolar = self.states == "bipolar" or (self.states == "auto" and is_signed)
        self.off_ = -1.0 if is_bipolar else 0.0
        cuts = _cuts(values, self.off_)
        self.encoding_ = replace(self.encoding_, fill=cuts)
        is_on = (values > cuts)[: None if has_patterns else 0]
        self.patterns_ = np.where(is_on, 1.0, self.off_)
        self.weights_ = RULES[self.rule](2.0 * is_on - 1) if given is None else given
        if self.thresholds is None and given is None and not is_bipolar:
            self.thresholds_ = self.weights_.sum(axis=1) / 2
        else:
            self.thresholds_ = energy.given_thresholds(self.thresholds, units)
        self.tolerance_ = 1e-11 * float(max(self.weights_.max(), -self.weights_.min()) or 1)
        is_stable = (self._dynamics().step(self.patterns_) == self.patterns_).all(axis=1)
        self.stable_ = float(is_stable.mean()) if has_patterns else 1.0

    def transform(self, X: Any) -> Floats:
        """The state in which each row settles."""
        return self._settled(self._probes(self._inputs(X)))

    def predict(self, X: Any) -> NDArray[Any]:
        """As `transform`; or, if the patterns have labels, the label of the nearest to that."""
        return self.transform(X) if self.classes_ is None else super().predict(X)

    def score(self, X: Any, y: Any = None) -> float:
        """The share of labels that are right, or of units that settle as in the rows `y` or `X`."""
        if np.ndim(y) != 2 or self.classes_ is not None:
            return super().score(X, y)
        return self._agreement(self._inputs(X), self._inputs(y))

    def _choices(self, inputs: Floats) -> Indices:
        assert self.pattern_classes_ is not None
        closest = nearest(self._settled(self._probes(inputs)), self.patterns_)[0]
        return np.asarray(self.pattern_classes_[closest])

    def _quality(self, inputs: Floats) -> float:
        return self._agreement(inputs, inputs)

    def _agreement(self, inputs: Floats, patterns: Floats) -> float:
        if len(patterns) != len(inputs):
            raise InputError(f"X has {len(inputs)} rows, but y has {len(patterns)} patterns")
        wanted = self._probes(patterns)
        is_known = wanted != (1 + self.off_) / 2
        if not is_known.any():
            raise InputError("there is nothing to score")
        return float((self._settled(self._probes(inputs)) == wanted)[is_known].mean())

    def recall(self, probe: Any) -> Recall:
        """How one probe settles."""
        is_row = isinstance(probe, Mapping) or (not is_table(probe) and np.ndim(probe) == 1)
        probes = self._probes(self._inputs([probe] if is_row else probe))
        if len(probes) != 1:
            raise InputError(f"recall takes one probe, not {len(probes)}", "predict takes many")
        return self._dynamics().trace(probes[0], self._orders())

    def energy(self, states: Any) -> float | Floats:
        """The energy of one state of the units, or of each row of states."""
        return energy.of_given(states, self.weights_, self.thresholds_)

    def plot(
        self, probe: Any = None, *, path: "Destination" = None, shape: tuple[int, int] | None = None
    ) -> "Figure":
        """A probe, what it recalls and the energy. By default, the first pattern with noise."""
        from mlrules.render.memories import recall_figure

        if probe is None:
            state = self.patterns_[0] if len(self.patterns_) else np.ones(len(self.weights_))
            is_flipped = np.random.default_rng(0).random(len(state)) < 0.15
            noisy = np.where(is_flipped, 1 + self.off_ - state, state)
            recall = self._dynamics().trace(noisy, self._orders())
        else:
            recall = self.recall(probe)
        return recall_figure(recall.states, recall.energies, recall.outcome, self.off_, shape, path)

    def _probes(self, inputs: Floats) -> Floats:
        """The rows as states. An empty cell is filled with its cut, and so starts midway."""
        states = inputs - self.encoding_.fill
        np.sign(states, out=states)
        return np.asarray(states if self.off_ else (states + 1) / 2)

    def _settled(self, states: Floats) -> Floats:
        dynamics = self._dynamics()
        size = max(_BLOCK, 2**17 // states.shape[1])
        for start in range(0, len(states), size):
            dynamics.settle(states[start : start + size], self._orders())
        return states

    def _dynamics(self) -> Dynamics:
        is_synchronous = self.update == "synchronous"
        return Dynamics(self.weights_, self.thresholds_, self.off_, self.tolerance_, is_synchronous)

    def _orders(self) -> Iterator[Order]:
        """The same for every probe, so that no result depends on the other rows."""
        units = np.arange(len(self.weights_))
        generator = self._generator() if self.shuffle else None
        for _ in range(self.sweeps):
            yield generator.permutation(units) if generator else units


def _cuts(values: Floats, off: float) -> Floats:
    """For each column, the value that parts off from on: for measurements, near their mean."""
    low, high = values.min(axis=0), values.max(axis=0)
    mean = np.clip(values.mean(axis=0), low, high)
    below = np.where(values <= mean, values, low).max(axis=0)
    above = np.where(values > mean, values, high).min(axis=0)
    cuts = np.where(above > below, (below + above) / 2, below + 0.5)
    is_bit, is_sign = np.isin(low, (0, 1)), np.isin(low, (-1, 1))
    cuts[is_bit & np.isin(high, (0, 1))] = 0.5
    cuts[is_sign & np.isin(high, (-1, 1)) & ((low < 0) | (off < 0 and (low != 0).all()))] = 0
    return np.asarray(cuts)

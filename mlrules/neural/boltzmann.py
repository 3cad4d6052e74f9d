"""`Boltzmann`: stochastic units that learn the distribution of the rows."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats, Indices
from mlrules.fitting.settings import COUNT, FLAG, NONE, POSITIVE, SEED, Allowed, either, one_of
from mlrules.language.errors import InputError, LimitError
from mlrules.neural import energy
from mlrules.neural.contrast import Annealing, Persistent
from mlrules.neural.machines import Full, Restricted
from mlrules.neural.nearest import nearest
from mlrules.neural.organizing import OrganizingNetwork, class_means

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from mlrules.render.figures import Destination

MAX_ENUMERATED = 20
_UPDATES, _LEAST_EPOCHS, _WATCHED_ROWS, _CHAINS = 2000, 10, 100, 32
_SCHEDULE = Allowed(
    "a list of temperatures above 0",
    lambda value: (
        (isinstance(value, list | tuple) or np.ndim(value) == 1)
        and len(value) > 0
        and all(map(POSITIVE.holds, value))
    ),
)


class Boltzmann(OrganizingNetwork):
    """Units are 0 or 1, and a state of energy E has a probability in proportion to exp(−E / T).

    A `restricted` machine joins only visible units to hidden ones. Annealing makes `sweeps`
    sweeps at each temperature of `schedule`. Without `epochs` there are 10, or enough for 2,000
    batches. `weights` and `thresholds` are where learning starts.
    """

    weights_: Floats
    thresholds_: Floats
    loss_curve_: Floats
    class_means_: Floats

    scaling: ClassVar[str] = "unit"
    _ALLOWED: ClassVar[Mapping[str, Allowed]] = {
        "hidden": either(COUNT, one_of(0), NONE),
        "restricted": FLAG,
        "epochs": either(COUNT, NONE),
        "learning_rate": POSITIVE,
        "batch_size": COUNT,
        "schedule": _SCHEDULE,
        "sweeps": COUNT,
        "random_state": SEED,
    }

    def __init__(
        self,
        hidden: int | None = None,
        *,
        restricted: bool = True,
        epochs: int | None = None,
        learning_rate: float = 0.1,
        batch_size: int = 32,
        schedule: Sequence[float] = (2.0, 1.4, 1.0, 1.0),
        sweeps: int = 2,
        weights: Any = None,
        thresholds: Any = None,
        random_state: int | None = 0,
    ) -> None:
        self.hidden = hidden
        self.restricted = restricted
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.schedule = schedule
        self.sweeps = sweeps
        self.weights = weights
        self.thresholds = thresholds
        self.random_state = random_state

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Without `X`, take the given `weights` as they are."""
        return super().fit(X, y)

    def _fit(self, X: Any, y: Any) -> None:
        given = self._given()
        if X is None and given is None:
            raise InputError("there is nothing to learn from", "give rows to fit, or set weights")
        data = X
        if X is None and given is not None:
            is_known = not self.restricted and isinstance(self.hidden, int | np.integer)
            visible = len(given) - ((self.hidden or 0) if is_known else 0)
            data, y = np.zeros((1, max(visible, 1))), None
        rows, indices = self._start(data, y)
        generator = self._generator()
        self._first_weights(rows, given, generator)
        if X is not None:
            with np.errstate(over="ignore", invalid="ignore"):
                self._train(rows.astype(np.float32) if self.restricted else rows, generator)
        if indices is not None:
            self.class_means_ = class_means(self._features(rows), indices)

    def _given(self) -> Floats | None:
        if self.weights is None:
            return None
        if not self.restricted:
            return energy.given_weights(self.weights)
        weights = energy.numbers(self.weights, "weights").copy()
        if weights.ndim != 2 or not weights.size:
            raise InputError("weights must have a row for each visible unit, a column for a hidden")
        is_symmetric = np.array_equal(weights, weights.T) and not weights.diagonal().any()
        if is_symmetric and self.hidden is None:
            hint = f"set restricted=False, or hidden={len(weights)} if it is restricted"
            raise InputError("these look like the weights of a full machine", hint)
        return weights

    def _first_weights(
        self, rows: NDArray[Any], given: Floats | None, generator: np.random.Generator
    ) -> None:
        """Unless told otherwise, each visible unit starts as often on as its column is."""
        visible, hidden = rows.shape[1], self.hidden
        if hidden is None and given is None:
            hidden = 64 if self.restricted else 8
        elif hidden is None and given is not None:
            hidden = given.shape[1] if self.restricted else max(len(given) - visible, 0)
        units = visible + (hidden or 0)
        shape = (visible, units - visible) if self.restricted else (units, units)
        if self.restricted and hidden == 0:
            raise InputError("a restricted machine needs hidden units", "or set restricted=False")
        if given is not None and given.shape != shape:
            raise InputError(f"weights must have the shape {shape}, not {given.shape}")
        self.thresholds_, self.loss_curve_ = (
            energy.given_thresholds(self.thresholds, units),
            np.ones(0),
        )
        if given is not None:
            self.weights_ = given
            return
        energy.check_size(int(np.sqrt(shape[0] * shape[1])))
        spread = 2 / np.sqrt(units)
        weights = (generator.random(shape) * 2 - 1) * spread
        self.weights_ = weights if self.restricted else np.triu(weights, 1) + np.triu(weights, 1).T
        if self.thresholds is None:
            shares = np.clip(rows.mean(axis=0), 0.01, 0.99)
            self.thresholds_[:visible] = np.log((1 - shares) / shares)

    def _train(self, rows: NDArray[Any], generator: np.random.Generator) -> None:
        """The rate falls towards zero over the second half, which stills the noise of sampling."""
        size, machine = self.batch_size, self._machine()
        count = -(-len(rows) // size)
        edges = np.linspace(0, len(rows), count + 1).round().astype(int).tolist()
        epochs = self.epochs or max(_LEAST_EPOCHS, -(-_UPDATES // count))
        chains, updates = min(size, _CHAINS), epochs * count
        trainer = (
            Persistent(machine, chains, min(size, len(rows)), generator)
            if isinstance(machine, Restricted)
            else Annealing(machine, chains, self._temperatures(), generator, updates)
        )
        watched, losses = rows[generator.permutation(len(rows))[:_WATCHED_ROWS]], []
        for epoch in self._epochs(epochs):
            order = generator.permutation(len(rows))
            for batch in range(count):
                left = 1 - ((epoch - 1) * count + batch) / updates
                rate = float(self.learning_rate) * min(1, 2 * left)
                trainer.learn(rows.take(order[edges[batch] : edges[batch + 1]], axis=0), rate)
            machine = trainer.machine
            losses.append(np.square(machine.reconstruct(watched) - watched).mean())
            self._check_finite(epoch, losses[-1], machine.weights, machine.thresholds)
        self.weights_ = machine.weights.astype(float)
        self.thresholds_, self.loss_curve_ = (
            machine.thresholds.astype(float),
            np.array(losses, float),
        )

    def transform(self, X: Any) -> Floats:
        """The chance that each hidden unit is on, given each row."""
        return self._machine().hidden(np.clip(self._inputs(X), 0, 1))

    def reconstruct(self, X: Any) -> Floats:
        """Each row as the other units would have it, in the units of the data."""
        return self.encoding_.restore(self._machine().reconstruct(np.clip(self._inputs(X), 0, 1)))

    def predict(self, X: Any) -> NDArray[Any]:
        """As `reconstruct`; or, with labels, the class whose mean `transform` is nearest."""
        return self.reconstruct(X) if self.classes_ is None else super().predict(X)

    def _features(self, inputs: Floats) -> Floats:
        machine, rows = self._machine(), np.clip(inputs, 0, 1)
        return machine.hidden(rows) if len(self.thresholds_) > machine.visible else rows

    def _choices(self, inputs: Floats) -> Indices:
        return np.asarray(nearest(self._features(inputs), self.class_means_)[0])

    def _quality(self, inputs: Floats) -> float:
        """The mean squared error of reconstruction, negated."""
        rows = np.clip(inputs, 0, 1)
        return -float(np.square(self._machine().reconstruct(rows) - rows).mean())

    def energy(self, states: Any) -> float | Floats:
        """The energy of one state of all units, the visible ones first, or of each row."""
        return energy.of_given(states, self._machine().square(), self.thresholds_)

    def probabilities(self, temperature: float = 1.0) -> Floats:
        """The exact distribution of the visible units: `[1, 0, 1]` indexes that state's share."""
        if not POSITIVE.holds(temperature):
            raise InputError(f"temperature must be above 0, not {temperature!r}")
        machine, units = self._machine(), len(self.thresholds_)
        if units > MAX_ENUMERATED:
            raise LimitError(f"{units} units are too many to enumerate: over {MAX_ENUMERATED}")
        weights, levels = machine.square(), np.zeros(1)
        for unit in reversed(range(units)):
            cost = self.thresholds_[[unit]]
            for other in reversed(range(unit + 1, units)):
                cost = np.concatenate([cost, cost - weights[unit, other]])
            levels = np.concatenate([levels, levels + cost])
        shares = np.exp((levels.min() - levels) / temperature).reshape(2**machine.visible, -1)
        return np.asarray(shares.sum(axis=1) / shares.sum()).reshape((2,) * machine.visible)

    def sample(self, count: int = 1, sweeps: int = 50) -> Floats:
        """Rows in the units of the data, each annealed from a random state through `schedule`."""
        if not (COUNT.holds(count) and COUNT.holds(sweeps)):
            raise InputError("count and sweeps must be positive whole numbers")
        machine, generator = self._machine(), self._generator()
        states = generator.integers(0, 2, (count, len(self.thresholds_))).astype(float)
        machine.anneal(states, self._temperatures(sweeps), generator)
        return self.encoding_.restore(states[:, : machine.visible])

    def plot(self, *, path: "Destination" = None, shape: tuple[int, int] | None = None) -> "Figure":
        """The loss and the weights, as a picture for each hidden unit if rows have a `shape`."""
        from mlrules.render.memories import machine_figure

        is_restricted = isinstance(self._machine(), Restricted)
        return machine_figure(self.loss_curve_, self.weights_, is_restricted, shape, path)

    def _temperatures(self, sweeps: int | None = None) -> list[float]:
        return [float(each) for each in self.schedule for _ in range(sweeps or self.sweeps)]

    def _machine(self) -> Full | Restricted:
        if len(self.weights_) < len(self.thresholds_):
            return Restricted(self.weights_, self.thresholds_)
        return Full(self.weights_, self.thresholds_, len(self.encoding_.fill))

"""`Hebbian`: Hebb's rule, and Oja's and Sanger's, which reach the principal components."""

from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np

from mlrules.fitting.arrays import Floats, Indices
from mlrules.fitting.kernels import Kernel
from mlrules.fitting.settings import (
    COUNT,
    FLAG,
    NONE,
    POSITIVE,
    SCALING,
    SEED,
    Allowed,
    either,
    one_of,
)
from mlrules.language.errors import InputError
from mlrules.neural.encoding import Scaling
from mlrules.neural.nearest import nearest
from mlrules.neural.organizing import OrganizingNetwork, class_means, decay

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from mlrules.render.figures import Destination

# Rates that are chosen from the data, as multiples of 1 / (a row's squared length).
_FIRST_RATE = 0.5
_LAST_RATE = 0.002
_PLAIN_TOTAL = 30.0


class Hebbian(OrganizingNetwork):
    """Linear units, `y = weights · x`. After each row, unit `i` changes by `rate · y[i] · (x − r)`.

    For the `rule` "hebb", `r` is 0, and the weights grow without bound. For "oja" it is the sum of
    `y[j] · weights[j]` over all units, which come to span the principal subspace. For "sanger" the
    sum ends at unit `i`, which comes to be principal component `i`.

    A `learning_rate` is used as it is. Without one, the rate is chosen from the data.
    """

    mean_: Floats
    lengths_: Floats
    variances_: Floats
    class_outputs_: Floats | None

    _ALLOWED: ClassVar[dict[str, Allowed]] = {
        "units": either(COUNT, NONE),
        "rule": one_of("hebb", "oja", "sanger"),
        "learning_rate": either(POSITIVE, NONE),
        "epochs": COUNT,
        "scaling": SCALING,
        "centre": FLAG,
        "shuffle": FLAG,
        "random_state": SEED,
    }

    def __init__(
        self,
        units: int | None = None,
        *,
        rule: Literal["hebb", "oja", "sanger"] = "sanger",
        learning_rate: float | None = None,
        epochs: int = 100,
        weights: Any = None,
        scaling: Scaling = "standard",
        centre: bool = True,
        shuffle: bool = True,
        random_state: int | None = 0,
    ) -> None:
        self.units = units
        self.rule = rule
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.weights = weights
        self.scaling = scaling
        self.centre = centre
        self.shuffle = shuffle
        self.random_state = random_state

    def _fit(self, X: Any, y: Any) -> None:
        inputs, indices = self._start(X, y)
        generator, count = self._generator(), len(inputs)
        weights = self._first_weights(inputs, generator)
        self.mean_ = inputs.mean(axis=0) if self.centre else np.zeros(inputs.shape[1])
        inputs = inputs - self.mean_
        powers, lengths = np.einsum("ij,ij->i", inputs, inputs), []
        learn = _associate.sized(3 * self.epochs * count * weights.size)
        for epoch in self._epochs(self.epochs):
            order = generator.permutation(count) if self.shuffle else np.arange(count)
            rates = self._rates(epoch, powers[order])
            with np.errstate(over="ignore", invalid="ignore"):
                learn(weights, inputs, order, rates, self.rule == "oja", self.rule == "sanger")
                lengths.append(np.linalg.norm(weights, axis=1))
            self._check_finite(epoch, lengths[-1])
        self.weights_, self.lengths_, self.class_outputs_ = weights, np.array(lengths), None
        self.variances_ = (inputs @ self.components_.T).var(axis=0)
        if indices is not None:
            self.class_outputs_ = class_means(inputs @ weights.T, indices)

    @property
    def components_(self) -> Floats:
        """`weights_`, each row at length 1."""
        lengths = self.lengths_[-1, :, np.newaxis]
        return np.asarray(self.weights_ / np.where(lengths > 0, lengths, 1))

    def transform(self, X: Any) -> Floats:
        """The output of each unit."""
        return self._outputs(self._inputs(X))

    def plot(self, X: Any = None, *, path: "Destination" = None) -> "Figure":
        """The largest weights, their length after each epoch, and the outputs for `X` if given."""
        from mlrules.render.organizing import draw_components

        outputs = None if X is None else self.transform(X)
        return draw_components(self.components_, self.encoding_.names, self.lengths_, outputs, path)

    def _outputs(self, inputs: Floats) -> Floats:
        return (inputs - self.mean_) @ self.weights_.T

    def _choices(self, inputs: Floats) -> Indices:
        """The class whose mean output is nearest, or else the unit that answers most strongly."""
        outputs = self._outputs(inputs)
        if self.class_outputs_ is None:
            return np.asarray(np.abs(outputs).argmax(axis=1))
        return np.asarray(nearest(outputs, self.class_outputs_)[0])

    def _quality(self, inputs: Floats) -> float:
        """The share of the variance that lies in the span of the weights."""
        centred = inputs - self.mean_
        _, sizes, axes = np.linalg.svd(self.components_, full_matrices=False)
        kept, total = np.square(centred @ axes[sizes > 1e-6].T).sum(), np.square(centred).sum()
        return float(kept / total) if total else 1.0

    def _first_weights(self, inputs: Floats, generator: np.random.Generator) -> Floats:
        if self.weights is not None:
            return self._given_weights(self.units, inputs)
        size = inputs.shape[1]
        if (units := self.units or min(2, size)) > size:
            raise InputError(f"units must be at most the number of inputs, {size}, not {units}")
        return np.ascontiguousarray(np.linalg.qr(generator.normal(size=(size, units)))[0].T)

    def _rates(self, epoch: int, powers: Floats) -> Floats:
        """One for each row of an epoch, given the rows' squared lengths."""
        count, usual = len(powers), powers.mean() or 1.0
        if self.learning_rate is not None:
            return np.full(count, float(self.learning_rate))
        if self.rule == "hebb":
            return np.full(count, _PLAIN_TOTAL / (usual * count * self.epochs))
        rates = decay(_FIRST_RATE, _LAST_RATE, epoch, self.epochs, count)
        return np.asarray(rates / np.maximum(usual, powers * rates / _FIRST_RATE))  # for outliers


@Kernel
def _associate(
    weights: Floats, inputs: Floats, order: Indices, rates: Floats, is_oja: bool, is_sanger: bool
) -> None:
    units, size = weights.shape
    outputs, rest = np.empty(units), np.empty(size)
    for step in range(len(order)):
        row = inputs[order[step]]
        for k in range(size):
            rest[k] = row[k]
        for i in range(units):
            output = 0.0
            for k in range(size):
                output += weights[i, k] * row[k]
            outputs[i] = output
            if is_oja:
                for k in range(size):
                    rest[k] -= output * weights[i, k]
        for i in range(units):
            explained, gain = outputs[i] if is_sanger else 0.0, rates[step] * outputs[i]
            for k in range(size):
                rest[k] -= explained * weights[i, k]
                weights[i, k] += gain * rest[k]

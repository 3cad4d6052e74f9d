"""The layers of a feed-forward network: their outputs, their loss and its gradient, in NumPy."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mlrules.language.errors import LimitError

Array = NDArray[Any]

MAX_WEIGHTS = 200_000_000
_ROWS_AT_ONCE = 4096


class Squash(NamedTuple):
    """The logistic function of `gain · net`, stretched to run from `low` to 1."""

    low: int
    gain: int

    def __call__(self, net: Array) -> None:
        net *= self.gain / 2
        np.tanh(net, out=net)  # unlike exp, it cannot overflow
        if self.low == 0:
            net += 1
            net *= 0.5

    def slope(self, output: Array) -> Array:
        return np.asarray((output - self.low) * (1 - output) * (self.gain / (1 - self.low)))


def _softmax(net: Array) -> None:
    net -= net.max(axis=1, keepdims=True)
    np.exp(net, out=net)
    net /= net.sum(axis=1, keepdims=True)


SQUASHES = {"sigmoid": Squash(0, 1), "bipolar": Squash(-1, 1), "tanh": Squash(-1, 2)}
ACTIVATIONS: dict[str, Callable[[Array], object]] = {  # each works in place
    **{name: squash.__call__ for name, squash in SQUASHES.items()},
    "relu": lambda net: np.maximum(net, 0, out=net),
    "linear": lambda net: None,
    "softmax": _softmax,
}


def through(activation: str, error: Array, output: Array) -> None:
    """Turn the gradient at some units' outputs into that at their net inputs, in place."""
    if activation in SQUASHES:
        error *= SQUASHES[activation].slope(output)
    elif activation == "relu":
        error *= output > 0
    elif activation == "softmax":
        error -= (error * output).sum(axis=1, keepdims=True)
        error *= output


class Design(NamedTuple):
    """`sizes` counts the inputs, and then the units of each layer. With `shortcuts`, a layer reads
    the inputs and all the layers below it, in that order.
    """

    sizes: tuple[int, ...]
    activation: str
    output: str
    loss: str
    shortcuts: bool = False

    @property
    def shapes(self) -> list[tuple[int, int]]:
        """For each layer, how many signals it reads, and its units."""
        read = accumulate(self.sizes) if self.shortcuts else self.sizes
        return [*zip(read, self.sizes[1:], strict=False)]

    @property
    def links(self) -> int:
        return sum(below * above for below, above in self.shapes)


class Layers:
    """`weights` and `biases` are views of one `vector`, which has all the weights first."""

    def __init__(self, design: Design, dtype: DTypeLike = np.float64) -> None:
        self.design, self.links = design, design.links
        if self.links > MAX_WEIGHTS:
            raise LimitError(f"layers of {design.sizes} have over {MAX_WEIGHTS:,} weights")
        self.vector = np.zeros(self.links + sum(design.sizes[1:]), dtype)
        self.gradient = np.zeros(len(self.vector), dtype)
        self.weights, self.biases = self.split(self.vector)
        self._weight_gradients, self._bias_gradients = self.split(self.gradient)

    @classmethod
    def of(cls, matrices: Sequence[Array], activation: str, output: str) -> Self:
        """To predict with, from what `matrices()` gave."""
        sizes = (len(matrices[0]) - 1, *(matrix.shape[1] for matrix in matrices))
        layers = cls(Design(sizes, activation, output, "squared"))
        layers.assign(matrices)
        return layers

    def split(self, vector: Array) -> tuple[list[Array], list[Array]]:
        sizes, shapes = self.design.sizes, self.design.shapes
        parts = np.split(vector, np.cumsum([*(a * b for a, b in shapes), *sizes[1:-1]]))
        return [parts[index].reshape(s) for index, s in enumerate(shapes)], parts[len(shapes) :]

    def matrices(self) -> list[Array]:
        """For each layer, a column for each unit: its weights, and last its bias."""
        return [np.vstack(pair) for pair in zip(self.weights, self.biases, strict=True)]

    def assign(self, matrices: Sequence[Array]) -> None:
        for weights, biases, given in zip(self.weights, self.biases, matrices, strict=True):
            weights[:], biases[:] = given[:-1], given[-1]

    def random_vector(self, generator: np.random.Generator) -> Array:
        """Glorot's uniform weights, wider for the flatter activations."""
        vector = np.empty_like(self.vector)
        squash = SQUASHES.get(self.design.activation)
        width = 2 / squash.gain if squash else 1
        for weights, biases in zip(*self.split(vector), strict=True):
            bound = width * (6 / sum(weights.shape)) ** 0.5
            weights[:] = generator.uniform(-bound, bound, weights.shape)
            biases[:] = generator.uniform(-bound, bound, biases.shape)
        return vector

    def forward(self, inputs: Array) -> list[Array]:
        """What each layer reads, and then the last layer's bare weighted sums."""
        signals = [inputs]
        for weights, biases in zip(self.weights[:-1], self.biases, strict=False):
            self._activate(sums := signals[-1].dot(weights), biases)
            signals.append(np.hstack([signals[-1], sums]) if self.design.shortcuts else sums)
        signals.append(signals[-1].dot(self.weights[-1]))
        return signals

    def outputs(self, inputs: Array) -> Array:
        net: Array = np.concatenate([self.forward(inputs[part])[-1] for part in _parts(inputs)])
        net += self.biases[-1]
        ACTIVATIONS[self.design.output](net)
        return net

    def loss(self, inputs: Array, targets: Array) -> float:
        """The mean over the rows."""
        losses = (self._judge(self.forward(inputs[p])[-1], targets[p]) for p in _parts(inputs))
        return sum(losses) / len(inputs)

    def backward(self, inputs: Array, targets: Array) -> float:
        """The loss, summed over the rows. Its gradient is left in `gradient`."""
        *signals, error = self.forward(inputs)
        loss = self._judge(error, targets)
        bypassing: Array | float = 0.0
        for layer in range(len(signals) - 1, 0, -1):
            signals[layer].T.dot(error, self._weight_gradients[layer])
            error, output = error.dot(self.weights[layer].T), signals[layer]
            if self.design.shortcuts:
                error += bypassing
                below = signals[layer - 1].shape[1]
                bypassing, error, output = error[:, :below], error[:, below:], output[:, below:]
            self._pass_back(error, output, self._bias_gradients[layer - 1])
        inputs.T.dot(error, self._weight_gradients[0])
        return loss

    def _activate(self, sums: Array, biases: Array) -> None:
        sums += biases
        ACTIVATIONS[self.design.activation](sums)

    def _pass_back(self, error: Array, output: Array, bias_gradient: Array) -> None:
        through(self.design.activation, error, output)
        error.sum(axis=0, out=bias_gradient)

    def _judge(self, sums: Array, targets: Array) -> float:
        """The loss of the last layer, whose `sums` are replaced by their gradient."""
        sums += self.biases[-1]
        loss = LOSSES[self.design.loss](self.design.output, sums, targets)
        sums.sum(axis=0, out=self._bias_gradients[-1])
        return loss


def _parts(rows: Array) -> list[slice]:
    return [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(rows), _ROWS_AT_ONCE)]


def _squared(output: str, net: Array, targets: Array) -> float:
    ACTIVATIONS[output](net)
    error = net - targets
    loss = float(np.vdot(error, error)) / 2
    through(output, error, net)
    net[:] = error
    return loss


def _cross_entropy(output: str, net: Array, targets: Array) -> float:
    """It is worked out from the net inputs, so a saturated unit gives no logarithm of 0."""
    if output == "softmax":
        net -= net.max(axis=1, keepdims=True)
        loss = -float(np.vdot(net, targets))
        totals = np.exp(net, out=net).sum(axis=1, keepdims=True)
        net /= totals
        net -= targets
        return float(loss + np.log(totals).sum())
    low, gain = squash = SQUASHES[output]
    loss = (np.logaddexp(0, gain * net) - gain * net * (targets - low) / (1 - low)).sum()
    squash(net)
    net -= targets
    net *= gain / (1 - low)
    return float(loss)


LOSSES = {"squared": _squared, "cross_entropy": _cross_entropy}

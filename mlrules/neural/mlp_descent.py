"""One descent of the loss: its epochs, its gain, and when it stops."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

import numpy as np

from mlrules.neural.mlp_layers import Array, Layers
from mlrules.neural.mlp_optimizers import Optimizer

_FASTER, _SLOWER, _TOLERATED_RISE = 1.05, 0.7, 1.04
_EXPLOSION = 1e8
_PROGRESS = 0.999


class Rows(NamedTuple):
    inputs: Array
    targets: Array

    def take(self, indices: Array) -> "Rows":
        return Rows(self.inputs.take(indices, 0), self.targets.take(indices, 0))


@dataclass
class Outcome:
    """`loss` is that of `vector` on the held-out rows or, without any, on the training rows."""

    vector: Array
    loss: float = inf
    stopped: str = "epochs"
    curve: list[float] = field(default_factory=list)
    validation_curve: list[float] = field(default_factory=list)


@dataclass
class Descent:
    """Call it with the weights to start from. The last loss is exact only if it `is_compared`."""

    optimizer: Optimizer
    training: Rows
    held_out: Rows | None
    generator: np.random.Generator
    batch_size: int
    shuffle: bool
    adaptive: bool
    target_loss: float | None
    patience: int | None
    epochs: Callable[[], Iterator[int]]
    check_finite: Callable[[int, object], None]
    is_compared: bool = False

    @property
    def layers(self) -> Layers:
        return self.optimizer.layers

    def __call__(self, start: Array) -> Outcome:
        rate = self.optimizer.rate
        self.layers.vector[:] = start
        self.optimizer.restart()
        with np.errstate(all="ignore"):
            outcome = self._descend()
            if not self.held_out:
                outcome.vector = self.layers.vector.copy()
                outcome.loss = self._loss() if self.is_compared else outcome.curve[-1]
        self.check_finite(len(outcome.curve), np.append(outcome.vector, outcome.loss))
        self.optimizer.rate = rate
        return outcome

    def _descend(self) -> Outcome:
        outcome, waited = Outcome(self.layers.vector.copy()), 0
        limit = _EXPLOSION * (1 + self.layers.loss(*(part[:64] for part in self.training)))
        loss = self._loss() if self.adaptive else inf
        for epoch in self.epochs():
            loss = self._adaptive_epoch(loss) if self.adaptive else self._epoch()
            if not loss < limit:
                self.check_finite(epoch, inf)
            outcome.curve.append(loss)
            # An epoch's loss is gathered while the weights move, so it is measured again.
            target = self.target_loss
            is_reached = target is not None and loss <= target and self._loss() <= target
            if self.held_out:
                outcome.validation_curve.append(held := self.layers.loss(*self.held_out))
                waited = 0 if held < _PROGRESS * outcome.loss else waited + 1
                if held < outcome.loss or is_reached:
                    outcome.vector, outcome.loss = self.layers.vector.copy(), held
            if is_reached or waited == self.patience:
                outcome.stopped = "target_loss" if is_reached else "validation"
                break
        return outcome

    def _loss(self) -> float:
        return self.layers.loss(*self.training)

    def _epoch(self) -> float:
        """Show every row once. Gives their mean loss, each as it was when shown."""
        total, backward, step = 0.0, self.layers.backward, self.optimizer.step
        for inputs, targets in self._batches():
            total += backward(inputs, targets)
            step(len(inputs))
        return total / len(self.training.inputs)

    def _batches(self) -> Iterator[tuple[Array, Array]]:
        (inputs, targets), size = self.training, self.batch_size
        starts = range(0, len(inputs), size)
        if not self.shuffle or len(starts) == 1:
            return ((inputs[at : at + size], targets[at : at + size]) for at in starts)
        order = self.generator.permutation(len(inputs))
        targets = targets.take(order, 0)
        return ((inputs.take(order[at : at + size], 0), targets[at : at + size]) for at in starts)

    def _adaptive_epoch(self, before: float) -> float:
        """The gain grows while the loss falls. An epoch that raises it much is taken back."""
        vector = self.layers.vector.copy()
        self._epoch()
        if (after := self._loss()) <= _TOLERATED_RISE * before:
            self.optimizer.rate *= _FASTER if after < before else 1
            return after
        self.layers.vector[:] = vector
        self.optimizer.rate *= _SLOWER
        self.optimizer.restart()
        return before

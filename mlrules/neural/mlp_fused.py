"""The element-wise steps of back-propagation as compiled loops. BLAS keeps the matrix products."""

from math import inf

import numpy as np
from numpy.typing import DTypeLike

from mlrules.fitting.kernels import Kernel
from mlrules.neural.mlp_layers import SQUASHES, Array, Design, Layers


class FusedLayers(Layers):
    """Gives what `Layers` gives, in fewer passes. NumPy's tanh is faster than a loop, and stays."""

    def __init__(self, design: Design, dtype: DTypeLike = np.float64) -> None:
        super().__init__(design, dtype)
        self._is_relu = design.activation == "relu"
        self._is_softmax = (design.output, design.loss) == ("softmax", "cross_entropy")
        self._squash = SQUASHES.get(design.activation)
        self._rectify, self._rectify_back = _rectify.sized(inf), _rectify_back.sized(inf)
        self._squash_back, self._softmax_error = _squash_back.sized(inf), _softmax_error.sized(inf)

    def _activate(self, sums: Array, biases: Array) -> None:
        if self._is_relu:
            self._rectify(sums, biases)
        else:
            super()._activate(sums, biases)

    def _pass_back(self, error: Array, output: Array, bias_gradient: Array) -> None:
        if self._is_relu:
            self._rectify_back(error, output, bias_gradient)
        elif self._squash:
            self._squash_back(error, output, bias_gradient, *self._squash)
        else:
            super()._pass_back(error, output, bias_gradient)

    def _judge(self, sums: Array, targets: Array) -> float:
        if self._is_softmax:
            return self._softmax_error(sums, self.biases[-1], targets, self._bias_gradients[-1])
        return super()._judge(sums, targets)


@Kernel
def _rectify(sums: Array, biases: Array) -> None:
    zero = sums.dtype.type(0)
    for row in range(sums.shape[0]):
        for unit in range(sums.shape[1]):
            net = sums[row, unit] + biases[unit]
            sums[row, unit] = zero if net < zero else net


@Kernel
def _rectify_back(error: Array, output: Array, bias_gradient: Array) -> None:
    zero = error.dtype.type(0)
    bias_gradient[:] = zero
    for row in range(error.shape[0]):
        for unit in range(error.shape[1]):
            local = error[row, unit]
            local = local if output[row, unit] > zero else zero
            error[row, unit] = local
            bias_gradient[unit] += local


@Kernel
def _squash_back(error: Array, output: Array, bias_gradient: Array, low: int, gain: int) -> None:
    real = error.dtype.type
    bottom, top, factor = real(low), real(1), real(gain / (1 - low))
    bias_gradient[:] = 0
    for row in range(error.shape[0]):
        for unit in range(error.shape[1]):
            value = output[row, unit]
            local = error[row, unit] * (value - bottom) * (top - value) * factor
            error[row, unit] = local
            bias_gradient[unit] += local


@Kernel
def _softmax_error(sums: Array, biases: Array, targets: Array, bias_gradient: Array) -> float:
    real = sums.dtype.type
    loss, floor = 0.0, real(-40)  # smaller shares would lead to subnormal numbers, which are slow
    bias_gradient[:] = 0
    for row in range(sums.shape[0]):
        top, total, wanted = real(-np.inf), real(0), real(0)
        for unit in range(sums.shape[1]):
            sums[row, unit] += biases[unit]
            top = max(top, sums[row, unit])
        for unit in range(sums.shape[1]):
            net = sums[row, unit] - top
            wanted += net * targets[row, unit]
            sums[row, unit] = np.exp(max(net, floor))
            total += sums[row, unit]
        loss += np.log(total) - wanted
        for unit in range(sums.shape[1]):
            sums[row, unit] = sums[row, unit] / total - targets[row, unit]
            bias_gradient[unit] += sums[row, unit]
    return loss

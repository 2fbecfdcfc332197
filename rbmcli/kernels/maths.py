"""Exponentials and sums in forms that vectorise. Numba's own exp is a scalar library call."""

import math

import numpy as np
from numpy import float32 as f32
from numpy import int32 as i32

from rbmcli.core.arrays import Floats
from rbmcli.kernels.jit import inlined, reduction
from rbmcli.kernels.simd import PANEL

_LOG2_E = 1 / math.log(2)
_TAYLOR = tuple(1 / math.factorial(n) for n in range(11, -1, -1))


@inlined
def exp32(x: np.float32) -> np.float32:
    """exp(x), saturating at 2^±100. The polynomial is a fit to 2^f on ±1/2, good to 2e-7."""
    t = min(max(x * f32(_LOG2_E), f32(-100)), f32(100))
    whole = np.rint(t)
    f = t - whole
    p = (f32(0.0013218672) * f + f32(0.0096716983)) * f + f32(0.05550893)
    p = ((p * f + f32(0.24022238)) * f + f32(0.69314688)) * f + f32(1)
    return f32(p * i32((i32(whole) + 127) << 23).view(f32))


@inlined
def sigmoid32(x: np.float32) -> np.float32:
    return f32(1) / (f32(1) + exp32(-x))


@inlined
def exp_negative64(x: float) -> float:
    """exp(−x) for x ≥ 0, to an absolute error of 1e-14."""
    x = min(x, 100.0)
    # Adding 1.5 × 2^52 rounds to a whole number and leaves it in the low bits.
    shifted = np.float64(1.5 * 2.0**52 - x * _LOG2_E)
    rest = -x - (shifted - 1.5 * 2.0**52) * math.log(2)
    p = 0.0
    for coefficient in _TAYLOR:
        p = p * rest + coefficient
    return float(p * np.int64((shifted.view(np.int64) + 1023) << 52).view(np.float64))


@reduction
def dot(first: Floats, second: Floats) -> np.float32:
    total = f32(0)
    for i in range(first.size):
        total += first[i] * second[i]
    return total


@reduction
def sum_positive(values: Floats) -> np.float32:
    total = f32(0)
    for i in range(values.size):
        total += max(values[i], f32(0))
    return total


@reduction
def softplus_excess(values: Floats, scale: np.float32) -> float:
    """Σ softplus(x) − max(x, 0) over x = scale × values, for whole panels.

    That is Σ log(1 + exp(−|x|)). A panel's 64 factors fit a float32, so it needs one logarithm.
    """
    total = 0.0
    for start in range(0, values.size, PANEL):
        panel = values[start : start + PANEL]
        product = f32(1)
        for i in range(panel.size):
            product *= f32(1) + exp32(-abs(scale * panel[i]))
        total += math.log(np.float64(product))
    return total


@reduction
def sum_softplus64(values: Floats) -> float:
    total = 0.0
    for start in range(0, values.size, 1000):  # 1,000 factors of at most 2 fit a float64.
        part = values[start : start + 1000]
        product = 1.0
        for i in range(part.size):
            total += max(part[i], 0.0)
            product *= 1.0 + exp_negative64(abs(part[i]))
        total += math.log(product)
    return total

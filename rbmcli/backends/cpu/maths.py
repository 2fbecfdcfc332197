"""Functions and sums in forms that vectorise. Numba's own are scalar library calls."""

import math
from typing import Any

import numpy as np

from rbmcli.backends.cpu import simd
from rbmcli.backends.cpu.jit import helper, inlined, reduction
from rbmcli.core.arrays import Floats

_LOG2_E = 1 / math.log(2)
_TAYLOR = tuple(1 / math.factorial(n) for n in range(11, -1, -1))


@inlined
def larger(left: Any, right: Any) -> Any:
    return simd.if_below(right, left, left, right)


@inlined
def exp(x: Any) -> Any:
    """Of a panel, saturating at 2^±100. The polynomial is a fit to 2^f on ±1/2, good to 2e-7."""
    t = larger(x * _LOG2_E, -100)
    t = simd.if_below(t, 100, t, 100)
    whole = simd.rounded(t)
    f = t - whole
    p = (0.0013218672 * f + 0.0096716983) * f + 0.05550893
    return simd.times_power_of_two(((p * f + 0.24022238) * f + 0.69314688) * f + 1, whole)


@inlined
def log(x: Any) -> Any:
    """Of a panel of positive normal numbers, by the series for 2 artanh(s)."""
    whole = simd.rounded(simd.rough_log2(x))
    near_one = simd.times_power_of_two(x, -1 * whole)
    s = (near_one - 1) / (near_one + 1)
    q = s * s
    return math.log(2) * whole + s * (2 + q * (2 / 3 + q * (2 / 5 + q * (2 / 7 + q * (2 / 9)))))


@inlined
def sine(x: Any) -> Any:
    """Of a panel within ±π/2, by Taylor's series."""
    q = x * x
    tail = 1 / 120 - q * (1 / 5040 - q * (1 / 362_880 - q * (1 / 39_916_800)))
    return x * (1 - q * (1 / 6 - q * tail))


@inlined
def sigmoid(x: Any) -> Any:
    return 1 / (1 + exp(-1 * x))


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


@inlined
def tempered(own: Floats, base: Floats, beta: np.float32, offset: int) -> Any:
    """A panel of parameters, beta of the way from the base's to the model's own."""
    return beta * simd.load(own, offset) + (1 - beta) * simd.load(base, offset)


@helper
def softplus_excess(values: Floats, base: Floats, beta: np.float32) -> float:
    """Σ softplus(x) − max(x, 0) over the tempered values x, for whole panels.

    That is Σ log(1 + exp(−|x|)), which is the logarithm of a product of factors of at most 2.
    """
    logs, running = 0.0, 1.0
    for offset in range(0, values.size, simd.PANEL):
        running *= simd.product(1 + exp(-1 * simd.absolute(tempered(values, base, beta, offset))))
        if running > 1e280:
            logs, running = logs + math.log(running), 1.0
    return logs + math.log(running)


@reduction
def sum_softplus64(values: Floats) -> float:
    total = 0.0
    for start in range(0, values.size, 1000):  # 1,000 factors of at most 2 fit a float64.
        part = values[start : start + 1000]
        factors = 1.0
        for i in range(part.size):
            total += max(part[i], 0.0)
            factors *= 1.0 + exp_negative64(abs(part[i]))
        total += math.log(factors)
    return total

"""From a panel of the gradient to a step: SGD with momentum, or Adam."""

from typing import Any, NamedTuple

from rbmcli.backends.cpu.jit import inlined
from rbmcli.backends.cpu.simd import absolute, if_below, load, sqrt, store
from rbmcli.backends.step_rule import ADAM_EPSILON, ADAM_MEMORY, StepRule
from rbmcli.core.arrays import Floats


class Moments(NamedTuple):
    """Running means of the gradient and of its square, laid out as the parameters are."""

    first: Floats
    second: Floats


@inlined
def step_for(slope: Any, rule: StepRule, moments: Moments, at: int) -> Any:
    direction = slope
    if rule.momentum > 0:
        direction = flushed(rule.momentum * load(moments.first, at) + (1 - rule.momentum) * slope)
        store(moments.first, at, direction)
    if rule.adam:
        square = ADAM_MEMORY * load(moments.second, at) + (1 - ADAM_MEMORY) * slope * slope
        store(moments.second, at, flushed(square))
        direction = direction / (sqrt(square) + ADAM_EPSILON)
    return rule.rate * direction


@inlined
def penalty(weights: Any, rule: StepRule) -> Any:
    if rule.l1 == 0:
        return rule.l2 * weights
    return rule.l2 * weights + if_below(0, weights, rule.l1, if_below(weights, 0, -rule.l1, 0))


@inlined
def flushed(values: Any) -> Any:
    """What decays toward zero would pass through subnormal numbers, which are very slow."""
    return if_below(absolute(values), 1e-17, 0, values)

"""From a panel of the gradient to a step: SGD with momentum, or Adam."""

from typing import Any, NamedTuple

from rbmcli.backends.cpu.jit import inlined
from rbmcli.backends.cpu.simd import absolute, if_below, load, sqrt, store
from rbmcli.core.arrays import Floats

ADAM_MEMORY = 0.999
# Gradients far below this, as of units that are almost never on, take steps in proportion.
_ADAM_EPSILON = 1e-4


class Rule(NamedTuple):
    """`rate` includes Adam's correction for the young averages."""

    rate: float
    momentum: float
    adam: bool
    l1: float
    l2: float
    sparsity: float = 0.0
    sparsity_cost: float = 0.0


class Moments(NamedTuple):
    """Running means of the gradient and of its square, laid out as the parameters are."""

    first: Floats
    second: Floats


@inlined
def step_for(slope: Any, rule: Rule, moments: Moments, at: int) -> Any:
    direction = slope
    if rule.momentum > 0:
        direction = flushed(rule.momentum * load(moments.first, at) + (1 - rule.momentum) * slope)
        store(moments.first, at, direction)
    if rule.adam:
        square = ADAM_MEMORY * load(moments.second, at) + (1 - ADAM_MEMORY) * slope * slope
        store(moments.second, at, flushed(square))
        direction = direction / (sqrt(square) + _ADAM_EPSILON)
    return rule.rate * direction


@inlined
def penalty(weights: Any, rule: Rule) -> Any:
    if rule.l1 == 0:
        return rule.l2 * weights
    return rule.l2 * weights + if_below(0, weights, rule.l1, if_below(weights, 0, -rule.l1, 0))


@inlined
def flushed(values: Any) -> Any:
    """What decays toward zero would pass through subnormal numbers, which are very slow."""
    return if_below(absolute(values), 1e-17, 0, values)

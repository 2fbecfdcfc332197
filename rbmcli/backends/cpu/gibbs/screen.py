"""A 16-bit copy of the weights, from which binary visible units can be drawn exactly.

Rounded weights are half the bytes, and their sums never drift. Each unit has a bound on how far
its rounded field can be from the true one, and nearly every draw comes out the same anywhere
within that bound. For the rest, the true field is summed from the float32 weights, and decides.
"""

from typing import NamedTuple

import numpy as np

from rbmcli.backends.cpu.gibbs.packed import BINARY, Packed
from rbmcli.backends.cpu.jit import helper, inlined, kernel
from rbmcli.backends.cpu.layout import aligned_zeros
from rbmcli.backends.cpu.maths import exp, larger
from rbmcli.backends.cpu.simd import PANEL, absolute, claim, load, rounded, splat, store
from rbmcli.core.arrays import Array, Floats

# Outside these, second looks cost more than is saved. Bounds grow as the hidden units squared.
FEWEST_HIDDEN, MOST_HIDDEN = 2 * PANEL, 32 * PANEL
WIDEST_MEAN_MARGIN = 0.12
# Covers the float32 rounding of a field, relative to the sum of its terms' sizes.
_SLACK = 1e-5


class Screen(NamedTuple):
    """A visible unit's field is near offset + step × sum, where its sum is start + h @ weights.

    The true odds of the unit are within a factor of 1 + margin of those from that field.
    `sums` has a row for each chain. It is int16, as `start` is, and `weights` modulo 2^16.
    """

    weights: Array
    start: Array
    offset: Floats
    step: Floats
    margin: Floats
    sums: Array

    def for_chains(self, count: int) -> "Screen":
        return self._replace(sums=aligned_zeros(count, self.start.size, dtype=np.int16))


def _blank(visible: int, hidden: int) -> Screen:
    weights = aligned_zeros(visible // PANEL, hidden, PANEL, dtype=np.int16)
    sums = np.zeros((1, visible), np.int16)
    return Screen(weights, sums[0].copy(), *aligned_zeros(3, visible), sums)  # type: ignore[call-arg]


NO_SCREEN = _blank(0, 0)


def blank_screen(model: Packed) -> Screen:
    """Room for the model's screen, or `NO_SCREEN` if its shape rules one out."""
    hidden, binary = model.hidden_bias.size, (model.layer.blocks[:, 0] == BINARY).all()
    if binary and FEWEST_HIDDEN <= hidden <= MOST_HIDDEN:
        return _blank(model.visible_bias.size, hidden)
    return NO_SCREEN


def screen_for(model: Packed) -> Screen:
    """Of a model whose weights will not change."""
    screen = blank_screen(model)
    if screen is NO_SCREEN or not _fill(screen, model.to_visible, model.visible_bias):
        return NO_SCREEN
    return screen


@kernel
def _fill(screen: Screen, to_visible: Floats, visible_bias: Floats) -> bool:
    for panel in range(len(to_visible)):
        fill_panel(screen, to_visible, visible_bias, panel)
    return pays(screen)


@helper
def fill_panel(screen: Screen, to_visible: Floats, visible_bias: Floats, panel: int) -> None:
    weights, at, sizes = to_visible[panel], panel * PANEL, splat(0)
    for row in range(0, weights.size, PANEL):
        claim(screen.weights[panel], row)
        sizes = sizes + absolute(load(weights, row))
    # Rounding adds at most half a step to each weight's size, and the sizes must fit 16 bits.
    step = larger(sizes, 1e-20) / (65_000 - len(weights))
    per_step, net, net_error, error_sizes = 1 / step, splat(0), splat(0), splat(0)
    for row in range(0, weights.size, PANEL):
        exact = per_step * load(weights, row)
        whole = rounded(exact)
        store(screen.weights[panel], row, whole)
        net, net_error = net + whole, net_error + (exact - whole)
        error_sizes = error_sizes + absolute(exact - whole)
    # Any subset of some numbers sums to half their sum, give or take half the sum of their sizes.
    start, bias = rounded(-0.5 * net), load(visible_bias, at)
    bound = 0.5 * step * error_sizes + _SLACK * (1 + sizes + absolute(bias))
    store(screen.start, at, start)
    store(screen.offset, at, bias + step * (0.5 * net_error - start))
    store(screen.step, at, step)
    store(screen.margin, at, exp(bound) - 1)


@inlined
def pays(screen: Screen) -> bool:
    margins = 0.0
    for margin in screen.margin:
        margins += margin
    return margins < WIDEST_MEAN_MARGIN * screen.margin.size

"""The rows that a gradient averages over: the data's first, then the model's."""

from typing import NamedTuple

from rbmcli.backends.cpu.gibbs.packed import GROUP, Packed, Scratch, State
from rbmcli.backends.cpu.gibbs.screen import Screen, pays
from rbmcli.backends.cpu.gibbs.screened import redraw_screened
from rbmcli.backends.cpu.gibbs.sweeps import REBUILD_EVERY, redraw, update_hidden_field
from rbmcli.backends.cpu.jit import helper, spliced
from rbmcli.backends.cpu.maths import larger, sigmoid
from rbmcli.backends.cpu.simd import PANEL, claim, if_below, lane_numbers, load, store
from rbmcli.core.arrays import Floats


class Phases(NamedTuple):
    """Each row's visible values, its hidden means in panels, and its share of the gradient.

    The shares of the data's rows sum to 1, and those of the model's rows to −1.
    """

    visible: Floats
    hidden: Floats
    shares: Floats
    data_rows: int
    hidden_units: int


@spliced
def observe(
    model: Packed,
    state: State,
    screen: Screen,
    phases: Phases,
    start: int,
    stop: int,
    step: int,
    sweeps: int,
    fresh: bool,
    scratch: Scratch,
) -> None:
    """Sweep some rows of `state` under changed weights, and find their hidden means.

    Rows that are not `fresh` first draw their hidden units from the fields that the last update
    left, which saves summing them again.
    """
    screened = sweeps > 0 and pays(screen)
    for first in range(start, stop, GROUP):
        last = min(first + GROUP, stop)
        for n in range(-1 if fresh or sweeps == 0 else 0, sweeps):
            rebuild = n <= 0 or (step + n) % REBUILD_EVERY == 0
            if n >= 0 and screened:
                redraw_screened(model, state, screen, first, last, step + n, rebuild, scratch)
            elif n >= 0:
                redraw(model, state, screen, first, last, step + n, rebuild, scratch)
            update_hidden_field(model, state, first, last, rebuild, scratch)
        for row in range(first, last):
            store_hidden_means(state.hidden_field[row], phases, row)


@helper
def store_hidden_means(field: Floats, phases: Phases, row: int) -> None:
    """Padding keeps a zero mean, and so never gains a weight."""
    for panel in range(len(phases.hidden)):
        claim(phases.hidden[panel], (row + 1) * PANEL)
        # A floor far below any effect keeps slow subnormal numbers out of the sums.
        means = sigmoid(larger(load(field, panel * PANEL), -30))
        real = phases.hidden_units - panel * PANEL
        store(phases.hidden[panel], row * PANEL, if_below(lane_numbers(), real, means, 0))

"""A Gibbs sweep in pieces, so that threads can share the weights when there are too few chains."""

from rbmcli.backends.cpu.gibbs.changes import Changes, add_changes, band_for
from rbmcli.backends.cpu.gibbs.halves import redraw_hidden, redraw_visible, relist_visible
from rbmcli.backends.cpu.gibbs.packed import Packed, Scratch, State
from rbmcli.backends.cpu.jit import lean_kernel
from rbmcli.backends.cpu.simd import PANEL
from rbmcli.core.arrays import Floats


@lean_kernel
def redraw_layer(
    model: Packed, state: State, hidden: bool, step: int, rebuild: bool, scratch: Scratch
) -> int:
    """Of all the chains, which must fit one group. It returns the number of changes listed."""
    chains = len(state.keys)
    if hidden:
        redraw_hidden(model, state, 0, chains, step, rebuild, scratch)
    else:
        redraw_visible(model, state, 0, chains, step, scratch)
        relist_visible(model, state, 0, chains if rebuild else 0, scratch)
    words = model.hidden_units.size if hidden else model.visible_units.size
    return int(scratch.changes.edges[chains - 1, words])


@lean_kernel
def propagate_panels(
    changes: Changes, weights: Floats, fields: Floats, start: int, stop: int
) -> None:
    band = band_for(changes, len(fields), weights.shape[1])
    for panel in range(start, stop):
        add_changes(changes, band, weights[panel], fields, panel * PANEL)

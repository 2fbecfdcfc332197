"""The two halves of a Gibbs sweep, for a group of chains. Each lists the changes that it makes."""

from rbmcli.backends.cpu.gibbs.changes import clear, copy, record_changes
from rbmcli.backends.cpu.gibbs.packed import Packed, Scratch, State
from rbmcli.backends.cpu.gibbs.units import draw_bits, draw_visible
from rbmcli.backends.cpu.jit import spliced
from rbmcli.backends.cpu.maths import tempered
from rbmcli.backends.cpu.random import subkey
from rbmcli.backends.cpu.simd import PANEL, store


@spliced
def redraw_hidden(
    model: Packed, state: State, first: int, last: int, step: int, rebuild: bool, scratch: Scratch
) -> None:
    """To `rebuild`, it resets the visible fields, and lists every unit that is on."""
    changes, new = scratch.changes, scratch.row
    for chain in range(first, last):
        key = subkey(state.keys[chain], 2 * step)
        field, beta = state.hidden_field[chain], state.betas[chain]
        base = state.hidden_bases[state.base_numbers[chain]]
        for at in range(0, field.size, PANEL):
            store(new, at, draw_bits(tempered(field, base, beta, at), key, at))
        if rebuild:
            clear(state.hidden[chain])
            copy(model.visible_bias, state.visible_field[chain])
        record_changes(changes, chain - first, new, state.hidden[chain], model.hidden_units)


@spliced
def redraw_visible(
    model: Packed, state: State, first: int, last: int, step: int, scratch: Scratch
) -> None:
    changes, new, spare = scratch.changes, scratch.row, scratch.spare_row
    for chain in range(first, last):
        key = subkey(state.keys[chain], 2 * step + 1)
        draw_visible(model.layer, state, chain, key, new, spare)
        record_changes(changes, chain - first, new, state.visible[chain], state.free[chain])


@spliced
def relist_visible(model: Packed, state: State, first: int, last: int, scratch: Scratch) -> None:
    """Reset the hidden fields, and list every visible unit that is not zero."""
    changes, blank = scratch.changes, scratch.row
    for chain in range(first, last):
        copy(model.hidden_bias, state.hidden_field[chain])
        clear(blank)
        record_changes(changes, chain - first, state.visible[chain], blank, model.visible_units)

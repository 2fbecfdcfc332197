"""The arrays that the RBM kernels work on."""

import os
from functools import lru_cache
from threading import get_ident
from typing import NamedTuple

import numpy as np

from rbmcli.backends.cpu.gibbs.changes import Changes, new_changes
from rbmcli.backends.cpu.layout import (
    aligned_zeros,
    from_panels,
    padded,
    to_panels,
    to_words,
    whole_panels,
)
from rbmcli.backends.cpu.simd import PANEL
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.limits import require_memory
from rbmcli.units.rbm import RBM

# This many chains share each tile of weights while it is in cache.
GROUP = 128
BINARY, SPIN, CATEGORICAL, GAUSSIAN = range(4)
# The types of visible unit that the kernels can draw.
UNIT_CODES = {"binary": BINARY, "spin": SPIN, "categorical": CATEGORICAL, "gaussian": GAUSSIAN}


class Visible(NamedTuple):
    """A row of `blocks` is (type, start, stop, width). Only Gaussian units have a precision."""

    blocks: Integers
    precision: Floats
    base_bias: Floats


class Packed(NamedTuple):
    """An RBM in the kernels' layout. The `_units` words mark real units, as against padding."""

    to_hidden: Floats
    to_visible: Floats
    visible_bias: Floats
    hidden_bias: Floats
    layer: Visible
    visible_units: Array
    hidden_units: Array


class State(NamedTuple):
    """A row for each chain. Visible units outside its `free` words are clamped."""

    visible: Floats
    hidden: Floats
    visible_field: Floats
    hidden_field: Floats
    free: Array
    keys: Array
    betas: Floats


class Scratch(NamedTuple):
    """One thread's working space."""

    changes: Changes
    row: Floats
    spare_row: Floats
    words: Array


def pack(rbm: RBM) -> Packed:
    spans = rbm.visible.spans()
    blocks = np.array(
        [(UNIT_CODES[b.name], at.start, at.stop, b.width) for b, at in spans], np.int64
    )
    base_bias = np.zeros(rbm.units) if rbm.base_bias is None else rbm.base_bias
    return Packed(
        to_hidden=to_panels(rbm.weights, whole_panels(rbm.units)),
        to_visible=to_panels(rbm.weights.T, whole_panels(rbm.hidden_units)),
        visible_bias=padded(rbm.visible.bias),
        hidden_bias=padded(rbm.hidden.bias),
        layer=Visible(blocks, padded(rbm.visible.precisions), padded(base_bias)),
        visible_units=to_words(np.ones(rbm.units)),
        hidden_units=to_words(np.ones(rbm.hidden_units)),
    )


def unpack(model: Packed, original: RBM) -> RBM:
    visible, hidden = original.weights.shape
    return original.with_parameters(
        weights=from_panels(model.to_hidden, visible, hidden),
        visible_bias=model.visible_bias[:visible].copy(),
        hidden_bias=model.hidden_bias[:hidden].copy(),
        precisions=model.layer.precision[:visible],
    )


def new_state(model: Packed, keys: Array) -> State:
    """Chains at beta 1 with every unit off and free. Their fields are not yet computed."""
    count, units = len(keys), model.visible_bias.size + model.hidden_bias.size
    require_memory(8 * count * units, f"{count:,} chains", "Lower --chains, or use fewer units.")
    return State(
        visible=aligned_zeros(count, model.visible_bias.size),
        hidden=aligned_zeros(count, model.hidden_bias.size),
        visible_field=aligned_zeros(count, model.visible_bias.size),
        hidden_field=aligned_zeros(count, model.hidden_bias.size),
        free=np.tile(model.visible_units, (count, 1)),
        keys=keys,
        betas=np.ones(count, np.float32),
    )


def sweep_work(model: Packed) -> float:
    """Roughly the multiply-adds in a sweep of one chain, if a quarter of the units flip."""
    return model.to_hidden.size / 2 + 50 * (model.visible_bias.size + model.hidden_bias.size)


def scratch_for(model: Packed, chains: int) -> Scratch:
    """The calling thread's own. Making one takes as long as a sweep of a small model's chains."""
    width = max(model.visible_bias.size, model.hidden_bias.size)
    return _scratch(get_ident(), width, min(chains, GROUP))


@lru_cache(maxsize=2 * (os.cpu_count() or 1))
def _scratch(_thread: int, width: int, chains: int) -> Scratch:
    row, spare_row = aligned_zeros(2, width + PANEL)
    return Scratch(new_changes(chains, width), row, spare_row, np.empty(width // PANEL, np.uint64))

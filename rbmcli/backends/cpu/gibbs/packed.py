"""The arrays that the RBM kernels work on."""

import os
from functools import lru_cache
from threading import get_ident
from typing import NamedTuple

import numpy as np

from rbmcli.backends.cpu.gibbs.changes import Changes, new_changes
from rbmcli.backends.cpu.layout import (
    aligned_zeros,
)
from rbmcli.backends.cpu.simd import PANEL
from rbmcli.core.arrays import Array, Floats, Integers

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
    """A row for each chain. Visible units outside its `free` words are clamped.

    The last three have a row for each base, which `base_numbers` picks from.
    """

    visible: Floats
    hidden: Floats
    visible_field: Floats
    hidden_field: Floats
    free: Array
    keys: Array
    betas: Floats
    base_numbers: Integers
    visible_bases: Floats
    base_precisions: Floats
    hidden_bases: Floats


class Scratch(NamedTuple):
    """One thread's working space."""

    changes: Changes
    row: Floats
    spare_row: Floats
    words: Array


def scratch_for(model: Packed, chains: int) -> Scratch:
    """The calling thread's own. Making one takes as long as a sweep of a small model's chains."""
    width = max(model.visible_bias.size, model.hidden_bias.size)
    return _scratch(get_ident(), width, min(chains, GROUP))


@lru_cache(maxsize=2 * (os.cpu_count() or 1))
def _scratch(_thread: int, width: int, chains: int) -> Scratch:
    row, spare_row = aligned_zeros(2, width + PANEL)
    return Scratch(new_changes(chains, width), row, spare_row, np.empty(width // PANEL, np.uint64))

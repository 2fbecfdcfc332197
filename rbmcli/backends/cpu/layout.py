"""How arrays are laid out for the kernels: aligned, and padded to whole panels."""

import math

import numpy as np
from numpy.typing import DTypeLike

from rbmcli.backends.cpu.simd import PANEL
from rbmcli.core.arrays import Array, Floats

_CACHE_LINE = 64
_HUGE_PAGE = 2**21


def whole_panels(size: int) -> int:
    return -(-size // PANEL) * PANEL


def aligned_zeros(*shape: int, dtype: DTypeLike = np.float32) -> Array:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    # NumPy asks Linux for huge pages from 4 MB on. They spare the kernels many address misses.
    boundary = _HUGE_PAGE if size >= 0.375 * _HUGE_PAGE else _CACHE_LINE
    store = np.zeros(size + 2 * boundary, np.uint8)
    skip = -store.ctypes.data % boundary
    return store[skip : skip + size].view(dtype).reshape(shape)


def padded(array: Array) -> Floats:
    """A copy with zeros after the end of its last axis."""
    out = aligned_zeros(*array.shape[:-1], whole_panels(array.shape[-1]))
    out[..., : array.shape[-1]] = array
    return out


def to_panels(matrix: Array, rows: int) -> Floats:
    """The matrix as [panel, row, column within the panel], with zero rows up to `rows`."""
    out = aligned_zeros(whole_panels(matrix.shape[1]) // PANEL, rows, PANEL)
    for number, panel in enumerate(out):
        columns = matrix[:, number * PANEL : (number + 1) * PANEL]
        panel[: len(matrix), : columns.shape[1]] = columns
    return out


def from_panels(panels: Floats, rows: int, columns: int) -> Floats:
    return np.hstack([panel[:rows, : columns - n * PANEL] for n, panel in enumerate(panels)])


def to_words(mask: Array) -> Array:
    """A boolean mask with its last axis packed, one 64-bit word to a panel."""
    return np.packbits(padded(mask) != 0, axis=-1, bitorder="little").view("<u8")

"""Rows of ±1 as bits, 64 units a word, so that counting bits compares them."""

import numpy as np

from rbmcli.core.arrays import Array


def pack(spins: Array) -> Array:
    packed = np.zeros((len(spins), -(-spins.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-spins.shape[1] // 8)] = np.packbits(spins > 0, axis=1, bitorder="little")
    return packed.view("<u8")


def pack_by_word(spins: Array) -> Array:
    """As [word, row], so that one state meets many patterns in a vector."""
    return np.ascontiguousarray(pack(spins).T)

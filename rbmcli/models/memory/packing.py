"""Rows of ±1 as bits, 64 units a word, so that counting bits compares them."""

import numpy as np

from rbmcli.core.arrays import Array, Integers


def pack(spins: Array) -> Array:
    packed = np.zeros((len(spins), -(-spins.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-spins.shape[1] // 8)] = np.packbits(spins > 0, axis=1, bitorder="little")
    return packed.view("<u8")


def pack_by_word(spins: Array) -> Array:
    """As [word, row], so that one state meets many patterns in a vector."""
    return np.ascontiguousarray(pack(spins).T)


def agreements(states: Array, patterns: Array) -> Integers:
    """Σ sᵢξᵢ, for each state and pattern."""
    from rbmcli.backends.cpu.recall.overlaps import count_differences

    differences = np.empty((len(states), len(patterns)), np.int64)
    count_differences(pack_by_word(patterns), pack(states), differences)
    return np.asarray(states.shape[1] - 2 * differences)

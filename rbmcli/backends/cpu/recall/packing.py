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


class PackedPatterns:
    """It compares in NumPy, which spares a command that only finds energies the wait for Numba."""

    def __init__(self, patterns: Array) -> None:
        self._words = pack_by_word(patterns)

    def distances(self, states: Array) -> Integers:
        """How many units differ, for each state and pattern."""
        distances = np.zeros((len(states), self._words.shape[1]), np.int32)
        for own, stored in zip(pack(states).T, self._words, strict=True):
            distances += np.bitwise_count(own[:, None] ^ stored)
        return distances

"""Comparing states with stored patterns, both packed 64 units a word."""

import numpy as np

from rbmcli.backends.cpu.jit import helper, kernel
from rbmcli.backends.cpu.recall.packing import pack, pack_by_word
from rbmcli.backends.cpu.simd import count_bits
from rbmcli.core.arrays import Array, Integers


def agreements(states: Array, patterns: Array) -> Integers:
    """Σ sᵢξᵢ, for each state and pattern."""
    differences = np.empty((len(states), len(patterns)), np.int64)
    count_differences(pack_by_word(patterns), pack(states), differences)
    return np.asarray(states.shape[1] - 2 * differences)


@kernel
def count_differences(words: Array, all_bits: Array, out: Array) -> None:
    """out[state, pattern], for `words` as [word, pattern] and `all_bits` as [state, word]."""
    for row in range(len(all_bits)):
        distances_from(words, all_bits[row], out[row])


@helper
def distances_from(words: Array, bits: Array, distances: Array) -> None:
    for pattern in range(len(distances)):
        distances[pattern] = 0
    for word in range(len(bits)):
        stored, own = words[word], bits[word]
        for pattern in range(len(distances)):
            distances[pattern] += count_bits(stored[pattern] ^ own)

"""Counter-based random numbers: each is a function of a 64-bit key and a position.

Keys derive from (stream, chain, step), so results never depend on threads or chunk sizes.
"""

import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64

from rbmcli.backends.cpu.jit import inlined


@inlined
def subkey(key: np.uint64, index: int) -> np.uint64:
    """Output number `index` of the SplitMix64 generator started at `key`."""
    x = u64(key) + (u64(index) + u64(1)) * u64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> u64(27))) * u64(0x94D049BB133111EB)
    return x ^ (x >> u64(31))


@inlined
def uniform(key: np.uint64, index: int) -> np.float32:
    """A number in (0, 1]. `simd.uniforms` gives a panel of them."""
    return f32(f32(np.int64(subkey(key, index) >> u64(2)) + 1) * f32(2.0**-62))


@inlined
def below(key: np.uint64, count: int) -> int:
    """A whole number in range(count), from a key that is used for nothing else."""
    return np.int64(((key >> u64(32)) * u64(count)) >> u64(32))  # type: ignore[return-value]

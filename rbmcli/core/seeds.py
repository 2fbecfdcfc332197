"""Independent random streams, each named by a seed and a purpose."""

import hashlib
import logging
import secrets

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.group import group

log = logging.getLogger(__name__)

_STRIDE, _GOLDEN = 0xD1342543DE82EF95, 0x9E3779B97F4A7C15


def resolve_seed(seed: int | None) -> int:
    """The given seed, or a fresh one that is reported so that the run can be repeated."""
    if seed is None:
        seed = group().broadcast(secrets.randbits(32))
        log.info("seed %d", seed)
    return seed


def stream_key(seed: int, *purpose: str | int) -> int:
    """A 64-bit key. It may serve as the seed of further streams."""
    name = "/".join(str(part) for part in (seed, *purpose))
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), "little")


def generator(seed: int, *purpose: str | int) -> np.random.Generator:
    return np.random.default_rng(stream_key(seed, *purpose))


def chain_keys(seed: int, purpose: str, numbers: range) -> Array:
    """A random key for each chain, which depends on its number alone."""
    # The kernels hash these before use. The odd stride is unrelated to their generator's own.
    offsets = np.arange(numbers.start, numbers.stop, dtype=np.uint64) * _STRIDE
    return np.asarray(offsets + np.uint64(stream_key(seed, purpose)))


def uniforms(keys: Array, step: int, count: int) -> Floats:
    """For each chain's key, a row of float32 numbers in (0, 1] that belong to this step."""
    words = _splitmix(_splitmix(keys[:, None], np.array([step])), np.arange(count))
    return np.asarray(((words >> 2).view(np.int64) + 1).astype(np.float32) * 2.0**-62)


def spread_uniforms(keys: Array) -> Floats:
    """A uniform number for each key. Consecutive chains step by the golden ratio, and so cover
    [0, 1) evenly.
    """
    golden_steps = keys * (_GOLDEN * pow(_STRIDE, -1, 2**64) % 2**64)
    return np.asarray((golden_steps >> 11) * 2.0**-53)


def _splitmix(keys: Array, indices: Array) -> Array:
    """These outputs of the SplitMix64 generators started at the keys, as the kernels find them."""
    x = keys + (indices + 1).astype(np.uint64) * _GOLDEN
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB
    return np.asarray(x ^ (x >> 31))

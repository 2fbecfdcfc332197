"""Independent random streams, each named by a seed and a purpose."""

import hashlib
import logging
import secrets

import numpy as np

from rbmcli.core.group import group

log = logging.getLogger(__name__)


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

"""Every state of a few bits. A state's number is its bits read in binary, the first highest."""

import numpy as np

from rbmcli.core.arrays import Floats, Integers


def all_states(units: int) -> Floats:
    return (np.arange(2**units)[:, None] >> np.arange(units)[::-1] & 1).astype(np.float64)


def state_numbers(bits: Floats) -> Integers:
    return bits.astype(np.int64) @ (1 << np.arange(bits.shape[1])[::-1])


def normalised(log_weights: Floats) -> Floats:
    """Probabilities along the last axis."""
    weights = np.exp(log_weights - log_weights.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))

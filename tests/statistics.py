"""The one harness that every sampler's output goes through."""

import numpy as np
from scipy.stats import binom

from tests.reference import all_states, state_numbers

FALSE_ALARM = 1e-6


def fits(numbers, distribution):
    """Whether each state's count is within exact binomial bounds, allowing for their number."""
    counts = np.bincount(numbers, minlength=len(distribution))
    p = np.clip(distribution, 0, 1)
    tail = FALSE_ALARM / (2 * len(p))
    low, high = binom.ppf(tail, len(numbers), p), binom.isf(tail, len(numbers), p)
    return bool(((low <= counts) & (counts <= high)).all())


def bits_fit(bits, distribution):
    return fits(state_numbers(bits), distribution)


def draw_bits(distribution, count, seed=0):
    numbers = np.random.default_rng(seed).choice(len(distribution), count, p=distribution)
    return all_states(int(np.log2(len(distribution))))[numbers]

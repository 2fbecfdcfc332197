"""How a gradient becomes a step, on any back end."""

from typing import NamedTuple

ADAM_MEMORY = 0.999
# Gradients far below this, as of units that are almost never on, take steps in proportion.
ADAM_EPSILON = 1e-4
# The hidden offsets follow the data's hidden means at this rate an update.
OFFSET_RATE = 0.01
# A Gaussian unit's spread, given the hidden units, stays from a tenth of the data's to twice it.
LEAST_PRECISION, MOST_PRECISION = 0.25, 100
# In these sweeps of a data row, only its missing cells are free.
FILLING_SWEEPS = 5


class StepRule(NamedTuple):
    """`rate` includes Adam's correction for the young averages."""

    rate: float
    momentum: float
    adam: bool
    l1: float
    l2: float
    sparsity: float = 0.0
    sparsity_cost: float = 0.0

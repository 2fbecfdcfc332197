"""A network made ready for annealing: whole-number couplings, and temperatures to suit them."""

import logging
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from rbmcli.backends.cpu.adjacency import adjacency
from rbmcli.backends.cpu.annealing.block import ReplicaBlock
from rbmcli.backends.cpu.annealing.sweeps import WINDOW, IntegerIsing
from rbmcli.backends.cpu.simd import PANEL
from rbmcli.core.arrays import Floats

log = logging.getLogger(__name__)

# The largest field that each width holds. Narrower lanes are faster.
_LIMITS = {np.int8: 2**7 - 1, np.int16: 2**15 - 1, np.int32: 2**30}
# Couplings with no common divisor are rounded to this fraction of the largest possible field.
_RESOLUTION = 2.0**-29
# Below this fraction, a value is a zero that rounding missed, as the projection rule leaves.
_RESIDUE = 2.0**-50
# Temperatures, as fractions of the field that a spin feels among random neighbours.
_HOT, _COLD = 0.7, 0.15
_WEAK_SPINS = 0.05  # The cold end suits this quantile, so that weakly coupled spins freeze too.


class Annealer:
    """`unit` is the coupling that 1 stands for in the blocks' levels, and in temperatures."""

    BLOCK_SIZE = PANEL

    def __init__(self, weights: Any, thresholds: Floats) -> None:
        given = csr_array(weights)
        largest = float((abs(given).sum(axis=1) + abs(thresholds)).max())
        self.unit = _unit(np.concatenate([given.data, thresholds]), largest)
        values = _whole(given.data, self.unit, largest)
        whole = csr_array((values, given.indices, given.indptr), given.shape)
        levels = _whole(thresholds, self.unit, largest)
        typical = np.sqrt(whole.power(2).sum(axis=1) + levels**2)
        typical = typical[typical > 0] if typical.any() else np.ones(1)
        hot, cold = np.sqrt(np.mean(typical**2)), np.quantile(typical, _WEAK_SPINS)
        self.hot, self.cold = _HOT * hot, _COLD * float(min(cold, hot))
        self._ising = _narrowed(whole, levels)
        # Of one block. A visit costs about as much as eight couplings.
        self.work_per_sweep: int = PANEL * (whole.nnz + 8 * levels.size) + 8 * WINDOW

    def block(self, stream: int, shuffled: bool) -> ReplicaBlock:
        return ReplicaBlock(self._ising, stream, shuffled)

    def temperatures(self, sweeps: range, steps: int) -> Floats:
        """Some of the `steps` temperatures, which fall geometrically and end at `cold`."""
        progress = np.arange(sweeps.start + 1, sweeps.stop + 1) / steps
        return np.asarray(self.hot * (self.cold / self.hot) ** progress, np.float32)


def _unit(values: Floats, largest_field: float) -> float:
    """The values' greatest common divisor, by Euclid's method, if 16 bits then hold each field."""
    sizes = np.unique(abs(values[values != 0]))
    if not sizes.size:
        return 1.0
    unit, finest = sizes[0], largest_field * _RESOLUTION
    while largest_field <= unit * _LIMITS[np.int16]:
        remainders = abs(sizes - unit * np.rint(sizes / unit))
        if remainders.max() <= finest:
            return float(unit)
        unit = remainders[remainders > finest].min()
    # A power of two keeps whole numbers exact.
    return float(2 ** np.ceil(np.log2(finest)))


def _whole(values: Floats, unit: float, largest_field: float) -> Floats:
    whole: Floats = np.rint(values / unit)
    given = np.count_nonzero(abs(values) > largest_field * _RESIDUE)
    if (lost := given - np.count_nonzero(whole)) > given / 100:
        log.warning(
            "%d couplings or thresholds are below %.3g, too small beside the largest to guide "
            "the search. Reduce the largest, such as penalties.",
            *(lost, unit / 2),
        )
    return whole


def _narrowed(weights: csr_array, thresholds: Floats) -> IntegerIsing:
    largest = (abs(weights).sum(axis=1) + abs(thresholds)).max()
    width = next(width for width, limit in _LIMITS.items() if largest <= limit)
    return IntegerIsing(
        adjacency(2 * weights.astype(np.int64), thresholds.size, width),
        (weights.sum(axis=1) - thresholds).astype(width),
        float(_LIMITS[width]),
        bool(weights.nnz and weights.data.min() == weights.data.max()),
    )

"""A network made ready for annealing: whole-number couplings, and temperatures to suit them."""

import logging
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from rbmcli.backends.cpu.annealing.lanes import LANES
from rbmcli.backends.cpu.annealing.sweeps import WINDOW, Graph
from rbmcli.core.arrays import Floats
from rbmcli.models.pairwise.ising import Ising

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


@dataclass(frozen=True)
class Problem:
    graph: Graph
    unit: float  # the coupling that 1 stands for in the graph, and in `hot` and `cold`
    hot: float
    cold: float

    @classmethod
    def of(cls, ising: Ising) -> Self:
        weights = csr_array(ising.weights)
        largest = float((abs(weights).sum(axis=1) + abs(ising.thresholds)).max())
        unit = _unit(np.concatenate([weights.data, ising.thresholds]), largest)
        weights = csr_array(
            (_whole(weights.data, unit, largest), weights.indices, weights.indptr), weights.shape
        )
        thresholds = _whole(ising.thresholds, unit, largest)
        typical = np.sqrt(weights.power(2).sum(axis=1) + thresholds**2)
        typical = typical[typical > 0] if typical.any() else np.ones(1)
        hot, cold = np.sqrt(np.mean(typical**2)), np.quantile(typical, _WEAK_SPINS)
        return cls(_graph(weights, thresholds), unit, _HOT * hot, _COLD * float(min(cold, hot)))

    @property
    def units(self) -> int:
        return self.graph.all_up.size

    @property
    def work_per_sweep(self) -> int:
        """Of one block of replicas. A visit costs about as much as eight couplings."""
        return LANES * (self.graph.doubled.size + 8 * self.units) + 8 * WINDOW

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


def _graph(weights: csr_array, thresholds: Floats) -> Graph:
    largest = (abs(weights).sum(axis=1) + abs(thresholds)).max()
    width = next(width for width, limit in _LIMITS.items() if largest <= limit)
    return Graph(
        weights.indptr.astype(np.int64),
        weights.indices.astype(np.uint32),
        (2 * weights.data).astype(np.int64).astype(width),
        (weights.sum(axis=1) - thresholds).astype(width),
        float(_LIMITS[width]),
        bool(weights.nnz and weights.data.min() == weights.data.max()),
    )

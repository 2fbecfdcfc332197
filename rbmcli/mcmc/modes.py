"""Finding heavy modes that a set of chains has missed."""

from typing import NamedTuple, Protocol

import numpy as np

from rbmcli.core.arrays import Floats

# A mode matters from about this share of the probability.
_LOG_LEAST_SHARE = np.log(0.003)
# Mean-field solutions are one mode if no mean differs by more than this.
_SAME_MODE = 0.25


class Modes(NamedTuple):
    """Mean-field solutions: their means, a lower bound on log Z from each, and a row in each."""

    means: Floats
    log_masses: Floats
    rows: Floats


class Landscape(Protocol):
    def probes(self, rng: np.random.Generator) -> Floats:
        """Rows from which deep modes are likely to be found."""

    def settle(self, rows: Floats) -> Modes: ...


def missed_modes(
    landscape: Landscape, reached: Floats, log_z: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """A row in each heavy mode that no row of `reached` leads to, and the mode's log mass."""
    found = landscape.settle(landscape.probes(rng))
    heavy = np.flatnonzero(found.log_masses > log_z + _LOG_LEAST_SHARE)
    known = list(landscape.settle(reached).means) if len(heavy) else []
    missed = []
    for mode in heavy:
        if all(abs(found.means[mode] - means).max() > _SAME_MODE for means in known):
            known.append(found.means[mode])
            missed.append(mode)
    return found.rows[missed], found.log_masses[missed]

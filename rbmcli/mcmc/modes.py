"""A model's modes, found by letting many rows settle in the mean-field approximation."""

from typing import NamedTuple, Protocol

import numpy as np

from rbmcli.backends.protocol import Bases, TemperedChains
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.seeds import generator
from rbmcli.mcmc.ais import Path
from rbmcli.units.mixture import Mixture

# Mean-field solutions are one mode if no mean differs by more than this.
SAME_MODE = 0.25
# Letting a row settle takes as long as this many sweeps of a chain.
SETTLING_SWEEPS = 600
_MOST_MODES, _MOST_ROWS_A_ROUND, _ROUNDS = 256, 512, 4
# A mode whose bound is this many nats under the best one's is dropped.
_NEGLIGIBLE = 15


class Modes(NamedTuple):
    """For each: the means that tell it from others, a lower bound on its log mass, a row in it,
    and the means of a row's units.
    """

    means: Floats
    log_masses: Floats
    rows: Floats
    row_means: Floats

    def chosen(self, numbers: Integers | slice) -> "Modes":
        return Modes(*(part[numbers] for part in self))

    def joined(self, *others: "Modes") -> "Modes":
        return Modes(*map(np.concatenate, zip(self, *others, strict=True)))


class ModelPath(Path, Protocol):
    """From independent units to a model, with what it takes to start from its modes instead."""

    @property
    def independent(self) -> Mixture:
        """The base, as a mixture of one component over a row's units."""

    @property
    def clusters(self) -> Mixture | None:
        """What was fitted to the data, if that has several clusters."""

    def chains(
        self, keys: Array, start: Floats | None = None, *, bases: Bases | None = None
    ) -> TemperedChains: ...

    def bases(self, starts: Mixture) -> Mixture:
        """The mixture extended to all of the model's units."""

    def components(self, means: Floats) -> Mixture:
        """Independent units for each row of means."""

    def probes(self, rng: np.random.Generator) -> Floats:
        """Rows from which deep modes are likely to be found."""

    def neighbours(self, modes: Modes, count: int, rng: np.random.Generator) -> Floats:
        """So many rows that may lead to other modes."""

    def settle(self, rows: Floats) -> Modes: ...


def find_modes(path: ModelPath, seed: int, work: float) -> Modes:
    """The heaviest first. The search goes on near the best until it has done about so much work."""
    rng, left = generator(seed, "probes"), max(int(work / SETTLING_SWEEPS / path.sweep_work), 1)
    rows = rng.permutation(path.probes(rng))[:left]
    modes = _distinct(path.settle(rows))
    for _ in range(_ROUNDS):
        if (left := left - len(rows)) <= 0:
            break
        rows = path.neighbours(modes, min(left, _MOST_ROWS_A_ROUND), rng)
        known, modes = modes, _distinct(modes.joined(path.settle(rows)))
        if np.logaddexp.reduce(modes.log_masses) < np.logaddexp.reduce(known.log_masses) + 1e-3:
            break
    return modes


def _distinct(modes: Modes) -> Modes:
    left = np.argsort(-modes.log_masses, kind="stable")
    left = left[~(modes.log_masses[left] < modes.log_masses[left[0]] - _NEGLIGIBLE)]
    kept: list[int] = []
    while len(left) and len(kept) < _MOST_MODES:
        kept.append(left[0])
        left = left[abs(modes.means[left] - modes.means[left[0]]).max(axis=1) > SAME_MODE]
    return modes.chosen(np.array(kept))

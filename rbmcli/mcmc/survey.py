"""A first look at a model: where its modes are, and roughly what each weighs."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.seeds import chain_keys
from rbmcli.mcmc.ais import AisRun, run_forward
from rbmcli.mcmc.mixture_path import MOST_STARTS, MixturePath
from rbmcli.mcmc.modes import SETTLING_SWEEPS, ModelPath, Modes, find_modes
from rbmcli.units.mixture import Mixture

CHAINS, STEPS = 256, 128
# A search gets a fifth of a second or so, and more if that would settle fewer than so many rows.
_SEARCH_WORK, _FEWEST_PROBES = 2e10, 128
# Chains of more units than this would take gigabytes.
MOST_UNITS = 2**16


class Masses(NamedTuple):
    shares: Floats
    stderrs: Floats


@dataclass(frozen=True)
class ModeSurvey:
    """`run` is a short one from the modes, and `path` has the shares that it found."""

    modes: Modes
    path: MixturePath
    run: AisRun

    @classmethod
    def of(cls, model: ModelPath, seed: int) -> Self:
        modes = search(model, seed)
        path, keys = MixturePath.through(model, modes), chain_keys(seed, "survey", range(CHAINS))
        run = run_forward(path, path.schedule(STEPS), keys)
        return cls(modes, path.adapted(run), run)

    @staticmethod
    def has_room(model: ModelPath) -> bool:
        return model.independent.layer.size <= MOST_UNITS

    @staticmethod
    def work(model: ModelPath) -> float:
        return _search_work(model) + CHAINS * STEPS * model.sweep_work

    @cached_property
    def regions(self) -> Mixture:
        """A row's cluster here is the mode that it counts for: the data's own, if it has any."""
        model = self.path.model
        return model.clusters or model.components(self.modes.row_means[:MOST_STARTS])

    def again(self, chains: int, steps: int, seed: int) -> Self:
        keys = chain_keys(seed, f"survey {chains} {steps}", range(chains))
        run = run_forward(self.path, self.path.schedule(steps), keys)
        return type(self)(self.modes, self.path.adapted(run), run)

    @cached_property
    def masses(self) -> Masses:
        weights = self.run.weights / len(self.run.rows)
        inside = self.regions.cluster_of(self.run.rows)[:, None] == range(
            self.regions.cluster_count
        )
        shares = (weights @ inside).clip(max=1)
        return Masses(shares, np.sqrt(weights**2 @ (inside - shares) ** 2))


def search(model: ModelPath, seed: int) -> Modes:
    return find_modes(model, seed, _search_work(model))


def _search_work(model: ModelPath) -> float:
    return max(_SEARCH_WORK, _FEWEST_PROBES * SETTLING_SWEEPS * model.sweep_work)

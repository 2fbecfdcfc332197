"""Annealing from a mixture, so that chains begin in every mode and need cross no barrier.

The path is p(x, c) ∝ share of c × (its density at x)^(1 − beta) × exp(−beta E(x)), where x is all
of a model's units and c is a component.
"""

from dataclasses import replace
from typing import Self

import numpy as np

from rbmcli.backends.protocol import Bases, Counts, TemperedChains
from rbmcli.core.arrays import Array, Floats, Integers, log_sum_exp, quick_exp
from rbmcli.core.seeds import spread_uniforms, uniforms
from rbmcli.mcmc.ais import AisRun
from rbmcli.mcmc.modes import ModelPath, Modes
from rbmcli.units.mixture import Mixture

MOST_STARTS = 64
# The share of chains that start from the model's own base, and so may find what nothing else has.
_BROAD_SHARE = 0.1
# The share that modes found by search begin with, beside the data's clusters.
_FOUND_SHARE = 0.2
_FITTING_STEPS = 5
# Of the rest, this share is spread evenly while the masses are only guessed, and this at least.
_EVEN_SHARE, _LEAST_EVEN_SHARE = 0.4, 0.05
# A chain draws its component anew when log(1 − beta + _LAST_PULL) has changed by _STRETCH, and at
# least every _MOST_STEPS, since holding it adds noise to the weights.
_STRETCH, _LAST_PULL, _MOST_STEPS = 0.05, 1e-3, 4


class MixturePath:
    """`starts` is over the units of a row. Its last component is the broad one."""

    base_log_z = 0.0

    def __init__(self, model: ModelPath, starts: Mixture) -> None:
        self.model, self.starts, self.mixture = model, starts, model.bases(starts)
        self.sweep_work, self.grain = model.sweep_work, model.grain

    @classmethod
    def through(cls, model: ModelPath, modes: Modes | None = None) -> Self:
        """From the data's components, and from the heaviest of these modes that none covers."""
        parts = [model.clusters] if model.clusters else []
        if modes and model.clusters:
            modes = modes.chosen(np.flatnonzero(~model.clusters.covers(modes.row_means)))
        if modes and len(modes.rows):
            best = modes.chosen(slice(MOST_STARTS - sum(map(len, parts))))
            masses = np.exp(best.log_masses - log_sum_exp(best.log_masses))
            parts.append(replace(model.components(best.row_means), shares=masses))
        starts, *others = (replace(p, shares=_evened(p.shares, _EVEN_SHARE)) for p in parts)
        for other in others:
            starts = starts.joined(other, _FOUND_SHARE)
        return cls(model, starts.joined(model.independent, _BROAD_SHARE))

    @staticmethod
    def schedule(steps: int) -> Floats:
        """Steps shorten towards the end, where the base lets go of the chains."""
        return 1 - np.linspace(1, 0, steps + 1) ** 2

    def adapted(self, run: AisRun) -> Self:
        """With the shares that fit the weighted ends of a forward run, as far as those tell."""
        starts, count = self.starts, len(run.rows)
        densities, shares = starts.log_densities(run.rows), starts.shares
        for _ in range(_FITTING_STEPS):
            joint = densities + np.log(shares + 1e-12)
            shares = run.weights @ np.exp(joint - log_sum_exp(joint)[:, None]) / count
        unsure = min(np.count_nonzero(starts.shares > 0.005) / (count * run.effective_share), 0.7)
        shares = _evened((1 - unsure) * shares + unsure * starts.shares, _LEAST_EVEN_SHARE)
        shares *= 1 - _BROAD_SHARE / 2
        shares[-1] += _BROAD_SHARE / 2
        return type(self)(self.model, replace(starts, shares=shares))

    def chains(self, keys: Array, start: Floats | None = None) -> "MixtureChains":
        bases = Bases(self.mixture, self._first(keys))
        return MixtureChains(self.model.chains(keys, start, bases=bases), self.mixture, keys)

    def _first(self, keys: Array) -> Integers:
        edges = np.cumsum(self.mixture.shares)[:-1]
        return np.asarray(np.searchsorted(edges, spread_uniforms(keys), side="right"))


def _evened(shares: Floats, part: float) -> Floats:
    return np.asarray((1 - part) * shares + part / len(shares))


class MixtureChains:
    """Each chain anneals for a stretch with one component as its base, and then draws another."""

    def __init__(self, chains: TemperedChains, mixture: Mixture, keys: Array) -> None:
        self._chains, self._mixture, self._keys, self._stretches = chains, mixture, ~keys, 0
        self.betas, self.work, self.rows = chains.betas, chains.work, chains.rows
        self._densities = mixture.log_densities(chains.all_units())

    def advance(self, sweeps: int) -> None:
        self._chains.advance(sweeps)
        self._densities = self._mixture.log_densities(self._chains.all_units())

    def counts(self) -> Counts:
        return {}

    def anneal(self, betas: Floats) -> Floats:
        chains, log_weights = self._chains, np.zeros(len(self._keys))
        own = np.arange(len(self._keys)), chains.base_numbers
        normalisers = self._mixture.log_normalisers
        levels = np.floor(np.log(1 - betas + _LAST_PULL) / _STRETCH)
        is_end = (np.diff(levels) != 0) | (np.arange(1, len(betas)) % _MOST_STEPS == 0)
        posterior = self._posterior(float(self.betas[0]))
        for stretch in np.split(betas.astype(np.float32), np.flatnonzero(is_end) + 1):
            before, after = float(self.betas[0]), float(stretch[-1])
            chains.base_numbers[:] = self._drawn(posterior)
            log_weights += chains.anneal(stretch) + (after - before) * normalisers[own[1]]
            # The component is summed out as it was drawn, so a chain that has not moved gains the
            # same whichever it drew.
            self._densities = self._mixture.log_densities(chains.all_units())
            posterior = self._posterior(after)
            log_weights += self._posterior(before)[own] - posterior[own]
        return log_weights

    def _posterior(self, beta: float) -> Floats:
        """[chain, component]: log p(c | x)."""
        tempered = (1 - beta) * self._densities + np.log(self._mixture.shares)
        return np.asarray(tempered - log_sum_exp(tempered)[:, None])

    def _drawn(self, log_chances: Floats) -> Integers:
        self._stretches += 1
        edges = quick_exp(log_chances).cumsum(axis=1)[:, :-1]
        return np.asarray((edges < uniforms(self._keys, self._stretches, 1)).sum(axis=1))

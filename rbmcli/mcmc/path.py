"""The path from independent units to an RBM, which annealing and tempering follow."""

import math
from dataclasses import replace

import numpy as np

from rbmcli.backends import hold
from rbmcli.backends.protocol import Bases, GibbsChains
from rbmcli.core.arrays import Array, Floats
from rbmcli.core.seeds import chain_keys
from rbmcli.mcmc.modes import Modes
from rbmcli.units.layer import Layer
from rbmcli.units.mixture import Mixture
from rbmcli.units.rbm import RBM

_PROBED_HIDDEN_UNITS = 96
_RANDOM_PROBES = 32
_MEAN_FIELD_STEPS = 25


class RbmPath:
    grain = 1

    def __init__(self, rbm: RBM) -> None:
        self.rbm = replace(rbm, base_bias=fit_base_bias(rbm)) if rbm.base_bias is None else rbm
        self.backend = hold(self.rbm)
        self.base_log_z, self.sweep_work = base_log_z(self.rbm), self.backend.sweep_work
        self.clusters = rbm.mixture and rbm.mixture.if_clustered()
        base = self.rbm.base.visible
        self.independent = Mixture.of(base, base.bias[None])

    def chains(
        self, keys: Array, start: Floats | None = None, *, bases: Bases | None = None
    ) -> GibbsChains:
        return self.backend.chains(keys, start, bases=bases)

    def bases(self, starts: Mixture) -> Mixture:
        """Discrete hidden units start half way to their fields, so that they move more freely."""
        hidden, fields = self.rbm.hidden, self.rbm.hidden_field(starts.means)
        fields = np.where(hidden.precisions > 0, hidden.mean(fields), fields / 2)
        precisions = np.tile(hidden.base.precisions, (len(starts), 1))
        return replace(
            starts,
            layer=Layer(starts.layer.blocks + hidden.base.blocks),
            biases=np.hstack([starts.biases, fields]),
            precisions=np.hstack([starts.precisions, precisions]),
        )

    def components(self, means: Floats) -> Mixture:
        return Mixture.with_means(self.rbm.visible, means)

    def probes(self, rng: np.random.Generator) -> Floats:
        """What the strongest hidden units like most and least, random rows, and the data's."""
        filters = self.rbm.weights.T
        strongest = filters[np.argsort(-abs(filters).sum(axis=1))[:_PROBED_HIDDEN_UNITS]]
        noise = rng.normal(size=(_RANDOM_PROBES, self.rbm.units))
        rows = self.rbm.visible.favourite(np.concatenate([strongest, -strongest, noise]))
        return np.vstack([rows, self.rbm.mixture.means]) if self.rbm.mixture else rows

    def neighbours(self, modes: Modes, count: int, rng: np.random.Generator) -> Floats:
        """From a good mode's hidden units, with from one to all of them set at random."""
        hidden, size = self.rbm.hidden, self.rbm.hidden_units
        parents = modes.means[(len(modes.means) * rng.random(count) ** 3).astype(int)]
        changed = rng.random((count, size)) < size ** -rng.random((count, 1))
        states = hidden.favourite(rng.normal(size=(count, size)))
        return self.rbm.visible_means(np.where(changed, states, parents))

    def settle(self, rows: Floats) -> Modes:
        rbm = self.rbm
        for _ in range(_MEAN_FIELD_STEPS):
            field = rbm.hidden_field(rows)
            hidden = rbm.hidden.mean(field)
            rows = rbm.visible_means(hidden)
        entropy = rbm.hidden.log_normaliser(field) - (field * hidden).sum(axis=1)
        pull = rbm.visible_field(hidden)
        log_masses = hidden @ rbm.hidden.bias + entropy + rbm.visible.log_normaliser(pull)
        return Modes(hidden, log_masses, rbm.visible.favourite(pull), rows)


def base_log_z(rbm: RBM) -> float:
    assert rbm.base_bias is not None
    hidden = rbm.hidden.base.log_normalisers(np.zeros(rbm.hidden_units))
    return float(rbm.visible.base.log_normaliser(rbm.base_bias)) + math.fsum(hidden)


def fit_base_bias(rbm: RBM) -> Floats:
    """Independent units with the means of the model's own samples, for when there is no data."""
    count = 256
    chains = hold(replace(rbm, base_bias=None)).chains(chain_keys(0, "base", range(count)))
    for betas in np.linspace(0, 1.5, 600).clip(max=1).reshape(-1, 20):
        chains.anneal(betas)
    return rbm.visible.base.field_for(chains.rows().mean(axis=0, dtype=np.float64), count)

"""The path from independent units to an RBM, which annealing and tempering follow."""

import math

import numpy as np

from rbmcli.backends.cpu.gibbs.chains import GibbsChains, pack, sweep_work
from rbmcli.backends.cpu.gibbs.screen import screen_for
from rbmcli.core.arrays import Array, Floats
from rbmcli.core.seeds import chain_keys
from rbmcli.mcmc.modes import Modes
from rbmcli.units.binary import sigmoid, softplus
from rbmcli.units.rbm import RBM

_PROBED_HIDDEN_UNITS = 96
_RANDOM_PROBES = 32
_MEAN_FIELD_STEPS = 25


class RbmPath:
    def __init__(self, rbm: RBM) -> None:
        self.rbm = rbm
        base = fit_base_bias(rbm) if rbm.base_bias is None else rbm.base_bias
        self.model = pack(rbm, base)
        self.screen = screen_for(self.model)
        self.base_log_z = float(
            rbm.visible.base.log_normaliser(base)
        ) + rbm.hidden_units * math.log(2)
        self.sweep_work = sweep_work(self.model)

    def chains(self, keys: Array, start: Floats | None = None) -> GibbsChains:
        return GibbsChains(self.model, keys, start, screen=self.screen)

    def probes(self, rng: np.random.Generator) -> Floats:
        """The rows that the strongest hidden units like most and least, and some random ones."""
        filters = self.rbm.weights.T
        strongest = filters[np.argsort(-abs(filters).sum(axis=1))[:_PROBED_HIDDEN_UNITS]]
        noise = rng.normal(size=(_RANDOM_PROBES, self.rbm.units))
        return self.rbm.visible.favourite(np.concatenate([strongest, -strongest, noise]))

    def settle(self, rows: Floats) -> Modes:
        rbm = self.rbm
        for _ in range(_MEAN_FIELD_STEPS):
            field = rbm.hidden_field(rows)
            hidden = sigmoid(field)
            rows = rbm.visible_means(hidden)
        entropy = (softplus(field) - field * hidden).sum(axis=1)
        pull = rbm.visible_field(hidden)
        log_masses = hidden @ rbm.hidden_bias + entropy + rbm.visible.log_normaliser(pull)
        return Modes(hidden, log_masses, rbm.visible.favourite(pull))


def fit_base_bias(rbm: RBM) -> Floats:
    """Independent units with the means of the model's own samples, for when there is no data."""
    count = 256
    model = pack(rbm, np.zeros(rbm.units))
    chains = GibbsChains(model, chain_keys(0, "base", range(count)), screen=screen_for(model))
    for betas in np.linspace(0, 1.5, 600).clip(max=1).reshape(-1, 20):
        chains.anneal(betas)
    return rbm.visible.base.field_for(chains.rows().mean(axis=0, dtype=np.float64), count)

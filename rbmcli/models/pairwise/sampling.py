"""A network at a temperature: its Gibbs chains, the path that tempers them, and its samplers."""

import math

import numpy as np

from rbmcli.backends import cpu
from rbmcli.backends.protocol import Chains
from rbmcli.core.arrays import Floats
from rbmcli.core.seeds import chain_keys, uniforms
from rbmcli.data.rows import Rows
from rbmcli.mcmc.chains import Method, Sampler, first_rows
from rbmcli.mcmc.drawing import Plan
from rbmcli.mcmc.mode_shares import watched
from rbmcli.mcmc.modes import Modes
from rbmcli.mcmc.sharding import GRAIN
from rbmcli.mcmc.tempering import path_sampler
from rbmcli.models.pairwise.ising import Ising
from rbmcli.units.layer import Layer
from rbmcli.units.mixture import Mixture

_PROBED_UNITS = 32
_RANDOM_PROBES = 31
_MEAN_FIELD_STEPS = 40
_VALUES_AT_ONCE = 2**20


class IsingPath:
    """Distributions exp(−beta E), from uniform at beta 0 to the network at beta 1."""

    grain = GRAIN

    def __init__(self, ising: Ising) -> None:
        heat_bath = cpu.HeatBath(ising.weights, ising.thresholds)
        self.ising, self.chains, self.sweep_work = ising, heat_bath.chains, heat_bath.sweep_work
        self.base_log_z = ising.units * math.log(2)
        self.clusters = ising.mixture and ising.mixture.if_clustered()
        self.independent = Mixture.of(Layer.binary(ising.units), np.zeros((1, ising.units)))

    def bases(self, starts: Mixture) -> Mixture:
        return starts

    def components(self, means: Floats) -> Mixture:
        return Mixture.with_means(self.independent.layer, means)

    def probes(self, rng: np.random.Generator) -> Floats:
        """Rows that the strongest units favour, all ones, random rows, the data's, and inverses."""
        ising, weights, units = self.ising, self.ising.weights, self.ising.units
        strongest = weights[np.argsort(-abs(weights).sum(axis=1))[:_PROBED_UNITS]]
        noise = rng.integers(2, size=(_RANDOM_PROBES, units), dtype=bool)
        favoured = (strongest.toarray() if ising.is_sparse else strongest) > 0
        known = [landmarks.means > 0.5] if (landmarks := ising.landmarks) else []
        rows = np.vstack([favoured, np.ones(units, bool), noise, *known])
        return np.vstack([rows, ~rows]).astype(np.float32)

    def neighbours(self, modes: Modes, count: int, rng: np.random.Generator) -> Floats:
        """Good modes, with any share of their units flipped."""
        parents = modes.rows[(len(modes.rows) * rng.random(count) ** 3).astype(int)]
        flipped = rng.random(parents.shape) < rng.random((count, 1))
        return np.asarray(parents != flipped, np.float32)

    def settle(self, rows: Floats) -> Modes:
        size = max(1, _VALUES_AT_ONCE // self.ising.units)
        parts = [_mean_field(self.ising, rows[n : n + size]) for n in range(0, len(rows), size)]
        return Modes.joined(*parts)


def ising_sampler(
    ising: Ising, method: Method, seed: int, start: Rows | None = None, plan: Plan | None = None
) -> Sampler:
    """With no `start`, chains begin at uniform draws. With a `plan`, the modes are watched."""

    def metropolis(numbers: range) -> Chains:
        if (bits := first_rows(start, numbers)) is None:
            bits = (uniforms(chain_keys(seed, "start", numbers), 0, ising.units) > 0.5).astype("f4")
        keys, network = chain_keys(seed, "metropolis", numbers), (ising.weights, ising.thresholds)
        return cpu.MetropolisChains(network, bits, keys, method.proposal, method.flips, ising.units)

    path = IsingPath(ising)
    if method.name == "metropolis":
        plain = Sampler(metropolis)
    else:
        plain = path_sampler(path.chains, method, seed, start)
    return watched(plain, path, plan, seed, method.from_start(start)) if plan else plain


def _mean_field(ising: Ising, bits: Floats) -> Modes:
    """Damped, since all units move at once. Entropy less energy bounds log Z for any means."""
    from scipy.special import entr  # SciPy would slow every command.

    means = 2 * bits.astype(np.float64) - 1
    for _ in range(_MEAN_FIELD_STEPS):
        means = (means + np.tanh(ising.fields(means))) / 2
    on = (1 + means) / 2
    log_masses = (entr(on) + entr(1 - on)).sum(axis=1) - ising.energy(means)
    bit_means = on.astype(np.float32)
    return Modes(bit_means, log_masses, (means > 0).astype(np.float32), bit_means)

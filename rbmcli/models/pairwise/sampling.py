"""A network at a temperature: its Gibbs chains, the path that tempers them, and its samplers."""

import math
from collections.abc import Callable

import numpy as np

from rbmcli.backends.cpu.ising import heat_bath
from rbmcli.backends.cpu.ising.spins import Couplings
from rbmcli.backends.cpu.layout import aligned_zeros, whole_panels
from rbmcli.backends.cpu.simd import PANEL
from rbmcli.backends.protocol import Chains, Counts
from rbmcli.core.arrays import Array, Floats
from rbmcli.core.seeds import chain_keys, uniforms
from rbmcli.core.workers import share
from rbmcli.data.rows import Rows
from rbmcli.mcmc.chains import Method, Sampler
from rbmcli.mcmc.modes import Modes
from rbmcli.mcmc.tempering import tempering_sampler
from rbmcli.models.pairwise.ising import Ising

_PROBED_UNITS = 32
_RANDOM_PROBES = 31
_MEAN_FIELD_STEPS = 40
_VALUES_AT_ONCE = 2**20


class IsingPath:
    """Distributions exp(−beta E), from uniform at beta 0 to the network at beta 1."""

    def __init__(self, ising: Ising) -> None:
        self.ising, self.graph = ising, _graph(ising)
        self.base_log_z = ising.units * math.log(2)
        self.sweep_work = _sweep_work(self.graph)

    def chains(self, keys: Array, start: Floats | None = None) -> "HeatBathChains":
        return HeatBathChains(self.graph, keys, start)

    def probes(self, rng: np.random.Generator) -> Floats:
        """Rows that the strongest units favour, all ones, random rows, and their inverses."""
        weights, units = self.ising.weights, self.ising.units
        strongest = weights[np.argsort(-abs(weights).sum(axis=1))[:_PROBED_UNITS]]
        noise = rng.integers(2, size=(_RANDOM_PROBES, units), dtype=bool)
        favoured = (strongest.toarray() if self.ising.is_sparse else strongest) > 0
        rows = np.vstack([favoured, np.ones(units, bool), noise])
        return np.vstack([rows, ~rows]).astype(np.float32)

    def settle(self, rows: Floats) -> Modes:
        size = max(1, _VALUES_AT_ONCE // self.ising.units)
        parts = [_mean_field(self.ising, rows[n : n + size]) for n in range(0, len(rows), size)]
        return Modes(*map(np.concatenate, zip(*parts, strict=True)))


class HeatBathChains:
    """Chains at beta 1 that start from rows of bits, or else from uniform draws.

    The chains of a panel draw different numbers from one key, that of the first.
    """

    def __init__(self, graph: heat_bath.Graph, keys: Array, start: Floats | None = None) -> None:
        self.graph, self.count, self.step = graph, len(keys), 0
        panels = whole_panels(self.count) // PANEL
        self.state = heat_bath.State(
            spins=aligned_zeros(panels, graph.thresholds.size, PANEL),
            betas=aligned_zeros(panels, PANEL),
            energies=np.zeros((panels, PANEL)),
            keys=keys[::PANEL].copy(),
        )
        if start is None:
            self.advance(1)  # At beta 0, one sweep is an exact draw.
        else:
            self._set_rows(start)
        self.betas[:] = 1

    @property
    def betas(self) -> Floats:
        return self.state.betas.reshape(-1)[: self.count]

    @property
    def energies(self) -> Floats:
        return self.state.energies.reshape(-1)[: self.count]

    @property
    def work(self) -> float:
        return self.state.betas.size * _sweep_work(self.graph)

    def rows(self) -> Floats:
        bits = (self.state.spins > 0).transpose(0, 2, 1).reshape(self.state.betas.size, -1)
        return bits[: self.count].astype(np.float32, order="C")

    def counts(self) -> Counts:
        return {}

    def advance(self, sweeps: int) -> None:
        self._share(heat_bath.sweep, sweeps, self.step, sweeps)
        self.step += sweeps

    def anneal(self, betas: Floats) -> Floats:
        gains = np.zeros(self.state.betas.shape)
        self._share(heat_bath.anneal, len(betas), self.step, betas.astype(np.float32), gains)
        self.step += len(betas)
        return gains.reshape(-1)[: self.count]

    def log_ratios(self, betas: Floats) -> Floats:
        return np.asarray((self.betas.astype(np.float64) - betas) * self.energies)

    def _set_rows(self, bits: Floats) -> None:
        for first, spins in zip(range(0, self.count, PANEL), self.state.spins, strict=True):
            rows = bits[first : first + PANEL]
            spins[:, : len(rows)] = np.where(rows.T, np.float32(1), np.float32(-1))
        self._share(heat_bath.measure, 0.5)

    def _share(self, kernel: Callable[..., None], sweeps: float, *arguments: object) -> None:
        def job(start: int, stop: int) -> None:
            kernel(self.graph, self.state, start, stop, *arguments)

        share(job, len(self.state.keys), self.work * sweeps)


def ising_sampler(ising: Ising, method: Method, seed: int, start: Rows | None = None) -> Sampler:
    """Chains begin at the rows of `start` in turn, or else at uniform draws."""
    path = IsingPath(ising)

    def first_rows(numbers: range) -> Floats | None:
        return None if start is None else start.take(np.array(numbers) % len(start))

    def gibbs(numbers: range) -> HeatBathChains:
        return path.chains(chain_keys(seed, "gibbs", numbers), first_rows(numbers))

    if method.name == "pt":
        return tempering_sampler(path.chains, seed, first_rows)
    if method.name == "metropolis":
        return _metropolis_sampler(ising, method, seed, first_rows)
    return Sampler(gibbs)


def _metropolis_sampler(
    ising: Ising, method: Method, seed: int, first_rows: Callable[[range], Floats | None]
) -> Sampler:
    from rbmcli.backends.cpu.ising.chains import MetropolisChains

    couplings = spin_couplings(ising)

    def start(numbers: range) -> Chains:
        if (bits := first_rows(numbers)) is None:
            bits = (uniforms(chain_keys(seed, "start", numbers), 0, ising.units) > 0.5).astype("f4")
        keys = chain_keys(seed, "metropolis", numbers)
        return MetropolisChains(couplings, method, bits, keys, shown=ising.units)

    return Sampler(start)


def _graph(ising: Ising) -> heat_bath.Graph:
    weights, sites = ising.weights, np.arange(ising.units)
    if ising.is_sparse:
        weights = weights.sorted_indices()
        starts, values, columns = weights.indptr, weights.data, weights.indices
        owners = sites.repeat(np.diff(starts))
        earlier, first = np.bincount(owners[columns < owners], minlength=ising.units), starts[:-1]
    else:
        starts, values, columns = np.arange(ising.units + 1) * ising.units, weights.ravel(), sites
        earlier, first = sites, np.zeros_like(sites)
    return heat_bath.Graph(
        starts=starts.astype(np.int64),
        earlier=earlier.astype(np.int64),
        values=values.astype(np.float32),
        first=first.astype(np.int64),
        columns=columns.astype(np.int32),
        thresholds=ising.thresholds.astype(np.float32),
    )


def _sweep_work(graph: heat_bath.Graph) -> float:
    """Roughly the multiply-adds in a sweep of one chain."""
    return float(2 * graph.values.size + 40 * graph.thresholds.size)


def _mean_field(ising: Ising, bits: Floats) -> Modes:
    """Damped, since all units move at once. Entropy less energy bounds log Z for any means."""
    from scipy.special import entr

    means = 2 * bits.astype(np.float64) - 1
    for _ in range(_MEAN_FIELD_STEPS):
        means = (means + np.tanh(ising.fields(means))) / 2
    on = (1 + means) / 2
    log_masses = (entr(on) + entr(1 - on)).sum(axis=1) - ising.energy(means)
    return Modes(on.astype(np.float32), log_masses, (means > 0).astype(np.float32))


def spin_couplings(ising: Ising) -> Couplings:
    weights, first = ising.weights, np.zeros(ising.units, np.int64)
    if ising.is_sparse:
        starts, values, columns = weights.indptr, weights.data, weights.indices
    else:
        starts, values, columns = (
            np.arange(ising.units + 1) * ising.units,
            weights.ravel(),
            first[:0],
        )
    return Couplings(
        starts.astype(np.int64),
        values.astype(np.float32),
        columns.astype(np.int32),
        first,
        ising.thresholds.astype(np.float32),
    )

"""Heat-bath (Gibbs) sweeps of a network of spins, with a chain in each lane of a panel."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rbmcli.backends.cpu.adjacency import Adjacency, adjacency
from rbmcli.backends.cpu.gibbs.units import draw_bits
from rbmcli.backends.cpu.jit import helper, inlined, kernel
from rbmcli.backends.cpu.layout import aligned_zeros, whole_panels
from rbmcli.backends.cpu.random import subkey
from rbmcli.backends.cpu.simd import PANEL, load, splat, store
from rbmcli.backends.protocol import Bases, Counts
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.workers import share

# Energies are summed in float32 over this many sites, and in float64 beyond.
_SITES_A_SUM = 16


class SpinPanels(NamedTuple):
    """Spins as [panel, site, lane], a key for each panel, and the rest as [panel, lane].

    `base_fields` are laid out as the spins are, and are empty if the base is uniform. With them,
    `energies` are less the base's own.
    """

    spins: Floats
    base_fields: Floats
    betas: Floats
    energies: Floats
    gains: Floats
    keys: Array


class Neighbourhoods(NamedTuple):
    couplings: Adjacency
    earlier: Integers  # how many of a site's weights are to lower sites
    thresholds: Floats


class HeatBath:
    """`weights` is a square array or a SciPy CSR array."""

    def __init__(self, weights: Any, thresholds: Floats) -> None:
        units = thresholds.size
        couplings, earlier = adjacency(weights, units, np.float32), np.arange(units)
        if not couplings.dense:
            owners = earlier.repeat(np.diff(couplings.starts))
            earlier = np.bincount(owners[couplings.columns < owners], minlength=units)
        self._sites = Neighbourhoods(couplings, earlier, thresholds.astype(np.float32))
        # Roughly the multiply-adds in a sweep of one chain.
        self.sweep_work = float(2 * couplings.values.size + 40 * units)

    def chains(
        self, keys: Array, start: Floats | None = None, *, bases: Bases | None = None
    ) -> "HeatBathChains":
        return HeatBathChains(self._sites, self.sweep_work, keys, start, bases)


class HeatBathChains:
    """Chains at beta 1 that start from rows of bits, or else from draws of their bases.

    The chains of a panel draw different numbers from one key, that of the first.
    """

    def __init__(
        self,
        sites: Neighbourhoods,
        work: float,
        keys: Array,
        start: Floats | None,
        bases: Bases | None,
    ) -> None:
        self.sites, self.count, self.step = sites, len(keys), 0
        panels = whole_panels(self.count) // PANEL
        self.work = panels * PANEL * work
        self.state = SpinPanels(
            spins=aligned_zeros(panels, sites.thresholds.size, PANEL),
            base_fields=aligned_zeros(panels, sites.thresholds.size * bool(bases), PANEL),
            betas=aligned_zeros(panels, PANEL),
            energies=np.zeros((panels, PANEL)),
            gains=np.zeros((panels, PANEL)),
            keys=keys[::PANEL].copy(),
        )
        self._bases, self._laid_out = bases, np.full(self.count, -1)
        self.base_numbers = bases.numbers.copy() if bases else np.zeros(self.count, int)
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
        self._follow_bases()
        return self.state.energies.reshape(-1)[: self.count]

    def rows(self) -> Floats:
        bits = (self.state.spins > 0).transpose(0, 2, 1).reshape(self.state.betas.size, -1)
        return bits[: self.count].astype(np.float32, order="C")

    all_units = rows

    def counts(self) -> Counts:
        return {}

    def advance(self, sweeps: int) -> None:
        self._run(self.step, sweeps)
        self.step += sweeps

    def anneal(self, betas: Floats) -> Floats:
        self.state.gains[:] = 0
        self._run(self.step, len(betas), betas)
        self.step += len(betas)
        return self.state.gains.flatten()[: self.count]

    def log_ratios(self, betas: Floats) -> Floats:
        return np.asarray((self.betas.astype(np.float64) - betas) * self.energies)

    def _set_rows(self, bits: Floats) -> None:
        for first, spins in zip(range(0, self.count, PANEL), self.state.spins, strict=True):
            rows = bits[first : first + PANEL]
            spins[:, : len(rows)] = np.where(rows.T, np.float32(1), np.float32(-1))
        self._run(-1, 1)  # This only finds the energies.

    def _follow_bases(self) -> None:
        moved = np.flatnonzero(self.base_numbers != self._laid_out)
        if self._bases and moved.size:
            biases = self._bases.mixture.biases[self.base_numbers[moved]]
            self.state.base_fields[moved // PANEL, :, moved % PANEL] = biases / 2
            self._laid_out[:] = self.base_numbers
            self._run(-1, 1)

    def _run(self, step: int, sweeps: int, betas: ArrayLike = ()) -> None:
        self._follow_bases()

        def job(start: int, stop: int) -> None:
            _sweep(self.sites, self.state, (start, stop), step, sweeps, np.array(betas, np.float32))

        share(job, len(self.state.keys), self.work * sweeps)


@kernel
def _sweep(
    sites: Neighbourhoods,
    state: SpinPanels,
    panels: tuple[int, int],
    step: int,
    sweeps: int,
    betas: Floats,
) -> None:
    """With a beta for each sweep it anneals, and adds the log importance weights to the gains."""
    scratch = np.empty(PANEL, np.float32)
    for panel in range(*panels):
        for n in range(sweeps):
            if betas.size:
                for lane in range(PANEL):
                    rise = np.float64(betas[n]) - state.betas[panel, lane]
                    state.gains[panel, lane] -= rise * state.energies[panel, lane]
                    state.betas[panel, lane] = betas[n]
            _visit_sites(sites, state, panel, step + n, scratch)


@helper
def _visit_sites(
    sites: Neighbourhoods, state: SpinPanels, panel: int, step: int, scratch: Floats
) -> None:
    """Redraw each site in turn, unless `step` is negative, and sum the energy afresh.

    A site's bonds to earlier sites are final once it is drawn, so the energy costs no second pass.
    """
    spins, energies, starts = state.spins[panel], state.energies[panel], sites.couplings.starts
    slope, key = 2 * load(state.betas[panel], 0), subkey(state.keys[panel], step)
    bases = state.base_fields[panel]
    for lane in range(PANEL):
        energies[lane] = 0
    for block in range(0, len(spins), _SITES_A_SUM):
        energy = splat(0)
        for site in range(block, min(block + _SITES_A_SUM, len(spins))):
            earlier, count = sites.earlier[site], starts[site + 1] - starts[site]
            settled = _add_bonds(splat(-sites.thresholds[site]), sites, spins, site, 0, earlier)
            if step >= 0:
                field = _add_bonds(settled, sites, spins, site, earlier, count)
                odds = slope * field
                if bases.size:
                    odds = odds + (2 - slope) * load(bases, site * PANEL)
                store(spins, site * PANEL, 2 * draw_bits(odds, key, site * PANEL) - 1)
            energy = energy - settled * load(spins, site * PANEL)
            if bases.size:  # A base's biases act on bits.
                energy = energy + load(bases, site * PANEL) * (load(spins, site * PANEL) + 1)
        store(scratch, 0, energy)
        for lane in range(PANEL):
            energies[lane] += scratch[lane]


@inlined
def _add_bonds(
    field: Any, sites: Neighbourhoods, spins: Floats, site: int, start: int, stop: int
) -> Any:
    starts, values, first, columns, _ = sites.couplings
    values, columns = values[starts[site] :], columns[first[site] :]
    columns, values = columns[start:stop], values[start:stop]
    for n in range(columns.size):
        field = field + values[n] * load(spins, columns[n] * PANEL)
    return field

"""Heat-bath (Gibbs) sweeps of a network of spins, with a chain in each lane of a panel."""

from typing import Any, NamedTuple

import numpy as np

from rbmcli.backends.cpu.gibbs.units import draw_bits
from rbmcli.backends.cpu.jit import helper, inlined, kernel
from rbmcli.backends.cpu.random import subkey
from rbmcli.backends.cpu.simd import PANEL, load, splat, store
from rbmcli.core.arrays import Array, Floats, Integers

# Energies are summed in float32 over this many sites, and in float64 beyond.
_SITES_A_SUM = 16


class Graph(NamedTuple):
    """Site i has the weights values[starts[i] : starts[i + 1]], earlier[i] of them to lower sites.

    Its neighbours are listed in order from columns[first[i]] on, so dense rows share one list.
    """

    starts: Integers
    earlier: Integers
    values: Floats
    first: Integers
    columns: Integers
    thresholds: Floats


class State(NamedTuple):
    """Spins as [panel, site, lane], betas and float64 energies as [panel, lane], a key a panel."""

    spins: Floats
    betas: Floats
    energies: Floats
    keys: Array


@kernel
def measure(graph: Graph, state: State, start: int, stop: int) -> None:
    """Find the energies of panels start to stop, which sweeps then keep up to date."""
    scratch = np.empty(PANEL, np.float32)
    for panel in range(start, stop):
        _visit_sites(graph, state, panel, np.int64(-1), scratch)  # type: ignore[arg-type]


@kernel
def sweep(graph: Graph, state: State, start: int, stop: int, step: int, sweeps: int) -> None:
    scratch = np.empty(PANEL, np.float32)
    for panel in range(start, stop):
        for now in range(step, step + sweeps):
            _visit_sites(graph, state, panel, now, scratch)


@kernel
def anneal(
    graph: Graph, state: State, start: int, stop: int, step: int, betas: Floats, gains: Floats
) -> None:
    """Sweep once at each beta, and add the log importance weights to gains[panel, lane]."""
    scratch = np.empty(PANEL, np.float32)
    for panel in range(start, stop):
        for n in range(betas.size):
            for lane in range(PANEL):
                rise = np.float64(betas[n]) - state.betas[panel, lane]
                gains[panel, lane] -= rise * state.energies[panel, lane]
                state.betas[panel, lane] = betas[n]
            _visit_sites(graph, state, panel, step + n, scratch)


@helper
def _visit_sites(graph: Graph, state: State, panel: int, step: int, scratch: Floats) -> None:
    """Redraw each site in turn, unless `step` is negative, and sum the energy afresh.

    A site's bonds to earlier sites are final once it is drawn, so the energy costs no second pass.
    """
    spins, energies, sites = state.spins[panel], state.energies[panel], graph.thresholds.size
    slope, key = 2 * load(state.betas[panel], 0), subkey(state.keys[panel], step)
    for lane in range(PANEL):
        energies[lane] = 0
    for block in range(0, sites, _SITES_A_SUM):
        energy = splat(0)
        for site in range(block, min(block + _SITES_A_SUM, sites)):
            earlier, count = graph.earlier[site], graph.starts[site + 1] - graph.starts[site]
            settled = _add_bonds(splat(-graph.thresholds[site]), graph, spins, site, 0, earlier)
            if step >= 0:
                field = _add_bonds(settled, graph, spins, site, earlier, count)
                store(spins, site * PANEL, 2 * draw_bits(slope * field, key, site * PANEL) - 1)
            energy = energy - settled * load(spins, site * PANEL)
        store(scratch, 0, energy)
        for lane in range(PANEL):
            energies[lane] += scratch[lane]


@inlined
def _add_bonds(field: Any, graph: Graph, spins: Floats, site: int, start: int, stop: int) -> Any:
    values, columns = graph.values[graph.starts[site] :], graph.columns[graph.first[site] :]
    columns, values = columns[start:stop], values[start:stop]
    for n in range(columns.size):
        field = field + values[n] * load(spins, columns[n] * PANEL)
    return field

"""Effective pair couplings: the part of a double change's effect on log p that is not additive.

An RBM couples any number of sites at once, so that part depends on the rest of the row. It is
computed exactly in each of some background rows, and averaged.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from rbmcli.backends import cpu
from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.progress import task
from rbmcli.models.rbm.sequences.sites import Sites
from rbmcli.units.rbm import RBM

_WORK = 1e10
_FEWEST_BACKGROUNDS, _MOST_BACKGROUNDS = 16, 256


def background_count(rbm: RBM, sites: Sites) -> int:
    """As many as a few seconds allow."""
    work = len(sites.units) ** 2 / 2 * (rbm.hidden_units + 64)  # A logarithm costs about 64.
    return int(np.clip(_WORK / work, _FEWEST_BACKGROUNDS, _MOST_BACKGROUNDS))


def signed_couplings(rbm: RBM, sites: Sites, backgrounds: Floats, steps: Floats) -> Floats:
    """The coefficient of xᵢxⱼ in log p, for sites whose two values are `steps` apart."""
    couplings = np.zeros((len(sites), len(sites)))
    for site, gains in enumerate(_pair_gains(rbm, sites, backgrounds)):
        rise = gains[1] - gains[0]
        couplings[site] = rise[1::2] - rise[::2]
    return np.asarray((couplings + couplings.T) / np.outer(steps, steps))


def coupling_norms(rbm: RBM, sites: Sites, backgrounds: Floats, counted: Array) -> Floats:
    """Each pair's Frobenius norm, in the zero-sum gauge of the states that are `counted`."""
    norms, starts = np.zeros((len(sites), len(sites))), sites.edges[:-1]
    sizes = np.add.reduceat(counted.astype(np.int64), starts)
    for site, gains in enumerate(_pair_gains(rbm, sites, backgrounds)):
        table = gains[counted[sites.owners == site]] * counted
        table -= table.mean(axis=0)
        table -= (np.add.reduceat(table, starts, axis=1) / sizes)[:, sites.owners] * counted
        norms[site] = np.sqrt(np.add.reduceat((table**2).sum(axis=0), starts))
    return np.asarray(norms + norms.T)


def product_corrected(norms: Floats) -> Floats:
    """Less the average product, which is what two variable sites score without being coupled."""
    means = norms.sum(axis=1) / (len(norms) - 1)
    return np.asarray(norms - np.outer(means, means) / (means.mean() or 1))


def _pair_gains(rbm: RBM, sites: Sites, backgrounds: Floats) -> Iterator[Floats]:
    """For each site, mean gains [its state, any state], which are 0 but for later sites.

    They leave out the visible biases, which are additive.
    """
    if not rbm.hidden.is_binary:
        raise RbmError("Couplings are found for binary hidden units only.")
    factors = np.exp(sites.values[:, None] * rbm.weights[sites.units], order="C")
    field, current = rbm.hidden_field(backgrounds), sites.current(backgrounds)
    off, on = expit(-field), expit(field)

    with task("coupling", len(sites) * (len(sites) - 1) // 2, "pairs") as progress:
        for site in range(len(sites)):
            yield cpu.pair_gains(factors, sites.edges, current, off, on, site) / len(backgrounds)
            progress.update(len(sites) - site - 1)

"""A Hopfield network as a Boltzmann machine: its samples, their audit, and its likelihood."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.log_z import Effort, LogZ
from rbmcli.core.progress import task
from rbmcli.data.rows import Batch
from rbmcli.mcmc.chains import Method
from rbmcli.models.base import CodedModel
from rbmcli.models.log_z import log_z_report, warn_of_doubt
from rbmcli.models.pairwise.exact import AUTOMATIC_LIMIT, exact_log_z
from rbmcli.models.pairwise.ising import Ising

if TYPE_CHECKING:
    from rbmcli.models.sampling import SampleRequest, Samples

# Chains hold fields, and sums of a few of them, in float32.
_LARGEST_FIELD = 1e30


def sample(model: CodedModel[Ising], request: "SampleRequest") -> "Samples":
    from rbmcli.models.pairwise.sampling import ising_sampler
    from rbmcli.models.sampling import Samples

    def energy(rows: Floats) -> Floats:
        return model.machine.energy(2 * rows - 1)

    ising = _at_temperature(model.machine, request.temperature)
    sampler = ising_sampler(ising, request.method, request.seed, request.start)
    return Samples(sampler, request, model.coding, energy)


def audit(ising: Ising, method: Method, temperature: float, seed: int) -> dict[str, Any]:
    from rbmcli.mcmc.finite import audit
    from rbmcli.models.pairwise.audit import fixed_order_metropolis, ising_subject

    ising = _at_temperature(ising, temperature)
    report = audit.audit(ising_subject(ising, method, seed))
    if method.name == "metropolis":
        report["fixed_order_ergodic"] = fixed_order_metropolis(ising).ergodic
    return report


def evaluate(
    ising: Ising, batches: Iterable[Batch], effort: Effort, temperature: float = 1.0
) -> dict[str, Any]:
    """log Z, and the likelihoods of the rows, which are None if there are no rows."""
    ising = _at_temperature(ising, temperature)
    rows, energy, pseudo = _totals(ising, batches)
    log_z = find_log_z(ising, effort)
    warn_of_doubt(log_z, effort)
    return {
        "rows": rows or None,
        "method": log_z.method,
        "log_likelihood": -energy / rows - log_z.value if rows else None,
        **log_z_report(log_z),
        "pseudo_log_likelihood": pseudo / rows if rows else None,
    }


def find_log_z(ising: Ising, effort: Effort) -> LogZ:
    if effort.method == "exact" or (effort.method == "auto" and ising.units <= AUTOMATIC_LIMIT):
        return LogZ("exact", exact_log_z(ising))
    from rbmcli.mcmc.ais import estimate_log_z
    from rbmcli.models.pairwise.sampling import IsingPath

    return estimate_log_z(IsingPath(ising), effort)


def _totals(ising: Ising, batches: Iterable[Batch]) -> tuple[int, float, float]:
    """The rows, their energy, and Σ log p(sᵢ given the other spins)."""
    rows, energy, pseudo = 0, 0.0, 0.0
    with task("scoring", None, "rows") as progress:
        for batch in batches:
            spins = 2 * batch.values - 1
            rows += len(spins)
            energy += float(ising.energy(spins).sum())
            pseudo -= float(np.logaddexp(0, -2 * spins * ising.fields(spins)).sum())
            progress.update(len(spins))
    return rows, energy, pseudo


def _at_temperature(ising: Ising, temperature: float) -> Ising:
    strongest = float((abs(ising.weights).sum(axis=1) + abs(ising.thresholds)).max())
    if strongest > _LARGEST_FIELD * temperature:
        raise RbmError(
            f"At temperature {temperature:g}, fields of up to {strongest:g} would overflow. "
            "Raise --temperature, or find the lowest states with `hopfield anneal`."
        )
    return ising.at_temperature(temperature)

"""Sampling an RBM, and auditing its samplers."""

from typing import Any

from rbmcli.api.sampling import Request, Samples
from rbmcli.core.arrays import Floats
from rbmcli.io.models import Model
from rbmcli.mcmc.chains import Method
from rbmcli.rbm.model import RBM
from rbmcli.rbm.sampling import rbm_sampler


def sample(model: Model[RBM], request: Request) -> Samples:
    rbm = model.machine.at_temperature(request.temperature)

    def energy(rows: Floats) -> Floats:
        return request.temperature * rbm.mean_energy(rows)

    sampler = rbm_sampler(rbm, request.method, request.seed, request.start)
    return Samples(sampler, request, model.coding, energy)


def audit(rbm: RBM, method: Method, temperature: float, seed: int) -> dict[str, Any]:
    from rbmcli.mcmc import audit
    from rbmcli.rbm.audit import rbm_subject

    return audit.audit(rbm_subject(rbm.at_temperature(temperature), method, seed))

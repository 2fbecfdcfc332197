"""Sampling an RBM, and auditing its samplers."""

from typing import Any

from rbmcli.mcmc.chains import Method
from rbmcli.units.rbm import RBM


def audit(rbm: RBM, method: Method, temperature: float, seed: int) -> dict[str, Any]:
    from rbmcli.mcmc.finite import audit
    from rbmcli.models.rbm.audit import rbm_subject

    return audit.audit(rbm_subject(rbm.at_temperature(temperature), method, seed))

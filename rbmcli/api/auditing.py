"""Checking a sampler exactly, on a small model."""

from typing import Any

from rbmcli.core.seeds import resolve_seed
from rbmcli.io.models import load_model
from rbmcli.mcmc.chains import Method
from rbmcli.mcmc.finite.audit import audit
from rbmcli.models.pairwise.model import PairwiseModel
from rbmcli.models.rbm.audit import rbm_subject
from rbmcli.models.rbm.model import RbmModel


def audit_rbm(
    model: str, sampler: str, temperature: float, seed: int | None, **metropolis: Any
) -> dict[str, Any]:
    rbm, seed = load_model(model, RbmModel).machine, resolve_seed(seed)
    return audit(rbm_subject(rbm.at_temperature(temperature), Method(sampler, **metropolis), seed))


def audit_network(
    model: str, sampler: str, temperature: float, seed: int | None, **metropolis: Any
) -> dict[str, Any]:
    network = load_model(model, PairwiseModel)
    return network.audit(Method(sampler, **metropolis), temperature, resolve_seed(seed))

"""Drawing rows from an RBM."""

from collections.abc import Iterator
from dataclasses import replace

from rbmcli.core.rows import Batch, Rows
from rbmcli.io.models import Model
from rbmcli.mcmc.chains import Plan, draw_samples
from rbmcli.rbm.model import RBM
from rbmcli.rbm.partition import base_bias
from rbmcli.rbm.sampling import chain_starter


def sample(
    model: Model[RBM], plan: Plan, sampler: str, temperature: float, seed: int, start: Rows | None
) -> Iterator[Batch]:
    rbm = model.machine.at_temperature(temperature)
    if start is None:
        rbm = replace(rbm, base_bias=base_bias(rbm))
    drawn = 0
    for rows in draw_samples(chain_starter(rbm, sampler, seed, start), plan):
        yield Batch(drawn, rows)
        drawn += len(rows)

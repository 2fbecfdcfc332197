"""`rbm audit`."""

from typing import Any

import click

from rbmcli.cli import options, sampling


@click.command()
@options.model_input("rbm.h5", as_argument=True)
@sampling.method("gibbs", "metropolis", "pt", "ptt")
@options.as_json
@options.seed
@options.threads
@options.quiet
def audit(model: str, method: Any, temperature: float, as_json: bool, seed: int | None) -> None:
    """Check a sampler, and its compiled kernel, exactly on a small model.

    Example: rbm audit small.h5 --sampler metropolis --proposal informed
    """
    from rbmcli.api import rbm_sampling
    from rbmcli.core.seeds import resolve_seed
    from rbmcli.io.models import load_model
    from rbmcli.models.rbm.model import RbmModel

    rbm = load_model(model, RbmModel).machine
    sampling.print_audit(rbm_sampling.audit(rbm, method, temperature, resolve_seed(seed)), as_json)

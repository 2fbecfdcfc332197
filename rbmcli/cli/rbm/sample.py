"""`rbm sample`."""

from typing import Any

import click

from rbmcli.cli import options, sampling


@click.command()
@options.model_input("rbm.h5", as_argument=True)
@sampling.method("gibbs", "metropolis", "pt", "ptt")
@sampling.sample_options
def sample(model: str, **choices: Any) -> None:
    """Draw rows from a model.

    Example: rbm sample -n 8 | rbm show
    """
    from rbmcli.api import rbm_sampling
    from rbmcli.io.models import load_model
    from rbmcli.rbm.model import RBM

    sampling.run_sample(rbm_sampling.sample, load_model(model, RBM), **choices)

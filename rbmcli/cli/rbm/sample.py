"""`rbm sample`."""

from typing import Any

import click

from rbmcli.cli import options
from rbmcli.cli.options import COUNT, POSITIVE


@click.command()
@options.model_input("rbm.h5", as_argument=True)
@click.option("-n", "--samples", type=COUNT, default=10, help="Rows to draw.")
@click.option("--steps", type=COUNT, default=1000, help="Sweeps before a chain's first sample.")
@click.option("--chains", type=COUNT, help="Chains to run.  [default: one a sample]")
@click.option("--thin", type=COUNT, default=10, help="Sweeps between a chain's samples.")
@click.option(
    "--sampler",
    type=click.Choice(["auto", "gibbs", "metropolis"]),
    default="auto",
    help="How chains move.",
)
@click.option("--temperature", type=POSITIVE, default=1.0, help="Divides the energy.")
@click.option("--start", metavar="DATA", help="Start the chains at these rows, in turn.")
@options.destination
@options.seed
@options.threads
@options.quiet
def sample(
    model: str,
    samples: int,
    steps: int,
    chains: int | None,
    thin: int,
    sampler: str,
    temperature: float,
    start: str | None,
    destination: Any,
    seed: int | None,
) -> None:
    """Draw rows from a model.

    Example: rbm sample -n 8 | rbm show
    """
    from rbmcli.api import sampling
    from rbmcli.core.seeds import resolve_seed
    from rbmcli.io.data import read_dataset
    from rbmcli.io.models import load_model
    from rbmcli.mcmc.chains import Plan
    from rbmcli.rbm.model import RBM

    loaded = load_model(model, RBM)
    first = read_dataset(start, coding=loaded.coding).rows if start else None
    plan = Plan(samples, steps, min(chains or samples, samples), thin)
    batches = sampling.sample(loaded, plan, sampler, temperature, resolve_seed(seed), first)
    destination.send_rows(batches, loaded.coding)

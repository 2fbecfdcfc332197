"""`hopfield fit`."""

from typing import TYPE_CHECKING

import click

from rbmcli.cli import options, terminal
from rbmcli.cli.hopfield.models import DEFAULT_MODEL

if TYPE_CHECKING:
    from rbmcli.io.reading import ReadOptions


@click.command()
@options.data_argument()
@click.option(
    "--method",
    type=click.Choice(["pseudo", "likelihood"]),
    default="likelihood",
    help="Stop at the pseudo-likelihood fit, or refine it by maximum likelihood.",
)
@click.option(
    "--l2",
    type=options.POSITIVE,
    default=0.1,
    help="Penalty on squared parameters, against the log-likelihood of all the rows.",
)
@options.seed
@options.model_output(DEFAULT_MODEL)
@options.reading()
@options.threads
@options.quiet
def fit(
    *,
    data: str,
    method: str,
    l2: float,
    seed: int | None,
    output: str,
    force: bool,
    reading: "ReadOptions",
) -> None:
    """Learn a Boltzmann machine with the means and pair correlations of DATA.

    Example: hopfield fit data/digits.h5 -o ising.h5
    """
    from rbmcli.api.fit import fit as fit_model
    from rbmcli.io.files import check_output, locked
    from rbmcli.io.models import save_model
    from rbmcli.io.reading import read_dataset

    check_output(output, inputs=[data], force=force)
    history = {"command": terminal.command_line()}
    with locked(output):
        save_model(output, fit_model(read_dataset(data, reading), method, l2, seed, history))

"""`hopfield fit`."""

import time
from typing import TYPE_CHECKING, Any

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
    help="Stop at the pseudo-likelihood fit, or refine it by maximum likelihood.  "
    "[default: likelihood]",
)
@click.option(
    "--l2",
    type=options.POSITIVE,
    help="Penalty on squared parameters, against the log-likelihood of all the rows.  "
    "[default: 0.1]",
)
@click.option(
    "--time-limit", type=options.POSITIVE, metavar="SECONDS", help="Stop by then.  [default: none]"
)
@click.option("--resume", is_flag=True, help="Continue the unfinished fit that -o names.")
@click.option(
    "--checkpoint-every",
    type=options.POSITIVE,
    default=60,
    metavar="SECONDS",
    help="How often to save.",
)
@options.seed
@options.model_output(DEFAULT_MODEL)
@options.reading()
@options.threads
@options.quiet
def fit(
    *,
    data: str,
    resume: bool,
    checkpoint_every: float,
    output: str,
    force: bool,
    reading: "ReadOptions",
    **choices: Any,
) -> None:
    """Learn a Boltzmann machine with the means and pair correlations of DATA.

    Example: hopfield fit data/digits.h5 -o ising.h5
    """
    started = time.monotonic()
    if resume and force:
        raise click.UsageError("Give --resume or --force, not both.")
    from rbmcli.io.checkpoints import Checkpoints
    from rbmcli.io.reading import read_dataset
    from rbmcli.models.pairwise.fitting.training import IsingFit
    from rbmcli.models.pairwise.model import PairwiseModel
    from rbmcli.training.data import TrainingData

    given = {name: value for name, value in choices.items() if value is not None}
    with Checkpoints.claim(output, [data], PairwiseModel, force=force, resume=resume) as files:
        rows = read_dataset(data, reading)
        fitting = IsingFit(
            TrainingData(rows.coding, rows.rows), given, files.previous, terminal.command_line()
        )
        files.finish(fitting.finish(files.keep, checkpoint_every, started))

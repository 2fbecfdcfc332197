"""`rbm train`."""

from typing import Any

import click

from rbmcli.cli import options, terminal
from rbmcli.cli.options import COUNT, NON_NEGATIVE, POSITIVE


@click.command()
@options.data_argument()
@options.model_output("rbm.h5")
@click.option("--hidden", type=COUNT, default=64, help="Hidden units.")
@click.option("--method", type=click.Choice(["cd", "pcd"]), default="pcd", help="The trainer.")
@click.option("--gibbs-steps", type=COUNT, default=3, help="Sweeps an update: the k of CD-k.")
@click.option("--epochs", type=COUNT, help="Passes over the data.")
@click.option("--updates", type=COUNT, help="Gradient steps.  [default: 10000]")
@click.option("--batch-size", type=COUNT, default=100, help="Rows an update.")
@click.option("--chains", type=COUNT, default=100, help="Persistent chains.")
@click.option("--learning-rate", type=POSITIVE, default=0.15, help="It falls linearly to 0.")
@click.option("--l2", type=NON_NEGATIVE, default=2e-4, help="Weight decay.")
@options.reading()
@options.seed
@options.threads
@options.quiet
def train(data: str, output: str, force: bool, reading: Any, seed: int | None, **rest: Any) -> None:
    """Fit an RBM to rows of data.

    Example: rbm train data/digits.h5 --hidden 100
    """
    from rbmcli.api import training
    from rbmcli.core.seeds import resolve_seed
    from rbmcli.io.files import check_output
    from rbmcli.io.models import save_model
    from rbmcli.rbm.training.settings import Settings

    if rest["epochs"] and rest["updates"]:
        raise click.UsageError("Give --epochs or --updates, not both.")
    check_output(output, inputs=[data], force=force)
    settings = Settings(seed=resolve_seed(seed), **rest)
    save_model(output, training.train(data, settings, reading, terminal.command_line()))

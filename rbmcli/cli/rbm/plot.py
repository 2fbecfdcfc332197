"""`rbm plot`."""

from typing import Any

import click

from rbmcli.cli import options, plotting


@click.group(subcommand_metavar="KIND [ARGS]...")
def plot() -> None:
    """Draw a chart of a model, its samples or its chains.

    Example: rbm plot filters -o filters.png
    """


@plot.command()
@options.model_input("rbm.h5", as_argument=True)
@click.option(
    "-n", "count", type=click.IntRange(1, 2500), default=100, help="Hidden units to draw."
)
@plotting.picture("filters.png")
def filters(model: str, count: int) -> Any:
    """Draw the weights of the strongest hidden units.

    Example: rbm plot filters -n 20
    """
    from rbmcli.api import rbm_pictures

    return rbm_pictures.filters(model, count)


@plot.command()
@options.model_input("rbm.h5", as_argument=True)
@plotting.picture("curve.png")
def curve(model: str) -> Any:
    """Draw the held-out log-likelihood against updates.

    Example: rbm plot curve -o curve.pdf
    """
    from rbmcli.api import rbm_pictures

    return rbm_pictures.curve(model)


@plot.command("samples")
@click.argument("data")
@click.argument("samples")
@options.reading(labels=True)
@plotting.picture("samples.png")
def samples_(data: str, samples: str, reading: Any) -> Any:
    """Draw samples beside data: means, correlations and principal components.

    Example: rbm sample -n 500 | rbm plot samples data/digits.h5 -
    """
    from rbmcli.api import rbm_pictures

    return rbm_pictures.samples(data, samples, reading)


plot.add_command(plotting.trace("rbm"))

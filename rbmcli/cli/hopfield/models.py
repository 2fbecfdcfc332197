"""`hopfield info`."""

import click

from rbmcli.cli import options
from rbmcli.cli.reports import print_report

DEFAULT_MODEL = "hopfield.h5"


@click.command()
@options.model_input(DEFAULT_MODEL, as_argument=True)
@options.as_json
@options.quiet
def info(model: str, as_json: bool) -> None:
    """Describe a network: its size, its rule and how many patterns it holds."""
    from rbmcli.api.hopfield import describe
    from rbmcli.hopfield.network import Network
    from rbmcli.io.models import load_model

    print_report(describe(load_model(model, Network)), as_json, {"load": "patterns a unit"})

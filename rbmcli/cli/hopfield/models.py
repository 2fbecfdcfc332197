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
    from rbmcli.api.hopfield import describe, load_network

    print_report(describe(load_network(model)), as_json, {"load": "patterns a unit"})

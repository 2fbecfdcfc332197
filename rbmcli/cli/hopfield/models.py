"""`hopfield info`."""

from typing import Any

import click

from rbmcli.cli import options
from rbmcli.cli.reports import print_report

DEFAULT_MODEL = "hopfield.h5"


def load_network(source: str) -> Any:
    from rbmcli.io.models import load_model
    from rbmcli.models.memory.model import HopfieldModel

    return load_model(source, HopfieldModel)


def load_ising(source: str) -> Any:
    """Any network that has weights, whether stored, fitted or imported."""
    from rbmcli.io.models import load_model
    from rbmcli.models.pairwise.model import PairwiseModel

    return load_model(source, PairwiseModel)


@click.command()
@options.model_input(DEFAULT_MODEL, as_argument=True)
@options.as_json
@options.quiet
def info(model: str, as_json: bool) -> None:
    """Describe a network: its size, its rule and how many patterns it holds.

    Example: hopfield info hopfield.h5
    """
    print_report(load_network(model).describe(as_json), as_json, {"load": "patterns a unit"})

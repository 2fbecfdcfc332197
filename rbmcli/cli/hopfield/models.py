"""`hopfield info`."""

from typing import TYPE_CHECKING

import click

from rbmcli.cli import options
from rbmcli.cli.reports import print_report

if TYPE_CHECKING:
    from rbmcli.io.models import Model
    from rbmcli.models.pairwise.ising import Ising

DEFAULT_MODEL = "hopfield.h5"


def load_ising(source: str) -> "Model[Ising]":
    """Any network that has weights, whether stored, fitted or imported."""
    from rbmcli.core.errors import RbmError
    from rbmcli.io.files import display_name
    from rbmcli.io.models import load_model
    from rbmcli.models.pairwise.ising import Ising, NoWeightsError

    try:
        return load_model(source, Ising)
    except RbmError as error:
        if not isinstance(error.__cause__, NoWeightsError):
            raise
        raise RbmError(
            f"{display_name(source)} is a dense memory, and this command needs pairwise weights. "
            "Store the patterns with another rule, such as --rule projection."
        ) from error


@click.command()
@options.model_input(DEFAULT_MODEL, as_argument=True)
@options.as_json
@options.quiet
def info(model: str, as_json: bool) -> None:
    """Describe a network: its size, its rule and how many patterns it holds.

    Example: hopfield info hopfield.h5
    """
    from rbmcli.api.hopfield import describe, load_network

    print_report(describe(load_network(model)), as_json, {"load": "patterns a unit"})

"""`hopfield energy`."""

from typing import TYPE_CHECKING

import click

from rbmcli.cli import options
from rbmcli.cli.hopfield.models import DEFAULT_MODEL

if TYPE_CHECKING:
    from rbmcli.cli.results import Destination
    from rbmcli.io.data import ReadOptions


@click.command()
@options.data_argument("STATES")
@options.model_input(DEFAULT_MODEL)
@options.destination
@options.reading(keep=True)
@options.quiet
def energy(data: str, model: str, reading: "ReadOptions", destination: "Destination") -> None:
    """Print the energy of each row of STATES."""
    from rbmcli.api.hopfield import energy_rows
    from rbmcli.hopfield.network import Network
    from rbmcli.io.data import stream_rows
    from rbmcli.io.models import load_model

    memory = load_model(model, Network)
    with stream_rows(data, reading, coding=memory.coding) as states:
        results = energy_rows(memory.machine, states)
        destination.send_numbers(results, "energy", states.kept_names)

"""`hopfield energy`."""

from typing import TYPE_CHECKING

import click

from rbmcli.cli import options
from rbmcli.cli.hopfield.models import DEFAULT_MODEL, load_network

if TYPE_CHECKING:
    from rbmcli.api.destination import Destination
    from rbmcli.io.reading import ReadOptions


@click.command()
@options.data_argument("STATES")
@options.model_input(DEFAULT_MODEL)
@options.destination
@options.reading(keep=True)
@options.quiet
def energy(data: str, model: str, reading: "ReadOptions", destination: "Destination") -> None:
    """Print the energy of each row of STATES.

    Example: hopfield energy data/letters.txt
    """
    from rbmcli.api.destination import send_json
    from rbmcli.io.reading import stream_rows

    memory = load_network(model)
    with stream_rows(data, reading, coding=memory.coding) as states:
        results = memory.energies(states)
        if destination.as_json:
            for batch, energies in results:
                records = map(memory.energy_record, energies.tolist())
                send_json(records, batch.kept, states.kept_names)
        else:
            destination.send_numbers(results, "energy", states.kept_names)

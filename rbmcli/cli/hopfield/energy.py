"""`hopfield energy`."""

from typing import TYPE_CHECKING

import click

from rbmcli.cli import options
from rbmcli.cli.hopfield.models import DEFAULT_MODEL
from rbmcli.cli.reports import print_json_lines, refuse_json_with_file

if TYPE_CHECKING:
    from rbmcli.io.data import ReadOptions


@click.command()
@options.data_argument("STATES")
@options.model_input(DEFAULT_MODEL)
@options.row_output
@options.as_json
@options.reading(keep=True)
@options.quiet
def energy(
    *,
    data: str,
    model: str,
    output: str,
    to: str | None,
    force: bool,
    as_json: bool,
    reading: "ReadOptions",
) -> None:
    """Print the energy of each row of STATES."""
    from rbmcli.api.hopfield import energy_rows, with_kept
    from rbmcli.hopfield.network import Network
    from rbmcli.io.data import stream_rows
    from rbmcli.io.files import check_output
    from rbmcli.io.models import load_model
    from rbmcli.io.writers import value_writer

    refuse_json_with_file(as_json, output, to)
    check_output(output, inputs=[data, model], force=force)
    memory = load_model(model, Network)
    with stream_rows(data, reading, coding=memory.coding) as states:
        results = energy_rows(memory.machine, states)
        if as_json:
            for batch, energies in results:
                records = ({"energy": value} for value in energies)
                print_json_lines(with_kept(records, batch, states.kept_names))
            return
        with value_writer(output, to) as writer:
            for batch, energies in results:
                writer.write(energies, batch.kept)

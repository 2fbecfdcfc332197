"""`hopfield recall`."""

from typing import TYPE_CHECKING

import click

from rbmcli.cli import options
from rbmcli.cli.hopfield.models import DEFAULT_MODEL

if TYPE_CHECKING:
    from rbmcli.cli.results import Destination
    from rbmcli.io.data import ReadOptions


@click.command()
@options.data_argument("PROBES")
@options.model_input(DEFAULT_MODEL)
@click.option(
    "--update",
    type=click.Choice(["async", "sync"]),
    default="async",
    help="Update units one at a time, or all at once.",
)
@click.option(
    "--order",
    type=click.Choice(["random", "fixed"]),
    default="random",
    help="The order of asynchronous updates.",
)
@click.option(
    "--max-sweeps", type=options.COUNT, default=100, help="Stop a probe after this many sweeps."
)
@options.seed
@options.destination
@options.reading(keep=True)
@options.threads
@options.quiet
def recall(
    *,
    data: str,
    model: str,
    update: str,
    order: str,
    max_sweeps: int,
    seed: int | None,
    destination: "Destination",
    reading: "ReadOptions",
) -> None:
    """Let each row of PROBES settle, and print where it ends.

    With --json, also say whether it converged and which stored pattern it is nearest.
    """
    from dataclasses import replace

    from rbmcli.api.hopfield import recall_records, recall_rows
    from rbmcli.cli.results import send_records
    from rbmcli.hopfield.network import Network
    from rbmcli.hopfield.recall import Dynamics
    from rbmcli.io.data import stream_rows
    from rbmcli.io.models import load_model

    memory = load_model(model, Network)
    with stream_rows(data, reading, coding=memory.coding) as probes:
        results = recall_rows(memory.machine, probes, Dynamics(update, order, max_sweeps), seed)
        if destination.as_json:
            for batch, result in results:
                send_records(recall_records(memory, result), batch, probes.kept_names)
        else:
            settled = (
                replace(batch, values=(end.state > 0).astype("f4")) for batch, end in results
            )
            destination.send_rows(settled, memory.coding, probes.kept_names)

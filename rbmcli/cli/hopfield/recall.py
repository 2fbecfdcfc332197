"""`hopfield recall`."""

from typing import TYPE_CHECKING

import click

from rbmcli.cli import options
from rbmcli.cli.hopfield.models import DEFAULT_MODEL
from rbmcli.cli.reports import print_json_lines, refuse_json_with_file

if TYPE_CHECKING:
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
@options.row_output
@options.as_json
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
    output: str,
    to: str | None,
    force: bool,
    as_json: bool,
    reading: "ReadOptions",
) -> None:
    """Let each row of PROBES settle, and print where it ends.

    With --json, also say whether it converged and which stored pattern it is nearest.
    """
    from rbmcli.api.hopfield import recall_records, recall_rows, with_kept
    from rbmcli.hopfield.network import Network
    from rbmcli.hopfield.recall import Dynamics
    from rbmcli.io.data import stream_rows
    from rbmcli.io.files import check_output
    from rbmcli.io.models import load_model
    from rbmcli.io.writers import row_writer

    refuse_json_with_file(as_json, output, to)
    check_output(output, inputs=[data, model], force=force)
    memory = load_model(model, Network)
    with stream_rows(data, reading, coding=memory.coding) as probes:
        results = recall_rows(memory.machine, probes, Dynamics(update, order, max_sweeps), seed)
        if as_json:
            for batch, result in results:
                records = recall_records(memory, result)
                print_json_lines(with_kept(records, batch, probes.kept_names))
            return
        with row_writer(output, memory.coding, to, kept_names=probes.kept_names) as writer:
            for batch, result in results:
                writer.write((result.state > 0).astype("float32"), batch.names, batch.kept)

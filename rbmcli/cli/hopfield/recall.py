"""`hopfield recall`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from rbmcli.cli import options
from rbmcli.cli.hopfield.models import DEFAULT_MODEL, load_network

if TYPE_CHECKING:
    from rbmcli.api.destination import Destination
    from rbmcli.data.rows import Batch
    from rbmcli.io.reading import ReadOptions
    from rbmcli.models.memory.recall import Recall


dynamics_options = options.combined(
    click.option(
        "--update",
        type=click.Choice(["async", "sync"]),
        default="async",
        help="Update units one at a time, or all at once.",
    ),
    click.option(
        "--order",
        type=click.Choice(["random", "fixed"]),
        default="random",
        help="The order of asynchronous updates.",
    ),
    click.option(
        "--max-sweeps", type=options.COUNT, default=100, help="Stop a probe after this many sweeps."
    ),
    click.option("--clamp", is_flag=True, help="Change only the unknown cells (? or empty)."),
    click.option(
        "--temperature",
        type=options.NON_NEGATIVE,
        default=0.0,
        help="Above 0, make --max-sweeps heat-bath sweeps.",
    ),
)


@click.command()
@options.data_argument("PROBES")
@options.model_input(DEFAULT_MODEL)
@dynamics_options
@click.option(
    "--trace",
    "with_trace",
    is_flag=True,
    help="Give the energy after each sweep: in the JSON, or on standard error.",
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
    clamp: bool,
    temperature: float,
    with_trace: bool,
    seed: int | None,
    destination: "Destination",
    reading: "ReadOptions",
) -> None:
    """Let each row of PROBES settle, and print where it ends.

    Unknown cells are inferred. With --json, also
    say whether it converged and which stored pattern it is nearest.

    Example: hopfield corrupt data/letters.txt --mask 0.5 | hopfield recall --clamp
    """
    from dataclasses import replace

    from rbmcli.api.destination import send_json
    from rbmcli.io.reading import stream_rows
    from rbmcli.models.memory.network import Dynamics

    memory = load_network(model)
    dynamics = Dynamics(update, order, max_sweeps, temperature)
    with stream_rows(data, reading, coding=memory.coding, allow_missing=True) as probes:
        results = memory.recall(probes, dynamics, seed, clamp=clamp, trace=with_trace)
        if destination.as_json:
            for batch, result in results:
                send_json(memory.recall_records(result), batch.kept, probes.kept_names)
        else:
            if with_trace:
                results = _echoing_traces(results)
            settled = (
                replace(batch, values=(end.state > 0).astype("f4")) for batch, end in results
            )
            destination.send_rows(settled, memory.coding, probes.kept_names)


def _echoing_traces(
    results: Iterator[tuple["Batch", "Recall"]],
) -> Iterator[tuple["Batch", "Recall"]]:
    for batch, result in results:
        for number, energies in enumerate(result.trace, batch.start + 1):
            listed = " ".join(f"{energy:.10g}" for energy in energies)
            click.echo(f"probe {number}: {listed}", err=True)
        yield batch, result

"""`hopfield plot`."""

import sys
from typing import Any

import click

from rbmcli.cli import options, plotting
from rbmcli.cli.hopfield.models import DEFAULT_MODEL, load_ising, load_network
from rbmcli.cli.hopfield.recall import dynamics_options

_probes = options.combined(
    options.data_argument("PROBES"),
    options.model_input(DEFAULT_MODEL),
    click.option(
        "-n", "count", type=click.IntRange(1, 100), default=10, help="Draw the first so many."
    ),
    dynamics_options,
    options.seed,
    options.reading(),
    options.threads,
)


def _settled(
    data: str, model: str, count: int, clamp: bool, seed: int | None, reading: Any, **dynamics: Any
) -> tuple[Any, Any, Any]:
    from rbmcli.api.hopfield_pictures import settle_first
    from rbmcli.io.reading import stream_rows
    from rbmcli.models.memory.network import Dynamics

    memory = load_network(model)
    with stream_rows(data, reading, coding=memory.coding, allow_missing=True) as probes:
        return memory, *settle_first(memory, probes, count, Dynamics(**dynamics), seed, clamp)


@click.group(subcommand_metavar="KIND [ARGS]...")
def plot() -> None:
    """Draw a chart of a network, its recall or its capacity.

    Example: hopfield plot weights -o weights.png
    """


@plot.command()
@_probes
@plotting.picture("recall.png")
def recall(**choices: Any) -> Any:
    """Draw each probe between its stored pattern and what is recalled.

    Example: hopfield corrupt data/letters.txt --flip 0.15 | hopfield plot recall
    """
    from rbmcli.api import hopfield_pictures

    return hopfield_pictures.recall(*_settled(**choices))


@plot.command()
@_probes
@plotting.picture("energy.png")
def energy(**choices: Any) -> Any:
    """Draw the energy of each probe as it settles.

    Example: hopfield corrupt data/letters.txt --flip 0.3 | hopfield plot energy
    """
    from rbmcli.api import hopfield_pictures

    _, probes, result = _settled(**choices)
    return hopfield_pictures.descent(probes, result)


@plot.command()
@options.model_input(DEFAULT_MODEL, as_argument=True)
@plotting.picture("weights.png")
def weights(model: str) -> Any:
    """Draw the weight matrix.

    Example: hopfield plot weights -o weights.svg
    """
    from rbmcli.api import hopfield_pictures

    return hopfield_pictures.weights(load_ising(model).machine)


def _tables(ctx: click.Context, _param: click.Parameter, names: tuple[str, ...]) -> tuple[str, ...]:
    if not names and sys.stdin.isatty() and not ctx.resilient_parsing:
        raise click.UsageError("Name a table from `hopfield capacity`, or pipe it in.", ctx)
    return names or ("-",)


@plot.command()
@click.argument("tables", nargs=-1, callback=_tables)
@plotting.picture("capacity.png")
def capacity(tables: tuple[str, ...]) -> Any:
    """Draw a curve for each table from `hopfield capacity`.

    Example: hopfield capacity --units 200 | hopfield plot capacity
    """
    from rbmcli.api import hopfield_pictures

    return hopfield_pictures.capacity(tables)


plot.add_command(plotting.trace("hopfield"))

"""`hopfield capacity`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rbmcli.cli import options
from rbmcli.cli.hopfield.rules import rule_options

if TYPE_CHECKING:
    from rbmcli.models.memory.capacity import Retrieval


def _numbers(ctx: click.Context, param: click.Parameter, text: str | None) -> list[float] | None:
    if text is None:
        return None
    return [options.NON_NEGATIVE.convert(item, param, ctx) for item in text.split(",")]


def _csv_file(_ctx: click.Context, _param: click.Parameter, name: str | None) -> str | None:
    if name and Path(name).suffix.lower() not in ("", ".csv", ".txt"):
        raise click.BadParameter(f"the table is written as CSV, so end {name} in .csv.")
    return name


@click.command()
@click.option(
    "--vary",
    type=click.Choice(["load", "noise", "temperature"]),
    default="load",
    help="What changes from row to row.",
)
@click.option(
    "--values",
    metavar="LIST",
    callback=_numbers,
    help="Its values, such as 0.1,0.2.  [default: around Hebb's limit]",
)
@click.option("--units", type=click.IntRange(min=2), default=1000, help="Units in each network.")
@click.option(
    "--load",
    type=options.NON_NEGATIVE,
    help="Patterns a unit.  [default: 0.05 against noise, one pattern against temperature]",
)
@click.option(
    "--noise", type=options.FRACTION, help="Share of each probe's bits to flip.  [default: 0]"
)
@click.option("--temperature", type=options.NON_NEGATIVE, help="Of recall.  [default: 0]")
@rule_options("hebb")
@click.option(
    "--trials", type=click.IntRange(min=2), default=10, help="Independent networks for each row."
)
@options.seed
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    callback=_csv_file,
    help="Write the table as CSV.  [default: print it aligned]",
)
@options.as_json
@options.threads
@options.quiet
def capacity(
    *,
    vary: str,
    values: list[float] | None,
    margin: float | None,
    degree: int | None,
    beta: float | None,
    seed: int | None,
    output: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Measure recall of random patterns against load, noise or temperature.

    Example: hopfield capacity --values 0.1,0.14,0.2
    """
    from rbmcli.api import capacity as api
    from rbmcli.api.destination import Destination, send_json
    from rbmcli.models.memory.capacity import Experiment

    if settings[vary] is not None:
        raise click.UsageError(f"The {vary} is what varies. Use --values, or another --vary.")
    if as_json and output:
        raise click.UsageError("--json prints to standard output. Drop -o.")
    if output:
        Destination(output, "csv").check()
    defaults: dict[str, Any] = {"load": 0.05} if vary == "noise" else {}
    parameters = {"margin": margin, "degree": degree, "beta": beta}
    experiment = Experiment(**(defaults | _given(settings)), parameters=parameters)
    points = api.capacity(experiment, vary, values, seed)
    if as_json:
        send_json(point._asdict() for point in points)
    elif output:
        api.write_points(output, points)
    else:
        _print_table(points)


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def _print_table(points: Sequence["Retrieval"]) -> None:
    rows = [_cells(point) for point in points]
    headings = ["load", "patterns", "noise", "temperature", "overlap", "95% interval", "theory"]
    rows.insert(0, [*headings, "recalled", "95% interval"])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.rjust, row, widths)))


def _cells(point: "Retrieval") -> list[str]:
    return [
        f"{point.load:.4g}",
        str(point.patterns),
        f"{point.noise:g}",
        f"{point.temperature:g}",
        f"{point.overlap:.4f}",
        f"{point.overlap_low:.4f} to {point.overlap_high:.4f}",
        "-" if point.theory is None else f"{point.theory:.4f}",
        f"{point.recalled:.3f}",
        f"{point.recalled_low:.3f} to {point.recalled_high:.3f}",
    ]

"""`hopfield store`."""

import math
from typing import TYPE_CHECKING

import click

from rbmcli.cli import options, terminal
from rbmcli.cli.hopfield.models import DEFAULT_MODEL

if TYPE_CHECKING:
    from rbmcli.io.data import ReadOptions


def _number_or_file(_ctx: click.Context, _param: click.Parameter, text: str) -> float | str:
    try:
        number = float(text)
    except ValueError:
        return text
    if not math.isfinite(number):
        raise click.BadParameter(f"{text} is not a finite number.")
    return number


@click.command()
@options.data_argument("PATTERNS")
@click.option(
    "--rule",
    type=click.Choice(["projection", "hebb"]),
    default="projection",
    help="Projection holds correlated patterns. Hebb holds about 0.14 random ones a unit.",
)
@click.option(
    "--thresholds",
    metavar="NUMBER|FILE",
    default="0",
    callback=_number_or_file,
    help="One threshold for all units, or a file with a number for each.",
)
@options.model_output(DEFAULT_MODEL)
@options.reading()
@options.quiet
def store(
    data: str, rule: str, thresholds: float | str, output: str, force: bool, reading: "ReadOptions"
) -> None:
    """Build a memory that holds each row of PATTERNS."""
    from rbmcli.api import hopfield
    from rbmcli.io.data import read_dataset
    from rbmcli.io.files import check_output
    from rbmcli.io.models import save_model

    if data == thresholds == "-":
        raise click.UsageError("The patterns and the thresholds cannot both be standard input.")
    inputs = [data, thresholds] if isinstance(thresholds, str) else [data]
    check_output(output, inputs=inputs, force=force)
    patterns = read_dataset(data, reading)
    units = patterns.coding.units
    levels = (
        hopfield.read_thresholds(thresholds, units) if isinstance(thresholds, str) else thresholds
    )
    history = {"command": terminal.command_line()}
    save_model(output, hopfield.store(patterns, rule, levels, history))

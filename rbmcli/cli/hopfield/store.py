"""`hopfield store`."""

import math
from typing import TYPE_CHECKING

import click

from rbmcli.cli import options, terminal
from rbmcli.cli.hopfield.models import DEFAULT_MODEL, load_network
from rbmcli.cli.hopfield.rules import rule_options

if TYPE_CHECKING:
    from rbmcli.io.reading import ReadOptions


def _number_or_file(
    _ctx: click.Context, _param: click.Parameter, text: str | None
) -> float | str | None:
    if text is None:
        return None
    try:
        number = float(text)
    except ValueError:
        return text
    if not math.isfinite(number):
        raise click.BadParameter(f"{text} is not a finite number.")
    return number


@click.command()
@options.data_argument("PATTERNS")
@rule_options("projection")
@click.option(
    "--thresholds",
    metavar="NUMBER|FILE",
    callback=_number_or_file,
    help="One threshold for all units, or a file with a number for each.  [default: 0]",
)
@click.option("--append", is_flag=True, help="Add to the model in -o, and keep its settings.")
@options.model_output(DEFAULT_MODEL)
@options.reading()
@options.quiet
def store(
    *,
    data: str,
    rule: str | None,
    thresholds: float | str | None,
    append: bool,
    output: str,
    force: bool,
    reading: "ReadOptions",
    **parameters: float | None,
) -> None:
    """Build a memory that holds each row of PATTERNS.

    Example: hopfield store data/letters.txt
    """
    from dataclasses import replace

    from rbmcli.api import hopfield
    from rbmcli.io.files import check_output, display_name, locked
    from rbmcli.io.models import save_model
    from rbmcli.io.reading import read_dataset
    from rbmcli.models.memory import storing

    if data == thresholds == "-":
        raise click.UsageError("The patterns and the thresholds cannot both be standard input.")
    if append and output == "-":
        raise click.UsageError("--append needs a model file as -o, to read and then replace.")
    inputs = [data, thresholds] if isinstance(thresholds, str) else [data]
    check_output(output, inputs=inputs, force=force or append)
    # Two runs that append at once would each drop the other's patterns.
    click.get_current_context().with_resource(locked(output))
    old = load_network(output) if append else None
    if old:
        old.require_memories(display_name(output))
    patterns = read_dataset(data, reading, coding=old.coding if old else None)
    units = patterns.coding.units
    levels = (
        hopfield.read_thresholds(thresholds, units) if isinstance(thresholds, str) else thresholds
    )
    rows, names = patterns.rows, patterns.names
    if old:
        model = storing.append(old, rows, names, rule, levels, **parameters)
    else:
        model = storing.store(rows, names, patterns.coding, rule, levels, **parameters)
    save_model(output, replace(model, history={"command": terminal.command_line()}))

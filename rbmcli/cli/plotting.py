"""What `rbm plot` and `hopfield plot` share."""

import functools
from typing import Any

import click

from rbmcli.cli import options


def picture(default: str) -> options.Decorator:
    """-o, --to and --force, for a command that returns a figure. It goes below `model_input`."""

    def decorate(command: options.Command) -> options.Command:
        @click.option(
            "-o", "--output", default=default, metavar="FILE", help="A PNG, SVG or PDF file."
        )
        @click.option(
            "--to",
            type=click.Choice(["png", "svg", "pdf"]),
            help="Output format.  [default: by suffix]",
        )
        @options.force
        @options.quiet
        @functools.wraps(command)
        def run(*, output: str, to: str | None, force: bool, **rest: Any) -> None:
            from rbmcli.api.destination import Destination

            inputs = [rest[key] for key in ("data", "model", "samples") if key in rest]
            inputs += rest.get("tables", ())
            if inputs.count("-") > 1:
                raise click.UsageError("Only one input can be standard input.")
            destination = Destination.picture(output, to)
            destination.check(inputs, force)
            destination.send_figure(lambda: command(**rest))

        return run

    return decorate


def trace(program: str) -> click.Command:
    @options.data_argument("TRACE")
    @picture("trace.png")
    def run(data: str) -> Any:
        from rbmcli.api import rbm_pictures

        return rbm_pictures.trace(data)

    summary = "Draw the energy of each chain against sweeps, from `sample --trace`."
    return click.command("trace", help=f"{summary}\n\nExample: {program} plot trace trace.nc")(run)

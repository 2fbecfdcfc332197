"""The options and units of commands that need log Z."""

import functools
from typing import Any

import click

from rbmcli.cli.options import COUNT, POSITIVE, Command

UNITS = {
    "log_likelihood": "nats a row",
    "log_z": "nats",
    "log_z_stderr": "nats",
    "log_z_reverse": "nats",
    "pseudo_log_likelihood": "nats a row",
    "independent_log_likelihood": "nats a row",
}


def effort(command: Command) -> Command:
    """Gathered into `effort`, an Effort."""

    @click.option(
        "--method",
        type=click.Choice(["auto", "exact", "ais"]),
        default="auto",
        help="Find log Z by enumeration, or by annealed importance sampling (AIS).",
    )
    @click.option(
        "--precision", type=POSITIVE, default=0.05, help="The standard error to aim for, in nats."
    )
    @click.option("--max-steps", type=COUNT, help="Cap on an AIS run.  [default: by model size]")
    @click.option("--seed", type=click.IntRange(min=0), help="The seed of AIS.  [default: 0]")
    @functools.wraps(command)
    def run(**values: Any) -> Any:
        from rbmcli.core.log_z import Effort

        names = ("method", "precision", "max_steps", "seed")
        return command(effort=Effort(**{name: values.pop(name) for name in names}), **values)

    return run

"""What `rbm` and `hopfield` have in common."""

from typing import Any

import click

from rbmcli import api
from rbmcli.cli.flags import chart, command, data
from rbmcli.cli.reports import DIAGNOSIS_UNITS, print_report
from rbmcli.options import sampling
from rbmcli.options.common import MPI, QUIET, SEED, THREADS
from rbmcli.options.output import FORCE, JSON, PICTURE, ROWS
from rbmcli.options.reading import READING
from rbmcli.options.tools import SHOWN_ROWS

_METHOD = (*sampling.METROPOLIS, sampling.TEMPERATURE)
_RUN = (*sampling.PLAN, sampling.START, sampling.DIAGNOSE, sampling.TRACE)
SAMPLING = (*_METHOD, *_RUN, *ROWS, SEED, MPI, THREADS, QUIET)
AUDITING = (*_METHOD, JSON, SEED, THREADS, QUIET)


@command(data(), SHOWN_ROWS, PICTURE, FORCE, *READING, QUIET)
def show(**values: Any) -> None:
    """Draw rows as pictures in the terminal.

    The shape is the data's own, or --shape, or a square if the width allows. Other rows are drawn
    as strips.

    Example: rbm show data/digits.h5 -n 16

    Example: hopfield show data/letters.txt
    """
    api.show(**values)


def trace_chart(program: str) -> click.Command:
    def trace(data: str) -> Any:
        return api.draw_trace(data)

    summary = "Draw the energy of each chain against sweeps, from `sample --trace`."
    trace.__doc__ = f"{summary}\n\nExample: {program} plot trace trace.nc"
    return chart("trace.png", data("TRACE"))(trace)


def run_sample(program: str, destination: "api.Destination", **values: Any) -> None:
    if report := api.sample(destination=destination, program=program, **values):
        busy = "-" in (destination.output, values["trace"])
        print_report(report, destination.as_json, DIAGNOSIS_UNITS, to_stderr=busy)

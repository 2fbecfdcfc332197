"""`hopfield sample`, `hopfield audit` and `hopfield evaluate`."""

import os
import stat
import sys
from contextlib import nullcontext
from typing import Any

import click

from rbmcli.cli import log_z, mpi, options, sampling
from rbmcli.cli.hopfield.models import DEFAULT_MODEL, load_ising
from rbmcli.cli.reports import print_report

_method = sampling.method("gibbs", "metropolis", "pt")


@click.command()
@options.model_input(DEFAULT_MODEL, as_argument=True)
@_method
@sampling.sample_options
def sample(model: str, **choices: Any) -> None:
    """Draw states of a network in equilibrium at a temperature.

    Example: hopfield sample -n 8 --temperature 0.5 | hopfield show
    """
    loaded = load_ising(model)
    sampling.run_sample(type(loaded).sample, loaded, **choices)


@click.command()
@options.model_input(DEFAULT_MODEL, as_argument=True)
@_method
@options.as_json
@options.seed
@options.threads
@options.quiet
def audit(model: str, method: Any, temperature: float, as_json: bool, seed: int | None) -> None:
    """Check a sampler, and its compiled kernel, exactly on a small network.

    Example: hopfield audit ring.h5 --sampler metropolis --temperature 2.5
    """
    from rbmcli.core.seeds import resolve_seed

    report = load_ising(model).audit(method, temperature, resolve_seed(seed))
    sampling.print_audit(report, as_json)


@click.command()
@click.argument("data", required=False)
@options.model_input(DEFAULT_MODEL)
@click.option("--temperature", type=options.POSITIVE, default=1.0, help="Divides the energy.")
@log_z.effort
@options.reading()
@options.as_json
@mpi.option
@options.threads
@options.quiet
def evaluate(
    data: str | None, model: str, temperature: float, effort: Any, reading: Any, as_json: bool
) -> None:
    """Report a network's log Z, and the likelihood of any rows named or piped in.

    Example: hopfield evaluate data/letters.txt --temperature 0.5
    """
    from rbmcli.core.group import group
    from rbmcli.io.reading import stream_rows

    if not group().is_root:  # It only helps to anneal.
        data = None
    elif data is None and model != "-" and _input_has_data():
        data = "-"
    loaded = load_ising(model)
    source = nullcontext(()) if data is None else stream_rows(data, reading, coding=loaded.coding)
    with source as rows:
        report = loaded.at_temperature(temperature).evaluate(rows, effort)
    print_report(report, as_json, log_z.UNITS)


def _input_has_data() -> bool:
    """Whether standard input is a file or a pipe with something in it. Nothing is consumed."""
    if sys.stdin is None or sys.stdin.isatty():
        return False
    stream: Any = sys.stdin.buffer
    if not stream.seekable():
        return stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode) and bool(stream.peek(1))
    position, first = stream.tell(), stream.read(1)
    stream.seek(position)
    return bool(first)

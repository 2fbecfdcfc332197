"""`rbm evaluate` and `rbm score`."""

from typing import Any

import click

from rbmcli.cli import options
from rbmcli.cli.reports import print_report

_log_z_options = options.combined(
    click.option(
        "--method",
        type=click.Choice(["auto", "exact", "ais"]),
        default="auto",
        help="How to find log Z: by enumeration, or by annealed importance sampling.",
    ),
    click.option("--seed", type=click.IntRange(min=0), default=0, help="The seed of AIS."),
)
_UNITS = {"log_likelihood": "nats a row", "log_z": "nats", "log_z_stderr": "nats"}


@click.command()
@options.data_argument()
@options.model_input("rbm.h5")
@_log_z_options
@options.reading()
@options.as_json
@options.threads
@options.quiet
def evaluate(data: str, model: str, method: str, seed: int, reading: Any, as_json: bool) -> None:
    """Report how well a model fits rows of data.

    Example: rbm evaluate data/digits.h5
    """
    from rbmcli.api import evaluation
    from rbmcli.io.data import stream_rows
    from rbmcli.io.models import load_model
    from rbmcli.rbm.model import RBM

    loaded = load_model(model, RBM)
    with stream_rows(data, reading, coding=loaded.coding) as rows:
        report = evaluation.evaluate(loaded.machine, rows, method, seed)
    print_report(report, as_json, _UNITS)


@click.command()
@options.data_argument()
@options.model_input("rbm.h5")
@click.option("--free-energy", is_flag=True, help="Print free energies, which need no log Z.")
@_log_z_options
@options.reading(keep=True)
@options.destination
@options.threads
@options.quiet
def score(
    data: str, model: str, free_energy: bool, method: str, seed: int, reading: Any, destination: Any
) -> None:
    """Print each row's log-probability, in nats.

    Example: rbm sample -n 500 | rbm score | sort -g
    """
    from rbmcli.api import evaluation
    from rbmcli.io.data import stream_rows
    from rbmcli.io.models import load_model
    from rbmcli.rbm.model import RBM

    loaded = load_model(model, RBM)
    with stream_rows(data, reading, coding=loaded.coding) as rows:
        if free_energy:
            key, results = "free_energy", evaluation.free_energies(loaded.machine, rows)
        else:
            key, results = "log_probability", evaluation.score(loaded.machine, rows, method, seed)
        destination.send_numbers(results, key, rows.kept_names)

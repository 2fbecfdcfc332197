"""`rbm evaluate` and `rbm score`."""

from typing import Any

import click

from rbmcli.cli import log_z, mpi, options
from rbmcli.cli.reports import print_report

_UNITS = log_z.UNITS | {
    "log_likelihood_lower_bound": "nats a row (variational)",
    "accuracy": "of the rows with labels",
    "reconstruction_error": "mean squared error a unit",
    "dead_hidden_units": "units, off for every row",
    "saturated_hidden_units": "units, on for every row",
}


@click.command()
@options.data_argument()
@options.model_input("rbm.h5")
@log_z.effort
@options.reading(labels=True)
@options.as_json
@mpi.option
@options.threads
@options.quiet
def evaluate(data: str, model: str, effort: Any, reading: Any, as_json: bool) -> None:
    """Report how well a model fits rows of data.

    Example: rbm evaluate data/digits.h5
    """
    from rbmcli.api import inference
    from rbmcli.core.group import group
    from rbmcli.io.reading import stream_rows

    loaded = inference.load(model)
    if not group().is_root:  # It only helps to anneal.
        loaded.find_log_z(effort)
        return
    with stream_rows(data, reading, coding=loaded.coding) as rows:
        report = loaded.evaluate(rows, effort)
    print_report(report, as_json, _UNITS)


@click.command()
@options.data_argument()
@options.model_input("rbm.h5")
@click.option("--free-energy", is_flag=True, help="Print free energies, which need no log Z.")
@log_z.effort
@options.reading(keep=True, labels=True)
@options.destination
@options.threads
@options.quiet
def score(
    data: str, model: str, free_energy: bool, effort: Any, reading: Any, destination: Any
) -> None:
    """Print each row's log-probability, in nats.

    Example: rbm sample -n 500 | rbm score | sort -g
    """
    from rbmcli.api import inference
    from rbmcli.io.reading import stream_rows

    loaded = inference.load(model)
    with stream_rows(data, reading, coding=loaded.coding) as rows:
        key, results = loaded.score(rows, effort, free_energy=free_energy)
        destination.send_numbers(results, key, rows.kept_names)

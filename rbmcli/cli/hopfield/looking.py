"""Look at networks and rows."""

from typing import Any

from rbmcli import api
from rbmcli.cli.flags import MODEL, argument, chart, charts, command, data, piped
from rbmcli.cli.reports import print_report
from rbmcli.cli.shared import trace_chart
from rbmcli.options.analysis import SHOWN_PROBES
from rbmcli.options.common import HOPFIELD_MODEL, QUIET, SEED, THREADS
from rbmcli.options.memory import DYNAMICS
from rbmcli.options.output import JSON, ROWS
from rbmcli.options.reading import KEEP, READING

_PROBES = (data("PROBES"), HOPFIELD_MODEL, SHOWN_PROBES, *DYNAMICS, SEED, *READING, THREADS)
_NO_TABLE = "Name a table from `hopfield capacity`, or pipe it in."


@command(MODEL, HOPFIELD_MODEL, JSON, QUIET)
def info(model: str, as_json: bool) -> None:
    """Describe a network: its size, its rule and how many patterns it holds.

    Example: hopfield info hopfield.h5
    """
    report = api.describe(model, "hopfield", in_full=as_json)
    print_report(report, as_json, {"load": "patterns a unit"})


@command(data("STATES"), HOPFIELD_MODEL, *ROWS, *READING, KEEP, QUIET)
def energy(**values: Any) -> None:
    """Print the energy of each row of STATES.

    Example: hopfield energy data/letters.txt
    """
    api.energy(**values)


@chart("recall.png", *_PROBES)
def recall(**values: Any) -> Any:
    """Draw each probe between its stored pattern and what is recalled.

    Example: hopfield corrupt data/letters.txt --flip 0.15 | hopfield plot recall
    """
    return api.draw_recall(**values)


@chart("energy.png", *_PROBES)
def energy_(**values: Any) -> Any:
    """Draw the energy of each probe as it settles.

    Example: hopfield corrupt data/letters.txt --flip 0.3 | hopfield plot energy
    """
    return api.draw_descent(**values)


@chart("weights.png", MODEL, HOPFIELD_MODEL)
def weights(model: str) -> Any:
    """Draw the weight matrix.

    Example: hopfield plot weights -o weights.svg
    """
    return api.draw_weights(model)


@chart("capacity.png", argument("tables", nargs=-1, callback=piped(_NO_TABLE, ("-",))))
def capacity(tables: tuple[str, ...]) -> Any:
    """Draw a curve for each table from `hopfield capacity`.

    Example: hopfield capacity --units 200 | hopfield plot capacity
    """
    return api.draw_capacity(tables)


@charts(recall, energy_, weights, capacity, trace_chart("hopfield"))
def plot() -> None:
    """Draw a chart of a network, its recall or its capacity.

    Example: hopfield plot weights -o weights.png
    """

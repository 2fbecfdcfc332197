"""The subcommands of `hopfield`."""

import time
from collections.abc import Iterable
from typing import Any

import click

from rbmcli import api
from rbmcli.cli import reports
from rbmcli.cli.flags import MODEL, argument, chart, charts, command, data, piped
from rbmcli.cli.shared import AUDITING, SAMPLING, run_sample, trace_chart
from rbmcli.cli.shared import show as show
from rbmcli.cli.terminal import command_line
from rbmcli.options import memory
from rbmcli.options.common import HOPFIELD_MODEL, MPI, QUIET, SEED, THREADS
from rbmcli.options.inference import EFFORT
from rbmcli.options.output import ANY_FILE, FORCE, JSON, NEW_HOPFIELD, ROWS, TABLE
from rbmcli.options.reading import ENCODING, KEEP, READING
from rbmcli.options.sampling import ANNEALING, ISING_SAMPLER, TEMPERATURE
from rbmcli.options.tools import FROM_PROBLEM, MAXIMIZE, SHOWN_PROBES, TO_PROBLEM
from rbmcli.options.training import CHECKPOINT_EVERY, FIT_RESUME, FITTING

_PROBES = (data("PROBES"), HOPFIELD_MODEL, SHOWN_PROBES, *memory.DYNAMICS, SEED, *READING, THREADS)
_NO_TABLE = "Name a table from `hopfield capacity`, or pipe it in."


@command(
    *(data("PATTERNS"), memory.RULE, *memory.RULE_PARAMETERS, memory.THRESHOLDS, memory.APPEND),
    *(*NEW_HOPFIELD, *READING, QUIET),
)
def store(**values: Any) -> None:
    """Build a memory that holds each row of PATTERNS.

    Example: hopfield store data/letters.txt
    """
    api.store(command=command_line(), **values)


@command(data("PATTERNS"), *memory.DAMAGE, SEED, *ROWS, *READING, KEEP, QUIET)
def corrupt(**values: Any) -> None:
    """Make probes for recall, by damaging each row of PATTERNS.

    Example: hopfield corrupt data/letters.txt --flip 0.15 | hopfield recall
    """
    api.corrupt(**values)


@command(
    *(data("PROBES"), HOPFIELD_MODEL, *memory.DYNAMICS, memory.TRACE, SEED),
    *(*ROWS, *READING, KEEP, THREADS, QUIET),
)
def recall(trace: bool, **values: Any) -> None:
    """Let each row of PROBES settle, and print where it ends.

    Unknown cells are inferred. With --json, also
    say whether it converged and which stored pattern it is nearest.

    Example: hopfield corrupt data/letters.txt --mask 0.5 | hopfield recall --clamp
    """
    api.recall(trace=_print_trace if trace else None, **values)


def _print_trace(number: int, energies: Iterable[Any]) -> None:
    listed = " ".join(f"{energy:.10g}" for energy in energies)
    click.echo(f"probe {number}: {listed}", err=True)


@command(*memory.CAPACITY, SEED, TABLE, JSON, THREADS, QUIET)
def capacity(**values: Any) -> None:
    """Measure recall of random patterns against load, noise or temperature.

    Example: hopfield capacity --values 0.1,0.14,0.2
    """
    if points := api.measure_capacity(**values):
        reports.print_capacity(points)


@command(
    data(), *FITTING, FIT_RESUME, CHECKPOINT_EVERY, SEED, *NEW_HOPFIELD, *READING, THREADS, QUIET
)
def fit(**values: Any) -> None:
    """Learn a Boltzmann machine with the means and pair correlations of DATA.

    Example: hopfield fit data/digits.h5 -o ising.h5
    """
    started = time.monotonic()  # A time limit includes loading the libraries.
    api.fit(started=started, command=command_line(), **values)


@command(MODEL, HOPFIELD_MODEL, ISING_SAMPLER, *SAMPLING)
def sample(**values: Any) -> None:
    """Draw states of a network in equilibrium at a temperature.

    Example: hopfield sample -n 8 --temperature 0.5 | hopfield show
    """
    run_sample("hopfield", **values)


@command(
    argument("data", required=False),
    *(HOPFIELD_MODEL, TEMPERATURE, *EFFORT, *READING, JSON, MPI, THREADS, QUIET),
)
def evaluate(as_json: bool, **values: Any) -> None:
    """Report a network's log Z, and the likelihood of any rows named or piped in.

    Example: hopfield evaluate data/letters.txt --temperature 0.5
    """
    report = api.evaluate(program="hopfield", or_piped=True, **values)
    reports.print_report(report, as_json, reports.EVALUATION_UNITS)


@command(MODEL, HOPFIELD_MODEL, ISING_SAMPLER, *AUDITING)
def audit(as_json: bool, **values: Any) -> None:
    """Check a sampler, and its compiled kernel, exactly on a small network.

    Example: hopfield audit ring.h5 --sampler metropolis --temperature 2.5
    """
    reports.print_audit(api.audit_network(**values), as_json)


@command(data("FILE"), FROM_PROBLEM, MAXIMIZE, *NEW_HOPFIELD, ENCODING, QUIET)
def import_(**values: Any) -> None:
    """Make a network from an Ising, QUBO or max-cut problem, or a weight matrix.

    Example: hopfield import data/lattice.txt -o lattice.h5
    """
    api.import_problem(command=command_line(), **values)


@command(MODEL, HOPFIELD_MODEL, *ANNEALING, SEED, *ROWS, MPI, THREADS, QUIET)
def anneal(**values: Any) -> None:
    """Search for the lowest-energy states by simulated annealing.

    The best objective goes to standard error. With --json, each state comes with its energy, its
    objective, and how many chains reached that energy.

    Example: hopfield anneal lattice.h5 --time-limit 2
    """
    api.anneal(**values)


@command(MODEL, HOPFIELD_MODEL, ANY_FILE, TO_PROBLEM, FORCE, QUIET)
def export(**values: Any) -> None:
    """Write a network as an Ising, QUBO or max-cut problem, or a weight matrix.

    Example: hopfield export lattice.h5 -o lattice.qubo
    """
    api.export_problem(**values)


@command(MODEL, HOPFIELD_MODEL, JSON, QUIET)
def info(model: str, as_json: bool) -> None:
    """Describe a network: its size, its rule and how many patterns it holds.

    Example: hopfield info hopfield.h5
    """
    report = api.describe(model, "hopfield", in_full=as_json)
    reports.print_report(report, as_json, {"load": "patterns a unit"})


@command(data("STATES"), HOPFIELD_MODEL, *ROWS, *READING, KEEP, QUIET)
def energy(**values: Any) -> None:
    """Print the energy of each row of STATES.

    Example: hopfield energy data/letters.txt
    """
    api.energy(**values)


@chart("recall.png", *_PROBES)
def recall_(**values: Any) -> Any:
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
def capacity_(tables: tuple[str, ...]) -> Any:
    """Draw a curve for each table from `hopfield capacity`.

    Example: hopfield capacity --units 200 | hopfield plot capacity
    """
    return api.draw_capacity(tables)


@charts(recall_, energy_, weights, capacity_, trace_chart("hopfield"))
def plot() -> None:
    """Draw a chart of a network, its recall or its capacity.

    Example: hopfield plot weights -o weights.png
    """

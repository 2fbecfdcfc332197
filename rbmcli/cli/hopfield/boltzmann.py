"""Model data at a temperature."""

import time
from typing import Any

from rbmcli import api
from rbmcli.cli import reports
from rbmcli.cli.flags import MODEL, argument, command, data
from rbmcli.cli.shared import AUDITING, SAMPLING, run_sample
from rbmcli.cli.terminal import command_line
from rbmcli.options.common import HOPFIELD_MODEL, MPI, QUIET, SEED, THREADS
from rbmcli.options.inference import EFFORT
from rbmcli.options.output import JSON, NEW_HOPFIELD
from rbmcli.options.reading import READING
from rbmcli.options.sampling import ISING_SAMPLER, TEMPERATURE
from rbmcli.options.training import CHECKPOINT_EVERY, FIT_RESUME, FITTING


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

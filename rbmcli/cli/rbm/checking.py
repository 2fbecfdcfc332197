"""Check a model or a sampler."""

from typing import Any

from rbmcli import api
from rbmcli.cli import reports
from rbmcli.cli.flags import MODEL, argument, command, data
from rbmcli.cli.shared import AUDITING
from rbmcli.options.analysis import COMPARING, MARKOV
from rbmcli.options.common import MPI, QUIET, RBM_MODEL, SEED, THREADS
from rbmcli.options.inference import EFFORT
from rbmcli.options.output import JSON
from rbmcli.options.reading import ENCODING, LABELS, READING
from rbmcli.options.sampling import SAMPLER


@command(data(), RBM_MODEL, *EFFORT, *READING, LABELS, JSON, MPI, THREADS, QUIET)
def evaluate(as_json: bool, **values: Any) -> None:
    """Report how well a model fits rows of data.

    Example: rbm evaluate data/digits.h5
    """
    reports.print_report(api.evaluate(program="rbm", **values), as_json, reports.EVALUATION_UNITS)


@command(argument("data"), argument("samples"), *COMPARING, *READING, JSON, THREADS, QUIET)
def compare(as_json: bool, **values: Any) -> None:
    """Tell whether samples resemble the training data, or copy it.

    Example: rbm sample -n 500 | rbm compare data/digits.h5 -
    """
    reports.print_comparison(api.compare(**values), as_json)


@command(MODEL, RBM_MODEL, SAMPLER, *AUDITING)
def audit(as_json: bool, **values: Any) -> None:
    """Check a sampler, and its compiled kernel, exactly on a small model.

    Example: rbm audit small.h5 --sampler metropolis --proposal informed
    """
    reports.print_audit(api.audit_rbm(**values), as_json)


@command(data("MATRIX"), *MARKOV, ENCODING, JSON, SEED, QUIET)
def markov(**values: Any) -> None:
    """Analyse or simulate a finite Markov chain.

    Row i of MATRIX holds the probabilities of the moves from state i. States count from 1.

    Example: printf '0.9,0.1\\n1/2,1/2\\n' | rbm markov --steps 3
    """
    reports.print_report(api.analyse_markov(**values), values["as_json"])

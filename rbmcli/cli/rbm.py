"""The subcommands of `rbm`."""

import time
from typing import Any

from rbmcli import api
from rbmcli.cli import reports
from rbmcli.cli.flags import MODEL, argument, chart, charts, command, data
from rbmcli.cli.shared import AUDITING, SAMPLING, run_sample, trace_chart
from rbmcli.cli.shared import show as show
from rbmcli.cli.terminal import command_line
from rbmcli.options import inference, output, tools, training
from rbmcli.options.common import MPI, QUIET, RBM_MODEL, SEED, THREADS
from rbmcli.options.output import FORCE, JSON, NEW_RBM, RECORDS, ROWS
from rbmcli.options.reading import ENCODING, KEEP, LABELS, READING, SHAPE
from rbmcli.options.sampling import GIVEN, SAMPLER

_INPUTS = (data(), RBM_MODEL, *inference.AVERAGING, *READING, KEEP)
_OUTPUTS = (*ROWS, THREADS, QUIET)


@command(
    *(data(), *NEW_RBM, *training.PLAN),
    *(training.VALID, training.VALID_SHARE, training.VALID_LABELS, *training.WEIGHTING),
    *(training.RESUME, training.CHECKPOINT_EVERY),
    *(*training.LEARNING, *training.TYPING, training.LABEL_WEIGHT),
    *(*READING, LABELS, SEED, MPI, THREADS, QUIET),
)
def train(**values: Any) -> None:
    """Fit an RBM, or a stack of them, to rows of data.

    Example: rbm train data/digits.h5 --hidden 100
    """
    started = time.monotonic()  # A time limit includes loading the libraries.
    api.train(started=started, command=command_line(), **values)


@command(MODEL, RBM_MODEL, GIVEN, SAMPLER, *SAMPLING)
def sample(**values: Any) -> None:
    """Draw rows from a model.

    Example: rbm sample -n 8 | rbm show
    """
    run_sample("rbm", **values)


@command(
    data(), RBM_MODEL, inference.FREE_ENERGY, *inference.EFFORT, *READING, KEEP, LABELS, *_OUTPUTS
)
def score(**values: Any) -> None:
    """Print each row's log-probability, in nats.

    Example: rbm sample -n 500 | rbm score | sort -g
    """
    api.score(**values)


@command(inference.RECONSTRUCT, inference.UNIT_PROBABILITIES, *_INPUTS, *_OUTPUTS)
def transform(**values: Any) -> None:
    """Print each row's features: the probability that each hidden unit is on.

    Example: rbm transform data/digits.h5 -o features.npy
    """
    api.transform(**values)


@command(inference.VALUE_PROBABILITIES, *_INPUTS, LABELS, *_OUTPUTS)
def impute(**values: Any) -> None:
    """Fill missing cells with their most probable values, or for numbers with their means.

    Example: rbm impute data/plants.csv -o filled.csv
    """
    api.impute(**values)


@command(inference.CLASS_PROBABILITIES, *_INPUTS, *_OUTPUTS)
def classify(**values: Any) -> None:
    """Print each row's most probable label. The model must have been trained with --labels.

    Example: rbm classify data/plants.csv --probabilities
    """
    api.classify(**values)


@command(data(), RBM_MODEL, *READING, KEEP, *RECORDS, THREADS, QUIET)
def mutate(**values: Any) -> None:
    """Score every single-site change to each row. Positive is likelier.

    Example: head -n 2 data/family.fasta | rbm mutate
    """
    api.mutate(**values)


@command(data(), RBM_MODEL, *inference.EFFORT, *READING, LABELS, JSON, MPI, THREADS, QUIET)
def evaluate(as_json: bool, **values: Any) -> None:
    """Report how well a model fits rows of data.

    Example: rbm evaluate data/digits.h5
    """
    reports.print_report(api.evaluate(program="rbm", **values), as_json, reports.EVALUATION_UNITS)


@command(argument("data"), argument("samples"), *tools.COMPARING, *READING, JSON, THREADS, QUIET)
def compare(as_json: bool, strict: bool, **values: Any) -> None:
    """Tell whether samples resemble the training data, or copy it.

    Example: rbm sample -n 500 | rbm compare data/digits.h5 -
    """
    reports.print_comparison(api.compare(**values), as_json, strict)


@command(MODEL, RBM_MODEL, SAMPLER, *AUDITING)
def audit(as_json: bool, **values: Any) -> None:
    """Check a sampler, and its compiled kernel, exactly on a small model.

    Example: rbm audit small.h5 --sampler metropolis --proposal informed
    """
    reports.print_audit(api.audit_rbm(**values), as_json)


@command(data("MATRIX"), *tools.MARKOV, ENCODING, JSON, SEED, QUIET)
def markov(**values: Any) -> None:
    """Analyse or simulate a finite Markov chain.

    Row i of MATRIX holds the probabilities of the moves from state i. States count from 1.

    Example: printf '0.9,0.1\\n1/2,1/2\\n' | rbm markov --steps 3
    """
    reports.print_report(api.analyse_markov(**values), values["as_json"])


@command(MODEL, RBM_MODEL, JSON, QUIET)
def info(model: str, as_json: bool) -> None:
    """Describe a model.

    Example: rbm info rbm.h5
    """
    reports.print_report(api.describe(model, "rbm", in_full=as_json), as_json)


@command(MODEL, RBM_MODEL, tools.MIN_SEPARATION, *RECORDS, SEED, THREADS, QUIET)
def couplings(**values: Any) -> None:
    """List the effective couplings between pairs of columns, strongest first.

    Example: rbm couplings --min-separation 5
    """
    api.couplings(**values)


@chart("filters.png", MODEL, RBM_MODEL, tools.SHOWN_FILTERS)
def filters(model: str, count: int) -> Any:
    """Draw the weights of the strongest hidden units.

    Example: rbm plot filters -n 20
    """
    return api.draw_filters(model, count)


@chart("curve.png", MODEL, RBM_MODEL)
def curve(model: str) -> Any:
    """Draw the held-out log-likelihood against updates.

    Example: rbm plot curve -o curve.pdf
    """
    return api.draw_curve(model)


@chart("samples.png", argument("data"), argument("samples"), *READING, LABELS)
def samples(**values: Any) -> Any:
    """Draw samples beside data: means, correlations and principal components.

    Example: rbm sample -n 500 | rbm plot samples data/digits.h5 -
    """
    return api.draw_samples(**values)


@charts(filters, curve, samples, trace_chart("rbm"))
def plot() -> None:
    """Draw a chart of a model, its samples or its chains.

    Example: rbm plot filters -o filters.png
    """


@command(data(), output.ANY_FILE, output.TO_TABLE, FORCE, *READING, KEEP, QUIET)
def convert(**values: Any) -> None:
    """Write DATA as HDF5, npy, npz or CSV, with its values unchanged.

    Example: rbm convert data/digits.h5 -o digits.csv
    """
    api.convert(**values)


@command(argument("file"), tools.FROM_RBM, tools.ALPHABET, *NEW_RBM, SHAPE, QUIET)
def import_(**values: Any) -> None:
    """Make a model from another tool's npz, MATLAB or HDF5 file.

    The arrays are weights, visible_bias and hidden_bias, or have the names that Hinton's code,
    scikit-learn or the rbms package gives them. Of an rbms archive the last update is read,
    unless one is named, as in FILE:update_100.

    Example: rbm import published.npz --shape 28x28
    """
    api.import_rbm(command=command_line(), **values)


@command(MODEL, RBM_MODEL, output.NAMED_FILE, tools.TO_RBM, FORCE, QUIET)
def export(**values: Any) -> None:
    """Write a model's parameters for NumPy, MATLAB, scikit-learn or the rbms package.

    Example: rbm export rbm.h5 -o weights.npz
    """
    api.export_rbm(**values)

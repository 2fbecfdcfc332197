"""Look at models and rows."""

from typing import Any

from rbmcli import api
from rbmcli.cli.flags import MODEL, argument, chart, charts, command
from rbmcli.cli.reports import print_report
from rbmcli.cli.shared import trace_chart
from rbmcli.options.analysis import MIN_SEPARATION, SHOWN_FILTERS
from rbmcli.options.common import QUIET, RBM_MODEL, SEED, THREADS
from rbmcli.options.output import JSON, RECORDS
from rbmcli.options.reading import LABELS, READING


@command(MODEL, RBM_MODEL, JSON, QUIET)
def info(model: str, as_json: bool) -> None:
    """Describe a model.

    Example: rbm info rbm.h5
    """
    print_report(api.describe(model, "rbm", in_full=as_json), as_json)


@command(MODEL, RBM_MODEL, MIN_SEPARATION, *RECORDS, SEED, THREADS, QUIET)
def couplings(**values: Any) -> None:
    """List the effective couplings between pairs of columns, strongest first.

    Example: rbm couplings --min-separation 5
    """
    api.couplings(**values)


@chart("filters.png", MODEL, RBM_MODEL, SHOWN_FILTERS)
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

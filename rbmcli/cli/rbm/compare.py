"""`rbm compare`."""

from typing import Any

import click

from rbmcli.cli import options
from rbmcli.cli.reports import print_report

_UNITS = {
    "mean_error": "root mean square",
    "correlation_error": "root mean square",
    "nearest_distance": "bits, on average",
    "exact_copies": "share of rows",
    "near_copies": "share of rows",
}


@click.command()
@click.argument("data")
@click.argument("samples")
@click.option("--test", metavar="DATA", help="Real rows not trained on.  [default: split DATA]")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Picks the rows compared.")
@options.reading()
@options.as_json
@options.threads
@options.quiet
def compare(
    data: str, samples: str, test: str | None, seed: int, reading: Any, as_json: bool
) -> None:
    """Tell whether samples resemble the training data, or copy it.

    Example: rbm sample -n 500 | rbm compare data/digits.h5 -
    """
    from rbmcli.api import comparison

    if [data, samples, test].count("-") > 1:
        raise click.UsageError("Only one of DATA, SAMPLES and --test can be standard input.")
    report = comparison.compare(data, samples, test, reading, seed)
    if as_json:
        print_report(report, as_json)
        return
    _print_line("", "samples", "real rows")
    _print_line("rows", report["rows"], report["rows"])
    for key, unit in _UNITS.items():
        _print_line(key, f"{report['samples'][key]:.4g}", f"{report['real'][key]:.4g}", unit)
    click.echo(_verdict(report))


def _print_line(key: str, samples: str, real: str, unit: str = "") -> None:
    click.echo(f"{key:<17}  {samples:>10}  {real:>10}  {unit}".rstrip())


def _verdict(report: dict[str, Any]) -> str:
    differing = [name for name in ("means", "correlations") if not report[f"{name}_agree"]]
    faults = ["copy rows of the data"] if report["copying"] else []
    if differing:
        faults.append(f"differ from the data in their {' and '.join(differing)}")
    return f"The samples {', and '.join(faults) or 'resemble the data, with no sign of copying'}."

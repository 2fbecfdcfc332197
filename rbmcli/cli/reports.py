"""Standard output: reports as aligned tables or strict JSON."""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from rbmcli import api

EVALUATION_UNITS = {
    "log_likelihood": "nats a row",
    "log_likelihood_lower_bound": "nats a row (variational)",
    "log_likelihood_stderr": "nats a row, from the spread of the rows",
    "accuracy": "of the rows with labels",
    "log_z": "nats",
    "log_z_stderr": "nats",
    "log_z_reverse": "nats",
    "pseudo_log_likelihood": "nats a row",
    "independent_log_likelihood": "nats a row",
    "reconstruction_error": "mean squared error a unit",
    "dead_hidden_units": "units, off for every row",
    "saturated_hidden_units": "units, on for every row",
}
DIAGNOSIS_UNITS = {
    "draws": "a chain",
    "r_hat": "at worst",
    "ess": "independent draws, at worst",
    "autocorrelation_time": "sweeps, at worst",
    "energy_ess": "independent draws",
}
_COMPARISON_UNITS = {
    "mean_error": "root mean square",
    "correlation_error": "root mean square",
    "active_units_error": "largest gap in cumulative share",
    "nearest_distance": "bits, on average",
    "exact_copies": "share of rows",
    "near_copies": "share of rows",
}
_COMPARED = {
    "means": "means",
    "correlations": "correlations",
    "clusters": "clusters' shares",
    "active_units": "numbers of active units",
}


def print_report(
    report: Mapping[str, Any],
    as_json: bool,
    units: Mapping[str, str] | None = None,
    *,
    to_stderr: bool = False,
) -> None:
    """Print a line for each key with its unit, or one JSON object. Tables leave out None."""
    if not report:
        return
    if as_json:
        click.echo(api.strict_json(report), err=to_stderr)
        return
    shown = {key: value for key, value in api.plain(report).items() if value is not None}
    width = max(map(len, shown))
    for key, value in shown.items():
        line = f"{key:<{width}}  {api.printable(_text(value))} {(units or {}).get(key, '')}"
        click.echo(line.rstrip(), err=to_stderr)


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.7g}"
    if isinstance(value, list):
        nested = any(isinstance(item, list) for item in value)
        return ("; " if nested else " ").join(map(_text, value))
    if isinstance(value, dict):
        return ", ".join(f"{key} {_text(item)}" for key, item in value.items())
    return "-" if value is None else str(value)


def print_audit(report: dict[str, Any], as_json: bool) -> None:
    """The table leaves out the lists of states. A failed audit is failed work."""
    lists = () if as_json else ("classes", "closed_classes", "stationary")
    print_report({key: value for key, value in report.items() if key not in lists}, as_json)
    if not report["passed"]:
        raise click.ClickException("The sampler failed its audit on this model.")


def print_comparison(report: dict[str, Any], as_json: bool, strict: bool) -> None:
    faults = _faults(report)
    if as_json:
        print_report(report, as_json)
    else:
        _print_scores(report)
        click.echo(f"The samples {faults or 'resemble the data, with no sign of copying'}.")
    if strict and faults:
        raise click.ClickException(f"The samples {faults}.")


def _print_scores(report: dict[str, Any]) -> None:
    _print_line("", "samples", "real rows")
    _print_line("rows", report["rows"], report["rows"])
    for key, unit in _COMPARISON_UNITS.items():
        _print_line(key, f"{report['samples'][key]:.4g}", f"{report['real'][key]:.4g}", unit)
    shares = list(zip(*report["clusters"].values(), strict=True))
    for number, (ours, theirs) in enumerate(shares if len(shares) > 1 else (), 1):
        _print_line(f"cluster {number}", f"{ours:.4f}", f"{theirs:.4f}", "share of rows")


def _print_line(key: str, samples: str, real: str, unit: str = "") -> None:
    click.echo(f"{key:<18}  {samples:>10}  {real:>10}  {unit}".rstrip())


def _faults(report: dict[str, Any]) -> str:
    differing = [what for name, what in _COMPARED.items() if not report[f"{name}_agree"]]
    faults = ["copy rows of the data"] if report["copying"] else []
    if differing:
        faults.append(f"differ from the data in their {' and '.join(differing)}")
    return ", and ".join(faults)


def print_capacity(points: Sequence["api.Retrieval"]) -> None:
    rows = [_cells(point) for point in points]
    headings = ["load", "patterns", "noise", "temperature", "overlap", "95% interval", "theory"]
    rows.insert(0, [*headings, "recalled", "95% interval"])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.rjust, row, widths)))


def _cells(point: "api.Retrieval") -> list[str]:
    return [
        f"{point.load:.4g}",
        str(point.patterns),
        f"{point.noise:g}",
        f"{point.temperature:g}",
        f"{point.overlap:.4f}",
        f"{point.overlap_low:.4f} to {point.overlap_high:.4f}",
        "-" if point.theory is None else f"{point.theory:.4f}",
        f"{point.recalled:.3f}",
        f"{point.recalled_low:.3f} to {point.recalled_high:.3f}",
    ]

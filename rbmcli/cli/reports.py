"""Standard output: reports as aligned tables or strict JSON."""

from collections.abc import Mapping
from typing import Any

import click

from rbmcli.core.text_safety import printable


def print_report(
    report: Mapping[str, Any],
    as_json: bool,
    units: Mapping[str, str] | None = None,
    *,
    to_stderr: bool = False,
) -> None:
    """Print a line for each key with its unit, or one JSON object. Tables leave out None."""
    from rbmcli.api.destination import plain, strict_json

    if as_json:
        click.echo(strict_json(report), err=to_stderr)
        return
    shown = {key: value for key, value in plain(report).items() if value is not None}
    width = max(map(len, shown))
    for key, value in shown.items():
        line = f"{key:<{width}}  {printable(_text(value))} {(units or {}).get(key, '')}"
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

"""Standard output: reports as aligned tables or strict JSON."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any

import click


def print_report(
    report: Mapping[str, Any],
    as_json: bool,
    units: Mapping[str, str] | None = None,
    *,
    to_stderr: bool = False,
) -> None:
    """Print a line for each key with its unit, or one JSON object. Tables leave out None."""
    from rbmcli.core.text_safety import printable

    if as_json:
        click.echo(_json(report), err=to_stderr)
        return
    shown = {key: value for key, value in _plain(report).items() if value is not None}
    width = max(map(len, shown))
    for key, value in shown.items():
        line = f"{key:<{width}}  {printable(_text(value))} {(units or {}).get(key, '')}"
        click.echo(line.rstrip(), err=to_stderr)


def print_json_lines(objects: Iterable[Mapping[str, Any]]) -> None:
    click.echo("".join(_json(item) + "\n" for item in objects), nl=False)


def _json(item: Mapping[str, Any]) -> str:
    try:
        return json.dumps(item, allow_nan=False, default=lambda value: value.tolist())
    except ValueError:  # Only then is the slow search for NaN and infinity needed.
        return json.dumps(_plain(item))


def _plain(value: Any) -> Any:
    """Python's own types throughout, with None for numbers that JSON cannot hold."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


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

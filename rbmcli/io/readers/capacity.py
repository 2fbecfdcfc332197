"""Reading what `hopfield capacity` gave: its CSV, its JSON lines or its printed table."""

import csv
import json
from typing import Any

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.io.files import display_name, opened

_FIRST = ("load", "patterns", "noise", "temperature", "overlap", "overlap_low", "overlap_high")
_PRINTED = (*_FIRST, "theory", "recalled", "recalled_low", "recalled_high")


def read_capacity(source: str) -> dict[str, Floats]:
    """Each column by name, with NaN where there is no theory."""
    with opened(source) as stream:
        text = stream.read().decode("utf-8-sig", errors="replace")
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    header = lines.pop(0)[1] if lines and not lines[0][1].startswith("{") else ""
    remedy = "Give what `hopfield capacity` prints or writes."
    if not lines:
        raise RbmError(f"{display_name(source)} holds no rows. {remedy}")
    rows = []
    for number, line in lines:
        try:
            record = _record(header, line)
            rows.append([_number(key, record[key]) for key in _PRINTED])
        except (KeyError, TypeError, ValueError, csv.Error) as error:
            where = f"{display_name(source)}, line {number}"
            raise RbmError(f"{where} is no row of a capacity table. {remedy}") from error
    return dict(zip(_PRINTED, np.array(rows).T, strict=True))


def _record(header: str, line: str) -> Any:
    if not header:
        return json.loads(line)
    if "," in header:
        return dict(zip(*csv.reader([header, line]), strict=True))
    return dict(zip(_PRINTED, line.replace(" to ", " ").split(), strict=True))


def _number(key: str, cell: Any) -> float:
    if key == "theory" and cell in (None, "", "-"):
        return np.nan
    if not np.isfinite(number := float(cell)):
        raise ValueError(key)
    return number

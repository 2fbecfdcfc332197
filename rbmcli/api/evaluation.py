"""How well a model fits rows."""

import os
import stat
import sys
from typing import Any

from rbmcli.api.models import ModelSource, open_distribution
from rbmcli.core.group import group
from rbmcli.core.log_z import Effort
from rbmcli.io.reading import ReadOptions, Source, stream_rows
from rbmcli.models.pairwise.model import PairwiseModel
from rbmcli.options import gather


def evaluate(
    model: ModelSource,
    data: Source | None,
    program: str,
    temperature: float | None = None,
    or_piped: bool = False,
    **values: Any,
) -> dict[str, Any]:
    """Without data, `or_piped` takes any that waits on standard input. Only rank 0 reports."""
    if data is None and or_piped and model != "-" and group().is_root and _input_has_data():
        data = "-"
    loaded, effort = open_distribution(model, program), gather(Effort, values)
    if temperature:
        loaded = loaded.require(PairwiseModel).at_temperature(temperature)
    if not group().is_root:  # It only helps to anneal.
        loaded.find_log_z(effort)
        return {}
    if data is None:
        return loaded.evaluate((), effort)
    with stream_rows(data, gather(ReadOptions, values), coding=loaded.coding) as rows:
        return loaded.evaluate(rows, effort)


def _input_has_data() -> bool:
    """Whether standard input is a file or a pipe with something in it. Nothing is consumed."""
    if sys.stdin is None or sys.stdin.isatty():
        return False
    stream: Any = sys.stdin.buffer
    if not stream.seekable():
        return stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode) and bool(stream.peek(1))
    position, first = stream.tell(), stream.read(1)
    stream.seek(position)
    return bool(first)

"""Pictures: of rows, in the terminal or a file, and charts."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from rbmcli.api.destination import Destination
from rbmcli.core.errors import RbmError
from rbmcli.data.rows import Batch
from rbmcli.io.files import is_stream, output_name, writing
from rbmcli.io.reading import ReadOptions, Typing, stream_rows
from rbmcli.io.writers import formats_of
from rbmcli.io.writers.terminal import print_pictures
from rbmcli.options import UsageError

log = logging.getLogger(__name__)


def show(data: str, samples: int | None, output: str | None, force: bool, **reading: Any) -> None:
    target = "-" if output is None else output
    destination = Destination(target, None if target == "-" else _picture_format(target), force)
    destination.check(data)
    send = destination.send_rows if destination.format else print_pictures
    with stream_rows(data, ReadOptions(**reading), typing=Typing(), allow_missing=True) as rows:
        send(_first_rows(rows, samples) if samples else rows, rows.coding)


def _first_rows(batches: Iterable[Batch], count: int) -> Iterator[Batch]:
    """Asks for no batch beyond them, since a pipe may never send one."""
    for batch in batches:
        room = count - batch.start
        yield replace(batch, values=batch.values[:room], names=batch.names and batch.names[:room])
        if room <= len(batch.values):
            return


def plot(draw: Callable[..., Any], output: str, to: str | None, force: bool, **values: Any) -> None:
    """Write the figure of `draw(**values)`, which is called only if matplotlib is there."""
    inputs = [*map(values.get, ("data", "model", "samples")), *values.get("tables", ())]
    if inputs.count("-") > 1:
        raise UsageError("Only one input can be standard input.")
    format = _picture_format(output, to)
    Destination(output, format, force).check(*inputs)
    from rbmcli.plots.canvas import render  # loads matplotlib

    picture = render(lambda: draw(**values), format)
    with writing(output) as stream:
        stream.write(picture)
    log.info("wrote %s", output_name(output))


def _picture_format(target: str, format: str | None = None) -> str:
    """The format asked for by --to or the suffix. A pipe gets PNG."""
    format = format or Path(target).suffix.lower()[1:] or ("png" if is_stream(target) else None)
    if format is None or format not in formats_of("picture"):
        raise RbmError(f"Cannot write a picture to {target}. End it in .png, .svg or .pdf.")
    return format

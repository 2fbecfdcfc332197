"""Writing one picture: a chart, or a grid of rows."""

import importlib.util
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import printable
from rbmcli.io.files import is_stream, writing
from rbmcli.plots import FORMATS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger(__name__)

MOST_TILES = 400


def require_matplotlib() -> None:
    if importlib.util.find_spec("matplotlib") is None:
        raise RbmError("Pictures need matplotlib. In a clone of rbmcli, run: pip install '.[plot]'")


def picture_format(target: str, format: str | None = None) -> str:
    """The format asked for by --to or the suffix. A pipe gets PNG."""
    format = format or Path(target).suffix.lower()[1:] or ("png" if is_stream(target) else None)
    if format not in FORMATS:
        raise RbmError(f"Cannot write a picture to {target}. End it in .png, .svg or .pdf.")
    return format


def write_picture(target: str, format: str | None, draw: Callable[[], "Figure"]) -> None:
    from rbmcli.plots.canvas import render

    picture = render(draw, picture_format(target, format))
    with writing(target) as stream:
        stream.write(picture)


class GridSink:
    """Keeps the first rows, and counts the rest."""

    def __init__(self) -> None:
        self.pixels: list[Array] = []
        self.captions: list[str] = []
        self.offered = 0

    def add(self, pixels: Array, captions: Sequence[str] | None) -> None:
        self.offered += len(pixels)
        if room := min(MOST_TILES - len(self.pixels), len(pixels)):
            self.pixels.extend(pixels[:room].copy())
            self.captions.extend(map(printable, captions[:room]) if captions else [""] * room)


@contextmanager
def grid_sink(
    target: str, format: str, shape: tuple[int, int], columns: Sequence[str] | None
) -> Iterator[GridSink]:
    """The picture is drawn if the block succeeds."""
    require_matplotlib()
    yield (sink := GridSink())
    from rbmcli.plots.tiles import grid

    if not sink.offered:
        raise RbmError(f"There are no rows to draw in {target}.")
    if sink.offered > MOST_TILES:
        log.warning("The picture shows the first %d of %d rows.", MOST_TILES, sink.offered)
    names = [printable(name) for name in columns or ()]
    write_picture(target, format, lambda: grid(np.array(sink.pixels), shape, sink.captions, names))

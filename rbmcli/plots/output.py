"""What is needed of pictures before matplotlib loads."""

import importlib.util
from pathlib import Path
from typing import Any

from rbmcli.core.errors import RbmError
from rbmcli.io.files import is_stream
from rbmcli.io.writers import formats_of


def require_matplotlib() -> None:
    if importlib.util.find_spec("matplotlib") is None:
        raise RbmError("Pictures need matplotlib. In a clone of rbmcli, run: pip install '.[plot]'")


def picture_format(target: str, format: str | None = None) -> str:
    """The format asked for by --to or the suffix. A pipe gets PNG."""
    format = format or Path(target).suffix.lower()[1:] or ("png" if is_stream(target) else None)
    if format is None or format not in formats_of("picture"):
        raise RbmError(f"Cannot write a picture to {target}. End it in .png, .svg or .pdf.")
    return format


def draw_grid(format: str, *tiles: Any) -> bytes:
    """The picture of `grid`, for callers that must not load matplotlib until they draw."""
    from rbmcli.plots.canvas import render
    from rbmcli.plots.tiles import grid

    return render(lambda: grid(*tiles), format)

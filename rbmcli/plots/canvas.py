"""The look that all pictures share, and turning a figure into bytes."""

import logging
import warnings
from collections.abc import Callable
from io import BytesIO
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

log = logging.getLogger(__name__)

BLUE, ORANGE, GREY = "#1f5fa8", "#e8710a", "#777777"
DIVERGING = "RdBu_r"

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # A name may hold dollar signs.
    "font.size": 9,
    "figure.dpi": 120,
    "figure.titlesize": 10,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "image.interpolation": "none",
    "legend.frameon": False,
    "svg.hashsalt": "rbmcli",  # With no salt and no date, equal pictures are equal files.
}
_UNDATED = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def render(draw: Callable[[], Figure], format: str) -> bytes:
    """`draw` runs under our style, so that a matplotlibrc cannot send names through TeX."""
    picture = BytesIO()
    with style.context(["default", _STYLE]), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        draw().savefig(picture, format=format, metadata=_UNDATED[format], bbox_inches="tight")
    if caught:  # A missing glyph warns once for each character.
        log.warning("matplotlib: %s", caught[0].message)
    return picture.getvalue()


def chart(width: float = 6.0, height: float = 3.8) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def whole_ticks(axes: Axes, which: str = "x") -> None:
    for name in which:
        locator = MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        getattr(axes, f"{name}axis").set_major_locator(locator)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"

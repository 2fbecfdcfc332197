"""Rows as pictures made of terminal characters, two pixels to a character."""

import unicodedata
from collections.abc import Iterable, Iterator

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.text_safety import printable
from rbmcli.data.rows import Batch

GAP = "  "
_CHARACTERS = np.array(list(" ▀▄█▒"))  # neither, upper, lower, both, either one unknown


def bands(
    batches: Iterable[Batch], shape: tuple[int, int], columns: int, limit: int | None
) -> Iterator[str]:
    """Runs of pictures side by side, each at most `columns` wide unless one picture is wider."""
    across = max(1, (columns + len(GAP)) // (shape[1] + len(GAP)))
    band: list[tuple[str, Array]] = []
    for batch in batches:
        wanted = batch.values if limit is None else batch.values[: limit - batch.start]
        for row, values in enumerate(wanted):
            band.append((batch.names[row] if batch.names else "", values.reshape(shape)))
            if len(band) == across:
                yield _draw_band(band, shape[1])
                band = []
        if batch.start + len(wanted) == limit:
            break
    if band:
        yield _draw_band(band, shape[1])


def _draw_band(band: list[tuple[str, Array]], width: int) -> str:
    names = [name for name, _ in band]
    lines = [GAP.join(_fitted(name, width) for name in names)] if any(names) else []
    lines += map(GAP.join, zip(*(_draw(image) for _, image in band), strict=True))
    return "".join(line.rstrip() + "\n" for line in lines)


def _draw(image: Array) -> list[str]:
    if len(image) % 2:
        image = np.vstack([image, np.zeros_like(image[:1])])
    codes = np.nan_to_num(image[0::2] + 2 * image[1::2], nan=4).astype(int)
    return ["".join(line) for line in _CHARACTERS[codes].tolist()]


def _fitted(name: str, width: int) -> str:
    """The name, cut or padded to a picture's width on screen."""
    shown = ""
    for character in printable(name):
        wide = unicodedata.east_asian_width(character) in "WF"
        size = 0 if unicodedata.combining(character) else 1 + wide
        if size > width:
            break
        shown, width = shown + character, width - size
    return shown + " " * width

"""Rows as pictures made of terminal characters, two pixels to a character."""

import shutil
import unicodedata
from collections.abc import Iterable
from itertools import islice

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.text_safety import printable
from rbmcli.data.coding import Coding
from rbmcli.data.rows import Batch
from rbmcli.data.spelling import brightness
from rbmcli.io.files import writing
from rbmcli.io.writers.cells import picture_shape

GAP = "  "
_CHARACTERS = np.array(list(" ▀▄█▒"))  # neither, upper, lower, both, either one unknown


def print_pictures(batches: Iterable[Batch], coding: Coding) -> None:
    """Bands of pictures side by side, as wide as the terminal unless one picture is wider."""
    shape = picture_shape(coding)
    across = max(1, (shutil.get_terminal_size().columns + len(GAP)) // (shape[1] + len(GAP)))
    pictures = (
        (batch.names[row] if batch.names else "", pixels.reshape(shape))
        for batch in batches
        for row, pixels in enumerate(brightness(batch.values, coding).round())
    )
    with writing("-") as stream:
        gap = ""
        while band := list(islice(pictures, across)):
            stream.write((gap + _draw_band(band, shape[1])).encode())
            stream.flush()
            gap = "\n"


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

"""Writing rows as a folder of PNG images, or as the tiles of one picture."""

import logging
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import printable
from rbmcli.data.rows import Batch
from rbmcli.data.spelling import brightness
from rbmcli.io.files import IMAGE_SUFFIXES, os_errors, writing
from rbmcli.io.readers import images
from rbmcli.io.writers.cells import Append, CodedRows, picture_shape

log = logging.getLogger(__name__)

MOST_TILES = 400
_LONGEST_STEM = 200  # bytes, which leaves room for a number and the suffix


def check_image_folder(target: str, *, inputs: Iterable[str], force: bool) -> None:
    """Refuse, before any work, a folder that cannot be written or that holds input images."""
    if target == "-":
        raise RbmError("Images cannot go to standard output. Name a folder with -o.")
    images.require_pillow()
    folder = Path(os.path.realpath(target))
    home = folder if folder.exists() else folder.parent
    if not home.is_dir() or not os.access(home, os.W_OK | os.X_OK):
        raise RbmError(f"Cannot write {target}: {home} is not a writable folder.")
    read = (p for name in filter(images.recognises, inputs) for p in images.image_paths(Path(name)))
    if not force and any(folder in (p.parent.resolve(), p.resolve().parent) for p in read):
        raise RbmError(f"{target} holds input images. Choose another -o, or pass --force.")


@contextmanager
def open_folder(target: str, rows: CodedRows) -> Iterator[Append]:
    """The images reach the folder only if the block succeeds."""
    images.require_pillow()
    folder, shape = Path(os.path.realpath(target)), picture_shape(rows.coding)
    uses: dict[str, int] = {}

    def append(batch: Batch) -> None:
        for pixels, name in _named_pixels(rows, batch):
            _save_png(
                Path(staging, f"{_unused(_safe_stem(name), uses)}.png"), pixels.reshape(shape)
            )

    home = folder if folder.is_dir() else folder.parent
    with os_errors("write", target), tempfile.TemporaryDirectory(".tmp", ".", home) as staging:
        yield append
        folder.mkdir(exist_ok=True)
        written = [path.replace(folder / path.name) for path in list(Path(staging).iterdir())]
    if older := len(images.image_paths(folder)) - len(written):
        log.warning("%s also holds %d images that were there before.", target, older)


@contextmanager
def open_grid(format: str, target: str, rows: CodedRows) -> Iterator[Append]:
    """Keeps the first rows and counts the rest. The picture is drawn if the block succeeds."""
    assert rows.draw_grid
    coding, count = rows.coding, 0
    brightness(np.zeros((0, coding.units)), coding)  # refuses categories before any work
    tiles: list[tuple[Array, str]] = []

    def append(batch: Batch) -> None:
        nonlocal count
        count += len(batch.values)
        tiles.extend(islice(_named_pixels(rows, batch), MOST_TILES - len(tiles)))

    yield append
    if not count:
        raise RbmError(f"There are no rows to draw in {target}.")
    if count > MOST_TILES:
        log.warning("The picture shows the first %d of %d rows.", MOST_TILES, count)
    pixels, captions = np.array([row for row, _ in tiles]), [printable(name) for _, name in tiles]
    columns = [printable(name) for name in coding.names or ()]
    picture = rows.draw_grid(format, pixels, picture_shape(coding), captions, columns)
    with writing(target) as stream:
        stream.write(picture)


def _named_pixels(rows: CodedRows, batch: Batch) -> Iterator[tuple[Array, str]]:
    names = ["_".join(cells) for cells in rows.captions(batch) or ()] or batch.names
    pixels = brightness(batch.values, rows.coding)
    return zip(pixels, names or [""] * len(pixels), strict=True)


def _save_png(path: Path, pixels: Array) -> None:
    from PIL import Image, PngImagePlugin

    unknown, notes = np.isnan(pixels), PngImagePlugin.PngInfo()
    if unknown.any():
        notes.add_text(images.UNKNOWN_KEY, str(images.UNKNOWN_GREY))
    grey = np.where(unknown, images.UNKNOWN_GREY, 255.0 * pixels).astype(np.uint8)
    Image.fromarray(grey).save(path, pnginfo=notes)


def _unused(stem: str, uses: dict[str, int]) -> str:
    """Names that differ only in case are one file on some systems."""
    stem = chosen = stem or f"{len(uses) + 1:06}"
    while chosen.casefold() in uses:
        uses[stem.casefold()] += 1
        chosen = f"{stem}-{uses[stem.casefold()]}"
    uses[chosen.casefold()] = 1
    return chosen


def _safe_stem(name: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    stem = stem if dot and f".{suffix.lower()}" in IMAGE_SUFFIXES else name
    stem = re.sub(r"^[.\- ]|[^\w.,+()\- ]", "_", stem)
    return stem.encode()[:_LONGEST_STEM].decode(errors="ignore")

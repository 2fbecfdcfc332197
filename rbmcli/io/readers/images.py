"""A folder of images, or one image, thresholded: light pixels are on."""

import importlib.util
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import printable
from rbmcli.data.table import Chunk, Table, listed
from rbmcli.io.files import IMAGE_SUFFIXES, os_errors
from rbmcli.io.readers.arrays import CHUNK_CELLS

if TYPE_CHECKING:
    from PIL.Image import Image

log = logging.getLogger(__name__)

_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
# In a PNG with this text key, this grey is an unknown pixel.
UNKNOWN_KEY, UNKNOWN_GREY = "rbmcli unknown", 128


def require_pillow() -> None:
    if importlib.util.find_spec("PIL") is None:
        raise RbmError("Images need Pillow. In a clone of rbmcli, run: pip install '.[plot]'")


def recognises(source: str) -> bool:
    return source not in ("", "-") and (Path(source).is_dir() or _is_image(Path(source)))


def _is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def _visible(source: Path) -> list[Path]:
    with os_errors("read", str(source)):
        if not source.is_dir():
            return [source]
        return sorted(path for path in source.iterdir() if not path.name.startswith("."))


def image_paths(source: Path) -> list[Path]:
    return list(filter(_is_image, _visible(source)))


def read(source: Path) -> Table:
    if not (paths := image_paths(source)):
        raise RbmError(f"{source} is a folder with no images. Name a data file, or add images.")
    require_pillow()
    if others := [path.name for path in _visible(source) if not _is_image(path)]:
        log.info("%s: left out what is not an image: %s.", source, listed(others, 5))
    height, width = shape = _pixels(paths[0]).shape
    # As glyphs, images keep their shape and names through a pipe.
    return Table(
        str(source), height * width, _chunks(paths, shape), "image", shape=shape, glyphs=True
    )


def _chunks(paths: list[Path], shape: tuple[int, int]) -> Iterator[Chunk]:
    step = max(1, CHUNK_CELLS // (shape[0] * shape[1]))
    blank: list[str] = []
    for first in range(0, len(paths), step):
        part = paths[first : first + step]
        cells = np.array([_row(path, shape, paths[0]) for path in part])
        names = tuple(printable(path.name) for path in part)
        blank += [name for name, row in zip(names, cells, strict=True) if np.ptp(row) == 0]
        yield Chunk(cells, range(first + 1, first + len(part) + 1), names)
    if blank:
        log.warning("All one colour when thresholded at half brightness: %s.", listed(blank, 5))


def _row(path: Path, shape: tuple[int, int], first: Path) -> Array:
    pixels = _pixels(path)
    if pixels.shape != shape:
        raise RbmError(
            f"{printable(str(path))} is {pixels.shape[0]}x{pixels.shape[1]} (height x width), "
            f"but {printable(first.name)} is {shape[0]}x{shape[1]}. Resize them to one size."
        )
    return pixels.ravel()


def _pixels(path: Path) -> Array:
    from PIL import Image, ImageOps  # an optional extra

    name = printable(str(path))
    with os_errors("read", name), path.open("rb") as stream:
        try:
            with Image.open(stream, formats=_FORMATS) as image:
                # A camera's JPEG may carry a preview as a second frame.
                if getattr(image, "n_frames", 1) > 1 and image.format != "MPO":
                    raise RbmError(f"{name} has several frames. Save each as its own file.")
                return _thresholded(ImageOps.exif_transpose(image) or image)
        except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError) as error:
            raise RbmError(f"{name} is damaged, too large or no image. Replace it.") from error


def _thresholded(image: "Image") -> Array:
    grey = _brightness(image)
    pixels = np.where(grey >= 0.5, np.float32(255), np.float32(0))
    if UNKNOWN_KEY in image.info:
        pixels[np.rint(grey * 255) == UNKNOWN_GREY] = np.nan
    return pixels


def _brightness(image: "Image") -> Array:
    """From 0 to 1, over a white background. Pillow's own conversion clips deep images."""
    if image.mode == "F":
        return np.asarray(image)
    if image.mode.startswith("I"):
        return np.asarray(np.asarray(image) / 65535)
    grey, opacity = np.moveaxis(np.asarray(image.convert("RGBA").convert("LA")) / 255, 2, 0)
    return np.asarray(grey * opacity + (1 - opacity))

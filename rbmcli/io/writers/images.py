"""Writing rows as a folder of PNG images."""

import logging
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.io.files import IMAGE_SUFFIXES, os_errors
from rbmcli.io.readers import images

log = logging.getLogger(__name__)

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


class ImageSink:
    def __init__(self, folder: Path, shape: tuple[int, int]) -> None:
        self._folder, self._shape = folder, shape
        self._uses: dict[str, int] = {}

    def add(self, values: Array, names: Sequence[str] | None) -> None:
        from PIL import Image, PngImagePlugin

        for row, name in zip(values, names or [""] * len(values), strict=True):
            unknown, notes = np.isnan(row), PngImagePlugin.PngInfo()
            if unknown.any():
                notes.add_text(images.UNKNOWN_KEY, str(images.UNKNOWN_GREY))
            grey = np.where(unknown, images.UNKNOWN_GREY, 255.0 * row).astype(np.uint8)
            path = self._folder / f"{self._unused(_safe_stem(name))}.png"
            Image.fromarray(grey.reshape(self._shape)).save(path, pnginfo=notes)

    def _unused(self, stem: str) -> str:
        """Names that differ only in case are one file on some systems."""
        stem = chosen = stem or f"{len(self._uses) + 1:06}"
        while chosen.casefold() in self._uses:
            self._uses[stem.casefold()] += 1
            chosen = f"{stem}-{self._uses[stem.casefold()]}"
        self._uses[chosen.casefold()] = 1
        return chosen


def _safe_stem(name: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    stem = stem if dot and f".{suffix.lower()}" in IMAGE_SUFFIXES else name
    stem = re.sub(r"^[.\- ]|[^\w.,+()\- ]", "_", stem)
    return stem.encode()[:_LONGEST_STEM].decode(errors="ignore")


@contextmanager
def image_sink(target: str, shape: tuple[int, int]) -> Iterator[ImageSink]:
    """The images reach the folder only if the block succeeds."""
    images.require_pillow()
    folder = Path(os.path.realpath(target))
    home = folder if folder.is_dir() else folder.parent
    with os_errors("write", target), tempfile.TemporaryDirectory(".tmp", ".", home) as staging:
        yield ImageSink(Path(staging), shape)
        folder.mkdir(exist_ok=True)
        written = [path.replace(folder / path.name) for path in list(Path(staging).iterdir())]
    if older := len(images.image_paths(folder)) - len(written):
        log.warning("%s also holds %d images that were there before.", target, older)

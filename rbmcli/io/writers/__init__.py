"""The writer of results. A new output format is one function and one line in FORMATS."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from rbmcli.core.errors import RbmError
from rbmcli.data.rows import Batch
from rbmcli.io.files import is_stream
from rbmcli.io.writers import arrays, images, text
from rbmcli.io.writers.cells import Append, Cells, CodedRows, Kept


class OutputFormat(NamedTuple):
    open: Callable[[str, Any], AbstractContextManager[Append]]  # given the target and its Cells
    suffixes: tuple[str, ...]
    kind: str  # Only "table" and "array" hold results that are not rows of a model.


FORMATS = {
    "csv": OutputFormat(partial(text.open_text, text.csv_lines), (".csv",), "table"),
    "glyphs": OutputFormat(partial(text.open_text, text.glyph_blocks), (), "text"),
    "fasta": OutputFormat(text.open_fasta, (".fasta", ".fa"), "text"),
    "images": OutputFormat(images.open_folder, (), "folder"),
    "h5": OutputFormat(partial(arrays.open_arrays, arrays.save_hdf5), (".hdf5", ".h5"), "array"),
    "npy": OutputFormat(partial(arrays.open_arrays, arrays.save_npy), (".npy",), "array"),
    "npz": OutputFormat(partial(arrays.open_arrays, arrays.save_npz), (".npz",), "array"),
    "png": OutputFormat(partial(images.open_grid, "png"), (".png",), "picture"),
    "svg": OutputFormat(partial(images.open_grid, "svg"), (".svg",), "picture"),
    "pdf": OutputFormat(partial(images.open_grid, "pdf"), (".pdf",), "picture"),
}
# None stands for the data's own kind of text.
_SUFFIXES = {".csv": "csv", ".txt": None}
_SUFFIXES |= {suffix: name for name, format in FORMATS.items() for suffix in format.suffixes}


def formats_of(*kinds: str) -> list[str]:
    return [name for name, format in FORMATS.items() if format.kind in kinds]


class Writer(ExitStack):
    """Writes to "-" as results come, or to a file that appears when the `with` block succeeds."""

    def __init__(self, target: str, cells: Cells, format: str | None = None) -> None:
        super().__init__()
        format = output_format(target, format) or cells.own_format
        if not isinstance(cells, CodedRows) and format not in formats_of("table", "array"):
            raise RbmError(
                f"{cells.noun} cannot be written as {format}. Choose another -o or --to."
            )
        self._append = self.enter_context(FORMATS[format].open(target, cells))
        self._written = 0

    def write(
        self, values: Any, names: Sequence[str] | None = None, kept: Kept | None = None
    ) -> None:
        if len(values):
            self._append(Batch(self._written, values, tuple(names) if names else None, kept))
            self._written += len(values)


def output_format(target: str, format: str | None) -> str | None:
    """The format asked for by --to or the suffix; None for the data's own kind of text."""
    if format is not None:
        return format
    if target.endswith(("/", os.sep)):
        return "images"
    suffix = Path(target).suffix.lower()
    if suffix and suffix not in _SUFFIXES and not is_stream(target):
        raise RbmError(
            f"Cannot tell a format from the suffix of {target}. "
            f"Use one of {', '.join(_SUFFIXES)}, or pass --to."
        )
    return _SUFFIXES.get(suffix)

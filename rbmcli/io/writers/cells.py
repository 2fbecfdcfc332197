"""Writing tables that are not rows of a model: features, probabilities and labels."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import escape, to_cell
from rbmcli.io.files import writing
from rbmcli.io.writers import output_format
from rbmcli.io.writers.arrays import SAVERS, array_sink
from rbmcli.io.writers.text import Kept, csv_header, with_kept

Write = Callable[[Array, Kept | None], None]


@contextmanager
def cell_writer(
    target: str, format: str | None, headings: Sequence[str] | None, kept_names: Sequence[str] = ()
) -> Iterator[Write]:
    """Gives a function that writes numbers or texts, one or several a row, and kept cells."""
    format = output_format(target, format) or "csv"
    if format in SAVERS:
        with _array_writer(target, format, headings) as write:
            yield write
    elif format == "csv":
        with _csv_writer(target, [*headings, *kept_names] if headings else None) as write:
            yield write
    else:
        raise RbmError(f"These results cannot be written as {format}. Choose another -o or --to.")


def label_cells(classes: Sequence[str]) -> Array:
    """Whole numbers if that is how the classes are spelt, so that arrays of labels compare."""
    plain = all(name.removeprefix("-").isdecimal() and len(name) < 16 for name in classes)
    if plain and all(str(int(name)) == name for name in classes):
        return np.array([int(name) for name in classes])
    return np.array(classes)


@contextmanager
def _array_writer(target: str, format: str, headings: Sequence[str] | None) -> Iterator[Write]:
    with array_sink(target, format, (), headings) as sink:

        def write(cells: Array, kept: Kept | None) -> None:
            spool = sink.arrays["samples"]
            spool.shape = (spool.shape[0], *cells.shape[1:])
            if cells.dtype.kind == "U":
                cells = np.array([escape(text).encode() for text in cells.tolist()])
            sink.add(cells, None, kept)

        yield write


@contextmanager
def _csv_writer(target: str, headings: Sequence[str] | None) -> Iterator[Write]:
    with writing(target) as stream:
        pending = [csv_header(headings)] if headings else []

        def write(cells: Array, kept: Kept | None) -> None:
            text = b"".join(_lines(cells.reshape(len(cells), -1)))
            stream.write(b"".join([*pending, with_kept(text, kept)]))
            stream.flush()
            pending.clear()

        yield write


def _lines(cells: Array) -> list[bytes]:
    if cells.dtype.kind in "UO":
        spelt = cache(to_cell)
        return [(",".join(map(spelt, row)) + "\n").encode() for row in cells.tolist()]
    template = b",".join([b"%.7g" if cells.dtype.kind == "f" else b"%d"] * cells.shape[1]) + b"\n"
    return [template % tuple(row) for row in cells.tolist()]

"""Reading and writing MNIST as 0/1 CSV, as the commands do, beside NumPy."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import Comparison
from benchmarks.models import digits
from rbmcli.core.arrays import Array
from rbmcli.data.coding import Coding
from rbmcli.data.rows import Rows
from rbmcli.io.reading import read_dataset
from rbmcli.io.writers import Writer
from rbmcli.io.writers.cells import CodedRows

ROWS = 10_000


def comparisons(data: Path) -> Iterator[Comparison]:
    batches = list(digits(data, "test").subset(slice(ROWS)).chunks())
    with TemporaryDirectory() as folder:
        path = Path(folder) / "rows.csv"
        yield _writing(path, batches, Coding.bits(batches[0].shape[1], None))
        yield _reading(path, np.concatenate(batches))


def _writing(path: Path, batches: list[Array], coding: Coding) -> Comparison:
    """Ours also waits for the disk before it renames the file, which the peer does not."""
    peer_path, whole_numbers = path.with_stem("peer"), np.concatenate(batches).astype(np.uint8)

    def ours() -> None:
        with Writer(str(path), CodedRows(coding)) as writer:
            for batch in batches:
                writer.write(batch)

    def peer() -> None:
        np.savetxt(peer_path, whole_numbers, fmt="%d", delimiter=",")

    ours()
    peer()
    if path.read_bytes() != peer_path.read_bytes():
        raise RuntimeError("The file differs from numpy.savetxt's.")
    return Comparison(
        "Writing 0/1 CSV, 784 columns", "numpy.savetxt", "row", ours, peer, ROWS, ROWS
    )


def _reading(path: Path, expected: Array) -> Comparison:
    """Ours also finds the layout and checks each cell. Bytes are the peer's fastest type."""

    def ours() -> Rows:
        return read_dataset(path).rows

    def peer() -> Array:
        return np.loadtxt(path, np.uint8, comments=None, delimiter=",")

    if not (
        np.array_equal(ours().take(slice(None)), expected) and np.array_equal(peer(), expected)
    ):
        raise RuntimeError("The rows that were read differ from those written.")
    return Comparison(
        "Reading 0/1 CSV, 784 columns", "numpy.loadtxt", "row", ours, peer, ROWS, ROWS
    )

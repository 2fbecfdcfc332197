"""Comparing samples with the data that a model was trained on."""

from typing import Any

from rbmcli.core.errors import RbmError
from rbmcli.core.rows import Rows
from rbmcli.core.seeds import generator
from rbmcli.io.data import ReadOptions, Source, read_dataset
from rbmcli.rbm import comparison

FEWEST_ROWS = 20  # With fewer, even wholesale copying could be luck.
_DEFAULTS = ReadOptions()


def compare(
    data: Source,
    samples: Source,
    test: Source | None = None,
    reading: ReadOptions = _DEFAULTS,
    seed: int = 0,
) -> dict[str, Any]:
    """`reading` describes the data and the test rows. Samples are read as this package prints."""
    known = read_dataset(data, reading)
    drawn = read_dataset(samples, coding=known.coding).rows
    real = None if test is None else read_dataset(test, reading, coding=known.coding).rows
    _require(known.rows, 2 * FEWEST_ROWS, "the data")
    _require(drawn, FEWEST_ROWS, "the samples")
    if real is not None:
        _require(real, FEWEST_ROWS, "the test data")
    result = comparison.compare(known.rows, drawn, real, generator(seed, "compare"))
    return {
        "rows": result.rows,
        "baseline": "split" if real is None else "test",
        "samples": result.samples._asdict(),
        "real": result.real._asdict(),
        "means_agree": result.means_agree,
        "correlations_agree": result.correlations_agree,
        "copying": result.copying,
    }


def _require(rows: Rows, fewest: int, name: str) -> None:
    if len(rows) < fewest:
        raise RbmError(f"Too few rows in {name} to compare: {len(rows)}. Give at least {fewest}.")

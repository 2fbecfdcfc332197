"""Comparing samples with the data that a model was trained on."""

import logging
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from rbmcli.api.rbm.training_data import row_weights
from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.seeds import generator
from rbmcli.data.coding import Coding
from rbmcli.data.column_types import Greys, Numbers
from rbmcli.data.rows import Rows
from rbmcli.data.table import listed
from rbmcli.io.reading import Dataset, ReadOptions, Typing, read_dataset
from rbmcli.models.comparison import scores as comparison
from rbmcli.options import UsageError
from rbmcli.training.batches import Weighted
from rbmcli.units.binary import Binary
from rbmcli.units.layer import Layer

log = logging.getLogger(__name__)

FEWEST_ROWS = 20  # With fewer, even wholesale copying could be luck.


def compare(
    data: str,
    samples: str,
    test: str | None,
    seed: int,
    weights: str | None = None,
    identity: float | None = None,
    **values: Any,
) -> dict[str, Any]:
    """The reading options are for the data and the test rows. Samples are read as printed."""
    if [data, samples, test].count("-") > 1:
        raise UsageError("Only one of DATA, SAMPLES and --test can be standard input.")
    reading = ReadOptions(**values)
    known = read_dataset(data, reading, typing=Typing())
    _check_comparable(known.coding)
    drawn = read_dataset(samples, coding=known.coding)
    real = None if test is None else read_dataset(test, reading, coding=known.coding)
    as_bits = partial(_as_bits, random=generator(seed, "compare greys"))
    sides = (
        as_bits(known, row_weights(known, weights, identity, "sequences")),
        as_bits(drawn, None),
        as_bits(real, row_weights(real, None, identity, "test sequences")) if real else None,
    )
    _require(sides[0], 2 * FEWEST_ROWS, "the data")
    _require(sides[1], FEWEST_ROWS, "the samples")
    if sides[2] is not None:
        _require(sides[2], FEWEST_ROWS, "the test data")
    return asdict(comparison.compare(*sides, seed))


def _check_comparable(coding: Coding) -> None:
    spans = (span for block, span, _ in coding.spans() if isinstance(block, Numbers))
    if numbers := [str(column + 1) for span in spans for column in coding.columns[span]]:
        raise RbmError(
            f"Rows are compared by the cells that differ, so real numbers cannot be: column "
            f"{listed(numbers)}. Leave such columns out with --ignore."
        )
    if any(isinstance(block, Greys) for block in coding.blocks):
        log.info("Each grey is drawn as a bit, as in training.")


def _as_bits(data: Dataset, weights: Floats | None, random: np.random.Generator) -> Weighted:
    """Greys are drawn. Spins, bits and categories' units stay on or off."""
    rows, blocks = data.rows, Layer.for_coding(data.coding).blocks
    if not rows.is_bits:
        has_greys = any(isinstance(block, Greys) for block in data.coding.blocks)
        bits = (chunk > (random.random(chunk.shape) if has_greys else 0) for chunk in rows.chunks())
        rows = Rows.concatenate([Rows.from_array(chunk) for chunk in bits])
    return Weighted.of(rows, weights, Layer(b if b.width > 1 else Binary(b.size) for b in blocks))


def _require(rows: Weighted, fewest: int, name: str) -> None:
    if len(rows) < fewest:
        raise RbmError(f"Too few rows in {name} to compare: {len(rows)}. Give at least {fewest}.")

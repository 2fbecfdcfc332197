"""Reading what a run learns from: rows, their weights, and held-out rows."""

import logging
from dataclasses import replace

from rbmcli.api.rbm.sequence_weights import sequence_weights
from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.data.coding import Coding
from rbmcli.data.table import Table
from rbmcli.io.reading import Dataset, ReadOptions, Source, Typing, read_dataset, read_numbers
from rbmcli.training.data import TrainingData

log = logging.getLogger(__name__)


def read_training_data(
    source: Source,
    reading: ReadOptions,
    valid: Source | None,
    weights: Source | None,
    typing: Typing | None = None,
    valid_labels: str | Table | None = None,
    identity: float | None = None,
) -> TrainingData:
    data = read_dataset(source, reading, typing=typing or Typing(), allow_missing=True)
    log.info("read %d rows: %s", len(data.rows), data.coding.describe())
    held_out = None if valid is None else _read_valid(valid, reading, data.coding, valid_labels)
    valid_rows = held_out.rows if held_out else None
    given = None if weights is None else _read_weights(weights, len(data.rows))
    if (by_identity := sequence_weights(data, identity)) is None:
        return TrainingData(data.coding, data.rows, given, valid_rows)
    return TrainingData(
        data.coding,
        data.rows,
        by_identity if given is None else by_identity * given,
        valid_rows,
        sequence_weights(held_out, identity, "held-out sequences") if held_out else None,
    )


def _read_valid(
    source: Source, reading: ReadOptions, coding: Coding, labels: str | Table | None
) -> Dataset:
    if labels:
        reading = replace(reading, labels=labels)
    elif coding.label and coding.label.column is None:
        raise RbmError("--labels holds only the labels of DATA. Give --valid-labels too.")
    return read_dataset(source, reading, coding=coding, allow_missing=True)


def _read_weights(source: Source, rows: int) -> Floats:
    weights = read_numbers(source)
    if weights.size != rows or min(weights.shape) > 1:
        raise RbmError(f"--weights holds {weights.size} numbers for {rows} rows. Give one a row.")
    if weights.min() < 0 or not weights.any():
        raise RbmError("--weights must not be negative, and some must be above zero.")
    return weights.ravel() / float(weights.max())

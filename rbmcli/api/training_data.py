"""What a run learns from: rows, their weights, and held-out rows."""

import logging
from dataclasses import dataclass, replace

from rbmcli.core.arrays import Floats
from rbmcli.core.coding import Coding
from rbmcli.core.errors import RbmError
from rbmcli.io.data import Dataset, ReadOptions, Source, Typing, read_dataset, read_numbers
from rbmcli.rbm.training.batches import Weighted
from rbmcli.rbm.training.settings import held_out_count
from rbmcli.rbm.units.layer import Layer

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainingData:
    data: Dataset
    valid: Dataset | None = None
    weights: Floats | None = None

    def split(self, share: float | None, seed: int) -> tuple[Weighted, Weighted | None]:
        layer = Layer.for_coding(self.data.coding)
        whole = Weighted.of(self.data.rows, self.weights, layer)
        if self.valid:
            return whole, Weighted.of(self.valid.rows, layer=layer)
        count = held_out_count(share, len(whole))
        return whole.split(count, seed) if count else (whole, None)


def read_training_data(
    source: Source,
    reading: ReadOptions,
    valid: Source | None,
    weights: Source | None,
    typing: Typing | None = None,
    valid_labels: str | None = None,
) -> TrainingData:
    data = read_dataset(source, reading, typing=typing or Typing(), allow_missing=True)
    log.info("read %d rows: %s", len(data.rows), data.coding.describe())
    return TrainingData(
        data,
        None if valid is None else _read_valid(valid, reading, data.coding, valid_labels),
        None if weights is None else _read_weights(weights, len(data.rows)),
    )


def _read_valid(
    source: Source, reading: ReadOptions, coding: Coding, labels: str | None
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

"""What a run learns from: rows, their weights, and held-out rows."""

from dataclasses import dataclass

from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.io.data import Dataset, ReadOptions, Source, read_dataset, read_numbers
from rbmcli.rbm.training.batches import Weighted
from rbmcli.rbm.training.settings import held_out_count
from rbmcli.rbm.units.layer import Layer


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
    source: Source, reading: ReadOptions, valid: Source | None, weights: Source | None
) -> TrainingData:
    data = read_dataset(source, reading)
    return TrainingData(
        data,
        None if valid is None else read_dataset(valid, reading, coding=data.coding),
        None if weights is None else _read_weights(weights, len(data.rows)),
    )


def _read_weights(source: Source, rows: int) -> Floats:
    weights = read_numbers(source)
    if weights.size != rows or min(weights.shape) > 1:
        raise RbmError(f"--weights holds {weights.size} numbers for {rows} rows. Give one a row.")
    if weights.min() < 0 or not weights.any():
        raise RbmError("--weights must not be negative, and some must be above zero.")
    return weights.ravel() / float(weights.max())

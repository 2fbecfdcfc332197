"""What a run learns from: rows, their weights, and held-out rows."""

import math
from dataclasses import dataclass

from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.data.coding import Coding
from rbmcli.data.rows import Rows
from rbmcli.options.training import VALID_SHARE
from rbmcli.training.batches import Weighted
from rbmcli.units.layer import Layer

HELD_OUT_SHARE = 0.1
MOST_HELD_OUT = 2000
# Fewer rows than this cannot spare enough to judge a model by.
FEWEST_ROWS_TO_SPLIT = 50


@dataclass(frozen=True)
class TrainingData:
    coding: Coding
    rows: Rows
    weights: Floats | None = None
    valid: Rows | None = None
    valid_weights: Floats | None = None

    def split(self, share: float | None, seed: int) -> tuple[Weighted, Weighted | None]:
        layer = Layer.for_coding(self.coding)
        whole = Weighted.of(self.rows, self.weights, layer)
        if self.valid:
            return whole, Weighted.of(self.valid, self.valid_weights, layer)
        count = _held_out_count(share, len(whole))
        return whole.split(count, seed) if count else (whole, None)


def _held_out_count(share: float | None, rows: int) -> int:
    if share is None:
        return min(round(HELD_OUT_SHARE * rows), MOST_HELD_OUT) * (rows >= FEWEST_ROWS_TO_SPLIT)
    count = math.ceil(share * rows * (1 - 1e-12))  # 0.07 * 100 is just above 7.
    if count >= rows:
        raise RbmError(f"{VALID_SHARE} {share} leaves none of the {rows} rows to train on.")
    return count

"""How often each distinct row occurs, which caps the likelihood that any model can give them."""

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.seeds import generator

_BUCKETS = 2**18


class Frequencies:
    """Of rows of whole numbers. Those in one bucket count as one, which only lifts the cap."""

    def __init__(self, units: int) -> None:
        self._codes = generator(0, "buckets").integers(_BUCKETS, size=units).astype(np.float64)
        self._counts = np.zeros(_BUCKETS)

    def add(self, rows: Floats, weights: Floats | float = 1.0) -> None:
        buckets = np.nan_to_num(rows @ self._codes).astype(np.int64) % _BUCKETS
        np.add.at(self._counts, buckets, weights)

    @property
    def best_log_likelihood(self) -> float:
        """That of the model which gives each row its frequency."""
        shares = self._counts[self._counts > 0] / self._counts.sum()
        return float(shares @ np.log(shares))

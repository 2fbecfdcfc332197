"""An RBM held as float64 arrays."""

from functools import lru_cache
from typing import Any

import numpy as np

from rbmcli.backends.array.chains import ArrayChains
from rbmcli.backends.array.learner import ArrayLearner
from rbmcli.backends.protocol import Minibatch
from rbmcli.core.arrays import Array, Floats, Tensor, on_host
from rbmcli.units.rbm import RBM

_BETAS_KEPT = 16  # as many as a short ladder has


class ArrayBackend:
    """A learner replaces the `current` RBM, and chains follow it. `xp` is the array library."""

    def __init__(self, rbm: RBM, xp: Any = np) -> None:
        parts = (xp.asarray(part.astype(np.float64)) for part in rbm.parameters[:3])
        self.current, self.xp = rbm.with_parameters(*parts), xp
        self._tempered = lru_cache(_BETAS_KEPT)(lambda rbm, beta: rbm.base.towards(rbm, beta))
        self.sweep_work = 4.0 * rbm.weights.size + 500 * (rbm.units + rbm.hidden_units)

    def at_beta(self, beta: float) -> RBM:
        return self.current if beta == 1 else self._tempered(self.current, beta)

    def put(self, values: Array) -> Tensor:
        return self.xp.asarray(values if values.dtype.kind in "bi" else values.astype(np.float64))

    def rbm(self) -> RBM:
        return self.current.with_parameters(*map(on_host, self.current.parameters))

    def chains(
        self,
        keys: Array,
        start: Floats | None = None,
        free: Array | None = None,
        *,
        with_fields: bool = False,
    ) -> ArrayChains:
        return ArrayChains(self, keys, start, free)

    def learner(self, minibatch: Minibatch) -> ArrayLearner:
        return ArrayLearner(self, minibatch)

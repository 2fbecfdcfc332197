"""An RBM held as float64 arrays."""

from typing import Any

import numpy as np

from rbmcli.backends.array.chains import ArrayChains, Held
from rbmcli.backends.array.learner import ArrayLearner
from rbmcli.backends.protocol import Minibatch
from rbmcli.core.arrays import Array, Floats, on_host
from rbmcli.units.rbm import RBM


class ArrayBackend:
    def __init__(self, rbm: RBM, xp: Any = np) -> None:
        parts = (xp.asarray(part.astype(np.float64)) for part in rbm.parameters[:3])
        self._held = Held(rbm.with_parameters(*parts))
        self.sweep_work = self._held.sweep_work

    def rbm(self) -> RBM:
        return self._held.rbm.with_parameters(*map(on_host, self._held.rbm.parameters))

    def chains(
        self,
        keys: Array,
        start: Floats | None = None,
        free: Array | None = None,
        *,
        with_fields: bool = False,
    ) -> ArrayChains:
        return ArrayChains(self._held, keys, start, free)

    def learner(self, minibatch: Minibatch) -> ArrayLearner:
        return ArrayLearner(self._held, minibatch)

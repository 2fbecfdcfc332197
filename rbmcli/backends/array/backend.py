"""An RBM held as float64 arrays."""

from functools import lru_cache
from typing import Any

import numpy as np

from rbmcli.backends.array.chains import ArrayChains
from rbmcli.backends.array.learner import ArrayLearner
from rbmcli.backends.protocol import Bases, Minibatch
from rbmcli.core.arrays import Array, Floats, Tensor, on_host
from rbmcli.units.layer import Layer
from rbmcli.units.rbm import RBM

_BETAS_KEPT = 16  # as many as a short ladder has


class ArrayBackend:
    """A learner replaces the `current` RBM, and chains follow it. `xp` is the array library."""

    def __init__(self, rbm: RBM, xp: Any = np) -> None:
        parts = (xp.asarray(part.astype(np.float64)) for part in rbm.parameters[:3])
        self.current, self.xp = rbm.with_parameters(*parts), xp
        self._tempered = lru_cache(_BETAS_KEPT)(lambda rbm, base, beta: base.towards(rbm, beta))
        self.sweep_work = 4.0 * rbm.weights.size + 500 * (rbm.units + rbm.hidden_units)

    def at_beta(self, beta: float, base: RBM | None) -> RBM:
        rbm = self.current
        return rbm if beta == 1 else self._tempered(rbm, base or rbm.base, beta)

    def base_of(self, component: Layer) -> RBM:
        """The RBM with no weights whose two layers are these independent units."""
        base = self.current.base
        visible, hidden = map(self.put, np.split(component.bias, [base.units]))
        return base.with_parameters(
            base.weights, visible, hidden, component.precisions[: base.units]
        )

    def put(self, values: Array) -> Tensor:
        return self.xp.asarray(values if values.dtype.kind in "bi" else values.astype(np.float64))

    def rbm(self) -> RBM:
        return self.current.with_parameters(*map(on_host, self.current.parameters))

    def set_biases(self, visible: Floats, hidden: Floats) -> None:
        rbm = self.current
        self.current = rbm.with_parameters(rbm.weights, self.put(visible), self.put(hidden))

    def chains(
        self,
        keys: Array,
        start: Floats | None = None,
        free: Array | None = None,
        *,
        with_fields: bool = False,
        bases: Bases | None = None,
    ) -> ArrayChains:
        return ArrayChains(self, keys, start, free, bases)

    def learner(self, minibatch: Minibatch) -> ArrayLearner:
        return ArrayLearner(self, minibatch)

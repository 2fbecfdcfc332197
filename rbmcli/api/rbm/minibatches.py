"""Plain persistent contrastive divergence on batches of bits that the caller brings."""

from dataclasses import replace

import numpy as np

from rbmcli.backends import hold
from rbmcli.backends.protocol import Minibatch, NegativePhase
from rbmcli.backends.step_rule import StepRule
from rbmcli.core.arrays import Array, Floats
from rbmcli.core.workers import steps_per_call
from rbmcli.units.rbm import RBM


class PlainPcd:
    """One sweep an update, and no centering, penalty or schedule. `chains` are visible rows."""

    def __init__(
        self, parameters: tuple[Floats, Floats, Floats], chains: Array, batch_size: int, seed: int
    ) -> None:
        rbm = replace(RBM.binary(*parameters), base_bias=parameters[1])
        shares = np.full(batch_size, 1 / batch_size)
        self.batch_size, self._backend = batch_size, hold(rbm)
        self._learner = self._backend.learner(
            Minibatch(np.zeros(rbm.units), shares, len(chains), seed, centered=False)
        )
        self._start: Array | None = chains
        self._stride = steps_per_call(self._backend.sweep_work * (batch_size + 2 * len(chains)))

    def learn(self, batches: Floats, rate: float) -> None:
        while len(batches):
            count = self._stride if self._start is None else 1
            part, batches = batches[:count], batches[count:]
            rules = [StepRule(rate, 0.0, False, 0.0, 0.0)] * len(part)
            self._learner.learn(part, rules, NegativePhase(1, self._start))
            self._start = None

    def parameters(self) -> tuple[Floats, Floats, Floats]:
        """The weights, as (visible, hidden), and the two biases."""
        return self._backend.rbm().parameters[:3]

    def chains(self) -> Array:
        return self._learner.rows() if self._start is None else self._start

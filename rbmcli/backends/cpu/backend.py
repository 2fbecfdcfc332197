"""An RBM held in the kernels' layout."""

from functools import cached_property

from rbmcli.backends import cpu
from rbmcli.backends.cpu.gibbs.chains import CpuChains
from rbmcli.backends.cpu.gibbs.packed import UNIT_CODES
from rbmcli.backends.cpu.gibbs.packing import pack, sweep_work, unpack
from rbmcli.backends.cpu.gibbs.screen import NO_SCREEN, Screen, screen_for
from rbmcli.backends.protocol import Bases, Learner, Minibatch
from rbmcli.core.arrays import Array, Floats
from rbmcli.units.rbm import RBM


def has_kernels_for(rbm: RBM) -> bool:
    return rbm.hidden.is_binary and all(block.name in UNIT_CODES for block in rbm.visible.blocks)


class CpuBackend:
    def __init__(self, rbm: RBM) -> None:
        self._start, self.model = rbm, pack(rbm)
        self.sweep_work = sweep_work(self.model)
        self._is_learning = False

    def rbm(self) -> RBM:
        return unpack(self.model, self._start)

    def set_biases(self, visible: Floats, hidden: Floats) -> None:
        self.model.visible_bias[: visible.size] = visible
        self.model.hidden_bias[: hidden.size] = hidden

    def chains(
        self,
        keys: Array,
        start: Floats | None = None,
        free: Array | None = None,
        *,
        with_fields: bool = False,
        bases: Bases | None = None,
    ) -> CpuChains:
        # A screen keeps no visible fields, and holds for one set of weights only.
        screen = NO_SCREEN if with_fields or self._is_learning else self._screen
        return CpuChains(self.model, keys, start, free, screen, bases)

    def learner(self, minibatch: Minibatch) -> Learner:
        self._is_learning = True
        return cpu.CpuLearner(self.model, self._start, minibatch)  # Sampling never loads it.

    @cached_property
    def _screen(self) -> Screen:
        return screen_for(self.model)

"""Contrastive divergence, with chains that restart or persist."""

from rbmcli.backends import hold
from rbmcli.backends.protocol import NegativePhase
from rbmcli.core.seeds import chain_keys
from rbmcli.training.settings import Settings
from rbmcli.training.trainers.base import Trainer
from rbmcli.units.rbm import RBM


class ContrastiveDivergence(Trainer):
    """Chains restart at the batch's rows."""

    is_plain, replicas = True, 0

    @staticmethod
    def chain_count(settings: Settings, start: RBM) -> int:
        return settings.batch_size

    def negative_phase(self, update: int) -> NegativePhase:
        return NegativePhase(self.settings.gibbs_steps, at_batch=True)


class Persistent(Trainer):
    """Chains carry on from one update to the next."""

    is_plain = True
    _first_update = 0

    def go_on_from(self, rbm: RBM, update: int) -> None:
        self._first_update = update

    def negative_phase(self, update: int) -> NegativePhase:
        if update != self._first_update:
            return NegativePhase(self.settings.gibbs_steps)
        keys = chain_keys(self.settings.seed, "start", self.minibatch.own_chains)
        return NegativePhase(self.settings.gibbs_steps, hold(self.rbm()).chains(keys).rows())

"""The exact gradient: every state of the smaller layer, weighed by its probability."""

import numpy as np

from rbmcli.backends.protocol import NegativePhase
from rbmcli.core.errors import RbmError
from rbmcli.mcmc.finite.states import normalised
from rbmcli.mcmc.partition import enumerated, enumerates_visible, enumeration_size, state_count
from rbmcli.options.training import HIDDEN, METHOD
from rbmcli.training.settings import Settings
from rbmcli.training.trainers.base import Defaults, Trainer
from rbmcli.units.rbm import RBM

# In states of the smaller layer × units of the other, all of which are held at once.
LIMIT = 2**25
_FEW_UNITS = 12


class Exact(Trainer):
    defaults = Defaults("adam", adam_rate=0.05, batch_size=10_000, decays_weights=False)
    replicas = 0

    @classmethod
    def hidden_units(cls, rows: int, units: int) -> int:
        return _FEW_UNITS if units > _FEW_UNITS else super().hidden_units(rows, units)

    @staticmethod
    def chain_count(settings: Settings, start: RBM) -> int:
        if enumeration_size(start) > LIMIT:
            raise RbmError(
                "The model is too large to enumerate at every update. "
                f"Use {HIDDEN} {_FEW_UNITS} or fewer, or {METHOD} pcd."
            )
        return int(state_count(start))

    def negative_phase(self, update: int) -> NegativePhase:
        rbm = self.rbm()
        states, log_weights = enumerated(rbm, np.arange(self.minibatch.chains))
        shares = normalised(log_weights)
        shares[shares <= 1e-20] = 0
        if enumerates_visible(rbm):
            return NegativePhase(start=states, shares=shares)
        return NegativePhase(start=rbm.visible_means(states), shares=shares, hidden=states)

"""The trainers: each finds the model's half of the gradient in its own way."""

import numpy as np

from rbmcli.backends.cpu.gibbs.chains import GibbsChains
from rbmcli.backends.cpu.gibbs.screen import screen_for
from rbmcli.backends.cpu.learning.learner import Learner
from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.core.log_z import LogZ
from rbmcli.core.seeds import chain_keys
from rbmcli.mcmc.enumeration import enumerated, enumerates_visible, enumeration_size, state_count
from rbmcli.mcmc.finite.states import normalised
from rbmcli.training.settings import Settings
from rbmcli.units.rbm import RBM

# In states of the smaller layer × units of the other, all of which are held at once.
EXACT_LIMIT = 2**25


class Diverged(RbmError):
    """The run cannot go on, though its best model so far is sound."""


class Trainer:
    """Only `observe` must be given. The rest is for trainers with a state of their own."""

    # The learning rate is multiplied by this.
    pace = 1.0
    # Whether, after the first update, `Learner.stream` can stand in for `observe`, and how.
    streams = restarts = False

    def __init__(self, learner: Learner, settings: Settings) -> None:
        self.learner, self.settings = learner, settings

    @staticmethod
    def model_rows(settings: Settings, start: RBM) -> int:
        return settings.chains

    def observe(self, update: int) -> None:
        """Have the learner observe both phases. Its data rows are in place."""
        raise NotImplementedError

    @property
    def work(self) -> float:
        return self.learner.work(self.settings.gibbs_steps)

    def rbm(self) -> RBM:
        return self.learner.rbm()

    def log_z(self) -> LogZ | None:
        """An estimate, if the trainer yields one. It must leave the trainer's state alone."""
        return None

    def save(self) -> dict[str, Array]:
        return {}

    def restore(self, saved: dict[str, Array]) -> None:
        pass


class ContrastiveDivergence(Trainer):
    """Chains restart at the batch's rows."""

    streams = restarts = True

    @staticmethod
    def model_rows(settings: Settings, start: RBM) -> int:
        return settings.batch_size

    def observe(self, update: int) -> None:
        self.learner.model_rows[:] = self.learner.data_rows
        self.learner.observe(self.settings.gibbs_steps, fresh=True)


class Persistent(Trainer):
    """Chains carry on from one update to the next."""

    streams = True

    def observe(self, update: int) -> None:
        if update == 0:
            keys = chain_keys(self.settings.seed, "start", self.learner.own_chains)
            model = self.learner.model
            self.learner.model_rows[:] = GibbsChains(model, keys, screen=screen_for(model)).rows()
        self.learner.observe(self.settings.gibbs_steps, fresh=update == 0)


class Exact(Trainer):
    """Every state of the smaller layer, weighed by its probability."""

    @staticmethod
    def model_rows(settings: Settings, start: RBM) -> int:
        if enumeration_size(start) > EXACT_LIMIT:
            raise RbmError(
                "The model is too large to enumerate at every update. "
                "Use --hidden 12 or fewer, or --method pcd."
            )
        return int(state_count(start))

    def observe(self, update: int) -> None:
        rbm = self.learner.rbm()
        states, log_weights = enumerated(rbm, np.arange(len(self.learner.model_rows)))
        hidden = None if enumerates_visible(rbm) else states
        self.learner.model_rows[:] = states if hidden is None else rbm.visible_means(hidden)
        self.learner.observe(0, fresh=True)
        shares = normalised(log_weights)
        self.learner.weigh_model_rows(np.where(shares > 1e-20, shares, 0), hidden)

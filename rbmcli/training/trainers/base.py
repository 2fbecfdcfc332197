"""What a trainer provides."""

import math
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass

from rbmcli.backends.protocol import Backend, Learner, Minibatch, NegativePhase
from rbmcli.core.arrays import Array
from rbmcli.core.log_z import LogZ
from rbmcli.training.settings import Settings
from rbmcli.units.rbm import RBM


@dataclass(frozen=True)
class Defaults:
    """None leaves a choice to the size of the data and of the model."""

    optimizer: str = "sgd"
    adam_rate: float | None = None
    adam_momentum: float = 0.9
    batch_size: int = 100
    chains: int = 100
    gibbs_steps: int | None = None
    updates: int | None = None
    most_hidden: int = 512
    # Hidden units start mostly off, which suits features and makes sweeps cheaper.
    hidden_field: float = -1.5
    # Large weights slow the chains, so sampled gradients get some decay.
    decays_weights: bool = True


class Trainer(ABC):
    """Only `negative_phase` must be given. The rest is for trainers with a state of their own."""

    defaults = Defaults()
    # The learning rate is multiplied by this.
    pace = 1.0
    # Whether it needs only the learner's chains, and acts on them only at multiples of `period`.
    # Then updates can be made many at a time, shared between processes, and stacked.
    is_plain, period = False, sys.maxsize
    # Whether batches hold a quota of each cluster, and the share of the run that `finished` takes.
    is_stratified, balancing_share = False, 0.0
    # The states held for each of the chains.
    replicas = 1

    def __init__(
        self, backend: Backend, learner: Learner, minibatch: Minibatch, settings: Settings
    ) -> None:
        self.backend, self.learner = backend, learner
        self.minibatch, self.settings = minibatch, settings

    @classmethod
    def hidden_units(cls, rows: int, units: int) -> int:
        wanted = min(4 * units, max(5 * math.sqrt(rows), 16), cls.defaults.most_hidden)
        # Back ends work on 64 units at a time, so larger layers are rounded to that.
        return 64 * round(wanted / 64) if wanted >= 48 else math.ceil(wanted)

    @staticmethod
    def chain_count(settings: Settings, start: RBM) -> int:
        """The rows of its negative phase."""
        return settings.chains

    @staticmethod
    def prepared(start: RBM) -> RBM:
        """The model to begin with, given nearly independent units."""
        return start

    def go_on_from(self, rbm: RBM, update: int) -> None:
        """Called on a new trainer whose back end holds an earlier model of the run."""
        return

    @abstractmethod
    def negative_phase(self, update: int) -> NegativePhase: ...

    @property
    def work(self) -> float:
        sweeps = (
            len(self.minibatch.shares) + (1 + self.settings.gibbs_steps) * self.minibatch.chains
        )
        return self.backend.sweep_work * sweeps

    def rbm(self) -> RBM:
        return self.backend.rbm()

    def judged(self, seed: int) -> RBM:
        """The model that would be kept if the run ended now. This changes nothing."""
        return self.rbm()

    def finished(self, rbm: RBM, updates: int) -> RBM:
        """The last touch to the model that a run of so many updates keeps."""
        return rbm

    def log_z(self) -> LogZ | None:
        """An estimate, if the trainer yields one. It must leave the trainer's state alone."""
        return None

    def save(self) -> dict[str, Array]:
        return {}

    def restore(self, saved: dict[str, Array]) -> None:
        return None

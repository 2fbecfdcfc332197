"""Trainers whose chains swap states along a ladder: of temperatures, or of checkpoints."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rbmcli.backends import hold
from rbmcli.backends.protocol import Backend, ChainState, Learner, Minibatch, NegativePhase
from rbmcli.core.arrays import Array, Floats
from rbmcli.core.log_z import LogZ
from rbmcli.core.seeds import chain_keys, stream_key
from rbmcli.mcmc.exchange import Exchange
from rbmcli.mcmc.path import base_log_z
from rbmcli.mcmc.tempering import Temperatures, evened_ladder
from rbmcli.mcmc.trajectory import Trajectory, climbed, ladder_log_z, trajectory
from rbmcli.training.loop import Diverged
from rbmcli.training.settings import Settings
from rbmcli.training.trainers.base import Defaults, Trainer
from rbmcli.units.rbm import RBM

TEMPERATURES = 12
RESPACE_EVERY = 100
CHECKPOINT_SWAP_RATE = 0.3
REPAIR_SWAP_RATE = 0.15
UPDATES_A_CHECKPOINT = 80
SLOWEST_PACE = 0.05
MOST_CHECKPOINTS = 64


class ParallelTempering(Trainer):
    """A fixed number of temperatures, respaced now and then to even out the swap rates."""

    defaults, replicas = Defaults(gibbs_steps=1), TEMPERATURES

    def __init__(
        self, backend: Backend, learner: Learner, minibatch: Minibatch, settings: Settings
    ) -> None:
        super().__init__(backend, learner, minibatch, settings)
        keys = chain_keys(settings.seed, "replicas", range(settings.chains * TEMPERATURES))
        self.chains = backend.chains(keys)
        self.ladders = Temperatures(self.chains, np.linspace(0, 1, TEMPERATURES))
        self.swap_rates = np.zeros(TEMPERATURES - 1)

    def negative_phase(self, update: int) -> NegativePhase:
        sweeps = self.settings.gibbs_steps
        self.chains.step = (update + 1) * sweeps
        self.chains.set_rows(self.chains.rows())
        self.swap_rates += _exchange(self.ladders, self.settings, update, sweeps) / RESPACE_EVERY
        if update % RESPACE_EVERY == RESPACE_EVERY - 1:
            self._space(evened_ladder(self.ladders.betas, self.swap_rates, TEMPERATURES))
            self.swap_rates[:] = 0
        return NegativePhase(start=self.ladders.rows(-1))

    @property
    def work(self) -> float:
        return self.ladders.work * (1 + self.settings.gibbs_steps)

    def save(self) -> dict[str, Array]:
        return {
            "rows": self.chains.rows(),
            "holders": self.ladders.holders.copy(),
            "betas": self.ladders.betas,
            "swap_rates": self.swap_rates.copy(),
        }

    def restore(self, saved: dict[str, Array]) -> None:
        self.chains.set_rows(saved["rows"])
        self.ladders.holders[:], self.swap_rates[:] = saved["holders"], saved["swap_rates"]
        self._space(saved["betas"])

    def _space(self, betas: Floats) -> None:
        self.ladders.betas = self.chains.betas[self.ladders.holders] = betas


class TrajectoryTempering(Trainer):
    """The top rung is the model being learnt. It leaves a checkpoint when it swaps too rarely."""

    defaults = Defaults(
        "adam",
        adam_momentum=0.0,
        chains=64,
        gibbs_steps=3,
        updates=5000,
        most_hidden=64,
        # From an even start the clusters part smoothly, which a ladder of checkpoints needs.
        hidden_field=0.0,
    )
    replicas = 3

    def __init__(
        self, backend: Backend, learner: Learner, minibatch: Minibatch, settings: Settings
    ) -> None:
        super().__init__(backend, learner, minibatch, settings)
        self._build([backend.rbm().base], [None, None])
        self.swap_rates, self.age, self.pace = np.ones(1), 0, SLOWEST_PACE

    def go_on_from(self, rbm: RBM, update: int) -> None:
        if rbm.ladder:
            rows = climbed(
                [*map(hold, rbm.ladder), self.backend], update, range(self.settings.chains)
            )
            self._build(list(rbm.ladder), rows)
            self.swap_rates = np.ones(len(rbm.ladder))

    def negative_phase(self, update: int) -> NegativePhase:
        steps = self.ladders.steps
        for rung in steps:
            rung.chains.step = (update + 1) * self.settings.gibbs_steps
        steps[-1].chains.set_rows(self.ladders.rows(-1))
        gaps = _exchange(self.ladders, self.settings, update, 1) - self.swap_rates
        # The top pair's rate is falling, so it is followed more closely.
        self.swap_rates += np.append(0.05 * gaps[:-1], 0.2 * gaps[-1])
        self._set_pace()
        if self.swap_rates[-1] < CHECKPOINT_SWAP_RATE:
            self._insert(len(self.checkpoints), self.backend.rbm())
            self.age = 0
        elif self.swap_rates.min() < REPAIR_SWAP_RATE:
            # A pair can swap less once its chains have caught up with it.
            upper = int(self.swap_rates.argmin()) + 1
            self._insert(upper, self.checkpoints[upper - 1].towards(self.checkpoints[upper], 0.5))
        return NegativePhase(start=self.ladders.rows(-1))

    @property
    def work(self) -> float:
        return self.ladders.work

    def rbm(self) -> RBM:
        return replace(self.backend.rbm(), ladder=tuple(self.checkpoints))

    def log_z(self) -> LogZ:
        models = [rung.model for rung in self.ladders.steps]
        seed = stream_key(self.settings.seed, "log z")
        copy = trajectory(models, seed, range(self.settings.chains), self._rows())
        return ladder_log_z(copy, base_log_z(self.checkpoints[0]), sweeps=10)

    def save(self) -> dict[str, Array]:
        ladder = {
            name: part for name, part in self.rbm().to_parts()[0].items() if "ladder/" in name
        }
        states = zip(*(rung.chains.state() for rung in self.ladders.steps), strict=True)
        pacing = {"swap_rates": self.swap_rates, "age": self.age, "pace": self.pace}
        parts = dict(zip(ChainState._fields, states, strict=True)) | pacing
        return ladder | {name: np.array(part) for name, part in parts.items()}

    def restore(self, saved: dict[str, Array]) -> None:
        arrays, settings = self.backend.rbm().to_parts()
        ladder = list(RBM.from_parts(arrays | saved, settings).ladder)
        self._build(ladder, [None] * (len(ladder) + 1))
        states = map(ChainState, *(saved[name] for name in ChainState._fields))
        for rung, state in zip(self.ladders.steps, states, strict=True):
            rung.chains.restore(state)
        self.swap_rates = saved["swap_rates"].copy()
        self.age, self.pace = int(saved["age"]), float(saved["pace"])

    def _rows(self) -> list[Floats]:
        return [rung.chains.rows() for rung in self.ladders.steps]

    def _set_pace(self) -> None:
        """A ladder laid faster than its chains can follow has gaps that no state ever crosses."""
        self.age += 1
        allowed = (1 - CHECKPOINT_SWAP_RATE) * math.sqrt(self.age / UPDATES_A_CHECKPOINT)
        change = 0.9 if 1 - self.swap_rates[-1] > allowed else 1.02
        self.pace = min(max(change * self.pace, SLOWEST_PACE), 1)

    def _insert(self, place: int, rbm: RBM) -> None:
        checkpoints, rows = self.checkpoints, self._rows()
        if len(checkpoints) == MOST_CHECKPOINTS:
            raise Diverged(
                f"the ladder has reached {MOST_CHECKPOINTS} checkpoints, so the model moves too "
                "erratically for trajectory tempering"
            )
        checkpoints.insert(place, rbm)
        rows.insert(place, rows[place])
        self._build(checkpoints, rows)
        self.swap_rates = np.insert(self.swap_rates, place, 1.0)
        self.swap_rates[place - 1] = 1

    def _build(self, checkpoints: list[RBM], rows: Sequence[Floats | None]) -> None:
        self.checkpoints = checkpoints
        models = [*map(hold, checkpoints), self.backend]
        numbers = range(self.settings.chains)
        self.ladders = trajectory(models, self.settings.seed, numbers, rows).ladders
        self.ladders.sweeps_a_swap = self.settings.gibbs_steps


def _exchange(
    ladders: Temperatures | Trajectory, settings: Settings, update: int, rounds: int
) -> Floats:
    """Run one update's rounds of sweeps and swaps, and give each pair's swap rate."""
    exchange = Exchange(ladders, chain_keys(settings.seed, "swaps", range(settings.chains)))
    exchange.step = update * rounds
    exchange.advance(rounds)
    return np.asarray(exchange.counts()["swaps"] / (settings.chains * rounds))

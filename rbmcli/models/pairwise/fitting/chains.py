"""Maximum likelihood for networks too large to enumerate: moments come from Markov chains."""

import math
import time
from collections.abc import Iterator
from functools import partial
from itertools import count, islice

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.progress import task
from rbmcli.core.seeds import chain_keys, generator, stream_key
from rbmcli.mcmc.ais import AisRun, run_forward
from rbmcli.mcmc.finite.states import normalised
from rbmcli.mcmc.mixture_path import MixturePath
from rbmcli.mcmc.modes import SETTLING_SWEEPS, find_modes
from rbmcli.mcmc.survey import ModeSurvey
from rbmcli.models.pairwise.fitting.losses import log_weights
from rbmcli.models.pairwise.fitting.moments import Mismatch, Target
from rbmcli.models.pairwise.sampling import IsingPath
from rbmcli.training.loop import Run
from rbmcli.training.schedule import Schedule

_CHAINS = 1024
_SWEEPS = 2  # between updates, and between draws
_BURN_IN = 200
_MOMENTUM = 0.8
_POWER_STEPS = 12

_ANNEAL_EVERY, _ANNEALING_STEPS, _PROBES = 25, 100, 256


class Refinement(Run):
    """Gradient ascent on persistent chains, with a decaying step and its second half averaged.

    Chains cannot follow the masses of clusters. So if the rows have several, each chain carries a
    weight that does, and all are replaced by annealed ones now and then.
    """

    name = "likelihood"

    def __init__(self, target: Target, start: Floats, l2: Floats, seed: int) -> None:
        # The average takes in 50 model states for each row, to add little to the data's own error.
        self._updates = int(np.clip(100 * target.count // _CHAINS, 1000, 10_000))
        super().__init__(Schedule(0, self._updates, None))
        self._target, self._l2, self._seed = target, l2, seed
        curvatures = target.curvatures(l2)
        self._steps = 0.25 / (curvatures * _stiffness(target, curvatures, seed))
        picks = generator(seed, "fit start").choice(len(target.rows), _CHAINS, p=target.shares)
        # All that changes, apart from the count of updates and the schedule.
        self.arrays: dict[str, Array] = {
            "chains": target.rows.take(picks),
            "log_weights": np.zeros(_CHAINS),
            "latest": start.copy(),
            "velocity": np.zeros_like(start),
            "total": np.zeros_like(start),
            "averaged": np.zeros((), np.int64),
        }

    @property
    def parameters(self) -> Floats:
        now = self.arrays
        return now["total"] / now["averaged"] if now["averaged"] else now["latest"]

    def step(self, most: int = 1) -> None:
        target, now, update = self._target, self.arrays, self.update
        keys = chain_keys(self._seed, f"fit {update}", range(_CHAINS))
        path = IsingPath(target.ising(now["latest"]))
        if target.mixture and update % _ANNEAL_EVERY == 0:
            run = _annealed(path, stream_key(self._seed, "fit annealing", update))
            now["chains"], now["log_weights"] = run.rows, run.log_weights
        chains = path.chains(keys, now["chains"])
        chains.advance(_SWEEPS)
        now["chains"] = chains.rows()
        centred = target.centred(now["chains"])
        gap = target.moments - target.weighted_moments(centred, normalised(now["log_weights"]))
        gradient = gap - self._l2 / target.count * now["latest"]
        now["velocity"] = _MOMENTUM * now["velocity"] + self._steps * gradient
        # Jitter biases the average, so the step has to become small.
        now["latest"] += (change := now["velocity"] / (1 + update / 100))
        if target.mixture:
            now["log_weights"] += log_weights(centred, *target.split(change))
        if update >= self._updates // 2 or self.schedule.share_of_time >= 0.5:
            now["total"] += now["latest"]
            now["averaged"] += 1
        self.update += 1


def _annealed(path: IsingPath, seed: int, steps: int = _ANNEALING_STEPS) -> AisRun:
    mixed = MixturePath.through(
        path, find_modes(path, seed, _PROBES * SETTLING_SWEEPS * path.sweep_work)
    )
    return run_forward(mixed, mixed.schedule(steps), chain_keys(seed, "fit", range(_CHAINS)))


def _stiffness(target: Target, curvatures: Floats, seed: int) -> float:
    """The largest eigenvalue of the scaled Hessian, which bounds a stable step.

    Near the optimum the Hessian is the covariance of the moments over the data's rows.
    """
    scale = curvatures**-0.5
    direction = generator(seed, "fit stiffness").standard_normal(scale.size)
    for _ in range(_POWER_STEPS):
        change = scale * direction / max(float(np.linalg.norm(direction)), 1.0)
        product = target.total(partial(_tilted_moments, target, *target.split(change)))
        direction = scale * (product - target.moments * (target.moments @ change))
    return max(float(np.linalg.norm(direction)), 1.0)


def _tilted_moments(
    target: Target, bias: Floats, weights: Floats, centred: Floats, shares: Floats
) -> Floats:
    return target.weighted_moments(centred, shares * log_weights(centred, bias, weights))


def sampled_mismatch(
    target: Target, parameters: Floats, seed: int, seconds: float = math.inf
) -> Mismatch:
    """Measured on fresh chains, since ones that start at the data would flatter the model."""
    path, draws = (
        IsingPath(target.ising(parameters)),
        int(np.clip(20 * target.count // _CHAINS, 20, 1000)),
    )
    if target.mixture:  # Its draws are independent, and dear.
        draws = max(draws // 4, 20)
    halves, totals = np.zeros((2, parameters.size)), np.zeros((2, 1))
    rounds = _annealed_rounds(path, seed, seconds) if target.mixture else _gibbs_rounds(path, seed)
    with task("check", draws, "draws") as progress:
        for rows, weights in islice(rounds, draws):
            parts = np.split(target.centred(rows), 2), weights.reshape(2, -1)
            halves += list(map(target.weighted_moments, *parts))
            totals += parts[1].sum(axis=1, keepdims=True)
            progress.update(1)
    first, second = halves / totals
    return target.mismatch(halves.sum(axis=0) / totals.sum(), noise=(first - second) / 2)


def _gibbs_rounds(path: IsingPath, seed: int) -> Iterator[tuple[Floats, Floats]]:
    chains = path.chains(chain_keys(seed, "fit check", range(_CHAINS)))
    chains.advance(_BURN_IN)
    while True:
        chains.advance(_SWEEPS)
        yield chains.rows(), np.ones(_CHAINS)


def _annealed_rounds(path: IsingPath, seed: int, seconds: float) -> Iterator[tuple[Floats, Floats]]:
    deadline, survey = time.monotonic() + seconds, ModeSurvey.of(path, seed)
    for number in count():
        survey = survey.again(_CHAINS, _BURN_IN, stream_key(seed, "fit check", number))
        yield survey.run.rows, survey.run.weights
        if time.monotonic() > deadline:
            return

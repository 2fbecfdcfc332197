"""Maximum likelihood for networks too large to enumerate: moments come from Markov chains."""

from functools import partial

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.progress import task
from rbmcli.core.seeds import chain_keys, generator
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


class Refinement(Run):
    """Gradient ascent on persistent chains, with a decaying step and its second half averaged."""

    name = "likelihood"

    def __init__(self, target: Target, start: Floats, l2: float, seed: int) -> None:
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
        chains = IsingPath(target.ising(now["latest"])).chains(keys, now["chains"])
        chains.advance(_SWEEPS)
        now["chains"] = chains.rows()
        gap = target.moments - target.moments_of(now["chains"])
        gradient = gap - self._l2 / target.count * now["latest"]
        now["velocity"] = _MOMENTUM * now["velocity"] + self._steps * gradient
        # Jitter biases the average, so the step has to become small.
        now["latest"] += now["velocity"] / (1 + update / 100)
        if update >= self._updates // 2 or self.schedule.share_of_time >= 0.5:
            now["total"] += now["latest"]
            now["averaged"] += 1
        self.update += 1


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


def sampled_mismatch(target: Target, parameters: Floats, seed: int) -> Mismatch:
    """Measured on fresh chains, since ones that start at the data would flatter the model."""
    keys = chain_keys(seed, "fit check", range(_CHAINS))
    chains = IsingPath(target.ising(parameters)).chains(keys)
    draws = int(np.clip(20 * target.count // _CHAINS, 20, 1000))
    halves = np.zeros((2, parameters.size))
    chains.advance(_BURN_IN)
    with task("check", draws, "draws") as progress:
        for _ in range(draws):
            chains.advance(_SWEEPS)
            halves += [target.moments_of(bits) / draws for bits in np.split(chains.rows(), 2)]
            progress.update(1)
    return target.mismatch(halves.mean(axis=0), noise=(halves[0] - halves[1]) / 2)

"""Annealed importance sampling (AIS): log Z with its error, and a reverse run that checks it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from rbmcli.backends.protocol import TemperedChains
from rbmcli.core.arrays import Array, Floats
from rbmcli.core.group import group
from rbmcli.core.log_z import Effort, LogZ
from rbmcli.core.progress import task
from rbmcli.core.seeds import chain_keys, generator
from rbmcli.core.workers import steps_per_call

CHAINS = 128
REVERSE_CHAINS = 64
SEGMENTS = 32
FIRST_STEPS = 512
# The default cap on one run: about half a minute on two cores, and fewer steps on tiny models.
MOST_WORK = 1.5e12
MOST_STEPS = 200_000
# Weights have degenerated when they are worth less than this share of the chains.
LEAST_REVERSE_SHARE = 0.1
# The forward run needs more, since its spread is the error that is reported.
LEAST_FORWARD_SHARE = 0.2
# A mode is out of reach if the way back from it weighs this many nats less than the average way.
OUT_OF_REACH = 4
# The reverse error is about 1.4 times the forward one, unless forward chains miss rare paths.
MOST_ERROR_RATIO = 5
# The two directions may differ by three standard errors and this many nats.
AGREEMENT = 0.05
# Chains run in float32, so no estimate is better than this.
ROUNDING = 1e-4
# A mode matters from about this share of the probability.
_LOG_LEAST_SHARE = np.log(0.003)
# Mean-field solutions are one mode if no mean differs by more than this.
_SAME_MODE = 0.25


class Modes(NamedTuple):
    """Mean-field solutions: their means, a lower bound on log Z from each, and a row in each."""

    means: Floats
    log_masses: Floats
    rows: Floats


class Path(Protocol):
    """Distributions from a base at beta 0, whose log Z is known, to the model at beta 1."""

    @property
    def base_log_z(self) -> float: ...

    @property
    def sweep_work(self) -> float: ...

    def chains(self, keys: Array, start: Floats | None = None) -> TemperedChains:
        """Chains at beta 1, whose states are `start` or exact draws from the base."""

    def probes(self, rng: np.random.Generator) -> Floats:
        """Rows from which deep modes are likely to be found."""

    def settle(self, rows: Floats) -> Modes: ...


@dataclass(frozen=True)
class AisRun:
    """`gains` holds each chain's log weight from each segment of the schedule."""

    gains: Floats
    rows: Floats

    @property
    def log_weights(self) -> Floats:
        return np.asarray(self.gains.sum(axis=0))

    @property
    def log_mean(self) -> float:
        return float(np.logaddexp.reduce(self.log_weights) - math.log(len(self.rows)))

    @property
    def stderr(self) -> float:
        weights = np.exp(self.log_weights - self.log_mean)
        return math.hypot(weights.std(ddof=1) / math.sqrt(len(weights)), ROUNDING)

    @property
    def effective_share(self) -> float:
        return float(1 / np.exp(2 * (self.log_weights - self.log_mean)).mean())


def estimate_log_z(path: Path, effort: Effort) -> LogZ:
    """Lengthen the schedule until the estimate is precise and reliable, or the cap is reached."""
    seed = effort.seed or 0
    cap = effort.max_steps or default_cap(path.sweep_work)
    knots: Floats = np.linspace(0, 1, SEGMENTS + 1)
    steps = min(FIRST_STEPS, cap)
    while True:
        betas = schedule(knots, steps)
        forward = run_forward(path, betas, chain_keys(seed, f"ais {steps}", range(CHAINS)))
        # The first run only shapes the schedule: a short one can look precise by luck.
        if steps == cap or (steps > FIRST_STEPS and forward.stderr <= effort.precision):
            estimate = _checked(path, forward, betas, seed)
            if estimate.reliable or steps == cap:
                return estimate
        knots = _evened_knots(knots, forward)
        steps = _next_length(steps, forward, effort.precision, cap)


def default_cap(sweep_work: float, work: float = MOST_WORK) -> int:
    return int(np.clip(work / (CHAINS * sweep_work), FIRST_STEPS, MOST_STEPS))


def schedule(knots: Floats, steps: int) -> Floats:
    """steps + 1 values of beta from 0 to 1, equally many between each pair of knots."""
    return np.interp(np.linspace(0, 1, steps + 1), np.linspace(0, 1, len(knots)), knots)


def run_forward(path: Path, betas: Floats, keys: Array) -> AisRun:
    return _sharded(len(keys), lambda own: _run(path.chains(keys[own]), betas, "annealing"))


def _sharded(count: int, run: Callable[[slice], AisRun]) -> AisRun:
    own = group().shard(range(count))
    gathered = group().gather(run(slice(own.start, own.stop)) if own else None)
    runs = [part for part in gathered if part]
    return AisRun(np.hstack([part.gains for part in runs]), np.vstack([part.rows for part in runs]))


def _run(chains: TemperedChains, betas: Floats, name: str) -> AisRun:
    chains.betas[:] = betas[0]
    gains = np.zeros((SEGMENTS, len(chains.betas)))
    stride = steps_per_call(chains.work)
    with task(name, len(betas) - 1, "steps") as progress:
        for gain, segment in zip(gains, np.array_split(betas[1:], SEGMENTS), strict=True):
            for first in range(0, len(segment), stride):
                gain += chains.anneal(segment[first : first + stride])
                progress.update(min(stride, len(segment) - first))
    return AisRun(gains, chains.rows())


def _evened_knots(knots: Floats, run: AisRun) -> Floats:
    """Knots that give each segment an equal share of the weights' variance, which minimises it."""
    spread = run.gains.std(axis=1) + 1e-9
    # A tenth of the steps stay even in beta, in case the last run overlooked a hard stretch.
    lengths = 0.9 * spread / spread.sum() + 0.1 * np.diff(knots)
    return np.interp(np.linspace(0, 1, len(knots)), np.cumsum([0, *lengths]) / lengths.sum(), knots)


def _next_length(steps: int, run: AisRun, precision: float, cap: int) -> int:
    # Log weights are roughly normal, with a variance that falls as 1 / steps.
    shortfall = run.log_weights.var() / math.log1p(CHAINS * precision**2 + 1e-12)
    wanted = steps * np.clip(1.5 * shortfall, 2, 6 if steps == FIRST_STEPS else 16)
    return cap if wanted > 0.6 * cap else int(wanted)


def _checked(path: Path, forward: AisRun, betas: Floats, seed: int) -> LogZ:
    """Anneal back from the model to the base. Forward errs low, and reverse errs high.

    Reverse chains start at the forward chains' ends and at modes that none of those reached,
    each chosen by its weight, so that a missed mode shows as a disagreement.
    """
    value = path.base_log_z + forward.log_mean
    mode_rows, mode_masses = _missed_modes(path, forward.rows, value, generator(seed, "probes"))
    end_masses = path.base_log_z + forward.log_weights - math.log(CHAINS)
    masses = np.concatenate([end_masses, mode_masses])
    shares = np.cumsum(np.exp(masses - np.logaddexp.reduce(masses)))
    chosen = np.searchsorted(shares, (np.arange(REVERSE_CHAINS) + 0.5) / REVERSE_CHAINS)
    backward = _run_back(path, np.concatenate([forward.rows, mode_rows])[chosen], betas, seed)
    reverse = path.base_log_z - backward.log_mean
    doubt = _doubt(forward, backward, reverse - value)
    # A light mode hides in the reverse run's noise, and can still be many standard errors.
    if doubt is None and _added_by(mode_masses, value) > 2 * forward.stderr:
        ways_back = _run_back(path, mode_rows, betas, seed).log_weights
        lost = _added_by(mode_masses[ways_back < backward.log_mean - OUT_OF_REACH], value)
        if lost > 2 * forward.stderr:
            doubt = f"annealing misses a mode that adds at least {lost:.3g} nats"
    if doubt is None and backward.stderr > MOST_ERROR_RATIO * forward.stderr:
        doubt = "reverse annealing meets states that forward annealing misses"
    return LogZ("ais", value, forward.stderr, reverse, len(betas) - 1, doubt)


def _missed_modes(
    path: Path, reached: Floats, log_z: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """A row in each heavy mode that no row of `reached` leads to, and the mode's log mass."""
    found = path.settle(path.probes(rng))
    heavy = np.flatnonzero(found.log_masses > log_z + _LOG_LEAST_SHARE)
    known = list(path.settle(reached).means) if len(heavy) else []
    missed = []
    for mode in heavy:
        if all(abs(found.means[mode] - means).max() > _SAME_MODE for means in known):
            known.append(found.means[mode])
            missed.append(mode)
    return found.rows[missed], found.log_masses[missed]


def _run_back(path: Path, rows: Floats, betas: Floats, seed: int) -> AisRun:
    keys = chain_keys(seed, f"reverse {len(betas)}", range(len(rows)))

    def run(own: slice) -> AisRun:
        chains = path.chains(keys[own], rows[own])
        chains.advance(10)  # Parts the copies of one start.
        return _run(chains, betas[::-1], "annealing back")

    return _sharded(len(rows), run)


def _added_by(log_masses: Floats, log_z: float) -> float:
    return float(np.logaddexp.reduce(log_masses, initial=log_z) - log_z)


def _doubt(forward: AisRun, backward: AisRun, gap: float) -> str | None:
    if not abs(gap) <= 3 * math.hypot(forward.stderr, backward.stderr) + AGREEMENT:
        return f"forward and reverse annealing differ by {abs(gap):.3g} nats"
    if (
        forward.effective_share < LEAST_FORWARD_SHARE
        or backward.effective_share < LEAST_REVERSE_SHARE
    ):
        return "a few chains carry nearly all the weight"
    return None

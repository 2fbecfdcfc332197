"""Log Z by annealing: which path to take, how far to lengthen it, and whether to trust it."""

import math
from dataclasses import replace

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.log_z import Effort, LogZ
from rbmcli.core.seeds import chain_keys
from rbmcli.mcmc import survey
from rbmcli.mcmc.ais import SEGMENTS, AisRun, Path, run_forward
from rbmcli.mcmc.mixture_path import MixturePath
from rbmcli.mcmc.modes import SETTLING_SWEEPS, ModelPath, Modes, find_modes
from rbmcli.mcmc.reversal import AGREEMENT, checked
from rbmcli.units.mixture import Mixture

CHAINS = 128
FIRST_STEPS = 512
# The default cap on one run: about half a minute on two cores, and fewer steps on tiny models.
MOST_WORK = 1.3e12
MOST_STEPS = 200_000
# The mixture sees more, so it is used unless its typical chain weighs this many nats less.
_HEAD_START = 1.0
# It adds nothing if the broad component explains this share of the model's rows.
_MOSTLY_BROAD = 0.75
_MOST_MIXTURE_CHAINS = 4096
_TRACKING_CHAINS, _FEWEST_TRACKING_STEPS, _FEWEST_PROBES = 64, 100, 24


class _FromIndependent:
    """Runs of growing length, each of which spaces the betas of the next."""

    chains, cost = CHAINS, 1

    def __init__(self, path: Path) -> None:
        self.path = path
        self._knots: Floats = np.linspace(0, 1, SEGMENTS + 1)

    def betas(self, steps: int) -> Floats:
        """Equally many between each pair of knots."""
        return np.interp(np.linspace(0, SEGMENTS, steps + 1), range(SEGMENTS + 1), self._knots)

    def learn(self, run: AisRun) -> None:
        """Give each segment an equal share of the weights' variance, which minimises it."""
        spread = run.gains.std(axis=1) + 1e-9
        # A tenth of the steps stay even in beta, in case the last run overlooked a hard stretch.
        lengths = 0.9 * spread / spread.sum() + 0.1 * np.diff(self._knots)
        edges = np.cumsum([0, *lengths]) / lengths.sum()
        self._knots = np.interp(np.linspace(0, 1, SEGMENTS + 1), edges, self._knots)


class _FromMixture:
    """Runs of growing length, each of which sets the shares of the next."""

    betas = staticmethod(MixturePath.schedule)

    def __init__(self, path: MixturePath, precision: float) -> None:
        self.path = path
        # Some chains always start in light modes, an error that no length of run removes.
        wanted = survey.CHAINS * math.ceil(min(Effort.precision / precision, 16) ** 2 / 3)
        self.chains = min(wanted, _MOST_MIXTURE_CHAINS)
        # Of a step, against one of the other path. Drawing the components doubles that of a sweep.
        self.cost = 2 * self.chains // CHAINS

    def learn(self, run: AisRun) -> None:
        self.path = self.path.adapted(run)


class _Attempt:
    def __init__(self, route: _FromIndependent | _FromMixture, steps: int, seed: int) -> None:
        self.route, self.path, self.steps, self.betas = route, route.path, steps, route.betas(steps)
        keys = chain_keys(seed, f"ais {steps}", range(route.chains))
        self.run = run_forward(self.path, self.betas, keys)
        self.value = self.path.base_log_z + self.run.log_mean
        self.typical = self.path.base_log_z + float(np.median(self.run.log_weights))
        route.learn(self.run)

    def exceeds(self, other: "_Attempt") -> bool:
        error = math.hypot(self.run.rough_error, other.run.rough_error)
        return self.value - other.value > 4 * error + AGREEMENT


def estimate_log_z(model: ModelPath, effort: Effort, work: float = MOST_WORK) -> LogZ:
    """A short run on each path shows which to lengthen. If the mixture fails, the other is next."""
    seed, steps = effort.seed or 0, min(FIRST_STEPS, effort.max_steps or FIRST_STEPS)
    attempts = [plain := _Attempt(_FromIndependent(model), steps, seed)]
    found = survey.ModeSurvey.of(model, seed) if survey.ModeSurvey.has_room(model) else None
    if not found or found.path.starts.shares[-1] > _MOSTLY_BROAD:
        modes = found.modes if found else survey.search(model, seed)
        return _lengthened(plain, attempts, model, modes, effort, work)
    attempts.append(mixed := _Attempt(_FromMixture(found.path, effort.precision), steps, seed))
    is_rival = mixed.typical > plain.typical - _HEAD_START or mixed.exceeds(plain)
    estimates = []
    for first in [mixed] * is_rival + [plain]:
        estimates.append(_lengthened(first, attempts, model, found.modes, effort, work))
        if estimates[-1].reliable:
            break
    return max(estimates, key=lambda estimate: (estimate.reliable, estimate.value))


def _lengthened(
    last: _Attempt,
    attempts: list[_Attempt],
    model: ModelPath,
    modes: Modes,
    effort: Effort,
    work: float,
) -> LogZ:
    """Until the estimate is precise and reliable, or the cap is reached. It adds to `attempts`."""
    seed, route = effort.seed or 0, last.route
    affordable = min(work / (CHAINS * model.sweep_work), MOST_STEPS) / route.cost
    cap = effort.max_steps or max(int(affordable), FIRST_STEPS)
    while True:
        # The first run only shapes the next: a short one can look precise by luck.
        if last.steps == cap or (last.steps > FIRST_STEPS and last.run.stderr <= effort.precision):
            estimate = checked(model, modes, last.path, last.run, last.betas, seed)
            if estimate.reliable and (doubt := _disagreement(last, attempts)):
                estimate = replace(estimate, doubt=doubt)
            if estimate.reliable or last.steps == cap:
                return estimate
        last = _Attempt(route, _next_length(last, effort.precision, cap), seed)
        attempts.append(last)


def _disagreement(last: _Attempt, attempts: list[_Attempt]) -> str | None:
    """Annealing errs low, so no run may read higher. Nor may the value still be rising."""
    if higher := [other.value for other in attempts if other.exceeds(last)]:
        return f"another run of annealing reads {max(higher) - last.value:.3g} nats higher"
    before = [other for other in attempts if other.route is last.route and other is not last]
    if before and last.exceeds(before[-1]):
        return f"it rose by {last.value - before[-1].value:.3g} nats with the last lengthening"
    return None


def _next_length(last: _Attempt, precision: float, cap: int) -> int:
    # Log weights are roughly normal, with a variance that falls as 1 / steps.
    shortfall = last.run.spread**2 / math.log1p(last.route.chains * precision**2 + 1e-12)
    wanted = last.steps * np.clip(1.5 * shortfall, 2, 6 if last.steps == FIRST_STEPS else 16)
    return cap if wanted > 0.6 * cap else int(wanted)


def rough_log_z(model: ModelPath, work: float, seed: int) -> LogZ:
    """Unchecked, from about so much work. The mixture is used if plain chains may miss a mode."""

    def estimate(path: Path, chains: int, betas: Floats) -> tuple[LogZ, Floats]:
        run = run_forward(path, betas, chain_keys(seed, "tracking", range(chains)))
        return LogZ("ais", path.base_log_z + run.log_mean, run.rough_error), run.rows

    steps = max(int(work / (_TRACKING_CHAINS * model.sweep_work)), _FEWEST_TRACKING_STEPS)
    plain, ends = estimate(model, _TRACKING_CHAINS, np.linspace(0, 1, steps + 1))
    if not survey.ModeSurvey.has_room(model):
        return plain
    modes = find_modes(
        model, seed, max(work / 8, _FEWEST_PROBES * SETTLING_SWEEPS * model.sweep_work)
    )
    if modes.log_masses[0] < plain.value - 1 and _reach_every_cluster(ends, model.clusters):
        return plain
    path = MixturePath.through(model, modes)
    mixed, _ = estimate(path, CHAINS, path.schedule(max(steps // 4, _FEWEST_TRACKING_STEPS)))
    # Both err low, so the mixture stands unless it has clearly missed something.
    return plain if plain.value - mixed.value > 2 * plain.stderr else mixed


def _reach_every_cluster(rows: Floats, mixture: Mixture | None) -> bool:
    if not mixture:
        return True
    counts = np.bincount(mixture.cluster_of(rows), minlength=mixture.cluster_count)
    return bool((3 * counts > len(rows) * mixture.pooled.shares).all())

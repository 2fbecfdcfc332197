"""Giving each mode its share of the samples: when to anneal, and whether it got its share."""

from dataclasses import replace
from functools import partial

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.group import group
from rbmcli.core.seeds import chain_keys, generator
from rbmcli.mcmc.chains import ModeShares, Sampler
from rbmcli.mcmc.diagnostics import memory
from rbmcli.mcmc.drawing import Plan, advance
from rbmcli.mcmc.modes import ModelPath
from rbmcli.mcmc.resampling import POOL, AnnealedChains
from rbmcli.mcmc.survey import CHAINS, STEPS, ModeSurvey
from rbmcli.options.sampling import SAMPLER

# A share may be off by this much, and by three standard errors.
TOLERANCE = 0.02
# A survey is made unasked if it takes a few seconds, or no longer than the sampling.
_FREE_WORK = 3e11
_MOST_CHAINS = 8192
# Nobody expects equilibrium of a shorter run.
_FEWEST_SWEEPS = 16
# Of log weights: more steps are of no use above the first, and are not needed below the second.
_HOPELESS_VARIANCE, _NARROW_SPREAD = 8, 0.5
_TRIAL_CHAINS = 16  # in each mode
# Chains cross if they keep no more than this memory of their modes over this part of the run.
_TRIAL_PART, _MOST_TRIAL_SWEEPS, _MOST_MEMORY = 8, 2000, 0.6


def watched(plain: Sampler, model: ModelPath, plan: Plan, seed: int, name: str) -> Sampler:
    """A sampler with a check on its modes' shares.

    It is the `plain` one, unless `name` is annealed, or is auto and chains do not cross.
    """
    if not ModeSurvey.has_room(model) and name == "annealed":
        raise RbmError(f"The model has too many units to anneal {POOL} chains. Use {SAMPLER} pt.")
    if plan.sample_sweeps[-1] < _FEWEST_SWEEPS and name != "annealed":
        return plain
    own_work = model.sweep_work * plan.chains * plain.replicas * plan.sample_sweeps[-1]
    is_cheap = ModeSurvey.work(model) < max(_FREE_WORK, own_work)
    if not (ModeSurvey.has_room(model) and (is_cheap or model.clusters or name == "annealed")):
        return plain
    survey, steps = ModeSurvey.of(model, seed), plan.steps // 2
    if survey.regions.cluster_count == 1 and name != "annealed":
        return plain
    # The variance of the log weights falls as 1 / steps.
    if survey.run.spread**2 * STEPS / max(steps, STEPS) < _HOPELESS_VARIANCE:
        survey = survey.again(CHAINS, steps if survey.run.spread > _NARROW_SPREAD else STEPS, seed)
    may_choose = name == "auto" and plan.steps >= _FEWEST_SWEEPS
    is_stuck = may_choose and not _chains_cross(survey, plan.steps, seed)
    sampler = plain
    if name == "annealed" or (is_stuck and survey.run.is_sound):
        sampler = Sampler(partial(AnnealedChains, survey, steps, seed), is_weighed=True)
    tally = _Tally(survey, plan, seed, is_stuck)
    return replace(sampler.mapped(tally.add), mode_shares=tally.result)


def _chains_cross(survey: ModeSurvey, steps: int, seed: int) -> bool:
    """Whether Gibbs chains that are put in each mode would forget it within so many sweeps."""
    rng, homes = generator(seed, "crossing"), survey.regions.pooled
    count = len(homes)
    before = np.arange(count).repeat(max(CHAINS // count, _TRIAL_CHAINS))
    rows = homes.draw(before, rng.random((len(before), homes.layer.size)))
    chains = survey.path.model.chains(chain_keys(seed, "crossing", range(len(rows))), rows)
    advance(chains, min(steps // _TRIAL_PART, _MOST_TRIAL_SWEEPS))
    moves = np.bincount(before * count + survey.regions.cluster_of(chains.rows()), None, count**2)
    return memory(moves.reshape(count, count)) <= _MOST_MEMORY


class _Tally:
    """It counts the samples in each mode."""

    def __init__(self, survey: ModeSurvey, plan: Plan, seed: int, is_stuck: bool) -> None:
        self._survey, self._plan, self._seed, self._is_stuck = survey, plan, seed, is_stuck
        self._counts = np.zeros(survey.regions.cluster_count)

    def add(self, rows: Floats, _numbers: range, sweeps: int) -> Floats:
        if sweeps in self._plan.sample_sweeps:
            modes = self._survey.regions.cluster_of(rows)
            self._counts += np.bincount(modes, minlength=len(self._counts))
        return rows

    def result(self) -> ModeShares:
        counts, survey = np.sum(group().gather(self._counts), axis=0), self._survey
        shares, total = counts / counts.sum(), int(counts.sum())
        if not survey.run.is_sound:
            return ModeShares(shares, None, False if self._is_stuck else None)
        if total > CHAINS and abs(shares - survey.masses.shares).max() > 1.5 * TOLERANCE:
            chains = min(-(-total // CHAINS) * CHAINS, _MOST_CHAINS)
            survey = survey.again(chains, max(self._plan.steps // 2, STEPS), self._seed)
        masses, stderrs = survey.masses
        # Half a sample more keeps the bound sound for a light mode, or for a few samples.
        errors = np.sqrt(masses * (1 - masses) / total + stderrs**2) + 1 / (2 * total)
        agree = abs(shares - masses) <= TOLERANCE + 3 * errors
        return ModeShares(shares, masses, bool(agree.all()))

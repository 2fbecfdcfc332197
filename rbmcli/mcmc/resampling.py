"""The annealed sampler: chains anneal from the modes, and are then drawn by their weights."""

import numpy as np

from rbmcli.backends.protocol import Chains, Counts
from rbmcli.core.arrays import Floats, Integers, log_sum_exp
from rbmcli.core.seeds import chain_keys, spread_uniforms
from rbmcli.mcmc.ais import run_alone
from rbmcli.mcmc.survey import ModeSurvey

# A chain is drawn from among this many, which its number alone decides.
POOL = 256


def resampled(log_weights: Floats, points: Floats) -> Integers:
    """The index at each of these points of [0, 1), when each takes a stretch for its weight."""
    edges = np.cumsum(np.exp(log_weights - log_sum_exp(log_weights)))[:-1]
    return np.asarray(np.searchsorted(edges, points, side="right"))


class AnnealedChains:
    """Annealing stands for the first `steps` sweeps. Gibbs sweeps follow, which part copies.

    A pool is sorted by mode and drawn from evenly, so that even a few chains have fair shares.
    """

    def __init__(self, survey: ModeSurvey, steps: int, seed: int, numbers: range) -> None:
        path, pooled = (
            survey.path,
            range(numbers.start // POOL * POOL, -(-numbers.stop // POOL) * POOL),
        )
        run = run_alone(path, path.schedule(max(steps, 1)), chain_keys(seed, "annealed", pooled))
        pools, modes = np.arange(len(pooled)) // POOL, survey.regions.cluster_of(run.rows)
        order = np.lexsort((modes, pools))
        by_pool, own = run.log_weights[order].reshape(-1, POOL), np.array(numbers) - pooled.start
        points = spread_uniforms(chain_keys(seed, "resampling", pooled)).reshape(-1, POOL)
        chosen = order[POOL * pools + np.concatenate(list(map(resampled, by_pool, points)))]
        keys = chain_keys(seed, "gibbs", numbers)
        self._chains: Chains = path.model.chains(keys, run.rows[chosen[own]])
        self.work, self.rows, self._made = self._chains.work, self._chains.rows, steps
        effective_shares = np.exp(2 * log_sum_exp(by_pool) - log_sum_exp(2 * by_pool)) / POOL
        self._effective = float(effective_shares[own // POOL].sum())

    def advance(self, sweeps: int) -> None:
        if sweeps > self._made:
            self._chains.advance(sweeps - self._made)
        self._made = max(self._made - sweeps, 0)

    def counts(self) -> Counts:
        return {"effective": self._effective}

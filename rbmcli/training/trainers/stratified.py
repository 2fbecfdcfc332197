"""Persistent contrastive divergence for clustered data, where chains cannot weigh the clusters.

Each cluster has its own chains, which count for its share of the data. So the gradient shapes each
cluster and leaves their masses alone. Those are measured by annealing, and set through the biases.
"""

import numpy as np

from rbmcli.backends.protocol import Backend, Learner, Minibatch, NegativePhase
from rbmcli.core.arrays import Array
from rbmcli.core.group import group
from rbmcli.core.seeds import generator, stream_key
from rbmcli.mcmc.resampling import resampled
from rbmcli.training.balance import balanced, reviewed
from rbmcli.training.settings import Settings
from rbmcli.training.strata import quotas
from rbmcli.training.trainers.base import Trainer
from rbmcli.units.rbm import RBM

# Reviews come this many updates apart, and twice as far each time that they find nothing to mend.
LEAST_INTERVAL, MOST_INTERVAL = 500, 2000
# A review corrects only what is beyond this many nats, since less may be its own noise.
_SLACK = 1.0
_DETECTOR_ROWS = 200


class Stratified(Trainer):
    """Every `period` updates, a chain that has strayed from its cluster is put back."""

    is_plain = is_stratified = True
    period, balancing_share = 25, 0.2

    def __init__(
        self, backend: Backend, learner: Learner, minibatch: Minibatch, settings: Settings
    ) -> None:
        super().__init__(backend, learner, minibatch, settings)
        mixture = backend.rbm().mixture
        assert mixture
        self._mixture, wanted = mixture, mixture.pooled.shares
        counts = quotas(wanted, settings.chains)
        self._homes = np.repeat(np.arange(len(counts)), counts)
        self._own = slice(minibatch.own_chains.start, minibatch.own_chains.stop)
        self._shares = (wanted / counts)[self._homes][self._own]
        rng = generator(settings.seed, "homes")
        odds = np.log(mixture.shares) + rng.gumbel(size=(settings.chains, len(mixture)))
        odds[mixture.clusters != self._homes[:, None]] = -np.inf
        components = odds.argmax(axis=1)
        # Where each chain last was in its own cluster.
        self._kept = mixture.draw(components, rng.random((settings.chains, mixture.layer.size)))
        self._has_chains = self._has_shares = False
        self._interval = LEAST_INTERVAL
        # How often a chain of each cluster was found in each.
        self.moves = np.zeros((len(counts), len(counts)))

    @staticmethod
    def prepared(start: RBM) -> RBM:
        """A hidden unit detects each cluster. Otherwise all of them learn the widest split."""
        assert start.mixture
        if not start.hidden.is_binary:
            return start
        pooled, layer = start.mixture.pooled, start.visible
        centres, mean = pooled.means[: start.hidden_units], pooled.shares @ pooled.means
        own, usual = (layer.field_for(means, _DETECTOR_ROWS) for means in (centres, mean))
        pulls = (own - usual) / 2
        weights, hidden_bias = start.weights.copy(), start.hidden.bias.copy()
        weights[:, : len(pulls)] = pulls.T
        hidden_bias[: len(pulls)] = -(pulls * (centres + mean)).sum(axis=1) / 2
        return start.with_parameters(weights, layer.bias, hidden_bias)

    def negative_phase(self, update: int) -> NegativePhase:
        is_due = update % self.period == 0
        if is_due and self._has_chains:
            rows = np.concatenate(group().gather(self.learner.rows()))
            clusters = self._mixture.cluster_of(rows)
            np.add.at(self.moves, (self._homes, clusters), 1)
            at_home = clusters == self._homes
            self._kept[at_home] = rows[at_home]
            if update % self._interval == 0:
                self._review(stream_key(self.settings.seed, "review", update))
        start = self._kept[self._own] if is_due or not self._has_chains else None
        shares = None if self._has_shares else self._shares
        self._has_chains = self._has_shares = True
        return NegativePhase(self.settings.gibbs_steps, start, shares=shares)

    def judged(self, seed: int) -> RBM:
        tilt = reviewed(self.rbm(), seed)
        return tilt.rbm if tilt.is_sound else self.rbm()

    def finished(self, rbm: RBM, updates: int) -> RBM:
        sweeps = self.balancing_share * updates * self.work / self.backend.sweep_work
        return balanced(rbm, sweeps, self.settings.seed)

    def save(self) -> dict[str, Array]:
        # A group saves only its first member's chains.
        return {
            "kept": self._kept.copy(),
            "interval": np.array(self._interval),
            "whole": np.array(self._has_chains and group().size == 1),
        }

    def restore(self, saved: dict[str, Array]) -> None:
        self._kept[...], self._interval = saved["kept"], int(saved["interval"])
        self._has_chains = bool(saved["whole"]) and group().size == 1

    def _review(self, seed: int) -> None:
        """Correct the masses, and give the chains fresh rows, which may be in new modes."""
        tilt = reviewed(rbm := self.rbm(), seed, _SLACK)
        is_calm = tilt.is_sound and np.array_equal(tilt.rbm.hidden.bias, rbm.hidden.bias)
        self._interval = min(2 * self._interval, MOST_INTERVAL) if is_calm else LEAST_INTERVAL
        if tilt.is_sound:
            self.backend.set_biases(tilt.rbm.visible.bias, tilt.rbm.hidden.bias)
        rows, log_weights = tilt.run.rows, tilt.run.log_weights
        clusters, rng = self._mixture.cluster_of(rows), generator(seed, "replacing")
        for cluster in np.unique(clusters):
            pool, chains = np.flatnonzero(clusters == cluster), self._homes == cluster
            points = (np.arange(chains.sum()) + rng.random()) / chains.sum()
            self._kept[chains] = rows[pool[resampled(log_weights[pool], points)]]

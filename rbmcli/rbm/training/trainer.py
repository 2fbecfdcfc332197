"""Contrastive divergence, plain or persistent."""

import numpy as np

from rbmcli.core.errors import RbmError
from rbmcli.core.progress import task
from rbmcli.core.rows import Rows
from rbmcli.core.seeds import generator
from rbmcli.kernels.gradient import Rule
from rbmcli.mcmc.chains import chain_keys
from rbmcli.rbm.gibbs import GibbsChains
from rbmcli.rbm.model import RBM
from rbmcli.rbm.training.batches import Batches
from rbmcli.rbm.training.learner import Learner
from rbmcli.rbm.training.settings import Settings
from rbmcli.rbm.units.layer import Layer


def initial_rbm(rows: Rows, settings: Settings) -> RBM:
    """Independent units with the data's means, and small weights that break the symmetry."""
    layer, mean = Layer.binary(rows.units), rows.mean()
    base = layer.field_for(mean, len(rows))
    weights = generator(settings.seed, "weights").normal(0, 0.01, (rows.units, settings.hidden))
    return RBM(weights, base - weights.sum(axis=1) / 2, -mean @ weights, layer, base)


def train(rows: Rows, settings: Settings) -> RBM:
    batches = Batches(rows, settings.batch_size, settings.seed)
    persistent = settings.method == "pcd"
    count = settings.chains if persistent else batches.size
    learner = Learner(initial_rbm(rows, settings), rows.mean(), batches.size, count, settings.seed)
    learner.model_rows[:] = GibbsChains(
        learner.model, chain_keys(settings.seed, "start", range(count))
    ).rows()
    updates = settings.total_updates(len(rows))
    with task("training", updates, "updates") as progress:
        for update in range(updates):
            learner.data_rows[:] = batches.take(update)
            if not persistent:
                learner.model_rows[:] = learner.data_rows
            learner.observe(settings.gibbs_steps, fresh=update == 0 or not persistent)
            learner.step(Rule(settings.learning_rate * (1 - update / updates), settings.l2))
            progress.update(1)
    if not np.isfinite(learner.model.to_hidden).all():
        raise RbmError("Training diverged. Lower --learning-rate.")
    return learner.rbm()

"""Planning a run: the data's clusters, and whether chains need help to weigh them."""

import logging
import math
import time
from dataclasses import replace

from rbmcli.core.group import group
from rbmcli.mcmc.diagnostics import memory
from rbmcli.options.training import BATCH_SIZE, CHAINS, METHOD
from rbmcli.training.batches import Weighted
from rbmcli.training.defaults import settle
from rbmcli.training.run import RbmRun
from rbmcli.training.settings import Given, Settings
from rbmcli.training.strata import clusters_of
from rbmcli.training.trainers.stratified import Stratified
from rbmcli.units.mixture import Mixture

log = logging.getLogger(__name__)

# Chains cross freely if they keep less than this memory of their clusters between two looks.
_FREE_MEMORY = 0.15
_TRIAL_SHARE, _FEWEST_TRIAL_UPDATES, _MOST_TRIAL_UPDATES = 0.05, 100, 400
_TRIAL_KEEPS = (
    "method",
    "hidden",
    "hidden_type",
    "gibbs_steps",
    "batch_size",
    "chains",
    "label_weight",
)


def planned(
    given: Given, seed: int, data: Weighted, labelled: bool, variance: float
) -> tuple[Settings, Mixture | None]:
    """`variance` is the data's largest, for the methods that have no strata."""
    mixture, method = clusters_of(data, seed), given.get("method", METHOD.default)
    if method not in ("auto", "stratified"):
        return settle(given, seed, len(data), data.layer, labelled, variance), mixture
    plain = settle({**given, "method": "pcd"}, seed, len(data), data.layer, labelled, variance)
    if not mixture:
        if method == "stratified":
            log.info("the rows make one cluster, so the method is pcd")
        return plain, None
    if mixture.cluster_count > min(plain.batch_size, plain.chains):
        log.warning(
            f"The rows make %d clusters. To weigh them, give as large a {BATCH_SIZE} and {CHAINS}.",
            mixture.cluster_count,
        )
        return plain, mixture
    given = {**given, "method": "stratified"}
    facts = len(data), data.layer, labelled, data.largest_variance(mixture)
    if method == "auto":
        trial = settle({key: given[key] for key in _TRIAL_KEEPS if key in given}, seed, *facts)
        if _chains_cross(trial, data, mixture, plain):
            return plain, mixture
    log.info("the rows make %s", mixture.describe())
    return settle(given, seed, *facts), mixture


def _chains_cross(trial: Settings, data: Weighted, mixture: Mixture, whole: Settings) -> bool:
    """In the second half of a short run, whose hidden units detect the clusters from the start.

    Without the time to find out, it is safer to say no.
    """
    wanted = _TRIAL_SHARE * (whole.updates or math.inf)
    length = int(min(max(wanted, _FEWEST_TRIAL_UPDATES), _MOST_TRIAL_UPDATES))
    run = RbmRun(replace(trial, decay="constant"), data, None, mixture)
    trainer = run.trainer
    assert isinstance(trainer, Stratified)
    run.step(1)  # It may have to compile.
    deadline = time.monotonic() + _TRIAL_SHARE * (whole.time_limit or math.inf)
    for end in (length // 2 + 1, length + 1):
        trainer.moves[:] = 0
        while run.update < end:
            run.step(end - run.update)
            if group().broadcast(time.monotonic() > deadline):
                return False
    return memory(trainer.moves) < _FREE_MEMORY

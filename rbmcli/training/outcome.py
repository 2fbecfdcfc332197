"""What a user should hear about the model that a run has kept."""

import logging

import numpy as np

from rbmcli.mcmc.path import RbmPath
from rbmcli.mcmc.survey import CHAINS, ModeSurvey
from rbmcli.options.training import HIDDEN, LEARNING_RATE, METHOD
from rbmcli.training.run import RbmRun
from rbmcli.training.settings import Settings
from rbmcli.units.rbm import RBM

log = logging.getLogger(__name__)

# A model is very early if the run went on for this many times as long, and lost these nats.
_VERY_EARLY, _WORSE = 10, 0.1
_STEPS = 400
# A cluster's mass is wrong if it is off by two thirds of its share, kept within these bounds.
_LEAST_GAP, _MOST_GAP = 0.01, 0.05


def warn_if_early(run: RbmRun) -> None:
    if not run.curve.best:
        return
    best = run.curve.best[0]
    if (kept := best.update) == 0:
        log.warning("No model beat the untrained one on the held-out rows, so that is kept.")
    elif _VERY_EARLY * kept < run.update and best.score > run.curve.points[-1].score + _WORSE:
        log.warning(
            "The model is a very early one: after update %d of %d, it fitted held-out rows worse. "
            f"Try a lower {LEARNING_RATE}, or fewer {HIDDEN} units.",
            *(kept, run.update),
        )


def warn_of_lost_clusters(rbm: RBM, settings: Settings) -> None:
    if not rbm.mixture:
        return
    found = ModeSurvey.of(RbmPath(rbm), settings.seed).again(CHAINS, _STEPS, settings.seed)
    remedy = f"Try {METHOD} stratified."
    if settings.method == "stratified":
        remedy = f"Train for longer, or with a lower {LEARNING_RATE}."
    if not found.run.is_sound:
        log.warning("The masses of the model's clusters could not be measured. %s", remedy)
        return
    wanted, (masses, stderrs) = rbm.mixture.pooled.shares, found.masses
    excess = abs(masses - wanted) - 3 * stderrs - np.clip(2 * wanted / 3, _LEAST_GAP, _MOST_GAP)
    if excess[worst := excess.argmax()] > 0:
        log.warning(
            "A cluster that holds %.1f%% of the rows has %.1f%% of the model's mass. %s",
            *(100 * wanted[worst], 100 * masses[worst], remedy),
        )

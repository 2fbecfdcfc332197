"""The penalty on the weights, chosen by the pseudo-likelihood of held-out rows."""

import logging
import math
from collections.abc import Callable

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.models.pairwise.fitting.losses import Minimisation
from rbmcli.models.pairwise.fitting.moments import Target
from rbmcli.training.data import TrainingData

log = logging.getLogger(__name__)

WEAKEST = 0.1
# The strongest penalty is about this many times the rows, and leaves next to no weights.
_STRONGEST = 100
# The best penalty hardly depends on the number of rows, so this many are enough.
_MOST_ROWS = 20_000
# These fits only have to be ranked, so they stop at this share of a gradient's standard error.
_TOLERANCE = 0.1


def chosen_penalty(data: TrainingData, fit: Callable[[Minimisation], Floats]) -> float:
    """Weaken it until the held-out rows clearly fit worse than they did at their best."""
    seen, held_out = data.split(None, seed=0)
    if not held_out:
        return WEAKEST
    target, spins = Target(seen.sample(_MOST_ROWS, 0).rows), 2 * held_out.rows.take(slice(None)) - 1
    strongest = math.ceil(2 * math.log10(_STRONGEST * target.count / WEAKEST))
    penalties = [float(f"{WEAKEST * 10 ** (n / 2):.1g}") for n in range(strongest, -1, -1)]
    chosen, parameters, best = penalties[0], target.independent(WEAKEST), None
    for penalty in penalties:
        l2 = target.each(WEAKEST, penalty)
        parameters = fit(
            run := Minimisation("pseudo-likelihood", target, parameters, l2, _TOLERANCE)
        )
        if run.schedule.share_of_time >= 1:
            # Weights of variance 1 / units give fields of about 1.
            chosen = min(chosen, target.units)
            log.warning("there was no time to choose the penalty, so it is %g.", chosen)
            return chosen
        scores = target.ising(parameters).pseudo_log_likelihoods(spins)
        best = scores if best is None or scores.mean() > best.mean() else best
        losses = best - scores
        if losses.mean() > np.std(losses) / math.sqrt(len(losses)):
            break
        chosen = penalty
    log.info("held-out rows choose a penalty of %g on the weights", chosen)
    return chosen

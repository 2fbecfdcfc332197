"""The inverse Ising problem: weights and thresholds from rows of data."""

import logging
import math
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.limits import require_weights
from rbmcli.core.seeds import resolve_seed
from rbmcli.data.rows import Rows
from rbmcli.models.pairwise.fitting.losses import exact_loss, exact_moments, minimise, pseudo_loss
from rbmcli.models.pairwise.fitting.moments import Mismatch, Target
from rbmcli.models.pairwise.ising import Ising

log = logging.getLogger(__name__)

MAX_EXACT_UNITS = 20


class Fit(NamedTuple):
    ising: Ising
    method: str  # the one whose result was kept
    mismatch: Mismatch
    seed: int | None  # None if nothing was random


def fit_ising(
    rows: Rows, method: str = "likelihood", l2: float = 0.1, seed: int | None = None
) -> Fit:
    """Maximise the pseudo-likelihood, and then the likelihood unless `method` is "pseudo"."""
    if method not in ("pseudo", "likelihood"):
        raise RbmError(f"method must be pseudo or likelihood, not {method!r}.")
    if not 0 < l2 < math.inf:
        raise RbmError(f"l2 must be a finite number above 0, not {l2}.")
    require_weights(rows.units, rows.units, 64, "Choose fewer with --columns, or use `rbm train`.")
    # BLAS rounds differently on more threads, and its threads would fight the kernels' own.
    with threadpool_limits(1, "blas"):
        target = Target(rows)
        start = minimise("pseudo-likelihood", pseudo_loss, target, _independent(target, l2), l2)
        if target.units <= MAX_EXACT_UNITS:
            return _finish_exactly(target, start, method, l2)
        return _finish_by_sampling(target, start, method, l2, resolve_seed(seed))


def _independent(target: Target, l2: float) -> Floats:
    bias = np.arctanh(target.mean * target.count / (target.count + 1 + l2))
    return target.flat(bias, np.zeros((target.units, target.units)))


def _finish_exactly(target: Target, parameters: Floats, method: str, l2: float) -> Fit:
    if method == "likelihood":
        parameters = minimise("likelihood", exact_loss, target, parameters, l2)
    _, moments = exact_moments(target, parameters)
    return Fit(target.ising(parameters), method, target.mismatch(moments), None)


def _finish_by_sampling(target: Target, start: Floats, method: str, l2: float, seed: int) -> Fit:
    from rbmcli.models.pairwise.fitting import chains as fit_chains

    before = fit_chains.sampled_mismatch(target, start, seed)
    if method == "likelihood":
        refined = fit_chains.refine(target, start, l2, seed)
        after = fit_chains.sampled_mismatch(target, refined, seed)
        if after.rms <= before.rms:
            return Fit(target.ising(refined), method, after, seed)
        # Either fit will do if it is within the data's own sampling error.
        log.log(
            logging.WARNING if after.rms > 1 else logging.INFO,
            "refinement left the moments %.2f standard errors from the data's, against %.2f "
            "before it, so the pseudo-likelihood fit is kept.",
            *(after.rms, before.rms),
        )
    return Fit(target.ising(start), "pseudo", before, seed)

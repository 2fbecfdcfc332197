"""The check on an estimate of log Z: annealing back from the model to the base."""

import math

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.log_z import LogZ
from rbmcli.core.seeds import chain_keys
from rbmcli.mcmc.ais import AisRun, Path, run_back
from rbmcli.mcmc.modes import SAME_MODE, ModelPath, Modes

REVERSE_CHAINS = 64
# With fewer steps, the two directions could agree without any chain having moved.
FEWEST_STEPS = 16
# Weights have degenerated when they are worth less than this share of the chains.
LEAST_REVERSE_SHARE = 0.1
# The forward run needs more, since its spread is the error that is reported.
LEAST_FORWARD_SHARE = 0.2
# A way counts as never taken in the other direction if it weighs this many nats under the average.
OUT_OF_REACH = 4
# For as many chains the two directions' errors are alike, unless forward chains miss rare paths.
MOST_ERROR_RATIO = 3.5
# Two estimates may differ by a few standard errors and this many nats.
AGREEMENT = 0.05
# A mode matters from about this share of the probability.
_LOG_LEAST_SHARE = np.log(0.001)


def checked(
    model: ModelPath, modes: Modes, path: Path, forward: AisRun, betas: Floats, seed: int
) -> LogZ:
    """Forward errs low, and reverse errs high.

    Reverse chains start at the forward chains' ends and at modes that none of those reached,
    each chosen by its weight, so that a missed mode shows as a disagreement.
    """

    def back_from(rows: Floats) -> AisRun:
        keys = chain_keys(seed, f"reverse {len(betas)}", range(len(rows)))
        return run_back(path, betas, keys, rows)

    value = path.base_log_z + forward.log_mean
    missed = _missed(model, modes, forward.rows, value)
    masses = np.append(
        forward.weights / len(forward.rows), np.exp(missed.log_masses.clip(max=value + 50) - value)
    )
    points = (np.arange(REVERSE_CHAINS) + 0.5) / REVERSE_CHAINS
    chosen = np.searchsorted(np.cumsum(masses) / masses.sum(), points)
    backward = back_from(np.concatenate([forward.rows, missed.rows])[chosen])
    # No reverse chain retraces the forward ones that ended in a light mode.
    retraced = (forward.log_weights > forward.log_mean - OUT_OF_REACH).mean()
    reverse = path.base_log_z - backward.log_mean + math.log(retraced)
    doubt = _doubt(forward, backward, reverse - value)
    # A light mode hides in the reverse run's noise, and can still be many standard errors.
    if doubt is None and _added_by(missed.log_masses, value) > 2 * forward.stderr:
        out_of_reach = back_from(missed.rows).log_weights < backward.log_mean - OUT_OF_REACH
        if (lost := _added_by(missed.log_masses[out_of_reach], value)) > 2 * forward.stderr:
            doubt = f"annealing misses a mode that adds at least {lost:.3g} nats"
    expected_error = forward.stderr * math.sqrt(len(forward.rows) / REVERSE_CHAINS)
    if doubt is None and backward.sample_stderr > MOST_ERROR_RATIO * expected_error:
        doubt = "reverse annealing meets states that forward annealing misses"
    if doubt is None and len(betas) <= FEWEST_STEPS:
        doubt = "the schedule is too short to check"
    return LogZ("ais", value, forward.stderr, reverse, len(betas) - 1, doubt)


def _missed(model: ModelPath, modes: Modes, reached: Floats, log_z: float) -> Modes:
    """The heavy modes that no row of `reached` leads to."""
    heavy = np.flatnonzero(modes.log_masses > log_z + _LOG_LEAST_SHARE)
    if len(heavy):
        known = model.settle(reached).means
        heavy = heavy[[abs(known - modes.means[n]).max(axis=1).min() > SAME_MODE for n in heavy]]
    return modes.chosen(heavy)


def _added_by(log_masses: Floats, log_z: float) -> float:
    return float(np.logaddexp.reduce(log_masses, initial=log_z) - log_z)


def _doubt(forward: AisRun, backward: AisRun, gap: float) -> str | None:
    if not abs(gap) <= 3 * math.hypot(forward.stderr, backward.sample_stderr) + AGREEMENT:
        return f"forward and reverse annealing differ by {abs(gap):.3g} nats"
    if (
        forward.effective_share < LEAST_FORWARD_SHARE
        or backward.effective_share < LEAST_REVERSE_SHARE
    ):
        return "a few chains carry nearly all the weight"
    return None

"""Weighing an RBM's clusters by annealing, and tilting its biases until they are the data's."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rbmcli.core.arrays import Floats, log_sum_exp
from rbmcli.core.seeds import chain_keys
from rbmcli.mcmc import survey
from rbmcli.mcmc.ais import AisRun, run_forward
from rbmcli.mcmc.mixture_path import MixturePath
from rbmcli.mcmc.modes import SETTLING_SWEEPS, find_modes
from rbmcli.mcmc.path import RbmPath
from rbmcli.units.rbm import RBM

REVIEW_STEPS, _REVIEW_PROBES = 100, 64
# The last balance is made in rounds that get these parts of its sweeps.
_ROUNDS = (0.03, 0.12, 0.85)
_FINE_STEPS, _MOST_CHAINS, _MOST_VALUES = 400, 8192, 2**24
_NEWTON_STEPS, _CLOSE_ENOUGH = 12, 0.01
# It keeps a tilt from resting on units that are constant only in the rows at hand.
_LEAST_VARIANCE = 0.02


class Tilt(NamedTuple):
    """An RBM, and annealed rows with the weights that they have under it.

    It is sound unless the weights had degenerated within the clusters.
    """

    rbm: RBM
    run: AisRun
    is_sound: bool


def reviewed(rbm: RBM, seed: int, slack: float = 0.0) -> Tilt:
    """A quick tilt, which leaves gaps of up to `slack` nats alone."""
    model, keys = RbmPath(rbm), chain_keys(seed, "review", range(survey.CHAINS))
    modes = find_modes(model, seed, _REVIEW_PROBES * SETTLING_SWEEPS * model.sweep_work)
    path = MixturePath.through(model, modes)
    return tilted(rbm, run_forward(path, path.schedule(REVIEW_STEPS), keys), slack)


def balanced(rbm: RBM, sweeps: float, seed: int) -> RBM:
    """A tilt as exact as so many sweeps allow."""
    model = RbmPath(rbm)
    path = MixturePath.through(model, survey.search(model, seed))
    most = min(_MOST_CHAINS, _MOST_VALUES // (rbm.units + rbm.hidden_units))
    enough_steps = _FINE_STEPS
    for number, part in enumerate(_ROUNDS):
        chains = max(min(int(part * sweeps / enough_steps), most), survey.CHAINS)
        steps = max(int(part * sweeps / chains), REVIEW_STEPS)
        keys = chain_keys(seed, f"balance {number}", range(chains))
        tilt = tilted(rbm, run_forward(path, path.schedule(min(steps, 10 * _FINE_STEPS)), keys))
        # Once the weights are nearly even, more chains do more good than more steps.
        if tilt.run.effective_share > 0.5 and steps < 2 * REVIEW_STEPS:
            enough_steps = REVIEW_STEPS
        if tilt.is_sound:
            rbm = tilt.rbm
            path = MixturePath(RbmPath(rbm), path.adapted(tilt.run).starts)
    return rbm


def tilted(rbm: RBM, run: AisRun, slack: float = 0.0) -> Tilt:
    """Newton's method finds the biases that close the gaps in log mass between the clusters, while
    changing them least within: each unit moves in inverse proportion to its variance there.
    """
    assert rbm.mixture
    rows, layer = run.rows, rbm.hidden
    present, clusters = np.unique(rbm.mixture.cluster_of(rows), return_inverse=True)
    members = clusters == np.arange(len(present))[:, None]
    wanted = rbm.mixture.pooled.shares[present]
    wanted /= wanted.sum()
    fields, shift = rbm.hidden_field(rows), np.zeros(rbm.units + rbm.hidden_units)
    others = run.log_weights - layer.log_normaliser(fields)
    for step in range(_NEWTON_STEPS + 1):
        visible_shift, hidden_shift = np.split(shift, [rbm.units])
        log_weights = others + (rows * visible_shift).sum(axis=1)
        log_weights += layer.log_normaliser(fields + hidden_shift)
        gaps = np.log(wanted) - log_sum_exp(np.where(members, log_weights, -np.inf))
        if step == 0:
            left_alone = (gaps - wanted @ gaps).clip(-slack, slack)
            is_sound = replace(run, gains=(log_weights + gaps[clusters])[None]).is_sound
        gaps -= left_alone + wanted @ (gaps - left_alone)
        if step == _NEWTON_STEPS or abs(gaps).max() < _CLOSE_ENOUGH:
            break
        move = _newton_step(rbm, rows, fields + hidden_shift, members, wanted, gaps)
        shift = shift + move / max(1, abs(move).max())
    biases = rbm.visible.bias + visible_shift, layer.bias + hidden_shift
    rounded = (bias.astype(rbm.weights.dtype) for bias in biases)
    run = replace(run, gains=log_weights[None])
    return Tilt(rbm.with_parameters(rbm.weights, *rounded), run, is_sound)


def _newton_step(
    rbm: RBM, rows: Floats, fields: Floats, members: Floats, wanted: Floats, gaps: Floats
) -> Floats:
    hidden = rbm.hidden.mean(fields)
    values = np.hstack([rows, hidden])
    means = np.array([values[inside].mean(axis=0) for inside in members])
    variances = ((values - means[members.argmax(axis=0)]) ** 2).mean(axis=0) + _LEAST_VARIANCE
    # A unit's variance given its field is the slope of its mean.
    variances[rbm.units :] += 100 * (rbm.hidden.mean(fields + 0.01) - hidden).mean(axis=0)
    means -= wanted @ means
    curvature = np.einsum("au,bu->ab", means / variances, means) + np.diag(1 / wanted / len(wanted))
    return np.asarray(np.linalg.solve(curvature, gaps) @ means / variances)

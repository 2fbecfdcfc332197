"""The samplers of a small RBM, as subjects of an exact audit."""

from dataclasses import replace

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.seeds import chain_keys
from rbmcli.mcmc.chains import Method
from rbmcli.mcmc.exchange import Exchange
from rbmcli.mcmc.finite.audit import (
    MOST_UNITS,
    Subject,
    exchange_subject,
    metropolis_subject,
    require_small,
    tempering_subject,
)
from rbmcli.mcmc.finite.states import all_states, normalised
from rbmcli.mcmc.path import RbmPath
from rbmcli.mcmc.trajectory import Trajectory, held_ladder, trajectory
from rbmcli.models.rbm.sampling import as_spins, require_binary, uses_ladder
from rbmcli.units.rbm import RBM


def rbm_subject(rbm: RBM, method: Method, seed: int) -> Subject:
    """Metropolis is a chain on both layers. Gibbs is one on the visible layer alone."""
    require_binary(rbm, "An audit")
    if method.name == "metropolis":
        require_small(rbm.units + rbm.hidden_units, "both layers")
        return metropolis_subject(as_spins(rbm), _joint_log_weights(rbm).ravel(), method, seed)
    require_small(max(rbm.weights.shape), "its larger layer")
    if uses_ladder(rbm, method):
        return _trajectory_subject(rbm, seed)
    base = np.zeros(rbm.units) if rbm.base_bias is None else rbm.base_bias
    path = RbmPath(replace(rbm, base_bias=base))

    def sweep(bits: Floats, numbers: range) -> Floats:
        chains = path.chains(chain_keys(seed, "audit", numbers), bits)
        chains.advance(1)
        return chains.rows()

    def gibbs(beta: float) -> Subject:
        lean = all_states(rbm.units) @ base
        joint = beta * _joint_log_weights(rbm) + (1 - beta) * lean[:, None]
        matrix = normalised(joint) @ normalised(joint.T)
        return Subject(matrix, np.logaddexp.reduce(joint, axis=1), sweep)

    if method.name == "pt":
        return tempering_subject(path.chains, gibbs, rbm.units, seed)
    return gibbs(1)


def _trajectory_subject(rbm: RBM, seed: int) -> Subject:
    """The top rungs of the model's ladder: as many as can be enumerated."""
    require_small(2 * rbm.units, "two replicas")
    count = MOST_UNITS // rbm.units
    models = held_ladder(rbm)[-count:]
    rungs = [rbm_subject(each, Method("gibbs"), seed) for each in (*rbm.ladder, rbm)[-count:]]

    def start(numbers: range, bits: Floats) -> Exchange[Trajectory]:
        return trajectory(models, seed, numbers, np.hsplit(bits, len(models)))

    return exchange_subject(start, rungs)


def _joint_log_weights(rbm: RBM) -> Floats:
    visible, hidden = all_states(rbm.units), all_states(rbm.hidden_units)
    return np.asarray(rbm.hidden_field(visible) @ hidden.T + (visible @ rbm.visible.bias)[:, None])

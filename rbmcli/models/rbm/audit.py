"""The samplers of a small RBM, as subjects of an exact audit."""

from dataclasses import replace

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.mcmc.chains import Method
from rbmcli.mcmc.exchange import Exchange
from rbmcli.mcmc.finite import audit
from rbmcli.mcmc.finite.states import all_states, normalised
from rbmcli.mcmc.path import RbmPath
from rbmcli.mcmc.trajectory import Trajectory, held_ladder, trajectory
from rbmcli.models.rbm.sampling import as_spins, require_binary, uses_ladder
from rbmcli.units.rbm import RBM


def rbm_subject(rbm: RBM, method: Method, seed: int) -> audit.Subject:
    """Metropolis is a chain on both layers. Gibbs is one on the visible layer alone."""
    require_binary(rbm, "An audit")
    if method.name == "metropolis":
        audit.require_small(rbm.units + rbm.hidden_units, "both layers")
        return audit.metropolis_subject(
            as_spins(rbm), _joint_log_weights(rbm).ravel(), method, seed
        )
    audit.require_small(max(rbm.weights.shape), "its larger layer")
    if uses_ladder(rbm, method):
        return _trajectory_subject(rbm, seed)
    base = np.zeros(rbm.units) if rbm.base_bias is None else rbm.base_bias
    path = RbmPath(replace(rbm, base_bias=base))

    def gibbs(beta: float) -> tuple[Floats, Floats]:
        lean = all_states(rbm.units) @ base
        joint = beta * _joint_log_weights(rbm) + (1 - beta) * lean[:, None]
        return normalised(joint) @ normalised(joint.T), np.logaddexp.reduce(joint, axis=1)

    return audit.path_subject(path.chains, gibbs, method, rbm.units, seed)


def _trajectory_subject(rbm: RBM, seed: int) -> audit.Subject:
    """The top rungs of the model's ladder: as many as can be enumerated."""
    audit.require_small(2 * rbm.units, "two replicas")
    count = audit.MOST_UNITS // rbm.units
    models = held_ladder(rbm)[-count:]
    rungs = [rbm_subject(each, Method("gibbs"), seed) for each in (*rbm.ladder, rbm)[-count:]]

    def start(numbers: range, bits: Floats) -> Exchange[Trajectory]:
        return trajectory(models, seed, numbers, np.hsplit(bits, len(models)))

    return audit.exchange_subject(start, rungs)


def _joint_log_weights(rbm: RBM) -> Floats:
    visible, hidden = all_states(rbm.units), all_states(rbm.hidden_units)
    return np.asarray(rbm.hidden_field(visible) @ hidden.T + (visible @ rbm.visible.bias)[:, None])

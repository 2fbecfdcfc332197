"""An RBM's log Z: stored, enumerated or estimated."""

from rbmcli.core.log_z import Effort, LogZ
from rbmcli.mcmc.ais import default_cap, estimate_log_z
from rbmcli.mcmc.enumeration import AUTOMATIC_LIMIT, enumeration_size, exact_log_z
from rbmcli.mcmc.path import RbmPath
from rbmcli.units.rbm import RBM

_CHEAP_WORK = 5e10


def find_log_z(rbm: RBM, effort: Effort) -> LogZ:
    if rbm.log_z and effort.is_met_by(rbm.log_z):
        return rbm.log_z
    enumerable = enumeration_size(rbm) < AUTOMATIC_LIMIT
    if effort.method == "exact" or (effort.method == "auto" and enumerable):
        return LogZ("exact", exact_log_z(rbm))

    return estimate_log_z(RbmPath(rbm), effort)


def cheap_log_z(rbm: RBM) -> LogZ | None:
    """A value that meets the default effort, if a second or two of work gives one."""

    log_z = find_log_z(rbm, Effort(max_steps=default_cap(RbmPath(rbm).sweep_work, _CHEAP_WORK)))
    return log_z if Effort().is_met_by(log_z) else None

"""RBMs from other tools."""

from dataclasses import replace

from rbmcli.core.coding import Coding
from rbmcli.io.foreign_rbm import read_foreign_rbm
from rbmcli.io.models import Model
from rbmcli.rbm.model import RBM


def import_rbm(source: str, shape: tuple[int, int] | None, command: str) -> Model[RBM]:
    rbm = read_foreign_rbm(source)
    coding = Coding.bits(rbm.units, shape)
    from rbmcli.rbm.path import fit_base_bias

    return Model(replace(rbm, base_bias=fit_base_bias(rbm)), coding, {"command": command})

"""The archives of the `rbms` package: /update_<n>/params/{weight_matrix,vbias,hbias}."""

import logging
import re

import h5py

from rbmcli.core.errors import RbmError
from rbmcli.io.files import replacing
from rbmcli.units.rbm import RBM

log = logging.getLogger(__name__)

NAMES = ("weight_matrix", "vbias", "hbias")
BINARY, POTTS = "BBRBM", "PBRBM"


def last_update(file: h5py.File) -> h5py.Group | None:
    updates = {int(match[1]): key for key in file if (match := re.fullmatch(r"update_(\d+)", key))}
    if not updates:
        return None
    last = updates[max(updates)]
    log.info("reading %s, the last of %d saved", last, len(updates))
    return file.get(last)


def parameters(group: h5py.Group) -> h5py.Group:
    """Where an update's arrays are. Other kinds of model use the same names, for other energies."""
    if isinstance(stated := group.file.get("model_type"), h5py.Dataset):
        kind = stated.asstr()[()]
        if kind not in (BINARY, POTTS):
            raise RbmError(f"its model_type is {kind!r}. Only {BINARY} and {POTTS} can be read.")
    return group["params"] if isinstance(group.get("params"), h5py.Group) else group


def write_archive(target: str, rbm: RBM) -> None:
    """Of binary units, or of columns that all have the same number of categories."""
    binary = rbm.visible.is_binary
    shape = (-1,) if binary else (-1, int(rbm.visible.widths[0]))
    weights = rbm.weights.reshape(*shape, rbm.hidden_units)
    arrays = (weights, rbm.visible.bias.reshape(shape), rbm.hidden.bias)
    with replacing(target) as path, h5py.File(path, "w") as file:
        file["model_type"] = BINARY if binary else POTTS
        file.create_group("update_1/params").update(zip(NAMES, arrays, strict=True))

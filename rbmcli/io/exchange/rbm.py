"""RBMs as other tools save them: three named arrays in npz, MATLAB or HDF5 files."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
from scipy.io import loadmat, savemat, whosmat
from scipy.io.matlab import MatReadError

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.limits import require_memory
from rbmcli.data.table import listed
from rbmcli.io.exchange import rbms as foreign_rbms
from rbmcli.io.files import display_name, holds_model, seekable, split_array_name, writing
from rbmcli.io.readers.hdf5_storage import require_stored
from rbmcli.units.categorical import Categorical
from rbmcli.units.layer import Layer
from rbmcli.units.rbm import RBM


class Names(NamedTuple):
    weights: str
    visible_bias: str
    hidden_bias: str


OURS = Names(*Names._fields)
HINTON = Names("vishid", "visbiases", "hidbiases")
SKLEARN = Names("components_", "intercept_visible_", "intercept_hidden_")
# The first names of each format are the ones written.
NAMES = {
    "npz": [OURS],
    "mat": [OURS],
    "h5": [OURS],
    "hinton": [HINTON, HINTON._replace(hidden_bias="hidrecbiases")],
    "sklearn": [SKLEARN],
    "rbms": [Names(*foreign_rbms.NAMES)],
}
_DAMAGE = (
    OSError,
    ValueError,
    TypeError,
    LookupError,
    EOFError,
    MatReadError,
    zipfile.BadZipFile,
    zlib.error,
)


def read_foreign_rbm(source: str, format: str | None = None) -> RBM:
    """`source` may be FILE:GROUP of an HDF5 file. By default the arrays' names tell the format."""
    file, group = split_array_name(source)
    with seekable(file) as path:
        try:
            return _read(path, group, format)
        except (RbmError, *_DAMAGE) as error:
            raise RbmError(f"Cannot import {display_name(source)}: {error}") from error


def write_foreign_rbm(target: str, rbm: RBM, format: str) -> None:
    """Of binary units, in any format but those in HDF5."""
    weights = rbm.weights.T if format == "sklearn" else rbm.weights
    parts = (weights, rbm.visible.bias, rbm.hidden.bias)
    arrays = {n: part.astype(np.float64) for n, part in zip(NAMES[format][0], parts, strict=True)}
    contents = io.BytesIO()  # Both writers seek, which a pipe cannot.
    if format in ("mat", "hinton"):
        savemat(contents, arrays)
    else:
        np.savez(contents, **arrays)  # type: ignore[arg-type]
    with writing(target) as out:
        out.write(contents.getbuffer())


def _read(path: Path, group: str | None, format: str | None) -> RBM:
    if h5py.is_hdf5(path):
        return _read_hdf5(path, group, format)
    if group:
        raise RbmError("only an HDF5 file has groups. Name the file alone.")
    with path.open("rb") as file:
        is_matlab = file.read(128)[124:] in (b"\x00\x01IM", b"\x01\x00MI")
    if is_matlab:
        found = [name for name, *_ in whosmat(str(path), appendmat=False)]
        return _assemble(
            found,
            lambda key: loadmat(str(path), appendmat=False, variable_names=[key])[key],
            format,
        )
    if not zipfile.is_zipfile(path):
        raise RbmError(
            "it is neither HDF5 nor npz nor a MATLAB file, and pickles are never loaded. "
            f"Save {', '.join(OURS)} with numpy.savez."
        )
    with np.load(path, allow_pickle=False) as arrays:
        return _assemble(arrays.files, arrays.__getitem__, format)


def _read_hdf5(path: Path, name: str | None, format: str | None) -> RBM:
    with h5py.File(path, "r", locking=False) as file:
        group = file.get(name) if name else foreign_rbms.last_update(file) or file
        if not isinstance(group, h5py.Group):
            raise RbmError(f"it has no such group. Choose from {listed(list(file))}.")
        if holds_model(file):
            _require_binary_units(file)
        group = foreign_rbms.parameters(group)
        found = [key for key in group if isinstance(group.get(key), h5py.Dataset)]
        # MATLAB writes a 512-byte block first, and stores axes in reverse.
        matlab = file.userblock_size == 512

        def read(key: str) -> Array:
            require_memory(group[key].nbytes, key, "Check that the file is not damaged.")
            require_stored(group[key], key)
            return np.asarray(group[key][()].T if matlab else group[key][()])

        return _assemble(found, read, format)


def _require_binary_units(file: h5py.File) -> None:
    """Importing repairs an edited model's checksum, but keeps nothing beside the three arrays."""
    blocks = json.loads(bytes(file["metadata"][()]))["model"].get("visible", [])
    if not Layer.from_json(blocks).is_binary:
        raise RbmError("it is already an rbmcli model, and importing would lose its unit types.")


def _assemble(found: Collection[str], read: Callable[[str], Array], format: str | None) -> RBM:
    names = _choose_names(found, format)
    weights, visible, hidden = (_real_numbers(read(name), name) for name in names)
    hidden = _as_vector(hidden)
    if names == foreign_rbms.NAMES and weights.ndim == 3 and weights.shape[:2] == visible.shape:
        layer = Layer((Categorical(visible.size, visible.shape[1]),))
        return RBM(
            layer.with_bias(visible.ravel()),
            Layer.binary(hidden.size).with_bias(hidden),
            weights.reshape(visible.size, -1),
        )
    visible = _as_vector(visible)
    # The biases' lengths say which way round the weights are, unless they are equal.
    if weights.shape == (hidden.size, visible.size) and (
        hidden.size != visible.size or names == SKLEARN
    ):
        weights = weights.T
    return RBM.binary(weights, visible, hidden)


def _choose_names(found: Collection[str], format: str | None) -> Names:
    known = NAMES[format] if format else [names for each in NAMES.values() for names in each]
    present = [names for names in dict.fromkeys(known) if set(names) <= set(found)]
    if not present:
        nearest = max(known, key=lambda names: len(set(names) & set(found)))
        raise RbmError(
            f"it needs the arrays {', '.join(nearest)}, but holds {listed(list(found)) or 'none'}."
        )
    if len({names.weights for names in present}) > 1:
        raise RbmError("it holds models under the names of several formats. Choose with --from.")
    return present[0]


def _real_numbers(array: Array, name: str) -> Floats:
    array = np.asarray(array)
    if array.dtype.kind not in "fiu" or not np.isfinite(array).all():
        raise RbmError(f"{name} holds values that are not finite real numbers.")
    return array if array.dtype == np.float32 else array.astype(np.float64)


def _as_vector(array: Floats) -> Floats:
    return array.ravel() if array.size == max(array.shape, default=1) else array

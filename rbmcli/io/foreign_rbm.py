"""RBMs that other tools have saved."""

import zipfile
from pathlib import Path

import h5py
import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.io.files import display_name, seekable
from rbmcli.rbm.model import RBM

NAMES = ("weights", "visible_bias", "hidden_bias")


def read_foreign_rbm(source: str) -> RBM:
    """Three arrays in HDF5 or npz. The biases' lengths say which way round the weights are."""
    name = display_name(source)
    with seekable(source) as path:
        try:
            weights, visible, hidden = map(_real_numbers, _read_arrays(path), NAMES)
            visible, hidden = _as_vector(visible), _as_vector(hidden)
            if weights.shape == (hidden.size, visible.size) and hidden.size != visible.size:
                weights = weights.T
            return RBM.binary(weights, visible, hidden)
        except (RbmError, OSError, ValueError, zipfile.BadZipFile) as error:
            raise RbmError(f"Cannot import {name}: {error}") from error


def _read_arrays(path: Path) -> list[Array]:
    if h5py.is_hdf5(path):
        with h5py.File(path, "r") as file:
            _require_names([key for key in file if isinstance(file.get(key), h5py.Dataset)])
            # MATLAB writes a 512-byte block first, and stores axes in reverse.
            matlab = file.userblock_size == 512
            return [file[key][()].T if matlab else file[key][()] for key in NAMES]
    if not zipfile.is_zipfile(path):
        raise RbmError(f"it is neither HDF5 nor npz. Save {', '.join(NAMES)} in one of those.")
    with np.load(path, allow_pickle=False) as arrays:
        _require_names(arrays.files)
        return [arrays[key] for key in NAMES]


def _require_names(found: list[str]) -> None:
    if not set(NAMES) <= set(found):
        raise RbmError(
            f"it needs the arrays {', '.join(NAMES)}, but holds {', '.join(found) or 'none'}."
        )


def _real_numbers(array: Array, name: str) -> Floats:
    array = np.asarray(array)
    if array.dtype.kind not in "fiu" or not np.isfinite(array).all():
        raise RbmError(f"{name} holds values that are not finite real numbers.")
    return array if array.dtype == np.float32 else array.astype(np.float64)


def _as_vector(array: Floats) -> Floats:
    return array.ravel() if array.size == max(array.shape, default=1) else array

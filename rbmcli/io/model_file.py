"""The container that every model is saved in: named arrays and JSON metadata, in checked HDF5."""

import hashlib
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.core.group import group
from rbmcli.core.limits import require_memory
from rbmcli.core.text_safety import printable
from rbmcli.io.files import attribute_text, display_name, replacing, seekable
from rbmcli.io.writers.hdf5 import new_hdf5

FORMAT = "rbmcli"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class ModelFile:
    kind: str
    arrays: dict[str, Array]
    metadata: dict[str, Any]


class _DamagedError(Exception):
    pass


def write_model_file(target: str, contents: ModelFile) -> None:
    metadata = np.array(json.dumps(contents.metadata, allow_nan=False).encode())
    arrays = {name: _little_endian(array) for name, array in contents.arrays.items()}
    arrays["metadata"] = metadata
    # The v110 layout checksums its own structure, and fixed-length strings avoid the string
    # heap, which has no checksum.
    with replacing(target) as path, new_hdf5(path, libver=("v110", "v110")) as file:
        file.attrs["format"] = np.bytes_(FORMAT)
        file.attrs["format_version"] = FORMAT_VERSION
        file.attrs["kind"] = np.bytes_(contents.kind)
        file.attrs["sha256"] = np.bytes_(_digest(contents.kind, arrays))
        for name, array in arrays.items():
            file.create_dataset(name, data=array)


def read_model_file(source: str) -> ModelFile:
    return group().on_root(lambda: _read(source))


def _read(source: str) -> ModelFile:
    name = display_name(source)
    with seekable(source) as path:
        if path.stat().st_size == 0:
            raise RbmError(f"{name} is empty, where a model was expected.")
        if not h5py.is_hdf5(path):
            raise _not_a_model(name)
        try:
            with h5py.File(path, "r", locking=False) as file:
                _check_format(file, name)
                require_memory(path.stat().st_size, name, "Use a machine with more.")
                return _verified_contents(file, path)
        except (OSError, KeyError, RuntimeError, TypeError, ValueError, _DamagedError) as error:
            reason = printable(str(error).partition("\n")[0])
            raise RbmError(f"{name} is damaged: {reason}. Use another copy of it.") from error


def _not_a_model(name: str) -> RbmError:
    return RbmError(
        f"{name} is not an rbmcli model. If it holds data, make a model from it with `rbm train` "
        "or `hopfield store`; if it holds another tool's weights, use `import`."
    )


def _check_format(file: h5py.File, name: str) -> None:
    if attribute_text(file, "format") != FORMAT:
        raise _not_a_model(name)
    version = int(file.attrs["format_version"])
    if version < 1:
        raise _DamagedError(f"there is no model format {version}")
    if version > FORMAT_VERSION:
        raise RbmError(
            f"{name} has model format {version}, and this rbmcli reads up to {FORMAT_VERSION}. "
            "Upgrade rbmcli."
        )


def _verified_contents(file: h5py.File, path: Path) -> ModelFile:
    kind = attribute_text(file, "kind")
    arrays = _read_group(file, path.stat().st_size)
    if _digest(kind, arrays) != attribute_text(file, "sha256"):
        raise _DamagedError("its contents do not match their checksum")
    text = arrays.pop("metadata").item()
    return ModelFile(kind, arrays, json.loads(text, parse_float=_finite, parse_constant=_finite))


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise _DamagedError("its metadata holds a number that is not finite")
    return value


def _read_group(group: h5py.Group, file_size: int) -> dict[str, Array]:
    arrays: dict[str, Array] = {}
    for key in group:
        if not isinstance(group.get(key, getlink=True), h5py.HardLink):
            raise _DamagedError(f"{key} is a link, and a model must be self-contained")
        item = group[key]
        if h5py.h5o.get_info(item.id).rc > 1:
            raise _DamagedError(f"{key} is a link to another part of the file")
        if isinstance(item, h5py.Group):
            arrays |= _read_group(item, file_size)
        elif not isinstance(item, h5py.Dataset) or item.dtype.kind not in "biufS":
            raise _DamagedError(f"{key} has a type that no model holds")
        elif item.is_virtual or item.external or item.nbytes > file_size:
            raise _DamagedError(f"{key} is not stored inside the file")
        else:
            arrays[item.name.lstrip("/")] = np.asarray(item[()])
    return arrays


def _little_endian(array: Array) -> Array:
    return np.asarray(array, np.asarray(array).dtype.newbyteorder("<"), order="C")


def _digest(kind: str, arrays: dict[str, Array]) -> str:
    digest = hashlib.sha256(kind.encode())
    for name, array in sorted(arrays.items()):
        digest.update(json.dumps([name, array.dtype.str, array.shape]).encode())
        digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()

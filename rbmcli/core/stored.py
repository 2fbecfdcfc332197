"""Checks on the parts of a stored model. Kernels trust their types, so loading must not."""

from typing import Any

import numpy as np

from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError


def stored_floats(arrays: dict[str, Array], name: str, axes: int) -> Floats:
    array = arrays[name]
    if array.dtype not in (np.float32, np.float64):
        raise RbmError(f"/{name} has type {array.dtype}, where float32 or float64 is needed.")
    if array.ndim != axes:
        raise RbmError(f"/{name} has shape {array.shape}, where a {axes}-D array is needed.")
    with np.errstate(over="ignore"):
        if not np.isfinite(abs(array).sum(dtype=np.float64)):
            raise RbmError(f"/{name} holds values too large to add up.")
    return array


def stored_integers(arrays: dict[str, Array], name: str) -> Array:
    if arrays[name].dtype.kind != "i":
        raise RbmError(f"/{name} has type {arrays[name].dtype}, where integers are needed.")
    return arrays[name]


def require_type(kind: Any, what: str, *values: Any) -> None:
    if not all(isinstance(value, kind) for value in values):
        raise RbmError(f"its metadata holds a value of the wrong type in {what}.")

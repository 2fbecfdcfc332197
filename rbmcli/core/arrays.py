"""Names for array types, and groups of named arrays."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
# An array of any library that follows the Python array API.
Tensor: TypeAlias = Any

# BLAS rounds a row differently in matrices of different heights, so it always gets this many.
_BLOCK_ROWS = 64


def namespace(array: Tensor) -> Any:
    return array.__array_namespace__()


def beside(array: Tensor, values: Tensor) -> Tensor:
    """The values in the array's library, and on its device."""
    return namespace(array).asarray(values, device=array.device)


def on_host(array: Tensor) -> Array:
    return np.from_dlpack(array, device="cpu", copy=True)


def product(rows: Tensor, matrix: Tensor) -> Floats:
    """rows @ matrix, in the matrix's type. No row's result depends on the other rows."""
    xp, count, (width, columns) = namespace(matrix), rows.shape[0], matrix.shape
    blocks = -(-count // _BLOCK_ROWS)
    padded = xp.zeros((blocks * _BLOCK_ROWS, width), dtype=matrix.dtype, device=matrix.device)
    padded[:count, :] = rows
    stacked = xp.reshape(padded, (blocks, _BLOCK_ROWS, width)) @ matrix
    fields: Floats = xp.reshape(stacked, (blocks * _BLOCK_ROWS, columns))[:count, :]
    return fields


def nested(group: str, arrays: dict[str, Array]) -> dict[str, Array]:
    return {f"{group}/{name}": array for name, array in arrays.items()}


def section(group: str, arrays: dict[str, Array]) -> dict[str, Array]:
    """The inverse of `nested`."""
    prefix = f"{group}/"
    return {name[len(prefix) :]: item for name, item in arrays.items() if name.startswith(prefix)}


def aligned(values: Array, kind: DTypeLike) -> Array:
    """A copy that begins on a cache line: a load or store that straddles two costs double."""
    size = values.size * np.dtype(kind).itemsize
    spare = np.empty(size + 64, np.uint8)
    first = -spare.ctypes.data % 64
    copy = spare[first : first + size].view(kind).reshape(values.shape)
    copy[...] = values
    return copy


def log_sum_exp(values: Floats) -> Floats:
    """Over the last axis. SciPy's is slow to import and to call."""
    top = values.max(axis=-1, keepdims=True)
    return np.asarray(top[..., 0] + np.log(quick_exp(values - top).sum(axis=-1)))


def quick_exp(values: Floats) -> Floats:
    """For terms of a sum that reaches 1. Results that would underflow take many times longer."""
    return np.asarray(np.exp(np.maximum(values, -40)))

"""From the user's arrays and paths to what the readers take."""

import os
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.data import cells
from rbmcli.data.table import Table
from rbmcli.io.readers.arrays import array_table

Path: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = ArrayLike | Path


def file_name(path: Path) -> str:
    """In Python, "-" is a file like any other."""
    if not isinstance(path, str | os.PathLike):
        raise RbmError(f"A file's name is needed here, not a value of type {type(path).__name__}.")
    name = os.fspath(path)
    return "./-" if name == "-" else name


def source(data: Data, name: str = "data") -> str | Table:
    """A file's name, or a table to be read once. `name` is the argument's, for messages."""
    if isinstance(data, str | os.PathLike):
        return file_name(data)
    table = array_table(_plain_array(data, name), name)
    if hasattr(data, "columns"):  # a data frame
        return replace(table, header=tuple(map(str, data.columns)))
    return table


def _plain_array(data: Any, name: str) -> Array:
    if sparse.issparse(data):
        data = data.toarray()
    if np.ma.is_masked(data):
        data = np.where(data.mask, None, data.data)
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise RbmError(f"{name} has rows of different lengths. Give a rectangle.") from error
    if array.ndim == 0:
        raise RbmError(f"{name} must be an array or a file's name, not {type(data).__name__}.")
    if array.dtype.kind in "OT":
        texts = ["" if cell is None else cells.text(cell) for cell in array.flat]
        return np.array(texts, str).reshape(array.shape)
    return array

"""From the user's arrays and paths to what the readers take, and from units back to arrays."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.data import cells
from rbmcli.data.coding import Coding
from rbmcli.data.rows import Batch
from rbmcli.data.spelling import spelt_blocks
from rbmcli.data.table import ReadOptions, Table
from rbmcli.io.readers.arrays import array_table

Path: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = ArrayLike | Path


class Reading(TypedDict, total=False):
    """The keywords of every function that reads data. `format` is the flag --from."""

    columns: str | None
    ignore: str | None
    missing: str | float | None
    header: bool | None
    encoding: str
    shape: tuple[int, int] | None
    format: str | None


def read_options(reading: Mapping[str, Any], labels: Data | None = None) -> ReadOptions:
    return ReadOptions(**reading, labels=optional_source(labels, "labels"))


def file_name(path: Path) -> str:
    """In Python, "-" is a file like any other."""
    if not isinstance(path, str | os.PathLike):
        raise RbmError(f"A file's name is needed here, not a value of type {type(path).__name__}.")
    name = os.fspath(path)
    return "./-" if name == "-" else name


def optional_source(data: Data | None, name: str) -> str | Table | None:
    return None if data is None else source(data, name)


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


def stacked(batches: Iterable[Batch]) -> Array:
    return np.concatenate([batch.values for batch in batches])


def spelt_rows(batches: Iterable[Batch], coding: Coding) -> Array:
    """Rows in the user's values, laid out so that they read back without a header."""
    rows = np.concatenate([np.hstack(spelt_blocks(batch.values, coding)) for batch in batches])
    place = coding.label.column if coding.label else None
    if place is not None and coding.width == rows.shape[1]:
        rows[:, place:] = np.roll(rows[:, place:], 1, axis=1)
    return rows


def with_numbers(rows: Array) -> Array:
    """Columns of text that spell numbers become numbers."""
    if rows.dtype != object:
        return rows
    numbers = cells.numbers(rows, None)
    words = (numbers == cells.NOT_A_NUMBER).any(axis=0)
    return np.where(words, rows, numbers) if words.any() else numbers


def by_key(records: Iterable[Mapping[str, Any]]) -> dict[str, Array]:
    rows = list(records)
    return {key: np.array([row[key] for row in rows]) for key in rows[0]}

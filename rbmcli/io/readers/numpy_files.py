"""NumPy's npy and npz files, read a chunk at a time. Pickles are never loaded."""

import math
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import printable
from rbmcli.data.table import ReadContext, Table
from rbmcli.io.readers import arrays
from rbmcli.io.readers.source import BLOCK_BYTES, Input


class Header(NamedTuple):
    shape: arrays.Shape
    column_major: bool
    dtype: np.dtype[Any]


def recognises_npy(data: Input) -> bool:
    return data.head.startswith(npy.MAGIC_PREFIX)


def recognises_npz(data: Input) -> bool:
    return data.head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def read_npy(data: Input, context: ReadContext) -> Table:
    header, name = _header(data, data.name), data.name
    arrays.require_sound_shape(header.shape, name)
    if not header.dtype.itemsize:
        raise RbmError(f"{name} holds values of no length, not plain numbers.")
    if header.column_major and len(header.shape) > 1:
        return _column_major_table(data.as_file(), data.file_offset, header, name)
    return streamed_table(data, header, name)


def read_npz(data: Input, context: ReadContext) -> Table:
    path, stack = data.as_file(), data.stack
    try:
        archive = stack.enter_context(ZipFile(path))
        headers = _headers(archive, context.name)
    except (RuntimeError, ValueError) as error:  # an unknown compression method, or a password
        raise RbmError(f"{context.name} cannot be unpacked: {error}.") from error
    if {"format", "shape", "data"} <= headers.keys():
        return _sparse_table(path, context.name)
    shapes = {
        key: header.shape
        for key, header in headers.items()
        if header.shape
        and (header.dtype.kind in arrays.NUMERIC or key in (context.array, "samples"))
    }
    key = arrays.choose_array(shapes, context)
    member = stack.enter_context(archive.open(f"{key}.npy"))
    table = read_npy(Input(member, stack, f"{context.name}:{printable(key)}"), context)
    if key != "samples" or "columns" not in headers or headers["columns"].dtype.kind != "S":
        return table
    with archive.open("columns.npy") as names:
        header = _header(names, context.name)
        return arrays.with_column_names(table, read_values(names, header, context.name))


def _headers(archive: ZipFile, name: str) -> dict[str, Header]:
    headers = {}
    for member in archive.namelist():
        if member.endswith(".npy"):
            with archive.open(member) as stream:
                headers[member.removesuffix(".npy")] = _header(stream, name)
    if not headers:
        raise RbmError(
            f"{name} is a zip archive with no arrays in it. Unpack it, or save a workbook as CSV."
        )
    return headers


def _header(stream: Any, name: str) -> Header:
    try:
        is_first_version = npy.read_magic(stream) == (1, 0)
        read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        return Header(*read(stream))
    except (ValueError, SyntaxError, TypeError, TokenError) as error:
        raise RbmError(f"{name} is not a sound npy file: its header cannot be read.") from error


def _sparse_table(path: Path, name: str) -> Table:
    from scipy import sparse  # SciPy would slow the start of every read

    try:
        return arrays.sparse_table(sparse.load_npz(path), name)
    except (ValueError, KeyError, TypeError, NotImplementedError) as error:
        raise RbmError(f"{name} is not a sound SciPy sparse matrix: {error}.") from error


def _column_major_table(path: Path, offset: int, header: Header, name: str) -> Table:
    def take(first: int, last: int) -> Array:
        # Mapped anew for each chunk, so that the pages of earlier ones are let go.
        whole = np.memmap(path, header.dtype, "r", offset, header.shape, "F")
        return np.array(whole[first:last], order="C")

    table = arrays.sliced_table(name, header.shape, header.dtype, take)
    spare = path.stat().st_size - offset - math.prod(header.shape) * header.dtype.itemsize
    if spare:
        raise _overlong(name) if spare > 0 else _truncated(name)
    return table


def _truncated(name: str) -> RbmError:
    return RbmError(f"{name} is truncated: it ends before its last row.")


def _overlong(name: str) -> RbmError:
    return RbmError(f"{name} goes on after its last row. It is damaged, or holds several arrays.")


def streamed_table(stream: Any, header: Header, name: str) -> Table:
    shape = header.shape if len(header.shape) >= 2 else (1, math.prod(header.shape))

    def take(first: int, last: int) -> Array:
        values = read_values(stream, header._replace(shape=(last - first, *shape[1:])), name)
        # Reading to the end is also what makes gzip and zip verify their checksums.
        if last == shape[0] and stream.read(1):
            raise _overlong(name)
        return values

    table = arrays.sliced_table(name, shape, header.dtype, take)
    # A false width shows in the first rows, before any work is done for each column.
    return replace(table, chunks=chain(list(islice(table.chunks, 1)), table.chunks))


def read_values(stream: Any, header: Header, name: str) -> Array:
    size, content = math.prod(header.shape) * header.dtype.itemsize, bytearray()
    while len(content) < size:
        if not (more := stream.read(min(size - len(content), BLOCK_BYTES))):
            raise _truncated(name)
        content += more
    values = np.frombuffer(content, header.dtype)
    return values.reshape(header.shape, order="F" if header.column_major else "C")

"""NumPy's npy and npz files, read a chunk at a time. Pickles are never loaded."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tokenize import TokenError
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.io.readers import arrays, sparse
from rbmcli.io.readers.source import BLOCK_BYTES, Input
from rbmcli.io.table import Request, Table
from rbmcli.io.text_safety import printable


class Header(NamedTuple):
    shape: arrays.Shape
    column_major: bool
    dtype: np.dtype[Any]


def recognises_npy(data: Input) -> bool:
    return data.head.startswith(npy.MAGIC_PREFIX)


def recognises_npz(data: Input) -> bool:
    return data.head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


@contextmanager
def read_npy(data: Input, request: Request) -> Iterator[Table]:
    yield _table(data, request.name)


@contextmanager
def read_npz(data: Input, request: Request) -> Iterator[Table]:
    with data.as_file() as path, ExitStack() as stack:
        try:
            archive = stack.enter_context(ZipFile(path))
            headers = _headers(archive, request.name)
        except RuntimeError as error:  # an unknown compression method, or a password
            raise RbmError(f"{request.name} cannot be unpacked: {error}.") from error
        if {"format", "shape", "data"} <= headers.keys():
            yield sparse.read_npz(path, request.name)
            return
        shapes = {
            key: header.shape
            for key, header in headers.items()
            if header.shape
            and (header.dtype.kind in arrays.NUMERIC or key in (request.array, "samples"))
        }
        key = arrays.choose_array(shapes, request)
        with archive.open(f"{key}.npy") as member:
            table = _table(member, f"{request.name}:{printable(key)}")
            if key == "samples" and "columns" in headers and headers["columns"].dtype.kind == "S":
                with archive.open("columns.npy") as names:
                    header = _header(names, request.name)
                    table = arrays.with_column_names(
                        table, read_values(names, header, request.name)
                    )
            yield table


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


def _table(stream: Any, name: str) -> Table:
    return streamed_table(stream, _header(stream, name), name)


def streamed_table(stream: Any, header: Header, name: str) -> Table:
    if header.column_major and header.dtype.kind in arrays.NUMERIC + arrays.TEXT:
        return arrays.array_table(read_values(stream, header, name), name)
    shape = header.shape if len(header.shape) >= 2 else (1, math.prod(header.shape))

    def take(first: int, last: int) -> Array:
        return read_values(stream, header._replace(shape=(last - first, *shape[1:])), name)

    return arrays.sliced_table(name, shape, header.dtype, take)


def read_values(stream: Any, header: Header, name: str) -> Array:
    size, content = math.prod(header.shape) * header.dtype.itemsize, bytearray()
    while len(content) < size:
        if not (more := stream.read(min(size - len(content), BLOCK_BYTES))):
            raise RbmError(f"{name} is truncated: it ends before its last row.")
        content += more
    values = np.frombuffer(content, header.dtype)
    return values.reshape(header.shape, order="F" if header.column_major else "C")

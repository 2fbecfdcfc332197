"""The table of input formats. A new format is one module here and one line in READERS."""

import gzip
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias
from zipfile import BadZipFile

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.data.coding import Coding
from rbmcli.data.table import Chunk, ReadContext, ReadOptions, Table, quoted
from rbmcli.io.files import display_name, is_regular, opened, os_errors, split_array_name
from rbmcli.io.readers import (
    arrays,
    delimited,
    fasta,
    glyphs,
    hdf5,
    idx,
    images,
    matlab,
    numpy_files,
)
from rbmcli.io.readers.source import Input

Source: TypeAlias = str | Path | Array | Table


class Reader(NamedTuple):
    recognises: Callable[[Input], bool]
    read: Callable[[Input, ReadContext], Table]
    names_arrays: bool = False


# Tried in this order.
READERS = {
    "h5": Reader(hdf5.recognises, hdf5.read, names_arrays=True),
    "npy": Reader(numpy_files.recognises_npy, numpy_files.read_npy),
    "npz": Reader(numpy_files.recognises_npz, numpy_files.read_npz, names_arrays=True),
    "mat": Reader(matlab.recognises, matlab.read, names_arrays=True),
    "idx": Reader(idx.recognises, idx.read),
    "fasta": Reader(fasta.recognises, fasta.read),
    "glyphs": Reader(glyphs.recognises, glyphs.read),
    "csv": Reader(lambda _: True, delimited.read),
}


@contextmanager
def open_table(
    source: Source,
    options: ReadOptions,
    coding: Coding | None = None,
    *,
    any_numbers: bool = False,
    verbatim: bool = False,
) -> Iterator[Table]:
    with ExitStack() as stack:
        if isinstance(source, Table):
            table = source
        elif not isinstance(source, str | Path):
            table = arrays.array_table(np.asarray(source), "the array")
        elif options.format is None and images.recognises(str(source)):
            table = images.read(Path(source))
        else:
            path, array = split_array_name(source)
            context = ReadContext(display_name(path), options, coding, array, any_numbers, verbatim)
            with read_errors(context):
                data = open_input(stack, path, context)
                table = choose_reader(data, context).read(data, context)
            table = replace(table, chunks=_guarded(table.chunks, context))
        yield replace(table, label_file_exists=_exists(options.labels))


def _exists(source: object) -> bool:
    if not isinstance(source, str):
        return False
    # Path.exists raises an error for a column's name that is too long for a file's.
    return source == "-" or os.path.exists(split_array_name(source)[0])  # noqa: PTH110


def open_input(stack: ExitStack, path: str, context: ReadContext) -> Input:
    stream = stack.enter_context(opened(path))
    name, encoding = context.name, context.options.encoding
    data = Input(stream, stack, name, encoding, Path(path) if is_regular(path) else None)
    if data.head.startswith(b"\x1f\x8b"):
        data = Input(stack.enter_context(gzip.GzipFile(fileobj=data)), stack, name, encoding)
    if not data.head:
        raise RbmError(f"{context.name} is empty.")
    return data


def choose_reader(data: Input, context: ReadContext) -> Reader:
    if (name := context.options.format) is None:
        reader = next(reader for reader in READERS.values() if reader.recognises(data))
    elif name in READERS:
        reader = READERS[name]
    else:
        raise RbmError(f"--from: {quoted(name)} is not one of {', '.join(READERS)}.")
    if context.array and not reader.names_arrays:
        raise RbmError(
            f"{context.name} has no array {quoted(context.array)}: "
            "only HDF5, MATLAB and npz files take FILE:NAME."
        )
    return reader


def _guarded(chunks: Iterator[Chunk], context: ReadContext) -> Iterator[Chunk]:
    with read_errors(context):
        yield from chunks


@contextmanager
def read_errors(context: ReadContext) -> Iterator[None]:
    with os_errors("read", context.name):
        try:
            yield
        except UnicodeError as error:
            encoding = context.options.encoding.removesuffix("-sig")
            raise RbmError(
                f"{context.name} is neither {encoding} text nor a known array format. "
                "If it is text, give its --encoding, such as cp1252 or utf-16."
            ) from error
        except (EOFError, zlib.error, gzip.BadGzipFile, BadZipFile) as error:
            raise RbmError(f"{context.name} is truncated or damaged: {error}.") from error

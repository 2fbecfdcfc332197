"""Checks on a MATLAB v5 file's tags. SciPy's compiled reader trusts them, and can crash."""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_NUMBER_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_SPARSE_CLASS, _LAST_NUMERIC_CLASS, _COMPLEX_FLAG = 5, 15, 0x800
_BLOCK_BYTES = 1 << 16


def check_tags(path: Path) -> None:
    """Raises ValueError or zlib.error if the file is damaged."""
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
        if 0 in header[:4]:  # v4, which SciPy reads in Python
            return
        order = "<" if header.endswith(b"IM") else ">"
        for kind, size in _elements(file, order, path.stat().st_size):
            if kind == _COMPRESSED:
                _check_compressed(file, size)
            elif kind == _MATRIX and size:
                _check_matrix(file, order, size)


def _elements(file: BinaryIO, order: str, end: int) -> Iterator[tuple[int, int]]:
    """Each one's type and size, with the file placed at its contents."""
    while (start := file.tell() + 8) <= end:
        kind, size = struct.unpack(f"{order}II", file.read(8))
        if kind >> 16:  # Up to four bytes are held in the tag itself.
            kind, size = kind & 0xFFFF, 0
        if start + size > end:
            raise ValueError("it is truncated or damaged")
        yield kind, size
        file.seek(start + size + (0 if kind == _COMPRESSED else -size % 8))


def _check_compressed(file: BinaryIO, size: int) -> None:
    unpacker = zlib.decompressobj()
    for done in range(0, size, _BLOCK_BYTES):
        unpacker.decompress(file.read(min(_BLOCK_BYTES, size - done)))


def _check_matrix(file: BinaryIO, order: str, size: int) -> None:
    start = file.tell()
    if size < 16:
        raise ValueError("an array is cut short")
    _, flag_bytes, flags = struct.unpack(f"{order}III", file.read(12))
    if not _SPARSE_CLASS <= flags & 0xFF <= _LAST_NUMERIC_CLASS:
        return
    file.seek(start)
    kinds = [kind for kind, _ in _elements(file, order, start + size)]
    # Flags, sizes, name and values, then any sparse indices and imaginary part.
    parts = 4 + 2 * (flags & 0xFF == _SPARSE_CLASS) + bool(flags & _COMPLEX_FLAG)
    if flag_bytes != 8 or len(kinds) < parts or not _NUMBER_TYPES.issuperset(kinds):
        raise ValueError("an array's tags are damaged")

"""IDX, the format of MNIST: a type, the sizes of the axes, then big-endian values."""

import numpy as np

from rbmcli.core.errors import RbmError
from rbmcli.data.table import ReadContext, Table
from rbmcli.io.readers.numpy_files import Header, read_values, streamed_table
from rbmcli.io.readers.source import Input

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def recognises(data: Input) -> bool:
    head = data.head
    return len(head) >= 8 and head[:2] == b"\0\0" and head[2] in _TYPES and 1 <= head[3] <= 4


def read(data: Input, context: ReadContext) -> Table:
    if not recognises(data):
        raise RbmError(f"{context.name} is not an IDX file. Check --from.")
    _, _, code, axes = data.read(4)
    sizes = read_values(data, Header((axes,), False, np.dtype(">u4")), context.name).tolist()
    shape = (*sizes, 1) if axes == 1 else tuple(sizes)  # labels are a column
    return streamed_table(data, Header(shape, False, np.dtype(_TYPES[code])), context.name)

"""MATLAB files before v7.3, and which axis of any MATLAB array holds the samples."""

import logging
import math
from pathlib import Path
from typing import Any

import numpy as np

from rbmcli.core.errors import RbmError
from rbmcli.core.limits import require_memory
from rbmcli.core.text_safety import printable
from rbmcli.data.table import ReadContext, Table
from rbmcli.io.readers import arrays
from rbmcli.io.readers.matlab_tags import check_tags
from rbmcli.io.readers.source import Input

log = logging.getLogger(__name__)

_NUMERIC_CLASSES = ("double", "single", "int", "uint", "logical", "sparse")
_SIGNS_OF_DAMAGE = (ValueError, TypeError, LookupError, ArithmeticError, NameError, RuntimeError)


def recognises(data: Input) -> bool:
    return data.head[124:128] in (b"\x00\x01IM", b"\x01\x00MI")


def read(data: Input, context: ReadContext) -> Table:
    from scipy.io.matlab import MatReadError  # SciPy would slow the start of every read

    try:
        return _table(data.as_file(), context)
    except (MatReadError, *_SIGNS_OF_DAMAGE) as error:
        raise RbmError(f"{context.name} is not a sound MATLAB file: {error}.") from error


def _table(path: Path, context: ReadContext) -> Table:
    from scipy.io import loadmat, whosmat

    check_tags(path)
    listing = whosmat(str(path), appendmat=False)
    shapes = {key: shape for key, shape, kind in listing if kind.startswith(_NUMERIC_CLASSES)}
    key = arrays.choose_array(shapes, context)
    if any(other == key and kind != "sparse" for other, _, kind in listing):
        require_memory(math.prod(shapes[key]), context.name, "Save it with -v7.3.")
    array: Any = loadmat(str(path), appendmat=False, variable_names=[key])[key]
    name = f"{context.name}:{printable(key)}"
    last = samples_come_last(array.shape, name, context)
    if isinstance(array, np.ndarray):
        return arrays.array_table(np.moveaxis(array, -1, 0) if last else array, name)
    return arrays.sparse_table(array.T if last else array, name)


def samples_come_last(shown: arrays.Shape, name: str, context: ReadContext) -> bool:
    if context.any_numbers:
        return False
    if len(shown) == 2 and min(shown) == 1 and not (context.coding or context.options.shape):
        return shown[0] == 1  # a vector, such as labels
    widths = {len(context.coding.columns), context.coding.width} if context.coding else set()
    if context.options.shape:
        widths = {math.prod(context.options.shape)}
    first_fits, last_fits = math.prod(shown[1:]) in widths, math.prod(shown[:-1]) in widths
    if first_fits or last_fits:
        return not first_fits
    last = shown[-1] > shown[0] if len(shown) == 2 else shown[0] == shown[1] or shown[-1] > shown[0]
    count, other = (shown[-1], shown[1:]) if last else (shown[0], shown[:-1])
    log.warning(
        "%s is %s in MATLAB, and is read as %d samples. If that is the wrong way, pass --shape %s.",
        name,
        "x".join(map(str, shown)),
        count,
        "x".join(map(str, (1, *other)[-2:])),
    )
    return last

"""What the array formats share: choosing an array, and reading it as rows."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.core.limits import MOST_UNITS, MOST_VALUES, require_memory
from rbmcli.core.text_safety import printable, unescape
from rbmcli.data.table import Chunk, ReadContext, Table, listed, quoted

CHUNK_CELLS = 1 << 21
NUMERIC = "biuf"
TEXT = "SU"

Shape = tuple[int, ...]


def array_table(array: Any, name: str) -> Table:
    """The table of anything that slices like a NumPy array."""
    require_sound_shape(array.shape, name)
    if len(array.shape) < 2:
        array = np.atleast_2d(array)
    return sliced_table(name, array.shape, array.dtype, lambda first, last: array[first:last])


def require_sound_shape(shape: Shape, name: str) -> None:
    if min(shape, default=0) < 0 or math.prod(shape) > MOST_VALUES:
        raise RbmError(
            f"{name} declares an array of {' x '.join(f'{side:,}' for side in shape)}, where up to "
            f"{MOST_VALUES:,} values can be read. Check that it is not damaged."
        )
    width = math.prod(shape[1:] or shape)
    if not 0 < width <= MOST_UNITS:
        raise RbmError(f"{name} has rows of {width:,} values; 1 to {MOST_UNITS:,} can be read.")


def sliced_table(
    name: str, shape: Shape, dtype: np.dtype[Any], take: Callable[[int, int], Array]
) -> Table:
    """A table whose rows lie along the first axis, and are taken in order."""
    count, width = shape[0], math.prod(shape[1:])
    if dtype.kind not in NUMERIC + TEXT:
        raise RbmError(f"{name} holds {printable(str(dtype)[:40])} values, not plain numbers.")
    require_sound_shape(shape, name)

    def chunks() -> Iterator[Chunk]:
        step = max(1, CHUNK_CELLS // width)
        for first in range(0, count, step):
            last = min(first + step, count)
            cells = np.asarray(take(first, last)).reshape(-1, width)
            yield Chunk(
                as_texts(cells) if dtype.kind in TEXT else cells, range(first + 1, last + 1)
            )

    sides = shape[1:] if len(shape) == 3 else tuple(side for side in shape[1:] if side > 1)
    image = (sides[0], sides[1]) if len(sides) == 2 else None
    return Table(name, width, chunks(), shape=image, declared_rows=count)


def sparse_table(matrix: Any, name: str) -> Table:
    """A SciPy matrix, made dense a chunk of rows at a time."""
    require_sound_shape(matrix.shape, name)
    require_memory(4 * matrix.shape[0], f"The row index of {name}", "Use fewer rows.")
    if hasattr(matrix, "check_format"):  # SciPy's compiled code trusts the indices
        matrix.check_format(full_check=True)
    rows = (matrix if matrix.ndim == 2 else matrix.reshape(1, -1)).tocsr()
    return sliced_table(name, rows.shape, rows.dtype, lambda a, b: rows[a:b].toarray())


def as_texts(values: Array) -> Array:
    """An array's cells as a chunk holds texts."""
    texts = np.char.decode(values) if values.dtype.kind == "S" else values.astype(str)
    return texts.astype(object)


def choose_array(shapes: dict[str, Shape], context: ReadContext) -> str:
    """The array asked for, or else the only one that could be meant."""
    if context.array is not None:
        if (name := context.array.lstrip("/")) in shapes:
            return name
        shapes = {key: s for key, s in shapes.items() if key.startswith(name)} or shapes
        candidates = [key for key in _tables(shapes) if key.startswith(name.rstrip("/") + "/")]
        problem = f"has no numeric array {quoted(name)}"
    else:
        candidates = _tables(shapes)
        problem = "holds several arrays"
    if len(candidates) == 1:
        return candidates[0]
    if not shapes:
        raise RbmError(f"{context.name} holds no numeric array.")
    choices = [f"{key} ({'x'.join(map(str, shape)) or 'table'})" for key, shape in shapes.items()]
    raise RbmError(
        f"{context.name} {problem}. Choose one as {context.name}:NAME, from {listed(choices)}."
    )


def _tables(shapes: dict[str, Shape]) -> list[str]:
    """The likeliest arrays. A data frame is listed with no shape."""
    tables = [key for key, shape in shapes.items() if len(shape) != 1]
    # MATLAB stores even scalars and vectors with two dimensions.
    wide = [key for key in tables if not shapes[key] or sum(side > 1 for side in shapes[key]) > 1]
    return wide or tables or list(shapes)


def with_column_names(table: Table, names: Any) -> Table:
    """Restore the header that the writers store as `columns`, beside `samples`."""
    if getattr(names, "shape", None) != (table.width,) or names.dtype.kind != "S":
        return table
    return replace(table, header=tuple(unescape(name.decode()) for name in names[:]))

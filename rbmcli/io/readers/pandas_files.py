"""Data frames and series in pandas' HDF5 layouts, "fixed" and "table"."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import h5py
import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import escape
from rbmcli.data.table import Chunk, Table
from rbmcli.io.files import attribute_text
from rbmcli.io.readers import arrays
from rbmcli.io.readers.pickles import Opaque, plain_data


class ColumnGroup(NamedTuple):
    """Columns of one type, which pandas stores together."""

    names: list[str]
    take: Callable[[slice], Array]


class Frame(NamedTuple):
    rows: int
    names: list[str]
    blocks: list[ColumnGroup]
    row_labels: ColumnGroup | None  # an index of texts; one of numbers is left out


def is_frame(item: h5py.HLObject) -> bool:
    return isinstance(item, h5py.Group) and "pandas_type" in item.attrs


def frame_table(group: h5py.Group, name: str) -> Table:
    try:
        frame = _appendable(group) if "table" in group else _fixed(group)
        stored = [column for block in frame.blocks for column in block.names]
        if sorted(stored) != sorted(frame.names) or not stored:
            raise ValueError("its columns do not add up")
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise RbmError(
            f"{name} is a pandas table that cannot be read ({error}). Save it with to_csv."
        ) from error
    position = {column: at for at, column in enumerate(stored)}
    order = [position[column] for column in frame.names]
    blocks, header = frame.blocks, tuple(frame.names)
    if frame.row_labels:
        blocks, header, order = [*blocks, frame.row_labels], ("", *header), [len(order), *order]
    numbered = frame.names == list(map(str, range(len(stored))))
    chunks = _chunks(blocks, order, frame.rows)
    indexed = frame.row_labels is not None
    return Table(name, len(order), chunks, header=None if numbered else header, indexed=indexed)


def _chunks(blocks: list[ColumnGroup], order: list[int], count: int) -> Iterator[Chunk]:
    step = max(1, arrays.CHUNK_CELLS // 8 // len(order))
    for first in range(0, count, step):
        last = min(first + step, count)
        parts = [block.take(slice(first, last)).reshape(last - first, -1) for block in blocks]
        kinds = {part.dtype for part in parts}
        # Only text holds both large integers and fractions, or both sizes of float, unchanged.
        if len(kinds) > 1 or parts[0].dtype.kind not in arrays.NUMERIC:
            parts = [arrays.as_texts(part) for part in parts]
        yield Chunk(np.hstack(parts)[:, order], range(first + 1, last + 1))


def _fixed(group: h5py.Group) -> Frame:
    if "values" in group:  # a series
        index, names = group.get("index"), ["0"]
        blocks = [ColumnGroup(names, _fixed_values(group["values"]))]
    elif "axis0" not in group:
        raise ValueError("its columns have several levels")
    else:
        index, names = group.get("axis1"), _labels(group["axis0"])
        blocks = [
            ColumnGroup(
                _labels(group[f"block{at}_items"]), _fixed_values(group[f"block{at}_values"])
            )
            for at in range(group.attrs["nblocks"])
        ]
    levels = index or group.get("axis1_label0") or group["index_label0"]
    labels = ColumnGroup([""], index.__getitem__) if index and index.dtype.kind == "S" else None
    return Frame(0 if "shape" in levels.attrs else len(levels), names, blocks, labels)


def _labels(dataset: h5py.Dataset) -> list[str]:
    values = _fixed_values(dataset)(slice(None))
    return [value.decode() if isinstance(value, bytes) else str(value) for value in values]


def _fixed_values(dataset: h5py.Dataset) -> Callable[[slice], Array]:
    if attribute_text(dataset, "PSEUDOATOM") == "object":
        _, shape, _, _, items = plain_data(dataset[0].tobytes())
        return np.array(list(map(_cell, items)), object).reshape(shape).__getitem__
    return lambda rows: _dated(dataset[rows], attribute_text(dataset, "value_type"))


def _cell(item: Any) -> str:
    if item is None or (isinstance(item, Opaque) and item.parts[1:] == ["NA"]):
        return ""
    if not isinstance(item, str | int | float):
        raise ValueError("it holds pickled objects, which are never loaded")
    return escape(str(item))


def _appendable(group: h5py.Group) -> Frame:
    table = group["table"]
    fields = plain_data(group.attrs["values_cols"])
    blocks = [
        ColumnGroup(_texts(plain_data(table.attrs[f"{field}_kind"])), _field(group, field))
        for field in fields
    ]
    names = _texts(plain_data(group.attrs["non_index_axes"])[0][1])
    named = table.dtype["index"].kind == "S"
    return Frame(
        len(table), names, blocks, ColumnGroup([""], _field(group, "index")) if named else None
    )


def _texts(names: list[Any]) -> list[str]:
    if not all(isinstance(name, str | int | float) for name in names):
        raise ValueError("its column names are not plain")
    return list(map(str, names))


def _field(group: h5py.Group, field: str) -> Callable[[slice], Array]:
    table = group["table"]
    column = table.fields(field)
    if attribute_text(table, f"{field}_meta") != "category":
        return lambda rows: _dated(column[rows], attribute_text(table, f"{field}_dtype"))
    categories = arrays.as_texts(group[f"meta/{field}/meta/table"]["values"]).ravel()
    return lambda rows: np.append(categories, "")[column[rows]]  # the code -1 is a missing cell


def _dated(values: Array, kind: str) -> Array:
    """Dates are stored as integers, which would pass for measurements."""
    if not kind.startswith("datetime64"):
        return values
    unit = kind.partition("[")[2][:2].strip("],") or "ns"
    dates = values.view(f"datetime64[{unit}]")
    return np.where(np.isnat(dates), "", np.datetime_as_string(dates, "auto"))

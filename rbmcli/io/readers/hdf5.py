"""HDF5 files, those of pandas and MATLAB v7.3 among them."""

from dataclasses import replace

import h5py
import numpy as np

from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import printable
from rbmcli.data.table import ReadContext, Table
from rbmcli.io.files import holds_model
from rbmcli.io.readers import arrays, matlab, pandas_files
from rbmcli.io.readers.hdf5_storage import missing_source, require_stored
from rbmcli.io.readers.source import Input

SIGNATURE = b"\x89HDF\r\n\x1a\n"


def recognises(data: Input) -> bool:
    offsets = (0, 512, 1024, 2048, 4096)  # after a user block, if there is one
    return any(data.head.startswith(SIGNATURE, offset) for offset in offsets)


def read(data: Input, context: ReadContext) -> Table:
    file = data.stack.enter_context(h5py.File(data.as_file(), "r", locking=False))
    try:
        return _table(file, context)
    except (KeyError, RuntimeError, TypeError, ValueError) as error:
        raise RbmError(f"{context.name} is a damaged HDF5 file: {error}.") from error


def _table(file: h5py.File, context: ReadContext) -> Table:
    if holds_model(file) and context.array is None:
        raise RbmError(f"{context.name} is a model, not data. Give a model with -m.")
    key = arrays.choose_array(_shapes(file, context), context)
    dataset, name = file[key], f"{context.name}:{printable(key)}"
    if pandas_files.is_frame(dataset):
        return pandas_files.frame_table(dataset, name)
    require_stored(dataset, name)
    if "MATLAB_class" in dataset.attrs:
        return _matlab_table(dataset, name, context)
    table = (_text_table if dataset.dtype == object else arrays.array_table)(dataset, name)
    if key == "samples":
        table = arrays.with_column_names(table, file.get("columns"))
    return replace(table, shape=table.shape or _stated_shape(dataset, table.width))


def _text_table(dataset: h5py.Dataset, name: str) -> Table:
    if dataset.ndim < 2:
        arrays.require_sound_shape(dataset.shape, name)
        return arrays.array_table(dataset[()].astype(bytes), name)
    return arrays.sliced_table(
        name, dataset.shape, np.dtype(bytes), lambda a, b: dataset[a:b].astype(bytes)
    )


def _shapes(file: h5py.File, context: ReadContext) -> dict[str, arrays.Shape]:
    shapes: dict[str, arrays.Shape] = {}
    frames: list[str] = []
    wanted = (context.array or "").strip("/")

    def visit(key: str, item: h5py.HLObject) -> None:
        if key.startswith(("#", *(f"{frame}/" for frame in frames))):
            return
        if pandas_files.is_frame(item):
            frames.append(key)
            shapes[key] = ()
        elif isinstance(item, h5py.Dataset) and item.shape:
            is_text = h5py.check_string_dtype(item.dtype) is not None
            if item.dtype.kind in arrays.NUMERIC or (is_text and key in (wanted, "samples")):
                shapes[key] = item.shape

    def follow(key: str, link: object) -> None:
        if not isinstance(link, h5py.ExternalLink) or not f"{wanted or key}/".startswith(f"{key}/"):
            return
        if (item := file.get(key)) is None:
            raise missing_source(f"{context.name}:{printable(key)}", f"{link.filename}:{link.path}")
        visit(key, item)

    file.visititems(visit)
    links: dict[str, object] = {}
    file.visititems_links(links.__setitem__)
    for key, link in links.items():
        follow(key, link)
    if wanted and isinstance(file.get(wanted), h5py.Dataset):  # a link, which visiting skips
        visit(wanted, file[wanted])
    return shapes


def _stated_shape(dataset: h5py.Dataset, width: int) -> tuple[int, int] | None:
    sides = np.asarray(dataset.attrs.get("image_shape", dataset.attrs.get("shape", ())))
    if sides.shape == (2,) and sides.dtype.kind in "iu" and sides.min() > 0:
        height, breadth = map(int, sides)
        return (height, breadth) if height * breadth == width else None
    return None


def _matlab_table(dataset: h5py.Dataset, name: str, context: ReadContext) -> Table:
    """MATLAB's axes are stored reversed, and its users put samples along either end."""
    shown = dataset.shape[::-1]
    if matlab.samples_come_last(shown, name, context):
        shape = (shown[-1], *shown[:-1])
        return arrays.sliced_table(
            name, shape, dataset.dtype, lambda a, b: np.moveaxis(dataset[a:b].T, -1, 0)
        )
    return arrays.sliced_table(name, shown, dataset.dtype, lambda a, b: dataset[..., a:b].T)

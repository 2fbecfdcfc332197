"""Whether an HDF5 array's values exist. Where they do not, the library makes up zeros."""

import logging
import math
import os
from pathlib import Path

import h5py

from rbmcli.core.errors import RbmError
from rbmcli.core.limits import MOST_UNWRITTEN_VALUES
from rbmcli.core.text_safety import printable

log = logging.getLogger(__name__)

_DEEPEST_NESTING = 8


def require_stored(dataset: h5py.Dataset, name: str, depth: int = 0) -> None:
    if not dataset.size:
        return
    if dataset.is_virtual:
        _require_virtual_sources(dataset, name, depth)
    elif dataset.external:
        _require_raw_files(dataset, name)
    else:
        _check_written(dataset.size * (1 - _written_share(dataset)), dataset, name)


def missing_source(name: str, source: str, problem: str = "is missing") -> RbmError:
    return RbmError(
        f"{name} takes its values from {printable(source)}, which {problem}. Restore that file."
    )


def _written_share(dataset: h5py.Dataset) -> float:
    if dataset.chunks is None:
        return float(dataset.id.get_storage_size() > 0)
    sides = zip(dataset.shape, dataset.chunks, strict=True)
    return float(dataset.id.get_num_chunks() / math.prod(-(-side // step) for side, step in sides))


def _check_written(unwritten: float, dataset: h5py.Dataset, name: str) -> None:
    """A program may leave gaps on purpose, so a few get only a warning."""
    if unwritten >= min(dataset.size, MOST_UNWRITTEN_VALUES):
        raise RbmError(
            f"{name} declares {dataset.size:,} values, but {unwritten:,.0f} were never written. "
            "Check that the program which made it finished."
        )
    if unwritten > 0:
        log.warning("%s: part of it was never written, and reads as its fill value.", name)


def _require_raw_files(dataset: h5py.Dataset, name: str) -> None:
    left, prefix = dataset.nbytes, os.fsdecode(dataset.id.get_access_plist().get_efile_prefix())
    for source, offset, size in dataset.external:
        path, needed = Path(prefix, source), min(size, left)
        if needed and not path.is_file():
            raise missing_source(name, str(path.absolute()))
        if needed and path.stat().st_size < offset + needed:
            raise missing_source(name, source, "is truncated")
        left -= needed


def _require_virtual_sources(dataset: h5py.Dataset, name: str, depth: int) -> None:
    if depth > _DEEPEST_NESTING:
        raise RbmError(f"{name} is a virtual array whose sources form a loop. Make it anew.")
    mapped = 0
    for source in dataset.virtual_sources():
        if _is_unlimited(source.vspace):  # Its length is that of the sources that were found.
            mapped = dataset.size
            continue
        mapped += source.vspace.get_select_npoints()
        file_name, key = (text.replace("%%", "%") for text in (source.file_name, source.dset_name))
        path = _source_path(file_name, Path(dataset.file.filename))
        if path is None or not h5py.is_hdf5(path):
            raise missing_source(name, file_name, "is missing or unreadable")
        with h5py.File(path, "r", locking=False) as file:
            part = file.get(key)
            if not isinstance(part, h5py.Dataset) or not _covers(part, source):
                raise missing_source(name, str(path), f"lacks all or part of {printable(key)}")
            require_stored(part, name, depth + 1)
    _check_written(dataset.size - mapped, dataset, name)


def _is_unlimited(space: h5py.h5s.SpaceID) -> bool:
    if space.get_select_type() != h5py.h5s.SEL_HYPERSLABS or not space.is_regular_hyperslab():
        return False
    return any(h5py.h5s.UNLIMITED in sizes for sizes in space.get_regular_hyperslab())


def _source_path(source: str, parent: Path) -> Path | None:
    """The first of the places where the library looks that holds the file."""
    if source == ".":
        return parent
    path = Path(source)
    prefixes = os.environ.get("HDF5_VDS_PREFIX", "").replace("${ORIGIN}", str(parent.parent))
    usual = (parent.parent, Path(), parent.resolve().parent)
    folders = [*map(Path, filter(None, prefixes.split(os.pathsep))), *usual]
    places = [Path(folder, path.name if path.is_absolute() else path) for folder in folders]
    return next(filter(Path.is_file, [path, *places] if path.is_absolute() else places), None)


def _covers(part: h5py.Dataset, source: h5py.HLObject) -> bool:
    if source.src_space.get_select_type() != h5py.h5s.SEL_HYPERSLABS:
        return bool((part.size or 0) >= source.vspace.get_select_npoints())
    _, last = source.src_space.get_select_bounds()
    return len(last) == part.ndim and all(map(int.__lt__, last, part.shape))

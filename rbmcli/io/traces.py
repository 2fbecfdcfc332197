"""Traces of chains, in the netCDF-4 layout that `arviz.from_netcdf` opens."""

import h5py
import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.coding import Coding
from rbmcli.io.files import replacing
from rbmcli.io.spelling import unit_lines
from rbmcli.mcmc.diagnostics import Trace


def write_trace(target: str, trace: Trace, coding: Coding) -> None:
    """Units take the coding's own values, and are labelled by their column numbers from 1.

    Where a column is several units, as categories are, the units are numbered instead.
    """
    is_plain = coding.units == len(coding.columns)
    axes = {
        "chain": np.arange(len(trace.rows)),
        "draw": np.array(trace.sweeps, np.int64),
        "unit": np.array(coding.columns if is_plain else range(coding.units)) + 1,
    }
    variables = {"energy": trace.energy, "units": _own_values(trace.rows, coding)}
    with replacing(target) as path, h5py.File(path, "w", track_order=True) as file:
        group = file.create_group("posterior", track_order=True)
        group.attrs["inference_library"] = np.bytes_("rbmcli")
        for name, labels in axes.items():
            group.create_dataset(name, data=labels).make_scale(name)
        for name, values in variables.items():
            dataset = group.create_dataset(name, data=values, compression=1)
            for dimension, axis in zip(dataset.dims, axes, strict=False):
                dimension.attach_scale(group[axis])


def _own_values(rows: Array, coding: Coding) -> Array:
    if coding.is_bits:
        off, on = np.array(coding.levels, np.int16)
        values: Array = np.where(rows > 0, on, off)
        return values
    offsets, slopes = unit_lines(coding)
    return np.asarray(offsets + slopes * rows)

"""Traces of chains, in the netCDF-4 layout that `arviz.from_netcdf` opens."""

import h5py
import numpy as np

from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.data.coding import Coding
from rbmcli.data.spelling import unit_lines
from rbmcli.io.files import display_name, replacing, seekable
from rbmcli.io.writers.hdf5 import new_hdf5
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
    with replacing(target) as path, new_hdf5(path, track_order=True) as file:
        group = file.create_group("posterior", track_order=True)
        group.attrs["inference_library"] = np.bytes_("rbmcli")
        for name, labels in axes.items():
            group.create_dataset(name, data=labels).make_scale(name)
        for name, values in variables.items():
            dataset = group.create_dataset(name, data=values, compression=1)
            for dimension, axis in zip(dataset.dims, axes, strict=False):
                dimension.attach_scale(group[axis])


def read_energies(source: str) -> tuple[Array, Array]:
    """The sweep number of each draw, and the energy [chain, draw]."""
    refusal = f"{display_name(source)} is not a trace. Make one with `sample --trace FILE`."
    with seekable(source) as path:
        try:
            with h5py.File(path, "r", locking=False) as file:
                sweeps = np.asarray(file["posterior/draw"], np.float64)
                energy = np.asarray(file["posterior/energy"], np.float64)
        except (OSError, KeyError, TypeError, ValueError) as error:
            raise RbmError(refusal) from error
    fits = energy.ndim == 2 and energy.shape[1:] == sweeps.shape
    if not (fits and energy.size and np.isfinite(energy).all()):
        raise RbmError(refusal)
    return sweeps, energy


def _own_values(rows: Array, coding: Coding) -> Array:
    if coding.is_bits:
        off, on = np.array(coding.levels, np.int16)
        values: Array = np.where(rows > 0, on, off)
        return values
    offsets, slopes = unit_lines(coding)
    return np.asarray(offsets + slopes * rows)

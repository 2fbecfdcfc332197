"""Figures of a Hopfield network, its recall and its capacity. This module needs matplotlib."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy import sparse

from rbmcli.core.arrays import Integers
from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import printable
from rbmcli.data.rows import Batch
from rbmcli.io.files import display_name
from rbmcli.io.models import load_model
from rbmcli.io.readers.capacity import read_capacity
from rbmcli.io.reading import ReadOptions, stream_rows
from rbmcli.io.writers.cells import picture_shape
from rbmcli.models.memory.memories import Memories
from rbmcli.models.memory.model import HopfieldModel
from rbmcli.models.memory.network import Dynamics, Network
from rbmcli.models.memory.recall import Recall
from rbmcli.models.pairwise.model import PairwiseModel
from rbmcli.options import gather
from rbmcli.plots import hopfield as charts

MOST_CELLS_ACROSS = 400


def _settle_first(
    model: HopfieldModel[Network], data: str, count: int, seed: int | None, **values: Any
) -> tuple[Batch, Recall]:
    """The first probes, which end where `recall` would leave them with this seed."""
    reading, dynamics = gather(ReadOptions, values), gather(Dynamics, values)
    with stream_rows(data, reading, coding=model.coding, allow_missing=True) as batches:
        rows = (
            (row, batch.names[number] if batch.names else "")
            for batch in batches
            for number, row in enumerate(batch.values)
        )
        states, names = zip(*islice(rows, count), strict=True)
    probes = Batch(0, np.array(states), names)
    (settled,) = model.recall([probes], dynamics, seed, clamp=values["clamp"], trace=True)
    return settled


def draw_recall(model: str, **values: Any) -> Figure:
    loaded = load_model(model, HopfieldModel)
    probes, result = _settle_first(loaded, **values)
    memory, shape = loaded.machine.memories, (-1, *picture_shape(loaded.coding))
    lines = {}
    if memory is None:
        endings = [f"E {energy:.6g}" for energy in result.energy]
    else:
        origins = _origins(memory, probes)
        stored = memory.patterns[origins]
        titles = [_name(memory.names, origin) for origin in origins]
        lines["stored"] = (stored > 0).astype(float).reshape(shape), titles
        wrong = (stored != result.state).sum(axis=1)
        endings = [f"{count} wrong" if count else "exact" for count in wrong]
    lines["probe"] = probes.values.astype(float).reshape(shape), _names(probes)
    lines["recalled"] = (result.state > 0).astype(float).reshape(shape), endings
    return charts.recall(lines)


def _origins(memory: Memories, probes: Batch) -> Integers:
    """The pattern that each probe is nearest: among those of its name, if there are any."""
    agreement = np.nan_to_num(2 * probes.values - 1) @ memory.patterns.T
    if memory.names and probes.names:
        names = np.array(probes.names)[:, None]
        is_namesake = (names == np.array(memory.names)) & (names != "")
        agreement = agreement + is_namesake * (2 * memory.units + 1)
    return np.asarray(agreement.argmax(axis=1))


def _name(names: Sequence[str] | None, index: int) -> str:
    return printable(names[index]) if names and names[index] else str(index + 1)


def _names(probes: Batch) -> list[str]:
    return [_name(probes.names, index) for index in range(len(probes.values))]


def draw_descent(model: str, **values: Any) -> Figure:
    probes, result = _settle_first(load_model(model, HopfieldModel), **values)
    return charts.descent(list(result.trace), _names(probes))


def draw_weights(model: str) -> Figure:
    """A large matrix is averaged in blocks, so that a sparse one is never made dense."""
    network = load_model(model, PairwiseModel).machine
    units = np.arange(network.units)
    block = math.ceil(network.units / MOST_CELLS_ACROSS)
    runs = units // block
    average = sparse.csr_array((1 / np.bincount(runs)[runs], (runs, units)))
    cells = average @ network.weights @ average.T
    return charts.weights(cells.toarray() if network.is_sparse else cells, network.units, block)


def draw_capacity(sources: Sequence[str]) -> Figure:
    tables = {
        "measured" if source == "-" else printable(source): read_capacity(source)
        for source in sources
    }
    varied = {
        setting
        for table in tables.values()
        for setting in ("load", "noise", "temperature")
        if np.ptp(table[setting])
    }
    if len(varied) > 1:
        raise RbmError(
            f"{' and '.join(sorted(varied))} vary in {', '.join(map(display_name, sources))}. "
            "One chart takes tables made with the same --vary."
        )
    return charts.capacity(tables, varied.pop() if varied else "load")

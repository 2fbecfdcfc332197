"""Figures of a Hopfield network, its recall and its capacity. This module needs matplotlib."""

import math
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np
from matplotlib.figure import Figure
from scipy import sparse

from rbmcli.core.arrays import Integers
from rbmcli.core.errors import RbmError
from rbmcli.core.text_safety import printable
from rbmcli.data.rows import Batch
from rbmcli.io.files import display_name
from rbmcli.io.readers.capacity import read_capacity
from rbmcli.io.writers.cells import picture_shape
from rbmcli.models.memory.memories import Memories
from rbmcli.models.memory.model import HopfieldModel
from rbmcli.models.memory.network import Dynamics, Network
from rbmcli.models.memory.recall import Recall
from rbmcli.models.pairwise.ising import Ising
from rbmcli.plots import hopfield as charts

MOST_CELLS_ACROSS = 400


def settle_first(
    model: HopfieldModel[Network],
    batches: Iterable[Batch],
    count: int,
    dynamics: Dynamics,
    seed: int | None,
    clamp: bool,
) -> tuple[Batch, Recall]:
    """The first probes, which end where `recall` would leave them with this seed."""
    rows = (
        (row, batch.names[number] if batch.names else "")
        for batch in batches
        for number, row in enumerate(batch.values)
    )
    values, names = zip(*islice(rows, count), strict=True)
    probes = Batch(0, np.array(values), names)
    (settled,) = model.recall([probes], dynamics, seed, clamp=clamp, trace=True)
    return settled


def recall(model: HopfieldModel[Network], probes: Batch, result: Recall) -> Figure:
    memory, shape = model.machine.memories, (-1, *picture_shape(model.coding))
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


def descent(probes: Batch, result: Recall) -> Figure:
    return charts.descent(list(result.trace), _names(probes))


def weights(network: Ising) -> Figure:
    """A large matrix is averaged in blocks, so that a sparse one is never made dense."""
    units = np.arange(network.units)
    block = math.ceil(network.units / MOST_CELLS_ACROSS)
    runs = units // block
    average = sparse.csr_array((1 / np.bincount(runs)[runs], (runs, units)))
    cells = average @ network.weights @ average.T
    return charts.weights(cells.toarray() if network.is_sparse else cells, network.units, block)


def capacity(sources: Sequence[str]) -> Figure:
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

"""Figures of an RBM, its samples and its chains. This module needs matplotlib."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from rbmcli.api.means import unit_names
from rbmcli.core.arrays import Array, Floats, Integers
from rbmcli.core.errors import RbmError
from rbmcli.core.seeds import generator
from rbmcli.core.text_safety import printable
from rbmcli.data.coding import Coding
from rbmcli.data.column_types import Categories, Numbers, Spins
from rbmcli.data.rows import Rows
from rbmcli.data.spelling import brightness
from rbmcli.io.files import display_name
from rbmcli.io.models import load_model
from rbmcli.io.reading import ReadOptions, Source, Typing, read_dataset
from rbmcli.io.writers.cells import picture_shape
from rbmcli.io.writers.traces import read_energies
from rbmcli.models.rbm.layered import LayeredModel
from rbmcli.plots import rbm as charts
from rbmcli.plots.samples import Side, side_by_side

MOST_ROWS = 5000
MOST_PAIRED_UNITS = 300
MOST_CHAINS = 8
_IMAGES = 14


def draw_filters(source: str, count: int) -> Figure:
    """The weights of the `count` hidden units that have the largest."""
    model = load_model(source, LayeredModel)
    machine = model.lowest
    coding, weights = model.coding, machine.weights.T
    chosen = np.argsort(-np.linalg.norm(weights, axis=1), kind="stable")[:count]
    numbers = [str(unit + 1) for unit in chosen]
    title = f"{len(chosen)} of {len(weights)} hidden units, strongest first"
    if shape := _image_shape(coding):
        pixels = weights[chosen, : len(coding.columns)]
        return charts.filter_images(pixels.reshape(-1, *shape), numbers, title)
    names = [printable(name) for name in unit_names(coding)[: machine.units]]
    return charts.filter_table(weights[chosen], numbers, names, title)


def draw_curve(source: str) -> Figure:
    model = load_model(source, LayeredModel)
    if "stages" in model.history:
        raise RbmError(
            f"{display_name(source)} is a deep belief network, which has no single learning curve. "
            "`rbm info --json` lists each stage's."
        )
    history = model.history
    if not (points := history.get("curve")):
        raise RbmError(
            f"{display_name(source)} has no learning curve. "
            "One is kept when `rbm train` has held-out rows, as with --valid."
        )
    columns = ([point[key] for point in points] for key in ("update", "log_likelihood", "stderr"))
    updates, means, errors = (np.array(column, float) for column in columns)
    return charts.curve(updates, means, errors, history.get("best_update"))


def draw_trace(source: str) -> Figure:
    sweeps, energy = read_energies(source)
    return charts.trace(sweeps, energy[:MOST_CHAINS], len(energy))


def draw_samples(data: Source, samples: Source, **reading: Any) -> Figure:
    """`reading` describes the data. Samples are read as this package prints."""
    known = read_dataset(data, ReadOptions(**reading), typing=Typing())
    coding = known.coding
    rows = known.rows, read_dataset(samples, coding=coding).rows
    real, made = (side.take(_some(len(side), MOST_ROWS)) for side in rows)
    directions, shares = _principal_components(real)
    paired = np.sort(_some(coding.units, MOST_PAIRED_UNITS))
    shape, count = _image_shape(coding), min(len(real), len(made), _IMAGES)

    def side(whole: Rows, some: Floats) -> Side:
        return Side(
            whole.mean(),
            _covariances(some[:, paired], _column_of_units(coding)[paired]),
            (some - real.mean(axis=0)) @ directions,
            brightness(some[:count], coding).reshape(-1, *shape) if shape else None,
        )

    is_signed = any(isinstance(block, Numbers | Spins) for block in coding.blocks)
    unit = "standardised" if is_signed else "share on"
    return side_by_side(side(rows[0], real), side(rows[1], made), shares, unit)


def _some(total: int, most: int) -> Integers:
    """In random order, since files are often sorted by class."""
    return generator(0, "plot").permutation(total)[:most]


def _covariances(values: Floats, columns: Integers) -> Floats:
    """Of each pair of units in different columns: within one, the means already fix them."""
    centred = values - values.mean(axis=0, dtype=np.float64)
    return np.asarray((centred.T @ centred / len(values))[columns[:, None] < columns])


def _principal_components(values: Floats) -> tuple[Floats, Floats]:
    """The two leading directions [unit, 2], and the share of the variance along each."""
    from scipy.sparse.linalg import svds  # slow to load, and only this chart needs it

    centred = values - values.mean(axis=0, dtype=np.float64)
    if not (total := np.square(centred).sum()):
        raise RbmError("All rows of the data are the same, so there is nothing to compare.")
    # The solver needs more rows and columns than components, and zeros change nothing.
    padded = np.pad(centred, ((0, 2), (0, 2)))
    start = generator(0, "components").normal(size=min(padded.shape))
    _, sizes, directions = svds(padded, k=2, v0=start)
    order = np.argsort(-sizes)
    return directions[order, :-2].T, sizes[order] ** 2 / total


def _column_of_units(coding: Coding) -> Array:
    widths = [block.width for block in coding.blocks for _ in range(block.count)]
    return np.repeat(np.arange(len(widths)), widths)


def _image_shape(coding: Coding) -> tuple[int, int] | None:
    shape = picture_shape(coding)
    is_table = coding.names and not coding.shape
    has_categories = any(isinstance(block, Categories) for block in coding.column_blocks)
    return None if shape[0] == 1 or is_table or has_categories else shape

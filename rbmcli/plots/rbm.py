"""Charts of an RBM and its chains."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from rbmcli.core.arrays import Array
from rbmcli.plots.canvas import BLUE, GREY, ORANGE, chart, whole_ticks
from rbmcli.plots.tiles import Mosaic, around_zero, heat_map, squarish

_WEIGHT = "weight (nats)"


def filter_images(weights: Array, numbers: Sequence[str], title: str) -> Figure:
    """`weights` is [hidden unit, y, x]. All share one scale, so that strengths compare."""
    scale, mosaic = around_zero(weights), Mosaic(weights, squarish(len(weights)), numbers)
    figure, axes = mosaic.figure(scale)
    axes.set_title(title)
    width, height = mosaic.inches
    length = max(min(height - 0.2, 3), 0.7) / height
    bar = axes.inset_axes((1 + 0.1 / width, 1 - length, 0.14 / width, length))
    figure.colorbar(scale, cax=bar, label=_WEIGHT)
    return figure


def filter_table(
    weights: Array, numbers: Sequence[str], units: Sequence[str], title: str
) -> Figure:
    """`weights` is [hidden unit, visible unit]."""
    figure = chart(8, min(2.5 + 0.12 * len(weights), 8))
    axes = figure.add_subplot(xlabel="visible unit", ylabel="hidden unit", title=title)
    image = heat_map(axes, weights, around_zero(weights), columns=units)
    marked = range(0, len(numbers), 1 + len(numbers) // 50)
    axes.set_yticks([row + 1 for row in marked], [numbers[row] for row in marked], size=7.5)
    figure.colorbar(image, label=_WEIGHT)
    return figure


def curve(updates: Array, means: Array, errors: Array, kept: int | None) -> Figure:
    figure = chart()
    axes = figure.add_subplot(title="Learning curve")
    axes.set(xlabel="updates", ylabel="held-out log-likelihood (nats a row)")
    axes.plot(updates, means, ".-", color=BLUE)
    if errors.any():
        band = means - 2 * errors, means + 2 * errors
        label = "±2 standard errors of log Z"
        axes.fill_between(updates, *band, color=BLUE, alpha=0.2, linewidth=0, label=label)
    if (is_kept := updates == kept).any():
        axes.plot(updates[is_kept], means[is_kept], "o", color=ORANGE, label="the model kept")
    if errors.any() or is_kept.any():
        axes.legend()
    axes.grid(color=GREY, alpha=0.2)
    whole_ticks(axes)
    return figure


def trace(sweeps: Array, energy: Array, chains: int) -> Figure:
    """`energy` is [chain, draw], for the first few of so many `chains`."""
    figure = chart(8)
    along, beside = figure.subplots(1, 2, sharey=True, width_ratios=(4, 1))
    edges = np.histogram_bin_edges(energy, min(30, max(energy.shape[1] // 5, 5)))
    marker = "." if len(sweeps) < 30 else ""
    for number, chain in enumerate(energy, 1):
        along.plot(sweeps, chain, marker=marker, linewidth=0.8, alpha=0.8, label=f"chain {number}")
        beside.stairs(np.histogram(chain, edges)[0], edges, orientation="horizontal")
    along.set(xlabel="sweeps", ylabel="energy (kT at temperature 1)")
    along.set_title(f"Energy along {len(energy)} of {chains} chains")
    beside.set(xlabel="draws")
    whole_ticks(along)
    whole_ticks(beside)
    figure.legend(loc="outside right upper")
    return figure

"""Samples beside data."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rbmcli.core.arrays import Array
from rbmcli.plots.canvas import BLUE, GREY, ORANGE, chart
from rbmcli.plots.tiles import Mosaic

_MOST_DOTS = 1000


class Side(NamedTuple):
    """What is drawn of the data, or of the samples."""

    means: Array
    correlations: Array
    components: Array  # [row, 2]: along the data's first two principal components
    images: Array | None  # [row, y, x], as many on both sides


def side_by_side(data: Side, samples: Side, shares: Array, unit: str) -> Figure:
    """`shares` of the data's variance lie along the two components."""
    if data.images is None or samples.images is None:
        figure = chart(9, 3.1)
        panels = figure.subplots(1, 3)
    else:
        figure = chart(9, 4.5)
        lines = figure.add_gridspec(2, 1, height_ratios=(1.35, 2.5))
        mosaic = Mosaic(np.concatenate([data.images, samples.images]), len(data.images))
        mosaic.draw(axes := figure.add_subplot(lines[0]))
        mosaic.name_lines(axes, ["data", "samples"])
        panels = lines[1].subgridspec(1, 3).subplots()
    _against(panels[0], data.means, samples.means, "Means", unit)
    _against(panels[1], data.correlations, samples.correlations, "Correlations", "covariance")
    _components(panels[2], data.components, samples.components, shares)
    return figure


def _against(axes: Axes, data: Array, samples: Array, title: str, unit: str) -> None:
    axes.set(title=title, xlabel=f"data ({unit})", ylabel=f"samples ({unit})")
    if len(data) == 0:
        axes.text(0.5, 0.5, "one column has no pairs", ha="center")
        return
    is_crowded = len(data) > _MOST_DOTS
    axes.plot(data, samples, ".", color=BLUE, markersize=2 if is_crowded else 5, rasterized=True)
    ends = min(data.min(), samples.min()), max(data.max(), samples.max())
    axes.plot(ends, ends, color=GREY, linewidth=0.8, zorder=1)
    error = np.sqrt(np.mean((data - samples) ** 2))
    axes.text(0.04, 0.97, f"rms error {error:.2g}", va="top", transform=axes.transAxes)
    axes.locator_params(nbins=5)


def _components(axes: Axes, data: Array, samples: Array, shares: Array) -> None:
    for points, colour, name in ((data, BLUE, "data"), (samples, ORANGE, "samples")):
        axes.plot(*points[:_MOST_DOTS].T, ".", color=colour, markersize=2.5, label=name)
    axes.set_title("Principal components")
    axes.set_xlabel(f"first ({shares[0]:.0%} of the variance)")
    axes.set_ylabel(f"second ({shares[1]:.0%})")
    low, high = axes.get_ylim()
    axes.set_ylim(low, high + 0.12 * (high - low))
    axes.legend(loc="upper center", ncols=2, markerscale=3, borderaxespad=0, handletextpad=0)

"""Charts of a Hopfield network."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rbmcli.core.arrays import Array
from rbmcli.plots.canvas import GREY, chart, shortened, whole_ticks
from rbmcli.plots.tiles import Mosaic, around_zero

Table = Mapping[str, Array]

_SETTINGS = {
    "load": "load (patterns a unit)",
    "noise": "noise (share of bits flipped)",
    "temperature": "temperature (units of the energy)",
}
_COLOURS = 10


def recall(lines: Mapping[str, tuple[Array, Sequence[str]]]) -> Figure:
    """Each named line has its images [probe, y, x] and their captions."""
    images = np.concatenate([images for images, _ in lines.values()])
    captions = [caption for _, captions in lines.values() for caption in captions]
    mosaic = Mosaic(images, len(images) // len(lines), captions)
    figure, axes = mosaic.figure()
    mosaic.name_lines(axes, list(lines))
    return figure


def descent(traces: Sequence[Sequence[float]], names: Sequence[str]) -> Figure:
    figure = chart()
    axes = figure.add_subplot(title="Energy during recall")
    axes.set(xlabel="sweeps", ylabel="energy (units of the weights)")
    lines = [axes.plot(trace, ".-", linewidth=1)[0] for trace in traces]
    whole_ticks(axes)
    if len(lines) <= _COLOURS:
        # Given apart from the lines, since a line's own label is dropped if it starts with _.
        labels = [shortened(name, 24) for name in names]
        figure.legend(lines, labels, title="probe", loc="outside right upper")
    return figure


def weights(cells: Array, units: int, block: int) -> Figure:
    """Each cell is the mean weight between two runs of `block` units."""
    figure, scale, edge = chart(5.6, 4.6), around_zero(cells), len(cells) * block + 0.5
    axes = figure.add_subplot(title="Weights", xlabel="unit j", ylabel="unit i")
    image = axes.imshow(cells, scale.cmap, clim=scale.get_clim(), extent=(0.5, edge, edge, 0.5))
    axes.set(xlim=(0.5, units + 0.5), ylim=(units + 0.5, 0.5))
    axes.spines[:].set_visible(True)
    whole_ticks(axes, "xy")
    what = "weight" if block == 1 else f"mean weight of {block} × {block} pairs"
    figure.colorbar(image, label=f"{what} (units of the energy)")
    return figure


def capacity(tables: Mapping[str, Table], setting: str) -> Figure:
    """A curve for each named table, against the column `setting`."""
    figure = chart(8.5, 3.6)
    left, right = figure.subplots(1, 2, sharex=True)
    left.set(title="Overlap with the pattern", ylabel="mean overlap (1 is exact)")
    right.set(title="Patterns recalled", ylabel="share of probes", ylim=(-0.03, 1.03))
    handles, labels = [], []
    for number, (name, table) in enumerate(tables.items()):
        order = np.argsort(table[setting])
        table, colour = {key: column[order] for key, column in table.items()}, f"C{number}"
        for axes, key in ((left, "overlap"), (right, "recalled")):
            _with_interval(axes, table, setting, key, colour)
        handles.append(left.lines[-1])
        labels.append(shortened(name, 30))
        if not np.isnan(table["theory"]).all():
            handles += left.plot(table[setting], table["theory"], "x--", color=colour, lw=0.8)
            labels.append("theory" if len(tables) == 1 else f"{labels[-1]}: theory")
    title = "Bands are 95% intervals"
    figure.legend(handles, labels, title=title, loc="outside lower center", ncols=4)
    return figure


def _with_interval(axes: Axes, table: Table, setting: str, key: str, colour: str) -> None:
    band = table[f"{key}_low"], table[f"{key}_high"]
    axes.fill_between(table[setting], *band, color=colour, alpha=0.2, linewidth=0)
    axes.plot(table[setting], table[key], "o-", color=colour, markersize=4)
    axes.set_xlabel(_SETTINGS[setting])
    axes.locator_params(axis="x", nbins=6)
    axes.grid(True, color=GREY, alpha=0.2)

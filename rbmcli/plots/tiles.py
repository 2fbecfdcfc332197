"""Rows as small images side by side, or as the lines of one heat map."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle

from rbmcli.core.arrays import Array
from rbmcli.plots.canvas import DIVERGING, ORANGE, shortened, whole_ticks

# On is light, as in image files.
PIXELS = LinearSegmentedColormap.from_list("pixels", ["#111111", "#eeeeee"]).with_extremes(
    bad=ORANGE
)
BRIGHTNESS = ScalarMappable(Normalize(0, 1), PIXELS)
_TILE_INCHES = 0.7
_LETTERS_AN_INCH = 15
_MOST_NAMED = 40


def around_zero(values: Array) -> ScalarMappable:
    reach = float(np.abs(values).max()) or 1.0
    return ScalarMappable(Normalize(-reach, reach), DIVERGING)


class Mosaic:
    """Images [tile, y, x] in lines of `across`, with room for a caption under each."""

    def __init__(self, images: Array, across: int, captions: Sequence[str] = ()) -> None:
        is_strip = images.shape[1] == 1
        self.images = np.repeat(images, 8, axis=1) if is_strip else images
        self.across, self.down = across, math.ceil(len(images) / across)
        self.captions = captions if any(captions) else ()
        height, width = self.images.shape[1:]
        side = _TILE_INCHES / math.sqrt(height * width)
        self.pixel = (0.4 / height, 1.0 / width) if is_strip else (side, side)  # inches
        gaps = 0.22 if self.captions else 0.06, 0.06
        self.step_y = height + math.ceil(gaps[0] / self.pixel[0])
        self.step_x = width + math.ceil(gaps[1] / self.pixel[1])

    @property
    def inches(self) -> tuple[float, float]:
        return self.across * self.step_x * self.pixel[1], self.down * self.step_y * self.pixel[0]

    def figure(self, scale: ScalarMappable = BRIGHTNESS) -> tuple[Figure, Axes]:
        """The tiles fill the figure, and what is put around them widens the saved picture."""
        figure = Figure(figsize=self.inches)
        axes = figure.add_axes((0, 0, 1, 1))
        self.draw(axes, scale)
        return figure, axes

    def draw(self, axes: Axes, scale: ScalarMappable = BRIGHTNESS) -> None:
        height, width = self.images.shape[1:]
        sheet = np.full((self.down * self.step_y, self.across * self.step_x, 4), 255, np.uint8)
        letters = max(int(self.step_x * self.pixel[1] * _LETTERS_AN_INCH), 2)
        for number, image in enumerate(self.images):
            y, x = number // self.across * self.step_y, number % self.across * self.step_x
            sheet[y : y + height, x : x + width] = scale.cmap(scale.norm(image), bytes=True)
            frame = Rectangle((x - 0.5, y - 0.5), width, height, fill=False, linewidth=0.8)
            axes.add_artist(frame).set_clip_on(False)
            if self.captions:
                place = x + (width - 1) / 2, y + height - 0.5 + 0.03 / self.pixel[0]
                caption = shortened(self.captions[number], letters)
                axes.text(*place, caption, ha="center", va="top", size=7.5)
        axes.imshow(sheet, aspect=self.pixel[0] / self.pixel[1])
        axes.set(xticks=[], yticks=[], frame_on=False)

    def name_lines(self, axes: Axes, names: Sequence[str]) -> None:
        middle = (self.images.shape[1] - 1) / 2
        axes.set_yticks(middle + self.step_y * np.arange(len(names)), names)
        axes.tick_params(length=0)


def squarish(count: int) -> int:
    """Tiles across: one line of a few, or else a little wider than tall."""
    across = count if count <= 10 else max(10, math.ceil(math.sqrt(count)))
    return next((wider for wider in range(across, across + 4) if count % wider == 0), across)


def heat_map(
    axes: Axes,
    values: Array,
    scale: ScalarMappable,
    rows: Sequence[str] = (),
    columns: Sequence[str] = (),
) -> AxesImage:
    """Rows and columns are named if they are few, and else numbered from 1."""
    height, width = values.shape
    image = axes.imshow(
        np.repeat(values, max(400 // height, 1), axis=0),  # or smoothing would blend a few rows
        cmap=scale.cmap,
        clim=scale.get_clim(),
        aspect="auto",
        extent=(0.5, width + 0.5, height + 0.5, 0.5),
        # Where cells outnumber dots, picking the nearest would hide some altogether.
        interpolation="antialiased" if max(height, width) > 400 else "none",
    )
    whole_ticks(axes, "xy")
    if any(rows) and height <= _MOST_NAMED:
        axes.set_yticks(range(1, height + 1), [shortened(name, 24) for name in rows], size=7.5)
    if any(columns) and width <= _MOST_NAMED:
        names = [shortened(name, 24) for name in columns]
        axes.set_xticks(range(1, width + 1), names, rotation=90, size=7.5)
    return image


def grid(
    pixels: Array, shape: tuple[int, int], captions: Sequence[str], columns: Sequence[str]
) -> Figure:
    if shape[0] > 1:
        return Mosaic(pixels.reshape(-1, *shape), squarish(len(pixels)), captions).figure()[0]
    figure = Figure(figsize=(7, min(1 + 0.15 * len(pixels), 7)))
    axes = figure.add_subplot(xlabel="column", ylabel="row")
    heat_map(axes, pixels, BRIGHTNESS, captions, columns)
    return figure

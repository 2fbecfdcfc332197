"""The `show` command."""

from typing import TYPE_CHECKING

import click

from rbmcli.cli import options

if TYPE_CHECKING:
    from rbmcli.io.data import ReadOptions


@click.command()
@options.data_argument()
@click.option(
    "-n",
    "--samples",
    "limit",
    type=options.COUNT,
    help="Draw only the first so many.  [default: all]",
)
@options.reading()
@options.quiet
def show(data: str, limit: int | None, reading: "ReadOptions") -> None:
    """Draw rows as pictures in the terminal.

    The shape is the data's own, or --shape, or a square if the width allows. Other rows are drawn
    as strips.

    Example: rbm show data/digits.h5 -n 16

    Example: hopfield show data/letters.txt
    """
    import shutil
    from dataclasses import replace

    from rbmcli.io.data import Typing, stream_rows
    from rbmcli.io.files import writing
    from rbmcli.io.pictures import bands
    from rbmcli.io.spelling import brightness
    from rbmcli.io.writers import picture_shape

    columns = shutil.get_terminal_size().columns
    with (
        stream_rows(data, reading, typing=Typing(), allow_missing=True) as rows,
        writing("-") as out,
    ):
        pixels = (replace(b, values=brightness(b.values, rows.coding).round()) for b in rows)
        for number, band in enumerate(bands(pixels, picture_shape(rows.coding), columns, limit)):
            out.write((f"\n{band}" if number else band).encode())
            out.flush()

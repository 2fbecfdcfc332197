"""The `show` command."""

from typing import TYPE_CHECKING

import click

from rbmcli.cli import options

if TYPE_CHECKING:
    from rbmcli.io.reading import ReadOptions


@click.command()
@options.data_argument()
@click.option(
    "-n",
    "--samples",
    "limit",
    type=options.COUNT,
    help="Draw only the first so many.  [default: all]",
)
@click.option(
    "-o", "--output", metavar="FILE", help="A PNG, SVG or PDF file.  [default: the terminal]"
)
@options.force
@options.reading()
@options.quiet
def show(
    data: str, limit: int | None, output: str | None, force: bool, reading: "ReadOptions"
) -> None:
    """Draw rows as pictures in the terminal.

    The shape is the data's own, or --shape, or a square if the width allows. Other rows are drawn
    as strips.

    Example: rbm show data/digits.h5 -n 16

    Example: hopfield show data/letters.txt
    """
    import shutil
    from dataclasses import replace

    from rbmcli.data.spelling import brightness
    from rbmcli.io.files import writing
    from rbmcli.io.reading import Typing, stream_rows
    from rbmcli.io.writers import picture_shape
    from rbmcli.io.writers.terminal import bands

    if output not in (None, "-"):
        _draw_grid(data, limit, str(output), force, reading)
        return
    columns = shutil.get_terminal_size().columns
    with (
        stream_rows(data, reading, typing=Typing(), allow_missing=True) as rows,
        writing("-") as out,
    ):
        pixels = (replace(b, values=brightness(b.values, rows.coding).round()) for b in rows)
        for number, band in enumerate(bands(pixels, picture_shape(rows.coding), columns, limit)):
            out.write((f"\n{band}" if number else band).encode())
            out.flush()


def _draw_grid(
    data: str, limit: int | None, output: str, force: bool, reading: "ReadOptions"
) -> None:
    from rbmcli.io.files import check_output
    from rbmcli.io.reading import Typing, stream_rows
    from rbmcli.io.writers import row_writer
    from rbmcli.plots.output import picture_format, require_matplotlib

    format = picture_format(output)
    require_matplotlib()
    check_output(output, inputs=[data], force=force)
    with (
        stream_rows(data, reading, typing=Typing(), allow_missing=True) as rows,
        row_writer(output, rows.coding, format) as writer,
    ):
        for batch in rows:
            room = limit and limit - batch.start
            writer.write(batch.values[:room], batch.names)
            if room and room <= len(batch.values):
                break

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
    from rbmcli.api.destination import Destination
    from rbmcli.io.reading import Typing, stream_rows

    destination = Destination() if output is None or output == "-" else Destination.picture(output)
    destination.check([data], force)
    with stream_rows(data, reading, typing=Typing(), allow_missing=True) as rows:
        destination.show_rows(rows, rows.coding, limit)

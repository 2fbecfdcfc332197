"""`rbm convert`."""

from typing import TYPE_CHECKING

import click

from rbmcli.cli import options

if TYPE_CHECKING:
    from rbmcli.data.table import ReadOptions


@click.command()
@options.data_argument()
@click.option("-o", "--output", default="-", metavar="FILE", help="The file to write.")
@click.option(
    "--to",
    type=click.Choice(["csv", "h5", "npy", "npz"]),
    help="Output format.  [default: by suffix]",
)
@options.force
@options.reading(keep=True)
@options.quiet
def convert(*, data: str, output: str, to: str | None, force: bool, reading: "ReadOptions") -> None:
    """Write DATA as HDF5, npy, npz or CSV, with its values unchanged.

    Example: rbm convert data/digits.h5 -o digits.csv
    """
    from rbmcli.api.convert import convert as convert_data

    convert_data(data, reading, output, to, force=force)

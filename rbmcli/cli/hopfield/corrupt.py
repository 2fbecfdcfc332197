"""`hopfield corrupt`."""

from typing import TYPE_CHECKING

import click

from rbmcli.cli import options

if TYPE_CHECKING:
    from rbmcli.api.destination import Destination
    from rbmcli.io.reading import ReadOptions


@click.command()
@options.data_argument("PATTERNS")
@click.option(
    "--flip",
    metavar="FRACTION",
    type=options.FRACTION,
    help="Flip this share of each row.  [default: 0]",
)
@click.option(
    "--mask",
    metavar="FRACTION",
    type=options.FRACTION,
    help="Make this share unknown (?).  [default: 0]",
)
@click.option("--repeat", type=options.COUNT, default=1, help="Probes to make from each pattern.")
@options.seed
@options.destination
@options.reading(keep=True)
@options.quiet
def corrupt(
    *,
    data: str,
    flip: float | None,
    mask: float | None,
    repeat: int,
    seed: int | None,
    destination: "Destination",
    reading: "ReadOptions",
) -> None:
    """Make probes for recall, by damaging each row of PATTERNS.

    Example: hopfield corrupt data/letters.txt --flip 0.15 | hopfield recall
    """
    from rbmcli.io.reading import stream_rows
    from rbmcli.models.memory.corruption import Damage, corrupt_rows

    if flip is None and mask is None:
        raise click.UsageError("Say how much to damage with --flip or --mask, as in --flip 0.1.")
    flip, mask = flip or 0.0, mask or 0.0
    if flip + mask > 1:
        raise click.UsageError("--flip and --mask add up to more than 1. No cell gets both.")
    with stream_rows(data, reading, allow_missing=True) as patterns:
        probes = corrupt_rows(patterns, Damage(flip, mask), repeat, seed)
        destination.send_rows(probes, patterns.coding, patterns.kept_names)

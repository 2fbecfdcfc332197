"""`rbm mutate` and `rbm couplings`."""

from pathlib import Path
from typing import Any

import click

from rbmcli.cli import options

_destination = options.combined(
    click.option("-o", "--output", default="-", metavar="FILE", help="The CSV file to write."),
    options.force,
    options.as_json,
)


@click.command()
@options.data_argument()
@options.model_input("rbm.h5")
@options.reading(keep=True)
@_destination
@options.threads
@options.quiet
def mutate(data: str, model: str, reading: Any, output: str, force: bool, as_json: bool) -> None:
    """Score every single-site change to each row. Positive is likelier.

    Example: head -n 2 data/family.fasta | rbm mutate
    """
    destination = _checked(output, [data, model], force, as_json)
    from rbmcli.api import sequences
    from rbmcli.io.models import load_model
    from rbmcli.io.reading import stream_rows
    from rbmcli.models.rbm.model import RbmModel

    loaded = load_model(model, RbmModel)
    with stream_rows(data, reading, coding=loaded.coding) as rows:
        records = sequences.mutations(loaded, rows)
        destination.send_records(records, sequences.MUTATION_KEYS, rows.kept_names)


@click.command()
@options.model_input("rbm.h5", as_argument=True)
@click.option(
    "--min-separation", type=options.COUNT, default=1, help="Only columns this far apart or more."
)
@_destination
@options.seed
@options.threads
@options.quiet
def couplings(
    model: str, min_separation: int, output: str, force: bool, as_json: bool, seed: int | None
) -> None:
    """List the effective couplings between pairs of columns, strongest first.

    Example: rbm couplings --min-separation 5
    """
    destination = _checked(output, [model], force, as_json)
    from rbmcli.api import sequences
    from rbmcli.core.seeds import resolve_seed
    from rbmcli.io.models import load_model
    from rbmcli.models.rbm.model import RbmModel

    records = sequences.couplings(load_model(model, RbmModel), min_separation, resolve_seed(seed))
    destination.send_records(records, sequences.COUPLING_KEYS)


def _checked(output: str, inputs: list[str], force: bool, as_json: bool) -> Any:
    from rbmcli.api.destination import Destination

    if as_json and output != "-":
        raise click.UsageError("--json prints to standard output. Drop -o.")
    destination = Destination(output, "csv", as_json)
    destination.check(inputs, force)
    if Path(output).suffix.lower() not in ("", ".csv", ".txt"):
        raise click.UsageError("These results are written as CSV. Give -o a name ending in .csv.")
    return destination

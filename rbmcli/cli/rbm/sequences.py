"""`rbm mutate` and `rbm couplings`."""

from collections.abc import Iterable, Sequence
from typing import Any

import click

from rbmcli.cli import options
from rbmcli.cli.reports import print_json_lines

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
    _check_output(output, [data, model], force, as_json)
    from rbmcli.api import sequences
    from rbmcli.io.models import load_model
    from rbmcli.io.reading import stream_rows
    from rbmcli.models.rbm.model import RbmModel

    loaded = load_model(model, RbmModel)
    with stream_rows(data, reading, coding=loaded.coding) as rows:
        records = sequences.mutations(loaded, rows)
        _send(records, sequences.MUTATION_KEYS, rows.kept_names, output, as_json)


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
    _check_output(output, [model], force, as_json)
    from rbmcli.api import sequences
    from rbmcli.core.seeds import resolve_seed
    from rbmcli.io.models import load_model
    from rbmcli.models.rbm.model import RbmModel

    records = sequences.couplings(load_model(model, RbmModel), min_separation, resolve_seed(seed))
    _send(records, sequences.COUPLING_KEYS, (), output, as_json)


def _check_output(output: str, inputs: list[str], force: bool, as_json: bool) -> None:
    from pathlib import Path

    from rbmcli.io.files import check_output

    if as_json and output != "-":
        raise click.UsageError("--json prints to standard output. Drop -o.")
    check_output(output, inputs=inputs, force=force)
    if Path(output).suffix.lower() not in ("", ".csv", ".txt"):
        raise click.UsageError("These results are written as CSV. Give -o a name ending in .csv.")


def _send(
    parts: Iterable[Any], keys: Sequence[str], kept_names: Sequence[str], output: str, as_json: bool
) -> None:
    from rbmcli.io.writers.records import write_records

    if as_json:
        for part in parts:
            print_json_lines(part.objects(keys, kept_names))
    else:
        write_records(output, [*keys, *kept_names], parts)

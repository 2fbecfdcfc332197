"""`rbm transform`, `rbm impute` and `rbm classify`."""

import functools
from typing import Any

import click

from rbmcli.cli import options
from rbmcli.cli.options import COUNT, Command


def _averaging(command: Command) -> Command:
    """How missing cells are averaged over, gathered into `averaging`, an Averaging."""

    @click.option("--chains", type=COUNT, default=4, help="Chains for a row with missing cells.")
    @click.option("--steps", type=COUNT, default=100, help="Sweeps of each of those chains.")
    @click.option("--seed", type=click.IntRange(min=0), default=0, help="Their seed.")
    @functools.wraps(command)
    def run(*, seed: int, chains: int, steps: int, **rest: Any) -> Any:
        from rbmcli.models.rbm.inference.gaps import Averaging

        return command(averaging=Averaging(seed, chains, steps), **rest)

    return run


def _row_options(*, labels: bool = False) -> options.Decorator:
    return options.combined(
        options.data_argument(),
        options.model_input("rbm.h5"),
        _averaging,
        options.reading(keep=True, labels=labels),
        options.destination,
        options.threads,
        options.quiet,
    )


@click.command()
@click.option("--reconstruct", is_flag=True, help="Print the rows that those features give back.")
@click.option("--probabilities", is_flag=True, help="With --reconstruct, print probabilities.")
@_row_options()
def transform(
    data: str,
    model: str,
    reconstruct: bool,
    probabilities: bool,
    averaging: Any,
    reading: Any,
    destination: Any,
) -> None:
    """Print each row's features: the probability that each hidden unit is on.

    Example: rbm transform data/digits.h5 -o features.npy
    """
    from rbmcli.api import inference
    from rbmcli.io.reading import stream_rows

    loaded = inference.load(model)
    machine, coding = loaded.inference(averaging), loaded.coding
    with stream_rows(data, reading, coding=coding, allow_missing=True) as rows:
        question = machine.reconstruction if reconstruct else machine.features
        means = inference.answers(question, rows)
        if not reconstruct:
            destination.send_vectors(means, "hidden", None, rows.kept_names)
        elif probabilities:
            destination.send_probabilities(means, coding, rows.kept_names)
        else:
            destination.send_rows(inference.likeliest(means, coding), coding, rows.kept_names)


@click.command()
@click.option("--probabilities", is_flag=True, help="Print each value's probability instead.")
@_row_options(labels=True)
def impute(
    data: str, model: str, probabilities: bool, averaging: Any, reading: Any, destination: Any
) -> None:
    """Fill missing cells with their most probable values, or for numbers with their means.

    Example: rbm impute data/plants.csv -o filled.csv
    """
    from rbmcli.api import inference
    from rbmcli.io.writers.filling import open_incomplete

    loaded = inference.load_single(model)
    machine, coding = loaded.inference(averaging), loaded.coding
    with open_incomplete(data, reading, coding) as table:
        means = inference.answers(machine.completion, table)
        if probabilities:
            destination.send_probabilities(means, coding, table.kept_names)
        else:
            destination.send_filled(inference.likeliest(means, coding), table)


@click.command()
@click.option("--probabilities", is_flag=True, help="Print every class's probability instead.")
@_row_options()
def classify(
    data: str, model: str, probabilities: bool, averaging: Any, reading: Any, destination: Any
) -> None:
    """Print each row's most probable label. The model must have been trained with --labels.

    Example: rbm classify data/plants.csv --probabilities
    """
    from rbmcli.api import inference
    from rbmcli.io.reading import stream_rows

    loaded = inference.load(model, labelled=True)
    machine, label = loaded.inference(averaging), loaded.coding.label
    assert label
    with stream_rows(data, reading, coding=loaded.coding, allow_missing=True) as rows:
        posteriors = inference.answers(machine.label_probabilities, rows)
        destination.send_labels(posteriors, label.categories, rows.kept_names, probabilities)

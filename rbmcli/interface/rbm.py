"""The public functions for restricted Boltzmann machines and stacks of them."""

import time
from collections.abc import Sequence
from dataclasses import fields
from typing import Literal, Unpack

import numpy as np

from rbmcli.api import inference
from rbmcli.api.training import training
from rbmcli.api.training_data import read_training_data
from rbmcli.cli.rbm.train import refuse_clashes
from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.log_z import Effort
from rbmcli.interface import values
from rbmcli.interface.calls import like_command
from rbmcli.interface.model import Model, layered
from rbmcli.interface.values import Data, Reading, optional_source, read_options, source, stacked
from rbmcli.io.reading import Typing, stream_rows
from rbmcli.io.writers.filling import open_incomplete
from rbmcli.models.rbm.inference.gaps import Averaging
from rbmcli.training.settings import Settings


@like_command("rbm")
def train(
    data: Data,
    *,
    hidden: int | Sequence[int] | None = None,
    method: Literal["cd", "pcd", "pt", "ptt", "exact"] | None = None,
    epochs: int | None = None,
    updates: int | None = None,
    time_limit: float | None = None,
    labels: Data | None = None,
    valid: Data | None = None,
    valid_labels: Data | None = None,
    valid_share: float | None = None,
    weights: Data | None = None,
    identity: float | None = None,
    units: str | None = None,
    binarize: float | None = None,
    gibbs_steps: int | None = None,
    batch_size: int | None = None,
    chains: int | None = None,
    optimizer: Literal["sgd", "adam"] | None = None,
    learning_rate: float | None = None,
    momentum: float | None = None,
    decay: Literal["quadratic", "linear", "cosine", "constant"] | None = None,
    l1: float | None = None,
    l2: float | None = None,
    sparsity: float | None = None,
    sparsity_cost: float | None = None,
    label_weight: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Model:
    """Fit an RBM to rows, as `rbm train` does. What is None is settled from the data.

    Several sizes as `hidden` make a deep belief network.
    `labels` is an array with a class for each row, a column's name, or a file.
    """
    given, started = dict(locals()), time.monotonic()
    refuse_clashes(resume=False, force=False, **given)
    rows = read_training_data(
        source(data),
        read_options(reading, labels),
        optional_source(valid, "valid"),
        optional_source(weights, "weights"),
        Typing(units, binarize),
        optional_source(valid_labels, "valid_labels"),
        identity,
    )
    given["hidden"] = np.ravel(hidden or []).tolist() or None
    names = [*(field.name for field in fields(Settings)), "epochs"]
    chosen = {name: given[name] for name in names if given.get(name) is not None}
    model = training(rows, chosen).finish(started=started)
    return Model(model)


@like_command("rbm")
def score(
    model: Model,
    data: Data,
    *,
    labels: Data | None = None,
    free_energy: bool = False,
    method: Literal["auto", "exact", "ais"] = "auto",
    precision: float = 0.05,
    max_steps: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Floats:
    """Each row's log-probability in nats, or its free energy, as `rbm score` gives.

    For a deep belief network, an estimate of a lower bound on the log-probability.
    """
    loaded, effort = layered(model), Effort(method, precision, max_steps, seed)
    with stream_rows(source(data), read_options(reading, labels), coding=loaded.coding) as rows:
        _, results = loaded.score(rows, effort, free_energy=free_energy)
        return np.concatenate([numbers for _, numbers in results])


@like_command("rbm")
def transform(
    model: Model,
    data: Data,
    *,
    reconstruct: bool = False,
    chains: int = 4,
    steps: int = 100,
    seed: int = 0,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Array:
    """Each row's hidden probabilities, or the row that they give back, as in `rbm transform`."""
    loaded, options = layered(model), read_options(reading)
    machine, coding = loaded.inference(Averaging(seed, chains, steps)), loaded.coding
    with stream_rows(source(data), options, coding=coding, allow_missing=True) as rows:
        if not reconstruct:
            return stacked(inference.answers(machine.features, rows))
        means = inference.answers(machine.reconstruction, rows)
        return values.spelt_rows(inference.likeliest(means, coding), coding)


@like_command("rbm")
def impute(
    model: Model,
    data: Data,
    *,
    labels: Data | None = None,
    probabilities: bool = False,
    chains: int = 4,
    steps: int = 100,
    seed: int = 0,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Array:
    """A copy of the rows with their missing cells filled, as `rbm impute` gives.

    With `probabilities`, each value's probability instead: a column for each visible unit.
    """
    loaded = layered(model)
    machine, coding = loaded.inference(Averaging(seed, chains, steps)), loaded.coding
    with open_incomplete(source(data), read_options(reading, labels), coding) as table:
        means = inference.answers(machine.completion, table)
        if probabilities:
            return stacked(inference.probabilities(means, coding))
        filled = [table.array(batch) for batch in inference.likeliest(means, coding)]
    return values.with_numbers(np.concatenate(filled))


@like_command("rbm")
def classify(
    model: Model,
    data: Data,
    *,
    probabilities: bool = False,
    chains: int = 4,
    steps: int = 100,
    seed: int = 0,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Array:
    """Each row's likeliest label, or the probability of each of `model.classes`."""
    if (classes := model.classes) is None:
        raise RbmError("The model has no labels. Train one with labels.")
    loaded, options = layered(model), read_options(reading)
    machine = loaded.inference(Averaging(seed, chains, steps))
    with stream_rows(source(data), options, coding=loaded.coding, allow_missing=True) as rows:
        posteriors = stacked(inference.answers(machine.label_probabilities, rows))
    return posteriors if probabilities else classes[posteriors.argmax(axis=1)]

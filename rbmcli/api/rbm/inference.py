"""What a model says of each row: its probability, features, missing cells and label."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from rbmcli.api.destination import Destination
from rbmcli.api.means import likeliest
from rbmcli.api.models import ModelSource, open_model
from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.log_z import Effort
from rbmcli.data.rows import Batch, counted
from rbmcli.io.files import display_name
from rbmcli.io.reading import ReadOptions, Source, stream_rows
from rbmcli.io.writers.cells import Cells
from rbmcli.io.writers.filling import open_incomplete
from rbmcli.models.rbm.inference.gaps import Averaging
from rbmcli.models.rbm.layered import LayeredModel
from rbmcli.models.rbm.model import RbmModel
from rbmcli.options import gather


def score(
    model: ModelSource, data: Source, destination: Destination, free_energy: bool, **values: Any
) -> None:
    destination.check(data, model)
    loaded = open_model(model, LayeredModel)
    with stream_rows(data, gather(ReadOptions, values), coding=loaded.coding) as rows:
        key, results = loaded.score(rows, gather(Effort, values), free_energy=free_energy)
        destination.send_scores(results, key, rows.kept_names)


def transform(
    model: ModelSource, data: Source, destination: Destination, reconstruct: bool, **values: Any
) -> None:
    destination.check(data, model)
    loaded = open_model(model, LayeredModel)
    machine, coding = loaded.inference(gather(Averaging, values)), loaded.coding
    with stream_rows(data, gather(ReadOptions, values), coding=coding, allow_missing=True) as rows:
        means = _answers(machine.reconstruction if reconstruct else machine.features, rows)
        if not reconstruct:
            destination.send_values(means, "hidden", Cells(None, rows.kept_names), rows.kept_names)
        elif values.get("probabilities"):
            destination.send_probabilities(means, coding, rows.kept_names)
        else:
            destination.send_rows(likeliest(means, coding), coding, rows.kept_names)


def impute(
    model: ModelSource, data: Source, destination: Destination, probabilities: bool, **values: Any
) -> None:
    destination.check(data, model)
    # The file of a stack is refused by its name. A stack in hand refuses for itself.
    loaded = open_model(model, RbmModel if isinstance(model, str) else LayeredModel)
    machine, coding = loaded.inference(gather(Averaging, values)), loaded.coding
    with open_incomplete(data, gather(ReadOptions, values), coding) as table:
        means = _answers(machine.completion, table)
        if probabilities:
            destination.send_probabilities(means, coding, table.kept_names)
        else:
            destination.send_filled(likeliest(means, coding), table)


def classify(
    model: ModelSource, data: Source, destination: Destination, probabilities: bool, **values: Any
) -> None:
    destination.check(data, model)
    loaded = open_model(model, LayeredModel)
    if not (label := loaded.coding.label):
        if isinstance(model, str):
            raise RbmError(f"{display_name(model)} has no labels. Train a model with --labels.")
        raise RbmError("The model has no labels. Train one with labels.")
    machine, coding = loaded.inference(gather(Averaging, values)), loaded.coding
    with stream_rows(data, gather(ReadOptions, values), coding=coding, allow_missing=True) as rows:
        posteriors = _answers(machine.label_probabilities, rows)
        destination.send_labels(posteriors, label.categories, rows.kept_names, probabilities)


def _answers(question: Callable[[Batch], Floats], batches: Iterable[Batch]) -> Iterator[Batch]:
    """Each batch, with the answers of an `Inference` method as its values."""
    for batch in counted(batches, "inferring"):
        yield replace(batch, values=question(batch))

"""Storing patterns in a network, and finding its low states."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from rbmcli.api.destination import Destination
from rbmcli.api.models import AnyModel, ModelSource, open_model, write_model
from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.data.rows import Batch
from rbmcli.data.table import Table
from rbmcli.io.files import display_name
from rbmcli.io.reading import ReadOptions, Source, read_dataset, read_numbers, stream_rows
from rbmcli.models.memory import storing
from rbmcli.models.memory.model import HopfieldModel
from rbmcli.models.memory.network import Dynamics
from rbmcli.models.pairwise.annealing import Search
from rbmcli.models.pairwise.model import PairwiseModel
from rbmcli.options import UsageError, gather
from rbmcli.options.memory import RULE_PARAMETERS


def store(data: str, append: bool, output: str, force: bool, command: str, **values: Any) -> None:
    thresholds = values["thresholds"]
    if data == thresholds == "-":
        raise UsageError("The patterns and the thresholds cannot both be standard input.")
    if append and output == "-":
        raise UsageError("--append needs a model file as -o, to read and then replace.")
    inputs = [data, thresholds] if isinstance(thresholds, str) else [data]
    # The old model is read under the lock: two runs would each drop the other's patterns.
    old = output if append else None
    write_model(lambda: memorise(data, old, **values), inputs, output, force or append, command)


def memorise(
    data: Source, old: str | None, rule: str | None, thresholds: Any, **values: Any
) -> AnyModel:
    """A memory of the rows, and of those in the model file `old`."""
    memory = None
    if old:
        memory = open_model(old, HopfieldModel)
        memory.require_memories(display_name(old))
    new = read_dataset(data, gather(ReadOptions, values), coding=memory.coding if memory else None)
    if isinstance(thresholds, str | Table):
        thresholds = _read_thresholds(thresholds, new.coding.units)
    parameters = {option.keyword: values[option.keyword] for option in RULE_PARAMETERS}
    return storing.store(new.rows, new.names, new.coding, memory, rule, thresholds, **parameters)


def _read_thresholds(source: str | Table, units: int) -> Floats:
    numbers = read_numbers(source)
    if numbers.size != units:
        name = source.name if isinstance(source, Table) else display_name(source)
        raise RbmError(
            f"{name} holds {numbers.size} thresholds, but the patterns have "
            f"{units} units. Give one for each unit."
        )
    return numbers.ravel()


def recall(
    model: ModelSource,
    data: Source,
    destination: Destination,
    seed: int | None,
    clamp: bool,
    trace: Callable[[int, Floats], None] | None = None,
    **values: Any,
) -> None:
    """`trace` is shown each probe's number and energies, unless they go in the JSON."""
    destination.check(data, model)
    memory, dynamics = open_model(model, HopfieldModel), gather(Dynamics, values)

    def settled() -> Iterator[Batch]:
        for batch, end in results:
            if trace:
                for number, energies in enumerate(end.trace, batch.start + 1):
                    trace(number, energies)
            yield replace(batch, values=(end.state > 0).astype("f4"))

    reading = gather(ReadOptions, values)
    with stream_rows(data, reading, coding=memory.coding, allow_missing=True) as probes:
        results = memory.recall(probes, dynamics, seed, clamp=clamp, trace=bool(trace))
        if destination.as_json:
            for batch, end in results:
                destination.send_objects(memory.recall_records(end), batch.kept, probes.kept_names)
        else:
            destination.send_rows(settled(), memory.coding, probes.kept_names)


def energy(model: ModelSource, data: Source, destination: Destination, **reading: Any) -> None:
    destination.check(data, model)
    memory = open_model(model, HopfieldModel)
    with stream_rows(data, ReadOptions(**reading), coding=memory.coding) as states:
        if destination.as_json:
            for batch, energies in memory.energies(states):
                records = map(memory.energy_record, energies.tolist())
                destination.send_objects(records, batch.kept, states.kept_names)
        else:
            destination.send_scores(memory.energies(states), "energy", states.kept_names)


def anneal(
    model: ModelSource, destination: Destination, samples: int, seed: int | None, **search: Any
) -> None:
    destination.check(model)
    problem = open_model(model, PairwiseModel)
    result = problem.anneal(Search(samples, **search), seed)
    if destination.as_json:
        destination.send_objects(problem.anneal_records(result))
    else:
        destination.send_rows([Batch(0, (result.states > 0).astype("f4"))], problem.coding)

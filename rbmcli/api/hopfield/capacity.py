"""Recall against load, noise or temperature."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from rbmcli.api.destination import Destination
from rbmcli.core.progress import task
from rbmcli.core.seeds import resolve_seed
from rbmcli.io.writers import Writer
from rbmcli.io.writers.cells import VerbatimCells
from rbmcli.models.memory import rules
from rbmcli.models.memory.capacity import Experiment, Retrieval, summarise, trial_overlaps
from rbmcli.options import UsageError, gather
from rbmcli.options.memory import RULE_PARAMETERS

__all__ = ["Retrieval", "capacity", "measure_capacity"]

_DEFAULT_VALUES = {
    "load": (0.05, 0.1, 0.12, 0.13, 0.14, 0.15, 0.16, 0.18, 0.2, 0.25),
    "noise": (0.0, 0.1, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5),
    "temperature": (0.0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.2),
}


def measure_capacity(
    vary: str, output: str | None, as_json: bool, **values: Any
) -> list[Retrieval]:
    """The points that are left for the caller to print: none, if they go to a file or as JSON."""
    if values[vary] is not None:
        raise UsageError(f"The {vary} is what varies. Use --values, or another --vary.")
    if as_json and output:
        raise UsageError("--json prints to standard output. Drop -o.")
    if output:
        Destination(output, "csv").check()
    given = {"load": 0.05} if vary == "noise" else {}
    given |= {key: value for key, value in values.items() if value is not None}
    parameters = {option.keyword: values[option.keyword] for option in RULE_PARAMETERS}
    experiment = gather(Experiment, given, parameters=parameters)
    points = capacity(experiment, vary, values["values"], values["seed"])
    if as_json:
        Destination().send_objects(point._asdict() for point in points)
    elif output:
        texts = [["" if value is None else str(value) for value in point] for point in points]
        with Writer(output, VerbatimCells(Retrieval._fields), "csv") as writer:
            writer.write(np.array(texts))
    return [] if as_json or output else points


def capacity(
    experiment: Experiment, vary: str, values: Sequence[float] | None, seed: int | None
) -> list[Retrieval]:
    """The experiment at each value of `vary`. No point depends on which others are asked for."""
    chosen = _DEFAULT_VALUES[vary] if values is None else values
    settings = [replace(experiment, **{vary: value}) for value in chosen]  # type: ignore[arg-type]
    seed = resolve_seed(seed)
    points = []
    networks = len(settings) * experiment.trials
    with _without_repeats(rules.log), task("capacity", networks, "networks") as progress:
        for setting in settings:
            overlaps = []
            for trial in trial_overlaps(setting, seed):
                overlaps.append(trial)
                progress.update(1)
            points.append(summarise(setting, np.array(overlaps)))
    return points


@contextmanager
def _without_repeats(log: logging.Logger) -> Iterator[None]:
    """A rule that warns of one network would warn of most of the others."""
    seen: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        new = record.getMessage() not in seen
        seen.add(record.getMessage())
        return new

    log.addFilter(is_new)
    try:
        yield
    finally:
        log.removeFilter(is_new)

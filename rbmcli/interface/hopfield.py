"""The public functions for Hopfield networks and Boltzmann machines."""

from numbers import Real
from typing import Literal, Unpack

import numpy as np

from rbmcli.api import hopfield, problems
from rbmcli.core.arrays import Array, Floats
from rbmcli.interface.calls import like_command
from rbmcli.interface.model import Model, contents, ising_contents
from rbmcli.interface.values import Data, Path, Reading, by_key, file_name, read_options, source
from rbmcli.io.reading import read_dataset, stream_rows
from rbmcli.models.memory import storing
from rbmcli.models.memory.model import HopfieldModel
from rbmcli.models.memory.network import Dynamics
from rbmcli.models.pairwise.annealing import Search
from rbmcli.models.pairwise.fitting.training import IsingFit
from rbmcli.training.data import TrainingData


@like_command("hopfield")
def store(
    data: Data,
    *,
    rule: Literal[
        "projection", "hebb", "storkey", "perceptron", "polynomial", "exponential"
    ] = "projection",
    margin: float | None = None,
    degree: int | None = None,
    beta: float | None = None,
    thresholds: Data = 0.0,
    **reading: Unpack[Reading],
) -> Model:
    """Build a memory that holds each row, as `hopfield store` does."""
    patterns = read_dataset(source(data), read_options(reading))
    units = patterns.coding.units
    each = np.full(units, thresholds) if isinstance(thresholds, Real) else thresholds
    levels = hopfield.read_thresholds(source(each, "thresholds"), units)
    parameters = {"margin": margin, "degree": degree, "beta": beta}
    rows, names = patterns.rows, patterns.names
    return Model(storing.store(rows, names, patterns.coding, rule, levels, **parameters))


@like_command("hopfield")
def recall(
    model: Model,
    data: Data,
    *,
    update: Literal["async", "sync"] = "async",
    order: Literal["random", "fixed"] = "random",
    max_sweeps: int = 100,
    clamp: bool = False,
    temperature: float = 0.0,
    seed: int | None = None,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> dict[str, Array]:
    """Let each row settle. There is an array for each key of `hopfield recall --json`.

    The settled rows are "state". As in the JSON, "nearest" counts patterns from 1.
    """
    memory, options = contents(model).require(HopfieldModel), read_options(reading)
    dynamics = Dynamics(update, order, max_sweeps, temperature)
    with stream_rows(source(data), options, coding=memory.coding, allow_missing=True) as probes:
        results = memory.recall(probes, dynamics, seed, clamp=clamp)
        return by_key(row for _, end in results for row in memory.recall_records(end))


@like_command("hopfield")
def energy(model: Model, data: Data, **reading: Unpack[Reading]) -> Floats:
    """Each row's energy, as `hopfield energy` gives."""
    memory = contents(model).require(HopfieldModel)
    with stream_rows(source(data), read_options(reading), coding=memory.coding) as states:
        return np.concatenate([each for _, each in memory.energies(states)])


@like_command("hopfield")
def fit(
    data: Data,
    *,
    method: Literal["pseudo", "likelihood"] = "likelihood",
    l2: float = 0.1,
    time_limit: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Model:
    """Learn a Boltzmann machine from rows, as `hopfield fit` does."""
    rows = read_dataset(source(data), read_options(reading))
    given = {"method": method, "l2": l2, "seed": seed, "time_limit": time_limit}
    given = {name: value for name, value in given.items() if value is not None}
    return Model(IsingFit(TrainingData(rows.coding, rows.rows), given).finish())


@like_command("hopfield", name="import")
def read_problem(path: Path, *, format: str | None = None, maximize: bool = False) -> Model:
    """Read an Ising, QUBO or max-cut problem, as `hopfield import` does."""
    return Model(problems.read_problem(file_name(path), format, maximize))


@like_command("hopfield")
def anneal(
    model: Model,
    *,
    samples: int = 1,
    steps: int | None = None,
    chains: int | None = None,
    order: Literal["random", "fixed"] = "fixed",
    time_limit: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> dict[str, Array]:
    """The lowest states found, best first: an array for each key of `hopfield anneal --json`."""
    problem = ising_contents(model)
    result = problem.anneal(Search(samples, steps, chains, order, time_limit), seed)
    return by_key(problem.anneal_records(result))

"""The public functions. After a change here or to their options, run `make reference`."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rbmcli.api import evaluation, sampling
from rbmcli.api.hopfield import fitting, memory, problems
from rbmcli.api.public.arrays import Data, Path, file_name, source
from rbmcli.api.public.calls import public
from rbmcli.api.public.collector import Collector
from rbmcli.api.public.model import Model, contents
from rbmcli.api.rbm import inference, training
from rbmcli.core.arrays import Array, Floats
from rbmcli.core.errors import RbmError
from rbmcli.io.files import check_output
from rbmcli.io.models import load_model, save_model
from rbmcli.models.base import CodedModel
from rbmcli.options import inference as rows
from rbmcli.options import sampling as draws
from rbmcli.options import training as runs
from rbmcli.options.common import SEED, THREADS
from rbmcli.options.memory import DYNAMICS, RULE, RULE_PARAMETERS, THRESHOLDS
from rbmcli.options.reading import LABELS
from rbmcli.options.tools import FROM_PROBLEM, MAXIMIZE


def _applied(
    command: Callable[..., None], model: Model, data: Data, values: Any, as_json: bool = False
) -> Collector:
    command(contents(model), source(data), results := Collector(as_json=as_json), **values)
    return results


def load(path: Path) -> Model:
    """Read a model file of any kind."""
    return Model(load_model(file_name(path), CodedModel))


def save(model: Model, path: Path, *, force: bool = False) -> None:
    """Write a model file that the commands read. Replacing a model needs `force`."""
    name = file_name(path)
    check_output(name, force=force)
    save_model(name, contents(model))


@public(
    *runs.PLAN,
    *(LABELS, runs.VALID, runs.VALID_LABELS, runs.VALID_SHARE, *runs.WEIGHTING, *runs.TYPING),
    *(*runs.LEARNING, runs.LABEL_WEIGHT, SEED, THREADS),
)
def train(data: Data, **values: Any) -> Model:
    """Fit an RBM to rows, as `rbm train` does. What is None is settled from the data.

    Several sizes as `hidden` make a deep belief network.
    `labels` is an array with a class for each row, a column's name, or a file.
    """
    return Model(training.train(started=time.monotonic(), data=source(data), **values))


@public(
    *(*draws.PLAN, draws.SAMPLER, draws.TEMPERATURE, draws.START, draws.GIVEN, SEED, THREADS),
    rbm=[draws.SAMPLER, draws.GIVEN],
    hopfield=[draws.ISING_SAMPLER],
)
def sample(model: Model, **values: Any) -> Array:
    """Draw rows, as `rbm sample` and `hopfield sample` do.

    `given` holds columns of an RBM at values, as in {"label": 7}.
    A deep belief network can hold only its label.
    """
    held, results = contents(model), Collector()
    sampling.sample(held, results, program=held.program, **values)
    return results.array()


@public(
    *(LABELS, replace(draws.TEMPERATURE, deferred=True), *rows.EFFORT, THREADS),
    rbm=[LABELS],
    hopfield=[draws.TEMPERATURE],
)
def evaluate(model: Model, data: Data | None = None, **values: Any) -> dict[str, Any]:
    """The report of `rbm evaluate --json` or `hopfield evaluate --json`.

    Only a Hopfield network takes a `temperature`, and may be given no data.
    """
    held = contents(model)
    if data is None and held.program == "rbm":
        raise RbmError("evaluate needs data for this model. Give the rows after it.")
    return evaluation.evaluate(held, None if data is None else source(data), held.program, **values)


@public(LABELS, rows.FREE_ENERGY, *rows.EFFORT, THREADS, program="rbm")
def score(model: Model, data: Data, **values: Any) -> Floats:
    """Each row's log-probability in nats, or its free energy, as `rbm score` gives.

    For a deep belief network, an estimate of a lower bound on the log-probability.
    """
    return _applied(inference.score, model, data, values).array()


@public(rows.RECONSTRUCT, *rows.AVERAGING, THREADS, program="rbm")
def transform(model: Model, data: Data, **values: Any) -> Array:
    """Each row's hidden probabilities, or the row that they give back, as in `rbm transform`."""
    return _applied(inference.transform, model, data, values).array()


@public(LABELS, rows.VALUE_PROBABILITIES, *rows.AVERAGING, THREADS, program="rbm")
def impute(model: Model, data: Data, **values: Any) -> Array:
    """A copy of the rows with their missing cells filled, as `rbm impute` gives.

    With `probabilities`, each value's probability instead: a column for each visible unit.
    """
    return _applied(inference.impute, model, data, values).array()


@public(rows.CLASS_PROBABILITIES, *rows.AVERAGING, THREADS, program="rbm")
def classify(model: Model, data: Data, **values: Any) -> Array:
    """Each row's likeliest label, or the probability of each of `model.classes`."""
    return _applied(inference.classify, model, data, values).array()


@public(replace(RULE, deferred=False), *RULE_PARAMETERS, replace(THRESHOLDS, deferred=False))
def store(data: Data, **values: Any) -> Model:
    """Build a memory that holds each row, as `hopfield store` does."""
    return Model(memory.memorise(source(data), None, **values))


@public(*DYNAMICS, SEED, THREADS, program="hopfield")
def recall(model: Model, data: Data, **values: Any) -> dict[str, Array]:
    """Let each row settle. There is an array for each key of `hopfield recall --json`.

    The settled rows are "state". As in the JSON, "nearest" counts patterns from 1.
    """
    return _applied(memory.recall, model, data, values, as_json=True).by_key()


@public(program="hopfield")
def energy(model: Model, data: Data, **values: Any) -> Floats:
    """Each row's energy, as `hopfield energy` gives."""
    return _applied(memory.energy, model, data, values).array()


@public(*(replace(option, deferred=False) for option in runs.FITTING), SEED, THREADS)
def fit(data: Data, **values: Any) -> Model:
    """Learn a Boltzmann machine from rows, as `hopfield fit` does."""
    return Model(fitting.fit(started=time.monotonic(), data=source(data), **values))


@public(FROM_PROBLEM, MAXIMIZE)
def read_problem(path: Path, **values: Any) -> Model:
    """Read an Ising, QUBO or max-cut problem, as `hopfield import` does."""
    return Model(problems.read_problem(file_name(path), **values))


@public(*draws.ANNEALING, SEED, THREADS, program="hopfield")
def anneal(model: Model, **values: Any) -> dict[str, Array]:
    """The lowest states found, best first: an array for each key of `hopfield anneal --json`."""
    memory.anneal(contents(model), results := Collector(as_json=True), **values)
    return results.by_key()

"""The public functions that take a model of any kind."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any, Literal, Unpack

from rbmcli.api.sampling import make_request
from rbmcli.core.arrays import Array
from rbmcli.core.errors import RbmError
from rbmcli.core.log_z import Effort
from rbmcli.data import cells
from rbmcli.interface.calls import like_command
from rbmcli.interface.model import Model, contents, ising_contents, layered
from rbmcli.interface.values import Data, Reading, optional_source, read_options, source, spelt_rows
from rbmcli.io.reading import stream_rows
from rbmcli.mcmc.chains import Method


@like_command("rbm", "hopfield")
def sample(
    model: Model,
    *,
    samples: int = 10,
    steps: int = 1000,
    chains: int | None = None,
    thin: int = 10,
    sampler: Literal["auto", "gibbs", "metropolis", "pt", "ptt"] = "auto",
    temperature: float = 1.0,
    start: Data | None = None,
    given: Mapping[str, str | float] | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> Array:
    """Draw rows, as `rbm sample` and `hopfield sample` do.

    `given` holds columns of an RBM at values, as in {"label": 7}.
    A deep belief network can hold only its label.
    """
    coding, first = contents(model).coding, optional_source(start, "start")
    request = make_request(
        coding,
        Method(sampler),
        temperature,
        seed,
        first,
        samples=samples,
        steps=steps,
        chains=chains,
        thin=thin,
        given=_pairs(given),
    )
    if model.kind == "hopfield":
        return spelt_rows(ising_contents(model).sample(request), coding)
    return spelt_rows(layered(model).sample(request), coding)


def _pairs(given: Mapping[str, str | float] | None) -> list[tuple[str, str]]:
    if not isinstance(given, Mapping | None):
        raise RbmError('given must map columns to values, as in {"label": 7}.')
    return [(str(column), cells.text(value)) for column, value in (given or {}).items()]


@like_command("rbm", "hopfield")
def evaluate(
    model: Model,
    data: Data | None = None,
    *,
    labels: Data | None = None,
    temperature: float | None = None,
    method: Literal["auto", "exact", "ais"] = "auto",
    precision: float = 0.05,
    max_steps: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> dict[str, Any]:
    """The report of `rbm evaluate --json` or `hopfield evaluate --json`.

    Only a Hopfield network takes a `temperature`, and may be given no data.
    """
    loaded, effort = contents(model), Effort(method, precision, max_steps, seed)
    if data is None and model.kind != "hopfield":
        raise RbmError("evaluate needs data for this model. Give the rows after it.")
    options = read_options(reading, labels)
    with (
        nullcontext(())
        if data is None
        else stream_rows(source(data), options, coding=loaded.coding)
    ) as rows:
        if model.kind == "hopfield":
            return ising_contents(model).at_temperature(temperature or 1).evaluate(rows, effort)
        return layered(model).evaluate(rows, effort)

"""Drawing rows from a model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rbmcli.api.destination import Destination
from rbmcli.api.models import ModelSource, open_distribution
from rbmcli.core.seeds import resolve_seed
from rbmcli.io.reading import Source, read_dataset
from rbmcli.io.writers.traces import write_trace
from rbmcli.mcmc.chains import Method
from rbmcli.mcmc.drawing import Plan
from rbmcli.models.sampling import SampleRequest
from rbmcli.options import UsageError, gather


def sample(
    model: ModelSource,
    destination: Destination,
    *,
    program: str,
    samples: int,
    chains: int | None,
    sampler: str,
    temperature: float,
    start: Source | None,
    seed: int | None,
    given: Sequence[tuple[str, str]] | None = None,
    diagnose: bool = False,
    trace: str | None = None,
    **values: Any,
) -> dict[str, Any] | None:
    """Send the rows and any trace where they go. With `diagnose`, report how the chains mixed."""
    if trace == destination.output:
        raise UsageError("--trace and -o name the same output.")
    # Beside an output, JSON may be meant for the report alone.
    (replace(destination, as_json=False) if diagnose else destination).check(model, start)
    if trace:
        Destination(trace, "h5", force=destination.force).check(model, start)
    loaded = open_distribution(model, program)
    first = None if start is None else read_dataset(start, coding=loaded.coding).rows
    plan = gather(Plan, values, samples=samples, chains=min(chains or samples, samples))
    method, traced = gather(Method, values, name=sampler), diagnose or trace is not None
    drawn = loaded.sample(
        SampleRequest(plan, method, temperature, resolve_seed(seed), first, traced, given or ())
    )
    destination.send_rows(drawn, loaded.coding)
    if trace:
        write_trace(trace, drawn.trace, loaded.coding)
    return drawn.report() if diagnose else None

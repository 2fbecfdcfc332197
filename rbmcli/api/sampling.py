"""What a run of a sampler is asked for."""

from collections.abc import Sequence

from rbmcli.core.seeds import resolve_seed
from rbmcli.data.coding import Coding
from rbmcli.io.reading import Source, read_dataset
from rbmcli.mcmc.chains import Method
from rbmcli.mcmc.drawing import Plan
from rbmcli.models.sampling import SampleRequest


def make_request(
    coding: Coding,
    method: Method,
    temperature: float,
    seed: int | None,
    start: Source | None,
    *,
    samples: int,
    steps: int,
    chains: int | None,
    thin: int,
    traced: bool = False,
    given: Sequence[tuple[str, str]] = (),
) -> SampleRequest:
    """Settle what the user left open, and read the starting rows."""
    first = None if start is None else read_dataset(start, coding=coding).rows
    plan = Plan(samples, steps, min(chains or samples, samples), thin)
    return SampleRequest(plan, method, temperature, resolve_seed(seed), first, traced, given)

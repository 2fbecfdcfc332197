"""The lowest-energy states of a network, in the terms of the user's own problem."""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np

from rbmcli.core.seeds import resolve_seed
from rbmcli.models.base import CodedModel
from rbmcli.models.pairwise.annealing import Annealed, Search, anneal
from rbmcli.models.pairwise.ising import Ising, Objective

log = logging.getLogger(__name__)

_ENERGY = Objective("energy", 1.0, 0.0)


def lowest_states(ising: Ising, search: Search, seed: int | None = None) -> Annealed:
    """Anneal, and log the best objective and the work behind it."""
    result = anneal(ising, search, resolve_seed(seed))
    log.info(
        "%s, reached by %d of %d chains of %s%d sweeps",
        *(_describe_best(ising, result), result.hits[0], result.chains),
        *("up to " if search.time_limit else "", result.longest),
    )
    if len(result.states) < search.states:
        log.warning(
            "the chains found only %d of the %d distinct states asked for. "
            "More --chains or fewer --steps may find others.",
            *(len(result.states), search.states),
        )
    return result


def anneal_records(model: CodedModel[Ising], result: Annealed) -> Iterator[dict[str, Any]]:
    """A record for each state. A network that has no objective of its own gives its energy."""
    off, on = model.coding.levels
    objectives = (model.machine.objective or _ENERGY).of(result.energies)
    for n, state in enumerate(result.states):
        yield {
            "energy": float(result.energies[n]),
            "objective": float(objectives[n]),
            "state": np.where(state > 0, on, off).tolist(),
            "hits": int(result.hits[n]),
        }


def _describe_best(ising: Ising, result: Annealed) -> str:
    energy = f"energy {result.energies[0]:.12g}"
    if objective := ising.objective:
        return f"{objective.name} {objective.of(result.energies)[0]:.12g} ({energy})"
    return energy

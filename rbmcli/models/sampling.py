"""Drawing rows from a model, and saying how well its chains mixed."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.data.coding import Coding
from rbmcli.data.rows import Batch, Rows
from rbmcli.mcmc.ais import LEAST_EFFECTIVE_SHARE
from rbmcli.mcmc.chains import Method, ModeShares, Sampler
from rbmcli.mcmc.diagnostics import FEWEST_DRAWS, Trace
from rbmcli.mcmc.drawing import Drawing, Plan
from rbmcli.models.diagnosis import REMEDY, diagnosis, warn_if_unmixed
from rbmcli.options.sampling import CHAINS, STEPS

log = logging.getLogger(__name__)

_QUICK_CHAINS, _QUICK_DRAWS = 32, 48
_FULL_DRAWS = 1000
# A trace holds at most this many values. Wide rows get fewer chains and draws.
_QUICK_VALUES, _FULL_VALUES = 2_000_000, 25_000_000


@dataclass(frozen=True)
class SampleRequest:
    """`given` pairs a column with the value that it is held at, as a user types them."""

    plan: Plan
    method: Method
    temperature: float
    seed: int
    start: Rows | None = None
    traced: bool = False
    given: Sequence[tuple[str, str]] = ()


class Samples:
    """Iterate once for the rows. Afterwards, a `traced` run has a `trace` and a `report`."""

    def __init__(
        self,
        sampler: Sampler,
        request: SampleRequest,
        coding: Coding,
        energy: Callable[[Floats], Floats],
    ) -> None:
        plan, traced = request.plan, request.traced
        self._remedy = _remedy(sampler, plan)
        self._needs_mixing = not sampler.is_weighed or plan.chains < plan.samples
        self.coding, self._energy, self._traced = coding, energy, traced
        room = (_FULL_VALUES if traced else _QUICK_VALUES) // coding.units
        draws = min(_FULL_DRAWS if traced else _QUICK_DRAWS, max(room // 16, FEWEST_DRAWS))
        sweeps = plan.trace_sweeps(draws)
        if traced and len(sweeps) < FEWEST_DRAWS:
            raise RbmError(
                f"The run is too short to trace. Give {STEPS} {2 * FEWEST_DRAWS} or more."
            )
        chains = max(room // len(sweeps), 2)
        self._drawing = Drawing(
            sampler, plan, chains if traced else min(chains, _QUICK_CHAINS), sweeps, coding.units
        )

    def __iter__(self) -> Iterator[Batch]:
        drawn = 0
        for rows in self._drawing:
            yield Batch(drawn, rows)
            drawn += len(rows)
        self._log_moves()
        if self._warn_of_shares():
            return
        if self._needs_mixing and not self._traced:
            warn_if_unmixed(self.trace, self._remedy)

    @cached_property
    def _mode_shares(self) -> ModeShares | None:
        tally = self._drawing.sampler.mode_shares
        return tally() if tally else None

    def _warn_of_shares(self) -> bool:
        if self._moves().get("effective_share", 1) < LEAST_EFFECTIVE_SHARE:
            fault = "a few annealed chains carry nearly all the weight"
        elif (found := self._mode_shares) is None or found.agree is not False:
            return False
        elif found.masses is None:
            fault = "they stay in modes whose masses could not be measured"
        else:
            worst = abs(found.shares - found.masses).argmax()
            fault = (
                f"a mode that has {found.masses[worst]:.0%} of the model's mass "
                f"holds {found.shares[worst]:.0%} of the samples"
            )
        log.warning("The chains have not mixed: %s. %s", fault, self._remedy)
        return True

    @cached_property
    def trace(self) -> Trace:
        rows = self._drawing.trace()
        energy = np.array([self._energy(chain) for chain in rows])
        return Trace(rows, energy, self._drawing.trace_sweeps)

    def report(self) -> dict[str, Any]:
        report = diagnosis(self.trace, self.coding, self._remedy if self._needs_mixing else None)
        found = self._mode_shares or (None, None, None)
        modes = dict(zip(("mode_shares", "mode_masses", "modes_agree"), found, strict=True))
        return report | modes | self._moves()

    def _moves(self) -> dict[str, Any]:
        counts, moves = self._drawing.counts, dict(self._drawing.sampler.details)
        if "proposed" in counts:
            moves["acceptance_rate"] = counts["accepted"] / max(counts["proposed"], 1)
        if "effective" in counts:
            moves["effective_share"] = counts["effective"] / self._drawing.plan.chains
        if "swaps" in counts:
            moves["swap_rates"] = counts["swaps"] / counts["offered"]
            moves["round_trips"] = counts["round_trips"]
        return moves

    def _log_moves(self) -> None:
        moves = self._moves()
        if "acceptance_rate" in moves:
            log.info("acceptance rate %.3g", moves["acceptance_rate"])
        if "effective_share" in moves:
            worth = 100 * moves["effective_share"]
            log.info("chains were annealed from the modes, and are worth %.0f%% as many", worth)
        if "swap_rates" in moves:
            rates, trips = moves["swap_rates"], moves["round_trips"]
            log.info(
                "%d rungs, swap rates %.2f to %.2f, %d round trips",
                *(len(rates) + 1, rates.min(), rates.max(), trips),
            )
            if trips < self._drawing.plan.chains:
                log.warning(
                    f"Chains averaged under one round trip of the ladder. Try more {STEPS}."
                )


def _remedy(sampler: Sampler, plan: Plan) -> str:
    if sampler.is_weighed and plan.chains < plan.samples:
        return f"Leave out {CHAINS}, so that each sample has a chain of its own."
    return f"Try more {STEPS}." if sampler.replicas > 1 or sampler.is_weighed else REMEDY

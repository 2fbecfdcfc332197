"""A network of pairwise weights as a model: stored, fitted or imported."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.log_z import Effort, LogZ
from rbmcli.core.seeds import resolve_seed
from rbmcli.data.rows import Batch, counted
from rbmcli.mcmc.chains import Method
from rbmcli.mcmc.estimation import estimate_log_z
from rbmcli.models.base import warn_of_doubt
from rbmcli.models.likelihood import Likelihood
from rbmcli.models.memory.model import HopfieldModel
from rbmcli.models.pairwise.annealing import Annealed, Search, anneal
from rbmcli.models.pairwise.ising import Ising
from rbmcli.models.pairwise.sampling import IsingPath, ising_sampler
from rbmcli.models.sampling import SampleRequest, Samples
from rbmcli.options.memory import RULE
from rbmcli.options.sampling import CHAINS, STEPS, TEMPERATURE

log = logging.getLogger(__name__)

# Chains hold fields, and sums of a few of them, in float32.
_LARGEST_FIELD = 1e30
# Enumerating this many takes a second or so.
_FEW_UNITS = 25


class PairwiseModel(HopfieldModel[Ising]):
    noun = "a network of pairwise weights"
    needed = f"pairwise weights. Store the patterns with another rule, such as {RULE} projection."

    restarts_freely = True

    read_machine = Ising.from_parts

    def _facts(self) -> dict[str, Any]:
        ising, objective = self.machine, self.machine.objective
        if ising.memories:
            return super()._facts()
        return {
            "rule": None,
            "patterns": 0,
            "stable": None,
            "load": None,
            "couplings": int((ising.weights != 0).sum()) // 2,
            "sparse": ising.is_sparse,
            "objective": objective and objective.name,
            "sense": objective and ("maximize" if objective.scale < 0 else "minimize"),
        }

    def energy_record(self, energy: float) -> dict[str, float]:
        """Beside the energy is the user's own objective, if the network was imported with one."""
        if objective := self.machine.objective:
            return {"energy": energy, "objective": float(objective.of(np.array(energy)))}
        return {"energy": energy}

    def at_temperature(self, temperature: float) -> "PairwiseModel":
        self._check_fields(temperature)
        return PairwiseModel(self.machine.at_temperature(temperature), self.coding, self.history)

    def _check_fields(self, temperature: float = 1) -> None:
        ising = self.machine
        strongest = float((abs(ising.weights).sum(axis=1) + abs(ising.thresholds)).max())
        if strongest > _LARGEST_FIELD * temperature:
            raise RbmError(
                f"At temperature {temperature:g}, fields of up to {strongest:g} would overflow. "
                f"Raise {TEMPERATURE}, or find the lowest states with `hopfield anneal`."
            )

    def sample(self, request: SampleRequest) -> Samples:
        def energy(rows: Floats) -> Floats:
            return self.machine.energy(2 * rows - 1)

        ising = self.at_temperature(request.temperature).machine
        sampler = ising_sampler(ising, request.method, request.seed, request.start, request.plan)
        return Samples(sampler, request, self.coding, energy)

    def audit(self, method: Method, temperature: float, seed: int) -> dict[str, Any]:
        from rbmcli.models.pairwise.audit import audit_ising  # SciPy would slow every command.

        return audit_ising(self.at_temperature(temperature).machine, method, seed)

    def evaluate(self, batches: Iterable[Batch], effort: Effort) -> dict[str, Any]:
        """log Z, and the likelihoods of the rows, which are None if there are no rows."""
        likelihood, pseudo = Likelihood(self.coding), 0.0
        for batch in counted(batches, "scoring"):
            spins = 2 * batch.values - 1
            likelihood.add(batch.values, -self.machine.energy(spins))
            pseudo += float(self.machine.pseudo_log_likelihoods(spins).sum())
        log_z, rows = likelihood.checked(self.find_log_z(effort)), likelihood.rows
        return {
            "rows": rows or None,
            "method": log_z.method,
            "log_likelihood": likelihood.mean(log_z),
            "log_likelihood_stderr": likelihood.stderr,
            **log_z.report(),
            "pseudo_log_likelihood": pseudo / rows if rows else None,
        }

    def find_log_z(self, effort: Effort) -> LogZ:
        self._check_fields()
        ising = self.machine
        if effort.method == "exact" or (effort.method == "auto" and ising.units <= _FEW_UNITS):
            return LogZ("exact", ising.exact_log_z())
        log_z = estimate_log_z(IsingPath(ising), effort)
        warn_of_doubt(log_z, effort)
        return log_z

    def anneal(self, search: Search, seed: int | None = None) -> Annealed:
        """Find the lowest states, and log the best objective and the work behind it."""
        result = anneal(self.machine, search, resolve_seed(seed))
        best = f"energy {result.energies[0]:.12g}"
        if objective := self.machine.objective:
            best = f"{objective.name} {objective.of(result.energies)[0]:.12g} ({best})"
        log.info(
            "%s, reached by %d of %d chains of %s%d sweeps",
            *(best, result.hits[0], result.chains),
            *("up to " if search.time_limit else "", result.longest),
        )
        if len(result.states) < search.states:
            log.warning(
                "the chains found only %d of the %d distinct states asked for. "
                f"More {CHAINS} or fewer {STEPS} may find others.",
                *(len(result.states), search.states),
            )
        return result

    def anneal_records(self, result: Annealed) -> Iterator[dict[str, Any]]:
        """One for each state. A network that has no objective of its own gives its energy."""
        off, on = self.coding.levels
        for state, energy, hits in zip(result.states, result.energies, result.hits, strict=True):
            record = self.energy_record(float(energy))
            record.setdefault("objective", record["energy"])
            yield {**record, "state": np.where(state > 0, on, off).tolist(), "hits": int(hits)}

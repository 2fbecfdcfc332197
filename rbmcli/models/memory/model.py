"""Hopfield networks as models of a user's rows."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import numpy as np

from rbmcli.core.arrays import Floats
from rbmcli.core.errors import RbmError
from rbmcli.core.seeds import resolve_seed
from rbmcli.data.rows import Batch, counted
from rbmcli.models.base import CodedModel
from rbmcli.models.memory.dense import DenseMemory
from rbmcli.models.memory.memories import Memories, spins_of
from rbmcli.models.memory.network import Dynamics, Network
from rbmcli.models.memory.recall import Recall, recall
from rbmcli.models.memory.rules import RULES
from rbmcli.options.memory import APPEND, CLAMP, MAX_SWEEPS, UPDATE
from rbmcli.options.output import OUTPUT

log = logging.getLogger(__name__)

AnyNetwork = TypeVar("AnyNetwork", bound=Network, covariant=True)


class HopfieldModel(CodedModel[AnyNetwork]):
    """`storing.store` makes one from rows, or adds rows to one."""

    kind = program = "hopfield"

    def describe(self, in_full: bool) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "units": self.machine.units,
            "coding": self.coding.describe(),
            **self._facts(),
            "command": self.history.get("command"),
        }

    def _facts(self) -> dict[str, Any]:
        memories = self.require_memories()
        return {
            "rule": memories.rule,
            **memories.parameters,
            "patterns": len(memories.patterns),
            "stable": int(self.machine.stable_patterns().sum()),
            "load": memories.load,
        }

    def require_memories(self, name: str = "The model") -> Memories:
        """`name` is its file's."""
        if not self.machine.memories:
            raise RbmError(
                f"{name} was imported or fitted, so it has no rule to add patterns by. "
                f"Drop {APPEND}, and choose another {OUTPUT.short}."
            )
        return self.machine.memories

    def recall(
        self,
        batches: Iterable[Batch],
        dynamics: Dynamics,
        seed: int | None = None,
        *,
        clamp: bool = False,
        trace: bool = False,
    ) -> Iterator[tuple[Batch, Recall]]:
        """Settle each batch as it arrives, and warn at the end of probes that did not converge.

        Unknown cells (NaN) are inferred. With `clamp`, the known ones never change.
        """
        seed = resolve_seed(seed) if dynamics.is_random else 0
        endings: Counter[str] = Counter()
        any_unknown = False
        for batch in counted(batches, "recall", "probes"):
            unknown = np.isnan(batch.values)
            has_unknown = bool(unknown.any())
            probes = (batch.values > 0).view(np.int8) * np.int8(2) - np.int8(1)
            result = recall(
                self.machine,
                probes,
                dynamics,
                seed,
                first_row=batch.start,
                clamped=~unknown if clamp else None,
                unknown=unknown if has_unknown else None,
                trace=trace,
            )
            any_unknown |= has_unknown
            endings.update(result.status.tolist())
            yield batch, result
        if clamp and not any_unknown:
            log.warning(f"{CLAMP} held every cell, since none is unknown. Mark some with ?.")
        if not dynamics.temperature:
            _warn_of_unsettled(endings)

    def recall_records(self, result: Recall) -> Iterator[dict[str, Any]]:
        """One for each probe: its state in the model's coding, and patterns numbered from 1."""
        off, on = self.coding.levels
        shown = result._replace(state=np.where(result.state > 0, on, off))
        for values in zip(*(column.tolist() for column in shown), strict=True):
            record = dict(zip(Recall._fields, values, strict=True))
            if record["trace"] is None:
                del record["trace"]
            if memories := self.machine.memories:
                if memories.names:
                    record["name"] = memories.names[record["nearest"]] or None
                record["nearest"] += 1
            yield record | self.energy_record(record["energy"])

    def energies(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Floats]]:
        for batch in batches:
            yield batch, self.machine.recall_energy(spins_of(batch.values))

    def energy_record(self, energy: float) -> dict[str, float]:
        return {"energy": energy}


class DenseModel(HopfieldModel[DenseMemory]):
    noun = "a dense memory"

    read_machine = DenseMemory.from_parts

    @staticmethod
    def recognises(settings: dict[str, Any]) -> bool:
        return settings["rule"] in [name for name, rule in RULES.items() if not rule.weights]


def _warn_of_unsettled(endings: Counter[str]) -> None:
    reasons = {
        "cycle": f"they ended in a 2-cycle, which {UPDATE} async never does",
        "limit": f"they were still changing, so raise {MAX_SWEEPS}",
    }
    for status, reason in reasons.items():
        if count := endings[status]:
            log.warning("%d of %d probes did not converge: %s.", count, endings.total(), reason)

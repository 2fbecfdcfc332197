"""A value of log Z, with how far to trust it, and how hard to try for one."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class LogZ:
    """`doubt` says why an estimate cannot be trusted, if it cannot."""

    method: str
    value: float
    stderr: float = 0.0
    reverse: float | None = None
    steps: int | None = None
    doubt: str | None = None

    @property
    def reliable(self) -> bool:
        return self.doubt is None

    def report(self) -> dict[str, Any]:
        return {
            "log_z": self.value,
            "log_z_stderr": self.stderr,
            "log_z_reverse": self.reverse,
            "ais_steps": self.steps,
            "reliable": self.reliable,
        }


@dataclass(frozen=True)
class Effort:
    """Without `max_steps`, annealing stops lengthening at a fixed amount of work."""

    method: str = "auto"
    precision: float = 0.05
    max_steps: int | None = None
    seed: int | None = None

    def is_met_by(self, known: LogZ) -> bool:
        """Whether a stored value will do. A seed or a length asks for a new estimate."""
        if self.method not in ("auto", known.method):
            return False
        asks_anew = self.seed is not None or self.max_steps is not None
        precise = known.reliable and known.stderr <= self.precision
        return known.method == "exact" or (precise and not asks_anew)

"""What a training run is asked to do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    seed: int
    hidden: int = 64
    method: str = "pcd"
    gibbs_steps: int = 3
    epochs: int | None = None
    updates: int | None = None
    batch_size: int = 100
    chains: int = 100
    learning_rate: float = 0.15
    l2: float = 2e-4

    def total_updates(self, rows: int) -> int:
        if self.epochs is not None:
            return -(-self.epochs * rows // min(self.batch_size, rows))
        return self.updates or 10_000

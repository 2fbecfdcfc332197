"""A run's scores on held-out rows, and the best model that they have found."""

import math
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

Kept = TypeVar("Kept")


@dataclass(frozen=True)
class Point:
    update: int
    score: float
    stderr: float
    l1: float

    def is_clearly_above(self, other: "Point") -> bool:
        return self.score - other.score > 2 * math.hypot(self.stderr, other.stderr)


class Curve(Generic[Kept]):
    """`metric` names the scores, as model files do. Higher is better."""

    def __init__(self, metric: str) -> None:
        self.metric = metric
        self.points: list[Point] = []
        self.best: tuple[Point, Kept] | None = None

    @property
    def last_update(self) -> int:
        return self.points[-1].update if self.points else 0

    def record(self, point: Point, model: Kept) -> None:
        """A later model is less noisy, so it wins unless the best so far is clearly better."""
        self.points.append(point)
        has_learnt = point.score >= self.points[0].score
        if has_learnt and not (self.best and self.best[0].is_clearly_above(point)):
            self.best = point, model

    def rewind(self, update: int) -> None:
        self.points = [point for point in self.points if point.update <= update]

    def has_collapsed(self, is_over: bool) -> bool:
        """Whether the last score is far below the first, which is that of the untrained model."""
        if not self.points:
            return False
        first, last = self.points[0].score, self.points[-1].score
        scale = abs(first) + 4
        never_learnt = is_over and self.best and self.best[0].update == 0
        return last < first - (scale / 4 if never_learnt else 10 * scale)

    def to_json(self) -> dict[str, Any]:
        points = [
            {"update": p.update, self.metric: p.score, "stderr": p.stderr, "l1": p.l1}
            for p in self.points
        ]
        return {"curve": points, "best_update": self.best[0].update if self.best else None}

    def restore(self, values: dict[str, Any], best: Kept) -> None:
        self.points = [
            Point(p["update"], p[self.metric], p["stderr"], p["l1"]) for p in values["curve"]
        ]
        for point in self.points:
            if point.update == values["best_update"]:
                self.best = point, best

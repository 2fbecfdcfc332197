"""How far a run has come, by its count of updates or by the clock, and the rate's decay."""

import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import astuple, dataclass
from typing import Any, Self

DECAYS: dict[str, Callable[[float], float]] = {
    "quadratic": lambda progress: (1 - progress) ** 2,
    "linear": lambda progress: 1 - progress,
    "cosine": lambda progress: (1 + math.cos(math.pi * progress)) / 2,
    "constant": lambda _: 1.0,
}
MOST_MARKS = 20
_STORED_KEYS = ("first", "last", "seconds", "share_of_time", "marks_passed")
_FEWEST_UPDATES_A_MARK = 150
_LONGEST_STRETCH = 0.005  # as a share of the time limit


@dataclass
class Schedule:
    """From update `first` to `last`, or for `seconds`, whichever ends sooner.

    The run is measured at marks from 0 up, which lie closer together early, when it changes fast.
    """

    first: int
    last: int | None
    seconds: float | None
    share_of_time: float = 0.0
    marks_passed: int = -1

    def to_json(self) -> dict[str, Any]:
        return dict(zip(_STORED_KEYS, astuple(self), strict=True))

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(*(stored[key] for key in _STORED_KEYS))

    def progress(self, update: int) -> float:
        counted = (update - self.first) / (self.last - self.first) if self.last else 0
        return min(max(counted, self.share_of_time), 1)

    def decayed(self, decay: str, update: int) -> float:
        return DECAYS[decay](self.progress(update))

    def ramp(self, update: int) -> float:
        """Rises from 0 to 1 early in a first run."""
        return 1.0 if self.first else min(max(10 * self.progress(update) - 1, 0), 1)

    def until_mark(self, update: int, most: int) -> int:
        """How many updates can be made, up to `most`, before the count reaches another mark."""
        if self.seconds:  # The clock is read only between such stretches, so they must be short.
            pace = (update - self.first) / self.share_of_time if self.share_of_time else 0
            most = min(most, max(int(_LONGEST_STRETCH * pace), 1))
        return 1 + bisect_right(
            range(update + 1, update + most), self.marks_reached(update), key=self.marks_reached
        )

    def rewind(self, update: int) -> int:
        """Go back to this update, or as near as the schedule reaches. Time is not given back."""
        update = max(update, self.first)
        self.marks_passed = self.marks_reached(update)
        return update

    def marks_reached(self, update: int) -> int:
        marks = MOST_MARKS
        if self.last:
            marks = min(marks, math.ceil((self.last - self.first) / _FEWEST_UPDATES_A_MARK))
        return math.floor(marks * math.sqrt(self.progress(update)))

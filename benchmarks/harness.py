"""Times our code and a peer's alternately, and reports the ratio of their medians."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

ROUNDS = 5
# Peers' BLAS and OpenMP threads spin for a while after their work, and would take our cores.
SETTLE_SECONDS = 0.3


@dataclass(frozen=True)
class Comparison:
    """`ours` and `peer` each do their number of items, an item being one `unit`."""

    name: str
    peer_name: str
    unit: str
    ours: Callable[[], object]
    peer: Callable[[], object]
    ours_items: int
    peer_items: int


def measure(comparison: Comparison) -> str:
    """A row of a Markdown table. The first round only warms up."""
    rounds = [(_seconds(comparison.ours), _seconds(comparison.peer)) for _ in range(ROUNDS + 1)][1:]
    ours = statistics.median(pair[0] for pair in rounds) / comparison.ours_items
    peer = statistics.median(pair[1] for pair in rounds) / comparison.peer_items
    cells = (comparison.name, comparison.unit, _show(ours), comparison.peer_name, _show(peer))
    return f"| {' | '.join(cells)} | {peer / ours:.3g}× |"


def _seconds(work: Callable[[], object]) -> float:
    time.sleep(SETTLE_SECONDS)
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _show(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"

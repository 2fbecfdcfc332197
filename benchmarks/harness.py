"""Times our code and a peer's alternately, and reports the ratio of their medians."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

from rbmcli.core.workers import use_threads

# Peers' BLAS and OpenMP threads spin for a while after their work, and would take our cores.
SETTLE_SECONDS = 0.3


@dataclass(frozen=True)
class Comparison:
    """`ours` and `peer` each do their number of items, an item being one `unit`.

    A peer that has been timed already is given as its seconds.
    """

    name: str
    peer_name: str
    unit: str
    ours: Callable[[], object]
    peer: Callable[[], object] | float
    ours_items: int = 1
    peer_items: int = 1
    rounds: int = 7


def measure(comparison: Comparison) -> str:
    """A row of a Markdown table. The first round only warms up."""
    sides = comparison.ours, comparison.peer
    rounds = [
        [seconds(side) if callable(side) else side for side in sides]
        for _ in range(1 + comparison.rounds)
    ]
    ours, peer = map(statistics.median, zip(*rounds[1:], strict=True))
    ours, peer = ours / comparison.ours_items, peer / comparison.peer_items
    cells = (comparison.name, comparison.unit, shown(ours), comparison.peer_name, shown(peer))
    return f"| {' | '.join(cells)} | {peer / ours:.3g}× |"


def on_one_thread(work: Callable[[], object]) -> None:
    use_threads(1)
    try:
        work()
    finally:
        use_threads(None)


def seconds(work: Callable[[], object]) -> float:
    time.sleep(SETTLE_SECONDS)
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def shown(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"

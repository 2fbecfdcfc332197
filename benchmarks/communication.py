"""mpiexec -n 2 python -m benchmarks.communication: an update's work, and its all-reduce."""

import statistics
import time
from collections.abc import Callable

import numpy as np

from rbmcli.core.group import group, use_group
from rbmcli.core.mpi import MpiGroup
from rbmcli.core.workers import use_threads
from rbmcli.data.rows import Rows
from rbmcli.training.batches import Weighted
from rbmcli.training.defaults import settle
from rbmcli.training.run import RbmRun

# MNIST's size and density.
VISIBLE, HIDDEN, DENSITY = 784, 500, 0.13


def milliseconds(work: Callable[[], object], repeats: int = 40) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def update_time(batch: int) -> float:
    data = Weighted.of(Rows.from_array(np.random.default_rng(0).random((4000, VISIBLE)) < DENSITY))
    request = {"hidden": HIDDEN, "batch_size": batch, "chains": batch}
    return milliseconds(RbmRun(settle(request, 0, len(data), data.layer), data, None).step)


def main() -> None:
    use_group(MpiGroup())
    use_threads(1)
    gradient = np.zeros(VISIBLE * HIDDEN, np.float32)
    lines = [f"all-reduce: {milliseconds(lambda: group().add_up(gradient)):.2f} ms"]
    for batch in (100, 1000):
        alone = group().on_root(lambda batch=batch: update_time(batch))
        lines.append(f"batch {batch}: {alone:.2f} ms alone, {update_time(batch):.2f} ms shared")
    if group().is_root:
        print("\n".join(lines))


if __name__ == "__main__":
    main()

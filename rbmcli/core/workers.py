"""The threads that kernels run on. Kernels release the GIL, so plain threads suffice."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

from rbmcli.core.group import group

# Work is counted in multiply-adds. Waking a thread costs about as much as this.
WORK_WORTH_SHARING = 1_000_000
# Ctrl-C waits for a kernel to return, so one call is kept to about this much.
WORK_PER_CALL = 2_000_000_000

Item = TypeVar("Item")
Result = TypeVar("Result")

_threads: int | None = None
_local = threading.local()


def use_threads(count: int | None) -> None:
    """Limit the threads used from now on. None means one for each available core."""
    global _threads
    _threads = count


def thread_count() -> int:
    return _threads or min(_available_cores(), group().cores_each)


def share(job: Callable[[int, int], object], count: int, work: float) -> None:
    """Call job(start, stop) on shares of range(count), in parallel if `work` is worth it.

    A job's results must not depend on where the shares begin and end.
    """
    stop_if_abandoned()
    shares = min(thread_count(), count, int(work // WORK_WORTH_SHARING))
    if shares <= 1 or getattr(_local, "abandoned", None) is not None:
        job(0, count)
        return
    edges = [count * n // shares for n in range(shares + 1)]
    pool, abandoned = _pool(thread_count() - 1), threading.Event()
    others = []
    try:
        for n in range(1, shares):
            others.append(pool.submit(_run, job, edges[n], edges[n + 1], abandoned))
        _run(job, edges[0], edges[1], abandoned)
        for other in others:
            other.result()
    finally:
        abandoned.set()
        wait(others)


def share_each(
    action: Callable[[Item], Result], items: Sequence[Item], work_each: float
) -> list[Result]:
    results: dict[int, Result] = {}

    def job(start: int, stop: int) -> None:
        results.update({n: action(items[n]) for n in range(start, stop)})

    share(job, len(items), len(items) * work_each)
    return [results[n] for n in range(len(items))]


def share_in_rounds(
    job: Callable[[int, int], object], count: int, work_each: float, fewest: int = 1
) -> Iterator[range]:
    """As `share`, in rounds that Ctrl-C need not wait long for. It yields each one when done."""
    stride = max(fewest, steps_per_call(work_each))

    def share_round(part: range) -> range:
        share(lambda a, b: job(part.start + a, part.start + b), len(part), len(part) * work_each)
        return part

    return (share_round(range(count)[first : first + stride]) for first in range(0, count, stride))


def stop_if_abandoned() -> None:
    """Only the main thread hears Ctrl-C, so a job that loops must call this, or `share`."""
    abandoned = getattr(_local, "abandoned", None)
    if abandoned is not None and abandoned.is_set():
        raise CancelledError


def _run(
    job: Callable[[int, int], object], start: int, stop: int, abandoned: threading.Event
) -> None:
    """A job that shares out work of its own keeps it, since the other threads are busy."""
    _local.abandoned = abandoned
    try:
        job(start, stop)
    finally:
        _local.abandoned = None


def steps_per_call(work_per_step: float) -> int:
    return max(1, int(WORK_PER_CALL // max(work_per_step, 1)))


@cache
def _available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads)

"""Threads that share out numbered tasks within one kernel call, with no hand-over in Python.

Waking a sleeping thread takes 0.1 ms or more, which is as long as a small model's whole update.
A thread takes a task only once it can begin, so any number of threads, arriving at any time, get
through the list, and one that the system puts aside while it waits holds nobody up.
"""

import os
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from rbmcli.backends.cpu.jit import helper, inlined
from rbmcli.core.arrays import Integers

_GIVE_WAY = "SwitchToThread" if os.name == "nt" else "sched_yield"


class TaskQueue(NamedTuple):
    """The tasks come in stages, and the whole list repeats for `rounds`.

    Task n is in the stage from stages[n, 0] to stages[n, 1], which waits for all before it. It has
    been taken taken[n] times, and done[0] tasks are finished.
    """

    stages: Integers
    rounds: int
    taken: Integers
    done: Integers


def stage_table(sizes: list[int]) -> Integers:
    """A queue's `stages`, for stages with these numbers of tasks."""
    ends = np.cumsum(sizes)
    return np.column_stack([ends - sizes, ends]).repeat(sizes, axis=0)


def new_queue(stages: Integers, rounds: int) -> TaskQueue:
    return TaskQueue(stages, rounds, np.zeros(len(stages), np.int64), np.zeros(1, np.int64))


@helper
def take_task(queue: TaskQueue, affinity: float) -> tuple[int, int]:
    """A round and a task, or `rounds` at the end.

    A thread looks first at the tasks that lie its `affinity` of the way through a stage. So it
    tends to get the same ones in every round, and finds their arrays in its own cache.
    """
    while True:
        done = _read(queue.done, 0)
        now, place = done // queue.taken.size, done % queue.taken.size
        if now == queue.rounds:
            return now, 0
        first, size = queue.stages[place, 0], queue.stages[place, 1] - queue.stages[place, 0]
        for n in range(size):
            task = first + (int(affinity * size + 0.5) + n) % size
            if _read(queue.taken, task) == now and _raise_from(queue.taken, task, now):
                return now, task
        _give_way()


@inlined
def finish_task(queue: TaskQueue) -> None:
    while not _raise_from(queue.done, 0, _read(queue.done, 0)):
        pass


def _counter(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.gep(data, [values[1]])


@intrinsic  # type: ignore[untyped-decorator]
def _read(_context: Any, counters: Any, _which: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(_counter(context, builder, signature, values), "acquire", 8)

    return types.int64(counters, types.intp), generate


@intrinsic  # type: ignore[untyped-decorator]
def _raise_from(_context: Any, counters: Any, _which: Any, _old: Any) -> Any:
    """Add 1 if the counter still has the old value, and say whether it did."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        counter, old = _counter(context, builder, signature, values), values[2]
        outcome = builder.cmpxchg(counter, old, builder.add(old, old.type(1)), "acq_rel", "acquire")
        return builder.extract_value(outcome, 1)

    return types.boolean(counters, types.intp, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def _give_way(_context: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(32), [])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, _GIVE_WAY), [])

    return types.int32(), generate

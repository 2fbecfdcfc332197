"""Threads that share out numbered tasks within one kernel call, with no hand-over in Python.

Waking a sleeping thread takes 0.1 ms or more, which is as long as a small model's whole update.
A thread takes a task only once it can begin, so any number of threads, arriving at any time, get
through the list, and one that the system puts aside while it waits holds nobody up.
"""

import os
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from rbmcli.core.arrays import Integers
from rbmcli.kernels.jit import inlined

_TAKEN, _DONE = range(2)
_GIVE_WAY = "SwitchToThread" if os.name == "nt" else "sched_yield"


def new_tally() -> Integers:
    """The numbers of tasks taken and done, for all the threads of one call."""
    return np.zeros(2, np.int64)


@inlined
def take_task(tally: Integers, needs: Integers, rounds: int) -> int:
    """The number of the next task, or −1 at the end. The list of tasks repeats for `rounds`.

    Task n of a round waits for earlier rounds, and for the first needs[n] tasks of its own.
    """
    while True:
        number: int = _read(tally, _TAKEN)
        if number >= rounds * needs.size:
            return -1
        place = number % needs.size
        if _read(tally, _DONE) < number - place + needs[place]:
            _give_way()
        elif _raise_from(tally, _TAKEN, number):
            return number


@inlined
def finish_task(tally: Integers) -> None:
    while not _raise_from(tally, _DONE, _read(tally, _DONE)):
        pass


def _counter(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.gep(data, [values[1]])


@intrinsic
def _read(_context: Any, tally: Any, _which: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(_counter(context, builder, signature, values), "acquire", 8)

    return types.int64(tally, types.intp), generate


@intrinsic
def _raise_from(_context: Any, tally: Any, _which: Any, _old: Any) -> Any:
    """Add 1 if the counter still has the old value, and say whether it did."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        counter, old = _counter(context, builder, signature, values), values[2]
        outcome = builder.cmpxchg(counter, old, builder.add(old, old.type(1)), "acq_rel", "acquire")
        return builder.extract_value(outcome, 1)

    return types.boolean(tally, types.intp, types.int64), generate


@intrinsic
def _give_way(_context: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(32), [])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, _GIVE_WAY), [])

    return types.int32(), generate

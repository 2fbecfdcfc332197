"""Training updates, as lists of tasks that threads work through."""

import math
from enum import IntEnum, auto
from typing import NamedTuple

from rbmcli.backends.cpu.gibbs.packed import Packed, Scratch, State
from rbmcli.backends.cpu.gibbs.screen import Screen, fill_panel
from rbmcli.backends.cpu.jit import inlined, lean_kernel
from rbmcli.backends.cpu.learning import gradient
from rbmcli.backends.cpu.learning.phases import Phases, observe
from rbmcli.backends.cpu.learning.tasks import TaskQueue, finish_task, take_task
from rbmcli.backends.cpu.simd import PANEL, differing, if_below, load, store
from rbmcli.backends.step_rule import FILLING_SWEEPS, StepRule
from rbmcli.core.arrays import Array, Floats, Integers


class Stage(IntEnum):
    """What a task does: to a range of rows for OBSERVE, and otherwise to one panel."""

    FILL_SCREEN = auto()
    OBSERVE = auto()
    MEASURE_HIDDEN = auto()
    SUM_PAIRS = auto()
    STEP_WEIGHTS = auto()
    STEP_BIASES = auto()


class Buffers(NamedTuple):
    """All that an update reads and writes."""

    model: Packed
    state: State
    screen: Screen
    phases: Phases
    centering: gradient.Centering
    optimiser: gradient.Optimiser


class SweepPlan(NamedTuple):
    """In each update the model's rows make `sweeps` sweeps. `fresh` ones have just been set.

    The sweeps of update n are numbered from step + n × stride.
    """

    step: int
    stride: int
    sweeps: int
    fresh: bool


class Updates(NamedTuple):
    """Tasks are rows of (stage, start, stop). Each update has a `StepRule` in `rules`.

    With `batches`, one for each update, the data's rows are set from them, and fresh rows too.
    `bits` are batches as bytes, which are quicker to make. At least one of the two is empty.
    """

    tasks: Integers
    plan: SweepPlan
    rules: Floats
    batches: Floats
    bits: Array
    queue: TaskQueue


@lean_kernel
def run_tasks(
    buffers: Buffers, updates: Updates, affinity: float, scratch: Scratch, columns: gradient.Columns
) -> None:
    """Every thread calls this, with its own `affinity`, `scratch` and `columns`."""
    model, state, screen, phases, centering, optimiser = buffers
    tasks, plan, rules, batches, bits, queue = updates
    while True:
        update, task = take_task(queue, affinity)
        if update == queue.rounds:
            return
        stage, start, stop = tasks[task, 0], tasks[task, 1], tasks[task, 2]
        if stage == Stage.OBSERVE:
            is_data = start < phases.data_rows
            fresh, sweeps = is_data or plan.fresh, 0 if is_data else plan.sweeps
            if fresh and batches.size:
                _set_rows(batches[update], state.visible, start, stop)
            if fresh and bits.size:
                _set_rows(bits[update], state.visible, start, stop)
            if fresh and _open_gaps(state, centering.visible_offset, start, stop, is_data):
                sweeps = FILLING_SWEEPS
            step = plan.step + update * plan.stride
            observe(model, state, screen, phases, start, stop, step, sweeps, fresh, scratch)
        elif stage == Stage.FILL_SCREEN:
            fill_panel(screen, model.to_visible, model.visible_bias, start)
        elif stage == Stage.MEASURE_HIDDEN:
            gradient.measure_hidden(phases, centering, start)
        elif stage == Stage.STEP_BIASES:
            gradient.step_biases(model, centering, optimiser, _rule(rules[update]))
        else:
            if stage == Stage.SUM_PAIRS or centering.pairs.size == 0:
                gradient.list_columns(phases, start, columns, centering)
            if stage == Stage.SUM_PAIRS:
                gradient.sum_pairs(phases, centering, start, columns)
            else:
                rule = _rule(rules[update])
                gradient.step_weights(
                    model, phases, centering, optimiser.weights, rule, start, columns
                )
        finish_task(queue)


@inlined
def _set_rows(batch: Array, visible: Floats, start: int, stop: int) -> None:
    """The model's rows follow the data's, and are as many if they are set from the batch."""
    for row in range(start, stop):
        source, target = batch[row % len(batch)], visible[row]
        for unit in range(source.size):
            target[unit] = source[unit]


@inlined
def _open_gaps(state: State, means: Floats, start: int, stop: int, is_data: bool) -> bool:
    """Start missing cells at their means. In the data's rows, free only them, and say if any is."""
    found = False
    for row in range(start, stop):
        for word in range(state.free.shape[1]):
            values, at = load(state.visible[row], word * PANEL), word * PANEL
            missing = differing(values, values)
            if missing:
                store(state.visible[row], at, if_below(values, math.inf, values, load(means, at)))
                found = is_data
            if is_data:
                state.free[row, word] = missing
    return found


@inlined
def _rule(row: Floats) -> StepRule:
    return StepRule(row[0], row[1], row[2] > 0, row[3], row[4], row[5], row[6])

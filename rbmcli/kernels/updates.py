"""Training updates, as lists of tasks that a team of threads works through."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np

from rbmcli.core.arrays import Floats, Integers
from rbmcli.kernels.gradient import (
    Centering,
    Columns,
    Optimiser,
    list_columns,
    measure_hidden,
    step_biases,
    step_weights,
    sum_pairs,
)
from rbmcli.kernels.jit import inlined, lean_kernel
from rbmcli.kernels.optimisers import Rule
from rbmcli.kernels.packed import Packed, Scratch, State
from rbmcli.kernels.phases import Phases, observe
from rbmcli.kernels.screen import Screen, fill_panel
from rbmcli.kernels.team import finish_task, take_task

# What a task does to its range: of rows for OBSERVE, and of panels for the next four.
OBSERVE, FILL_SCREEN, MEASURE_HIDDEN, SUM_PAIRS, STEP_WEIGHTS, STEP_BIASES = range(6)
Stage: TypeAlias = list[tuple[int, int, int]]


class Parts(NamedTuple):
    """All that an update reads and writes."""

    model: Packed
    state: State
    screen: Screen
    phases: Phases
    centering: Centering
    optimiser: Optimiser


class Tasks(NamedTuple):
    """Rows of (what, start, stop), and how many earlier tasks each must wait for."""

    table: Integers
    needs: Integers


def tasks_of(stages: Iterable[Stage]) -> Tasks:
    """The tasks of a stage may run at once."""
    table: Stage = []
    needs: list[int] = []
    for stage in stages:
        needs += [len(table)] * len(stage)
        table += stage
    return Tasks(np.array(table, np.int64), np.array(needs, np.int64))


class Moves(NamedTuple):
    """In each update the model's rows make `sweeps` sweeps. `fresh` ones have just been set.

    The data's rows make `filling` sweeps, in which only their missing cells are free. The sweeps
    of update n are numbered from step + n × stride.
    """

    step: int
    stride: int
    sweeps: int
    fresh: bool
    filling: int


class Lesson(NamedTuple):
    """A row of `rules` for each update, holding the fields of a `Rule`.

    With `batches`, one for each update, the data's rows are set from them, and fresh rows too.
    """

    tasks: Tasks
    moves: Moves
    rules: Floats
    batches: Floats
    tally: Integers


@lean_kernel
def run_tasks(parts: Parts, lesson: Lesson, scratch: Scratch, columns: Columns) -> None:
    """Every thread of the team calls this, with its own `scratch` and `columns`."""
    model, state, screen, phases, centering, optimiser = parts
    (table, needs), moves, rules, batches, tally = lesson
    while True:
        number = take_task(tally, needs, len(rules))
        if number < 0:
            return
        update, place = number // needs.size, number % needs.size
        what, start, stop = table[place, 0], table[place, 1], table[place, 2]
        if what == OBSERVE:
            is_data = start < phases.data_rows
            fresh, sweeps = is_data or moves.fresh, moves.filling if is_data else moves.sweeps
            if fresh and batches.size:
                _set_rows(batches[update], state.visible, start, stop)
            step = moves.step + update * moves.stride
            observe(model, state, screen, phases, start, stop, step, sweeps, fresh, scratch)
        elif what == FILL_SCREEN:
            fill_panel(screen, model.to_visible, model.visible_bias, start)
        elif what == MEASURE_HIDDEN:
            measure_hidden(phases, centering, start)
        elif what == STEP_BIASES:
            step_biases(model, centering, optimiser, _rule(rules[update]))
        else:
            if what == SUM_PAIRS or centering.pairs.size == 0:
                list_columns(phases, start, columns, centering)
            if what == SUM_PAIRS:
                sum_pairs(phases, centering, start, columns)
            else:
                rule = _rule(rules[update])
                step_weights(model, phases, centering, optimiser.weights, rule, start, columns)
        finish_task(tally)


@inlined
def _set_rows(batch: Floats, visible: Floats, start: int, stop: int) -> None:
    """The model's rows follow the data's, and are as many if they are set from the batch."""
    for row in range(start, stop):
        source, target = batch[row % len(batch)], visible[row]
        for unit in range(source.size):
            target[unit] = source[unit]


@inlined
def _rule(row: Floats) -> Rule:
    return Rule(row[0], row[1], row[2] > 0, row[3], row[4], row[5], row[6])

"""Cuts the stages of a training update into tasks, and has the threads run them."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from rbmcli.backends.cpu.gibbs.packed import scratch_for
from rbmcli.backends.cpu.gibbs.packing import sweep_work
from rbmcli.backends.cpu.learning.gradient import Columns, new_columns
from rbmcli.backends.cpu.learning.tasks import new_queue, stage_table
from rbmcli.backends.cpu.learning.updates import Buffers, Stage, SweepPlan, Updates, run_tasks
from rbmcli.backends.step_rule import StepRule
from rbmcli.core.arrays import Array, Integers
from rbmcli.core.workers import share, thread_count

# Each thread streams all the weights for its rows, so it needs at least this many.
_FEWEST_ROWS_A_THREAD = 16
_NO_SWEEPS, _NO_RULE = SweepPlan(0, 0, 0, False), StepRule(0, 0, False, 0, 0)
_NO_FLOATS, _NO_BITS = (np.empty((0, 0, 0), kind) for kind in (np.float32, np.uint8))


class _TaskList(NamedTuple):
    """`threads` counts those that the tasks can keep busy."""

    tasks: Integers
    stage_table: Integers
    threads: int


class Scheduler:
    def __init__(self, buffers: Buffers) -> None:
        self.buffers = buffers
        self._task_lists: dict[tuple[tuple[Stage, ...], int], _TaskList] = {}
        self._columns: dict[int, Columns] = {}

    def run(
        self,
        stages: tuple[Stage, ...],
        plan: SweepPlan = _NO_SWEEPS,
        rules: Sequence[StepRule] = (_NO_RULE,),
        batches: Array = _NO_FLOATS,
        meanwhile: Callable[[], object] = tuple,
    ) -> None:
        """Run the stages in order, once for each rule. One thread first calls `meanwhile`."""
        buffers, key = self.buffers, (stages, thread_count())
        if key not in self._task_lists:
            self._task_lists[key] = self._task_list(*key)
        tasks, table, threads = self._task_lists[key]
        floats, bits = (_NO_FLOATS, batches) if batches.dtype == np.uint8 else (batches, _NO_BITS)
        queue = new_queue(table, len(rules))
        updates = Updates(tasks, plan, np.array(rules, np.float64), floats, bits, queue)

        def join(thread: int, _stop: int) -> None:
            if thread == 0:
                meanwhile()
            if thread not in self._columns:
                self._columns[thread] = new_columns(buffers.phases)
            scratch = scratch_for(buffers.model, len(buffers.state.keys))
            run_tasks(buffers, updates, thread / threads, scratch, self._columns[thread])

        share(join, threads, len(rules) * self._work(stages, plan.sweeps))

    def _work(self, stages: tuple[Stage, ...], sweeps: int) -> float:
        model, rows = self.buffers.model, len(self.buffers.state.keys)
        work = sweep_work(model) * rows * (2 + sweeps) / 8 if Stage.OBSERVE in stages else 0
        if Stage.STEP_WEIGHTS in stages or Stage.SUM_PAIRS in stages:
            work += model.to_hidden.size * (10 + rows / 8)
        return work

    def _task_list(self, stages: tuple[Stage, ...], threads: int) -> _TaskList:
        tasks = [[(stage, *span) for span in self._spans(stage, threads)] for stage in stages]
        sizes = [len(stage) for stage in tasks]
        return _TaskList(
            np.array([*chain(*tasks)], np.int64), stage_table(sizes), min(max(sizes), threads)
        )

    def _spans(self, stage: Stage, threads: int) -> list[tuple[int, int]]:
        model, state, screen, phases = self.buffers[:4]
        if stage == Stage.OBSERVE:
            # A thread's share of the model's rows comes before its shorter share of the data's.
            split, rows = phases.data_rows, len(state.keys)
            shares = min(threads, -(-rows // _FEWEST_ROWS_A_THREAD))
            return [
                (first + count * n // shares, first + count * (n + 1) // shares)
                for n in range(shares)
                for first, count in ((split, rows - split), (0, split))
            ]
        panels = {
            Stage.FILL_SCREEN: len(screen.weights),
            Stage.MEASURE_HIDDEN: len(model.to_hidden),
            Stage.STEP_BIASES: 1,
        }
        return [(n, n + 1) for n in range(panels.get(stage, len(model.to_visible)))]

"""Many updates in one kernel call, shared among threads, are the same updates."""

import numpy as np
import pytest

from rbmcli.backends.cpu.gibbs.screen import NO_SCREEN
from rbmcli.backends.cpu.layout import from_panels
from rbmcli.data.rows import Rows
from rbmcli.training.batches import Weighted
from rbmcli.training.defaults import settle
from rbmcli.training.run import RbmRun
from rbmcli.training.schedule import Schedule

UPDATES = 70


def new_run(method, hidden, bits=True):
    values = np.random.default_rng(0).random((250, 131))
    values[::97, 5] = np.nan
    data = Weighted.of(Rows.from_array(values < 0.3 if bits else values))
    request = {
        "method": method,
        "hidden": hidden,
        "gibbs_steps": 2,
        "batch_size": 37,
        "momentum": 0.5,
        "updates": UPDATES,
    }
    return RbmRun(settle(request, 0, len(data), data.layer), data, None)


def single_update(run):
    """By the route that takes each stage from Python, as labels and groups do."""
    learner, negative = run.learner, run.trainer.negative_phase(run.update)
    learner._observe(run.batches.take(run.update), negative)
    learner._step(run._rule(run.update), rows_are_means=False)
    run.update += 1


def saved(run):
    return {name: array.tobytes() for name, array in run.save()[0].items()}


@pytest.mark.parametrize("method", ["cd", "pcd"])
@pytest.mark.parametrize(("hidden", "bits"), [(20, False), (130, False), (130, True)])
@pytest.mark.parametrize("threads", [1, 2, 5])
def test_streamed_updates_equal_single_ones(method, hidden, bits, threads, with_threads):
    single, streamed = new_run(method, hidden, bits), new_run(method, hidden, bits)
    for _ in range(UPDATES):
        with_threads(1, lambda: single_update(single))
    calls = 0
    while streamed.update < UPDATES:
        with_threads(threads, lambda: streamed.step(UPDATES - streamed.update))
        calls += 1
    assert calls < 10
    assert saved(streamed) == saved(single)


def test_the_screen_does_not_change_what_is_learnt():
    screened, plain = new_run("pcd", 130), new_run("pcd", 130)
    plain.learner._scheduler.buffers = plain.learner._scheduler.buffers._replace(screen=NO_SCREEN)
    for run in (screened, plain):
        run.step()
        run.step(3)
    assert screened.learner._scheduler.buffers.screen.sums.any()
    assert saved(screened) == saved(plain)


def test_both_copies_of_the_weights_take_each_step():
    run = new_run("pcd", 67)
    run.step()
    held = run.trainer.backend
    assert np.array_equal(from_panels(held.model.to_visible, 67, 131), held.rbm().weights.T)


@pytest.mark.parametrize("most", [1, 7, 50])
def test_updates_stop_at_every_mark_and_at_the_end(most):
    schedule, stops = Schedule(100, 1033, None), [100]
    while schedule.progress(stops[-1]) < 1:
        stops.append(stops[-1] + schedule.until_mark(stops[-1], most))
    marks = [schedule.marks_reached(update) for update in range(100, 1034)]
    assert set(101 + np.flatnonzero(np.diff(marks))) <= set(stops)
    assert (stops[-1], np.diff(stops).max()) == (1033, most)

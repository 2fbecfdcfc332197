"""What the array back end needs of a library, and of the trainers above it."""

import array_api_strict
import numpy as np
import pytest

from rbmcli import backends
from rbmcli.backends.array.backend import ArrayBackend
from rbmcli.backends.protocol import Minibatch, NegativePhase
from rbmcli.backends.step_rule import StepRule
from rbmcli.core.seeds import chain_keys
from rbmcli.data.rows import Rows
from rbmcli.training.batches import Weighted
from rbmcli.training.defaults import settle
from rbmcli.training.run import RbmRun
from rbmcli.training.trainers import TRAINERS
from rbmcli.units.mixture import Mixture
from tests.grids import draw, model

MIXED = model("mixed")


def test_it_keeps_to_the_array_api():
    """The strict library refuses all that the standard lacks, and mixing with NumPy's arrays."""
    rows = draw(MIXED, 8)
    rows[0, 1] = np.nan

    def results(xp):
        held = ArrayBackend(MIXED, xp)
        minibatch = Minibatch(np.nanmean(rows, axis=0), np.full(8, 1 / 8), 5, 0, label_weight=2)
        learner = held.learner(minibatch)
        rule = StepRule(0.01, 0.5, True, 0.01, 0.01, 0.2, 1)
        learner.learn(np.stack([rows] * 2), [rule] * 2, NegativePhase(2))
        learner.restore(saved := learner.save())
        chains = held.chains(chain_keys(0, "test", range(6)), free=np.arange(6) > 0)
        gains = chains.anneal(np.array([0.3, 0.9]))
        chains.betas[:3] = 0.5
        chains.advance(2)
        return [*saved.values(), *held.rbm().parameters, gains, *chains.state()]

    for strict, plain in zip(results(array_api_strict), results(np), strict=True):
        assert strict == pytest.approx(plain)


def new_run(method):
    data = Weighted.of(Rows.from_array(draw(MIXED, 40)), layer=MIXED.visible.base)
    given = {"method": method, "hidden": 3, "chains": 5, "batch_size": 7, "gibbs_steps": 1}
    mixture = Mixture.with_means(data.layer, data.rows.take(np.array([0, 1])))
    return RbmRun(settle(given, 0, len(data), data.layer), data, None, mixture)


@pytest.mark.parametrize("method", TRAINERS)
def test_every_trainer_runs_and_resumes_exactly(method, backend):
    whole, resumed = new_run(method), new_run(method)
    for _ in range(3):
        whole.step()
    resumed.restore(*whole.save(), whole.result())
    halfway = whole.result().weights
    for run in (whole, resumed) * 3:
        run.step()
    assert np.array_equal(whole.result().weights, resumed.result().weights)
    assert not np.array_equal(whole.result().weights, halfway)


def test_a_run_saved_by_one_back_end_goes_on_in_another(monkeypatch):
    first = new_run("exact")
    first.step()
    monkeypatch.setattr(backends, "BACKENDS", [ArrayBackend])
    second = new_run("exact")
    second.restore(*first.save(), first.result())
    for run in (first, second) * 5:
        run.step()
    for one, other in zip(first.result().parameters, second.result().parameters, strict=True):
        assert one == pytest.approx(other, abs=1e-4)

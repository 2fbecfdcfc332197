"""Every type of unit, alone and mixed, against brute force on a grid of states."""

import numpy as np
import pytest

from rbmcli.data.rows import Rows
from rbmcli.mcmc.partition import exact_log_z
from rbmcli.models.rbm.measures import Measures
from rbmcli.models.rbm.single_changes import SingleChanges
from rbmcli.training.batches import Weighted
from rbmcli.training.defaults import settle
from rbmcli.training.run import RbmRun
from rbmcli.training.trainers import TRAINERS
from rbmcli.units.mixture import Mixture
from tests.grids import LAYERS, SCALE, STEP, brute_log_z, distribution, draw, grid_states, model
from tests.machines import typed_rbm


@pytest.mark.parametrize("name", LAYERS)
@pytest.mark.parametrize("hidden", [3, 9])
def test_exact_log_z_and_densities_that_sum_to_one(name, hidden):
    rbm = model(name, hidden, scale=0.5)
    states, log_z = grid_states(rbm), exact_log_z(rbm)
    assert log_z == pytest.approx(brute_log_z(states, *rbm.parameters), rel=1e-9)
    cell = STEP * SCALE if rbm.visible.precisions.any() else 1
    assert np.exp(-rbm.free_energy(states) - log_z).sum() * cell == pytest.approx(1)


@pytest.mark.parametrize("name", ["spin", "wide", "mixed"])
@pytest.mark.parametrize("scale", [0.1, 30, 500])
def test_single_changes_gain_the_difference_in_free_energy(name, scale):
    rbm, rows = model(name, hidden=150, scale=scale), draw(model(name), 20)
    gains = SingleChanges(rbm).gains(rows)
    for block, at in rbm.visible.spans():
        for unit in range(at.start, at.stop):
            changed = rows.copy()
            if block.name == "categorical":
                changed[:, at] = np.arange(at.start, at.stop) == unit
            elif block.name != "gaussian":
                changed[:, unit] = block.states().sum() - rows[:, unit]
            expected = rbm.free_energy(rows) - rbm.free_energy(changed)
            assert gains[:, unit] == pytest.approx(expected, abs=1e-11 * max(scale, 1))


@pytest.mark.parametrize("name", ["spin", "wide"])
def test_pseudo_likelihood_conditions_each_column_on_the_rest(name):
    rbm = model(name)
    (states, p), fit = distribution(rbm), Measures(rbm)
    fit.add(states[5:6])
    columns = np.split(np.arange(rbm.units), np.cumsum(rbm.visible.widths)[:-1])
    agree = [np.delete(states == states[5], units, axis=1).all(axis=1) for units in columns]
    assert fit.pseudo_log_likelihood == pytest.approx(sum(np.log(p[5] / p[a].sum()) for a in agree))


@pytest.mark.parametrize("method", TRAINERS)
def test_training_learns_a_mixed_model_and_its_variance(method):
    teacher = model("mixed", hidden=1)
    weights = np.array([[1.5], [9], [-3], [3], [0], [-3]])
    layer = teacher.visible.with_precisions(np.full(6, 5.0))
    rows = draw(typed_rbm(weights, -weights[:, 0] / 2, np.zeros(1), layer), 1000)
    data = Weighted.of(Rows.from_array(rows), layer=layer.base)
    request = {
        "hidden": 2,
        "method": method,
        "updates": 1200,
        "gibbs_steps": 3,
        "learning_rate": 0.05,
    }
    halves = np.array([rows[(rows[:, 1] > 0) == side].mean(axis=0) for side in (False, True)])
    mixture = Mixture.with_means(data.layer, halves) if method == "stratified" else None
    run = RbmRun(settle(request, 0, 1000, data.layer), data, None, mixture)
    while run.progress < 1:
        run.step()
    assert run.result().visible.precisions[1] == pytest.approx(5, rel=0.3)


def test_probabilities_are_drawn_afresh_and_missing_cells_stay_missing():
    data = Weighted.of(Rows.from_array(np.tile([0, 0.2, 1, np.nan], (10_000, 1))))
    first, second = (data.take(slice(None), 0, update) for update in range(2))
    assert set(first[:, :3].ravel()) == {0, 1}
    assert first.mean(axis=0) == pytest.approx([0, 0.2, 1, np.nan], abs=0.016, nan_ok=True)
    assert (first[:, 1] != second[:, 1]).any()

"""A new type of hidden unit is one class and one line of a table."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy.special import erfcx, log_ndtr, logsumexp, ndtri_exp

from rbmcli.core.errors import RbmError
from rbmcli.core.log_z import Effort
from rbmcli.io.models import save_model
from rbmcli.mcmc.partition import find_log_z
from rbmcli.models.dbn.training import DbnTraining
from rbmcli.units.base import Units
from rbmcli.units.layer import UNIT_TYPES, Layer
from tests import reference
from tests.backends.test_gradients import assert_is_gradient, slopes
from tests.machines import balanced_rbm, noise, parameters, random_rbm, trained
from tests.statistics import bits_fit, draw_bits


class Ternary(Units):
    """−1, 0 or +1."""

    name = "ternary"

    def states(self):
        return np.array([[-1.0], [0.0], [1.0]])

    def log_normalisers(self, field):
        return np.logaddexp(0, np.logaddexp(field, -field))

    def mean(self, field):
        return np.exp(field - self.log_normalisers(field)) * (1 - np.exp(-2 * field))

    def draw(self, field, chances):
        down, up = (np.exp(sign * field - self.log_normalisers(field)) for sign in (-1, 1))
        return 1.0 * (chances >= 1 - up) - (chances < down)


@dataclass(frozen=True)
class Rectified(Units):
    """A normal, cut off below 0."""

    precision: float = 1.0

    name = "rectified"

    def precisions(self):
        return np.full(self.size, self.precision)

    def with_precisions(self, precisions):
        return replace(self, precision=float(precisions[0]))

    def log_normalisers(self, field):
        z = field / np.sqrt(self.precision)
        return z**2 / 2 + log_ndtr(z) + np.log(2 * np.pi / self.precision) / 2

    def mean(self, field):
        z = field / np.sqrt(self.precision)
        return (z + np.sqrt(2 / np.pi) / erfcx(-z / np.sqrt(2))) / np.sqrt(self.precision)

    def draw(self, field, chances):
        z = field / np.sqrt(self.precision)
        return (z - ndtri_exp(np.log1p(-chances) + log_ndtr(z))) / np.sqrt(self.precision)


# For each type: its values, and the log of each one's weight with no field.
STEP = 0.002
GRID = np.arange(STEP / 2, 20, STEP)
VALUES = {"ternary": (np.array([-1, 0, 1]), 0), "rectified": (GRID, np.log(STEP) - GRID**2 / 2)}
STATES = reference.all_states(6)


@pytest.fixture(autouse=True)
def _table(monkeypatch):
    for kind in (Ternary, Rectified):
        monkeypatch.setitem(UNIT_TYPES, kind.name, kind)


def log_weights(rbm, name):
    """Of every visible state, by a sum over each hidden unit's values."""
    values, own = VALUES[name]
    fields = STATES @ rbm.weights + rbm.hidden.bias
    return STATES @ rbm.visible.bias + logsumexp(fields[..., None] * values + own, axis=2).sum(1)


@pytest.mark.parametrize("name", VALUES)
def test_it_trains_samples_and_evaluates(name, run):
    teacher = parameters(balanced_rbm(6, 2, scale=3))
    rows = draw_bits(reference.visible_distribution(*teacher), 1000)
    given = {"updates": 500, "gibbs_steps": 2, "optimizer": "adam", "learning_rate": 0.03}
    model = trained(rows, hidden=3, hidden_type=name, **given)
    log_p = log_weights(model.machine, name)
    log_p -= (log_z := logsumexp(log_p))
    found, best = (
        log_p[reference.state_numbers(rows)].mean(),
        reference.log_likelihood(*teacher, rows),
    )
    mean = rows.mean(axis=0)
    independent = np.log(np.where(rows == 1, mean, 1 - mean)).sum(axis=1).mean()
    assert best - found < 0.2 * (best - independent)

    save_model("rbm.h5", model)
    np.save("rows.npy", rows)
    run("rbm sample -n 5000 --steps 60 --seed 1 -o samples.npy")
    assert bits_fit(np.load("samples.npy"), np.exp(log_p))
    exact = json.loads(run("rbm evaluate rows.npy --json").stdout)
    assert (exact["log_z"], exact["log_likelihood"]) == pytest.approx((log_z, found), abs=1e-5)
    annealed = json.loads(run("rbm evaluate rows.npy --json --method ais --max-steps 200").stdout)
    assert abs(annealed["log_z"] - log_z) < 4 * annealed["log_z_stderr"] < 0.2
    run("rbm train rows.npy --resume --updates 510")
    assert "binary" in run("rbm export -o weights.npz", status=1).stderr
    assert "non-binary hidden" in run("rbm import rbm.h5 -o copy.h5", status=1).stderr


@pytest.mark.parametrize("name", VALUES)
def test_its_gradient_matches_finite_differences(name):
    rbm, data = random_rbm(6, 2 if name == "rectified" else 4, scale=0.4), noise(9, 6)
    rbm = replace(rbm, hidden=Layer([UNIT_TYPES[name](rbm.hidden_units)], rbm.hidden.bias))

    def log_likelihood(moved):
        log_p = log_weights(rbm.with_parameters(*moved), name)
        return log_p[reference.state_numbers(data)].mean() - logsumexp(log_p)

    assert_is_gradient(slopes(rbm, data), log_likelihood, rbm, 5e-5)


def test_a_small_hidden_layer_is_the_one_enumerated():
    rbm = random_rbm(6, 2)
    rbm = replace(rbm, hidden=Layer([Ternary(2)], rbm.hidden.bias))
    assert find_log_z(rbm, Effort()).value == pytest.approx(logsumexp(log_weights(rbm, "ternary")))


def test_the_mean_energy_counts_the_hidden_units_own():
    rbm = random_rbm(6, 1)
    rbm = replace(rbm, hidden=Layer([Rectified(1)], rbm.hidden.bias))
    energies = GRID**2 / 2 - rbm.hidden_field(STATES) * GRID - (STATES @ rbm.visible.bias)[:, None]
    chances = np.exp(-energies - logsumexp(-energies, axis=1, keepdims=True))
    assert rbm.mean_energy(STATES) == pytest.approx((chances * energies).sum(axis=1), abs=1e-4)


def test_a_temperature_divides_the_hidden_units_own_energy_or_is_refused(monkeypatch):
    rbm = random_rbm(6, 1)
    rbm = replace(rbm, hidden=Layer([Rectified(1)], rbm.hidden.bias))
    energies = GRID**2 / 2 - rbm.hidden_field(STATES) * GRID - (STATES @ rbm.visible.bias)[:, None]
    expected = -logsumexp(-energies / 2, axis=1) - np.log(STEP)
    assert rbm.at_temperature(2).free_energy(STATES) == pytest.approx(expected, abs=1e-5)
    monkeypatch.delattr(Rectified, "with_precisions")
    with pytest.raises(NotImplementedError):
        rbm.at_temperature(2)


def test_a_stack_refuses_it():
    with pytest.raises(RbmError, match="must be binary"):
        DbnTraining(None, {"hidden": [4, 3], "hidden_type": "ternary", "seed": 0})

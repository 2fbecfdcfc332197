"""What `evaluate`, `sample` and `audit` say about their own results."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from tests import reference
from tests.machines import balanced_rbm, parameters, random_rbm
from tests.statistics import fits


def import_model(run, weights, visible_bias, hidden_bias):
    np.savez("arrays.npz", weights=weights, visible_bias=visible_bias, hidden_bias=hidden_bias)
    run("rbm import arrays.npz")


@pytest.fixture
def two_modes(run):
    """All off or all on, at odds of about 1 to 3, with a wall that Gibbs cannot cross."""
    arrays = np.full((12, 4), 4.0), np.full(12, -8 + np.log(3) / 12), np.full(4, -24.0)
    import_model(run, *arrays)
    on = reference.all_states(12).mean(axis=1) > 0.5
    return reference.visible_distribution(*arrays)[on].sum()


def test_gibbs_is_reported_stuck_in_its_modes(run, two_modes):
    line = "rbm sample -n 30 --sampler gibbs --seed 1"
    assert "Warning" in run(line).stderr
    report = json.loads(run(f"{line} --diagnose --json -o rows.npy").stdout)
    assert not report["mixed"]
    assert report["r_hat"] > 2


def test_tempering_recovers_both_modes_weights(run, two_modes):
    line = "rbm sample -n 2000 --steps 150 --sampler pt --seed 1 --diagnose --json -o rows.npy"
    report = json.loads(run(line).stdout)
    on = np.load("rows.npy").mean(axis=1) > 0.5
    assert fits(on.astype(int), [1 - two_modes, two_modes])
    assert report["round_trips"] > 2000
    assert min(report["swap_rates"]) > 0.3
    assert abs(report["unit_means"][0] - two_modes) < 4 * report["unit_stderrs"][0]


def test_the_mean_energy_at_a_temperature_is_exact_within_its_error(run):
    arrays = parameters(random_rbm(5, 3))
    import_model(run, *arrays)
    result = run("rbm sample -n 20 --temperature 2 --sampler metropolis --seed 1 --diagnose --json")
    assert len(result.stdout.splitlines()) == 20
    report = json.loads(result.stderr.splitlines()[-1])
    exact = (reference.joint_distribution(*arrays, 2) * reference.joint_energies(*arrays)).sum()
    assert abs(report["energy_mean"] - exact) < 4 * report["energy_stderr"]
    assert report["mixed"]
    assert 0.2 < report["acceptance_rate"] < 1


def test_tracing_changes_no_sample(run):
    import_model(run, *parameters(random_rbm(5, 3)))
    plain = run("rbm sample --seed 1")
    assert run("rbm sample --seed 1 --trace trace.nc").stdout == plain.stdout
    assert Path("trace.nc").exists()
    assert plain.stderr == ""


def test_the_other_measures_of_fit_match_their_definitions(run):
    weights, a, b = parameters(random_rbm(5, 4))
    b[:2] = -30, 30
    import_model(run, weights, a, b)
    rows = 1.0 * (np.random.default_rng(0).random((40, 5)) < 0.3)
    np.save("rows.npy", rows)
    report = json.loads(run("rbm evaluate rows.npy --json").stdout)
    p = reference.visible_distribution(weights, a, b)
    own = p[reference.state_numbers(rows)]
    flipped = [p[reference.state_numbers(abs(rows - unit))] for unit in np.eye(5)]
    assert report["pseudo_log_likelihood"] == pytest.approx(
        np.log(own / (own + flipped)).sum() / 40
    )
    rebuilt = expit(expit(rows @ weights + b) @ weights.T + a)
    assert report["reconstruction_error"] == pytest.approx(((rebuilt - rows) ** 2).mean())
    mean = (rows.sum(axis=0) + 0.5) / 41
    independent = np.log(np.where(rows == 1, mean, 1 - mean)).sum() / 40
    assert report["independent_log_likelihood"] == pytest.approx(independent)
    assert (report["dead_hidden_units"], report["saturated_hidden_units"]) == (1, 1)


def test_an_unreliable_estimate_comes_with_advice_and_leaves_the_model_alone(run):
    import_model(run, *parameters(balanced_rbm(200, 40)))
    before = Path("rbm.h5").read_bytes()
    result = run("rbm evaluate --max-steps 3 --json", "0" * 200)
    assert json.loads(result.stdout)["reliable"] is False
    assert "--max-steps" in result.stderr
    assert Path("rbm.h5").read_bytes() == before


def test_training_stores_log_z(run):
    run("rbm train --hidden 3 --updates 5", "0,1,1\n1,0,1\n")
    stored = json.loads(run("rbm info --json").stdout)["log_z"]
    assert stored == json.loads(run("rbm evaluate --method exact --json", "0,1,1").stdout)["log_z"]


def test_audit_reports_the_keys_of_markov(run):
    import_model(run, *parameters(random_rbm(3, 2)))
    report = json.loads(run("rbm audit --json --seed 1").stdout)
    assert (report["period"], report["passed"]) == (1, True)
    assert 0 < report["spectral_gap"] < 1
    assert "needs --sampler metropolis" in run("rbm audit --proposal informed", status=2).stderr

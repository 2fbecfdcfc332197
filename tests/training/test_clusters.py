"""Training on clustered rows, judged by enumeration."""

import json
from dataclasses import replace

import h5py
import numpy as np
import pytest
from scipy.stats import norm

from rbmcli.core.log_z import LogZ
from rbmcli.data.rows import Rows
from rbmcli.io.models import load_model, save_model
from rbmcli.models.rbm.model import RbmModel
from rbmcli.training.batches import Weighted
from rbmcli.training.strata import StratifiedBatches, clusters_of, components_of, quotas
from tests.machines import masses, nearest, noise, parameters, planted, trained

TOLERANCE = 0.02


def cold_magnet():
    """Both signs of a periodic 8 × 8 lattice at temperature 1.5."""
    rng, spins = np.random.default_rng(0), np.ones((2000, 8, 8))
    for sweep in range(60):
        field = sum(np.roll(spins, shift, axis) for shift in (1, -1) for axis in (1, 2))
        drawn = np.sign(np.tanh(field / 1.5) - rng.uniform(-1, 1, spins.shape))
        spins = np.where(np.indices((8, 8)).sum(axis=0) % 2 == sweep % 2, drawn, spins)
    own = rng.integers(2, size=2000)
    return 1.0 * ((spins.reshape(-1, 64) > 0) == own[:, None]), np.repeat([[0], [1]], 64, 1), own


@pytest.mark.parametrize(
    "case",
    [
        lambda: planted([0.91, 0.07, 0.02], 32),
        lambda: planted([0.7, 0.21, 0.06, 0.03], 200, 0.1),
        cold_magnet,
    ],
    ids=["uneven", "four", "magnet"],
)
def test_the_model_itself_gives_each_cluster_its_share(case):
    rows, centres, own = case()
    rbm = trained(rows, hidden=16, updates=3000).machine
    assert masses(rbm, centres) == pytest.approx(np.bincount(own) / len(own), abs=TOLERANCE)


def test_the_shares_are_those_of_the_weights():
    rows, centres, own = planted([0.8, 0.2])
    weights = np.array([1.0, 12.0])[own]
    rbm = trained(rows, weights=weights, hidden=6, updates=1000, valid_share=0.0).machine
    assert masses(rbm, centres) == pytest.approx(
        np.bincount(own, weights) / weights.sum(), abs=TOLERANCE
    )


@pytest.mark.parametrize(
    ("kind", "options"),
    [("spin", "6"), ("gaussian", "6"), ("categorical", "6"), ("gaps", "6"), ("binary", "12,8")],
)
def test_samples_of_every_kind_of_model_have_the_datas_shares(run, kind, options):
    rows, centres, own = planted([0.75, 0.2, 0.05], count=1000)
    rng = np.random.default_rng(1)
    forms = {
        "spin": 2 * rows - 1,
        "gaussian": rows + rng.normal(0, 0.2, rows.shape),
        "categorical": rows * rng.integers(1, 3, rows.shape),
        "gaps": np.where(rng.random(rows.shape) < 0.3, np.nan, rows),
    }
    np.save("rows", forms.get(kind, rows))
    units = "binary" if kind == "gaps" else kind
    line = f"rbm train rows.npy --hidden {options} --units {units} --updates 1500 --seed 1"
    said = run(f"{line} --valid-share 0").stderr
    assert "3 clusters" in said
    said += run("rbm sample -n 4000 --steps 100 --seed 1 -o samples.npy").stderr
    assert "Warning" not in said
    shares = np.bincount(nearest(np.load("samples.npy").clip(0, 1), centres)) / 4000
    assert shares == pytest.approx(np.bincount(own) / len(own), abs=TOLERANCE)


@pytest.mark.parametrize(
    "rows",
    [noise(300, 20), np.eye(2).repeat(2, axis=1).repeat([100, 200], axis=0)],
    ids=["one", "near"],
)
def test_where_chains_cross_it_is_plain_pcd(rows):
    auto, plain = (trained(rows, hidden=8, updates=200, **how) for how in ({}, {"method": "pcd"}))
    assert auto.history["settings"]["method"] == "pcd"
    assert all(map(np.array_equal, parameters(auto.machine), parameters(plain.machine)))


def test_a_stratified_run_does_not_depend_on_threads(with_threads):
    rows = planted([0.7, 0.3], 100, count=200)[0]
    one, two = (with_threads(n, lambda: trained(rows, hidden=70, updates=510)) for n in (1, 2))
    assert one.history["settings"]["method"] == "stratified"
    assert all(map(np.array_equal, parameters(one.machine), parameters(two.machine)))


def test_a_lost_cluster_is_reported_and_sampled_as_the_model_has_it(run):
    rows, centres, own = planted([0.6, 0.3, 0.1], 100, count=500)
    np.save("rows", rows)
    line = "rbm train rows.npy --hidden 6 --method cd --updates 1000 --valid-share 0 --seed 1"
    assert "of the model's mass. Try --method stratified." in run(line).stderr
    exact = masses(load_model("rbm.h5", RbmModel).machine, centres)
    assert abs(exact - np.bincount(own) / len(own)).max() > 0.2
    run("rbm sample -n 1000 --steps 100 --seed 1 -o samples.npy")
    shares = np.bincount(nearest(np.load("samples.npy"), centres), minlength=3) / 1000
    assert shares == pytest.approx(exact, abs=TOLERANCE)


def test_a_very_early_model_is_reported(run):
    np.save("rows", planted([0.5, 0.5], 60, 0.3, count=60)[0])
    line = "rbm train rows.npy --hidden 12 --method pcd --l2 0 --updates 3000 --seed 1"
    assert "a very early one" in run(line).stderr


def test_the_file_holds_no_training_row(run):
    rows = planted([0.7, 0.3], 200, 0.2, count=100)[0]
    np.save("rows", rows)
    run("rbm train rows.npy --hidden 4 --updates 100 --seed 1")
    with h5py.File("rbm.h5") as file:
        arrays = [file[name][()] for name in ("training/trainer/kept", "training/learner/chains")]
        arrays.append(file["mixture/biases"][()] > 0)
    assert min(abs(array[:, None] - rows).sum(axis=2).min() for array in arrays) > 10


@pytest.mark.parametrize("command", ["evaluate", "score"])
def test_an_impossible_likelihood_is_never_reliable(run, command):
    np.save("rows", np.eye(2).repeat(40, axis=1).repeat(30, axis=0))
    run("rbm train rows.npy --hidden 4 --updates 300 --seed 1")
    assert "Warning" not in run(f"rbm {command} rows.npy").stderr
    model = load_model("rbm.h5", RbmModel)
    # Two rows allow −0.69 nats, so the first of these is impossible though it is under 0.
    claimed = {"evaluate": -0.5, "score": 0.5}[command]
    log_z = LogZ("ais", -model.machine.free_energy(np.load("rows.npy")).mean() - claimed, 0.01)
    save_model("rbm.h5", replace(model, machine=replace(model.machine, log_z=log_z)))
    result = run(f"rbm {command} rows.npy --json")
    assert "not reliable" in result.stderr
    assert command == "score" or not json.loads(result.stdout)["reliable"]


def test_the_error_over_rows_is_that_of_their_scores(run):
    np.save("rows", noise(5000, 12))
    run("rbm train rows.npy --hidden 3 --updates 20 --seed 1")
    run("rbm score rows.npy -o scores.npy")
    report = json.loads(run("rbm evaluate rows.npy --json").stdout)
    assert report["log_likelihood_stderr"] == pytest.approx(
        np.load("scores.npy").std(ddof=1) / np.sqrt(5000)
    )


def test_clusters_are_found_with_their_shares_and_a_blob_is_not_split():
    rows, _, own = planted([0.9, 0.08, 0.02])
    found = clusters_of(Weighted.of(Rows.from_array(rows)), seed=0)
    assert found.pooled.shares == pytest.approx(np.bincount(own) / len(own))
    ridge = np.random.default_rng(0).random((2000, 60)) < np.linspace(0.1, 0.9, 2000)[:, None]
    assert clusters_of(Weighted.of(Rows.from_array(ridge)), seed=0) is None


def test_quotas_fill_the_batch_and_leave_no_cluster_out():
    rng = np.random.default_rng(0)
    for _ in range(200):
        shares = rng.dirichlet(np.full(rng.integers(2, 40), 0.3))
        size = rng.integers(len(shares), 300)
        counts = quotas(shares, size)
        assert counts.sum() == size
        assert counts.min() >= 1


def test_stratified_batches_count_each_row_for_its_weight():
    rows, _, own = planted([0.8, 0.2], count=60)
    data = Weighted.of(Rows.from_array(np.c_[rows, np.eye(60)]), np.linspace(1, 3, 60))
    mixture, updates = clusters_of(data, 0), 2000
    batches = StratifiedBatches(data, 10, 0, mixture, components_of(data, mixture))
    counted = np.array([batches.shares @ batches.take(n)[:, 40:] for n in range(updates)])
    assert counted @ own == pytest.approx(data.shares @ own)
    errors = np.sqrt(data.shares * batches.shares.max() / updates)
    assert (abs(counted.mean(axis=0) - data.shares) < norm.isf(1e-6) * errors).all()

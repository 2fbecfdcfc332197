import json

import h5py
import numpy as np
import pytest

TRAIN = "rbm train --updates 5 --hidden 3 --seed 1 --threads 1"


@pytest.fixture
def table(tmp_path):
    random = np.random.default_rng(0)
    rows = zip(random.normal(170, 5, 60), random.choice(["red", "blue"], 60), strict=True)
    lines = (f"{height:.1f},{colour},{(-1) ** n}\n" for n, (height, colour) in enumerate(rows))
    (tmp_path / "t.csv").write_text("height,colour,spin\n" + "".join(lines))


def test_diagnostics_and_traces_are_in_the_users_units(run, table):
    assert "1 of Gaussian numbers, 1 of categories, 1 of spins" in run(f"{TRAIN} t.csv").stderr
    line = "rbm sample -n 40 --steps 40 --seed 1 --diagnose --json --trace t.nc -o s.csv"
    output = run(line).output
    report = json.loads(next(line for line in output.splitlines() if line.startswith("{")))
    assert abs(report["unit_means"][0] - 170) < 5
    assert sum(report["unit_means"][1:3]) == pytest.approx(1)
    with h5py.File("t.nc") as file:
        means = file["posterior/units"][:].mean(axis=(0, 1))
    np.testing.assert_allclose(means, report["unit_means"], atol=1e-4)


def test_compare_takes_categories_and_spins_but_not_numbers(run, table):
    assert "column 1" in run("rbm compare t.csv t.csv", status=1).stderr
    report = json.loads(run("rbm compare t.csv t.csv --ignore height --json").stdout)
    assert report["samples"]["nearest_distance"] == 0


def test_held_out_rows_get_their_own_labels(run):
    np.savez("d.npz", x=np.eye(6), y=[0, 1] * 3, vx=np.eye(6)[:2], vy=[1, 0])
    line = f"{TRAIN} d.npz:x --labels d.npz:y --valid d.npz:vx"
    assert "--valid-labels" in run(line, status=1).stderr
    assert "a label of 2 classes" in run(f"{line} --valid-labels d.npz:vy").stderr


def test_greys_are_shown_cut_at_half(run):
    np.save("g.npy", np.array([[[200, 20], [130, 250]]], np.uint8))
    assert run("rbm show g.npy").stdout == "█▄\n"

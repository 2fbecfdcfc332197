import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from tests import reference
from tests.machines import parameters, random_rbm

DATA = Path(__file__).parents[2] / "data"
NAMES = ("weights", "visible_bias", "hidden_bias")


@pytest.fixture
def small(run):
    """Imports a 5 × 3 model as rbm.h5, and gives its parameters."""
    arrays = parameters(random_rbm(5, 3))
    np.savez("arrays.npz", **dict(zip(NAMES, arrays, strict=True)))
    run("rbm import arrays.npz")
    return arrays


def test_digits_are_learnt_sampled_and_shown(run):
    shutil.copy(DATA / "digits.h5", "data.h5")
    run("rbm train data.h5 --hidden 16 --updates 2000 --seed 1")
    report = json.loads(run("rbm evaluate data.h5 --json").stdout)
    assert (report["rows"], report["method"]) == (1797, "exact")
    assert report["log_likelihood"] > -21  # independent pixels score −25.1
    assert "█" in run("rbm show", run("rbm sample -n 3").stdout).stdout
    assert json.loads(run("rbm info --json").stdout)["seed"] == 1


def test_scores_are_exact_log_probabilities(run, small):
    rows = "\n".join(",".join(map(str, row)) for row in reference.all_states(5).astype(int))
    scores = np.array(run("rbm score", rows).stdout.split(), float)
    assert np.exp(scores) == pytest.approx(reference.visible_distribution(*small), rel=1e-8)
    first = json.loads(run("rbm score --free-energy --json", rows).stdout.splitlines()[0])
    assert first["free_energy"] == pytest.approx(reference.free_energy(*small, np.zeros((1, 5)))[0])


def test_a_drawn_seed_is_reported_and_repeats_the_run(run, small):
    first = run("rbm sample -n 30")
    seed = first.stderr.split()[1]
    assert run(f"rbm sample -n 30 --seed {seed}").stdout == first.stdout


def test_samples_keep_the_header_and_spelling_of_the_data(run):
    run("rbm train --updates 5 --hidden 2", "left,right\n-1,1\n1,-1\n1,1\n")
    header, *rows = run("rbm sample -n 40").stdout.split()
    assert header == "left,right"
    assert set(",".join(rows).split(",")) == {"-1", "1"}


def test_the_model_file_is_plain_hdf5(run, small):
    with h5py.File("rbm.h5") as file:
        assert (file.attrs["format"], file.attrs["format_version"]) == (b"rbmcli", 1)
        assert all(
            np.array_equal(file[name], array) for name, array in zip(NAMES, small, strict=True)
        )


def test_import_turns_weights_that_are_stored_hidden_by_visible(run, small):
    with h5py.File("turned.h5", "w") as file:
        file.update(weights=small[0].T, visible_bias=small[1][None], hidden_bias=small[2])
    run("rbm import turned.h5 -o other.h5")
    assert run("rbm sample other.h5 --seed 1").stdout == run("rbm sample --seed 1").stdout


@pytest.mark.parametrize(
    ("line", "text", "status", "message"),
    [
        ("rbm train absent.csv --force", None, 1, "absent.csv"),
        ("rbm train --force", "", 1, "empty"),
        ("rbm train --force", "0,1\n0,1,1\n0,1\n", 1, "line 2"),
        ("rbm train --force --units binary", "0,1\n0,x\n", 1, '"x"'),
        ("rbm train", "0,1\n1,0\n", 1, "--force"),
        ("rbm train rbm.h5 -o new.h5", None, 1, "model"),
        ("rbm train --force --hidden 0", "0,1\n", 2, "--hidden"),
        ("rbm train --force --epochs 1 --updates 1", "0,1\n", 2, "not both"),
        ("rbm score", "0,1\n", 1, "5"),
        ("rbm sample arrays.npz", None, 1, "not an rbmcli model"),
        ("rbm sample --temperature nan", None, 2, "finite"),
        ("rbm sample -o rbm.h5", None, 1, "--force"),
        ("rbm sample -o rows.xyz", None, 1, "suffix"),
        ("rbm import - --force", "words", 1, "neither HDF5 nor npz"),
        ("hopfield info rbm.h5", None, 1, "`rbm` command"),
    ],
)
def test_bad_input_gets_a_short_error_and_changes_nothing(run, small, line, text, status, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    error = run(line, text, status).stderr
    assert message in error
    assert len(error[error.index("Error") :].splitlines()) <= 2
    assert {path: path.read_bytes() for path in Path().iterdir()} == before

import pickle
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy.io import loadmat, savemat

RBMS_PROTEIN = "-ACDEFGHIKLMNPQRSTVWY"
RBMS_NAMES = ("weight_matrix", "vbias", "hbias")


def parameters(*visible, seed=0):
    """Four hidden units, so that four visible ones give weights that could be turned unnoticed."""
    random = np.random.default_rng(seed)
    return random.normal(size=(*visible, 4)), random.normal(size=visible), random.normal(size=4)


def write_archive(updates, kind):
    with h5py.File("archive.h5", "w") as file:
        file["model_type"] = kind
        for number, arrays in updates.items():
            file.create_group(f"update_{number}/params").update(
                zip(RBMS_NAMES, arrays, strict=True)
            )


def stored(path="rbm.h5", names=("weights", "visible_bias", "hidden_bias")):
    with h5py.File(path) as file:
        return [file[name][()] for name in names]


def same(found, expected):
    return all(np.array_equal(*pair) for pair in zip(found, expected, strict=True))


@pytest.fixture
def binary(run):
    weights, visible, hidden = parameters(4)
    np.savez("sk.npz", components_=weights.T, intercept_visible_=visible, intercept_hidden_=hidden)
    run("rbm import sk.npz")
    return weights, visible, hidden


def test_scikit_learns_weights_are_turned_even_when_square(run, binary):
    assert same(stored(), binary)
    run("rbm export -o out.npz --to sklearn")
    assert np.array_equal(np.load("out.npz")["components_"], binary[0].T)


@pytest.mark.parametrize("format", ["npz", "mat", "hinton", "sklearn", "rbms"])
def test_every_format_makes_the_round_trip_through_a_pipe(run, binary, format):
    run("rbm import - -o back.h5", input=run(f"rbm export -o - --to {format}").stdout_bytes)
    assert same(stored("back.h5"), binary)


@pytest.mark.parametrize("hidden_name", ["hidbiases", "hidrecbiases"])
def test_hintons_names_and_row_vectors(run, hidden_name):
    weights, visible, hidden = expected = parameters(4)
    savemat("in.mat", {"vishid": weights, "visbiases": visible, hidden_name: hidden, "epoch": 3})
    run("rbm import in.mat")
    assert same(stored(), expected)
    run("rbm export -o out.mat --to hinton")
    assert np.array_equal(loadmat("out.mat")["hidbiases"], hidden[None])


@pytest.mark.parametrize(("suffix", "update"), [("", 100), (":update_9", 9)])
def test_the_last_update_is_read_unless_one_is_named(run, suffix, update):
    write_archive({number: parameters(5, seed=number) for number in (9, 100)}, "BBRBM")
    run(f"rbm import archive.h5{suffix}")
    assert same(stored(), parameters(5, seed=update))


@pytest.mark.parametrize(
    ("letters", "option"),
    [(RBMS_PROTEIN, ""), ("-ACGU", "--alphabet rna"), ("012", "")],
)
def test_a_potts_model_keeps_its_free_energies_and_its_order_of_states(run, letters, option):
    weights, visible, hidden = expected = parameters(3, len(letters))
    write_archive({1: expected}, "PBRBM")
    run(f"rbm import archive.h5 {option}")
    states, sites = np.random.default_rng(0).integers(len(letters), size=(20, 3)), np.arange(3)
    rows = np.array(list(letters))[states]
    lines = [">name\n" + "".join(row) if "-" in letters else ",".join(row) for row in rows]
    found = np.array(run("rbm score --free-energy", input="\n".join(lines)).stdout.split(), float)
    fields = weights[sites, states].sum(axis=1) + hidden
    assert np.allclose(-found, visible[sites, states].sum(1) + np.logaddexp(0, fields).sum(1))
    run("rbm export -o out.h5")
    assert same(stored("out.h5", [f"update_1/params/{name}" for name in RBMS_NAMES]), expected)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rbm export -o new.mat", "categorical units. Use --to rbms"),
        ("rbm export -o archive.h5", "--force"),
        ("rbm export -o new.txt", "--to"),
        ("rbm import rbm.h5 -o new.h5", "unit types"),
        ("rbm import archive.h5:update_2 -o new.h5", "update_1"),
        ("rbm import archive.h5 --from hinton -o new.h5", "vishid"),
        ("rbm import archive.h5 --alphabet dna -o new.h5", "5 states"),
        ("rbm import model.pkl -o new.h5", "never loaded"),
        ("rbm import objects.npz -o new.h5", "allow_pickle=False"),
    ],
)
def test_what_cannot_be_done_is_refused(run, line, message):
    write_archive({1: parameters(2, 3)}, "PBRBM")
    run("rbm import archive.h5")
    Path("model.pkl").write_bytes(pickle.dumps(parameters(2)))
    np.savez("objects.npz", weights=np.array([{}]), visible_bias=[0], hidden_bias=[0])
    assert message in run(line, status=1).stderr
    assert not list(Path().glob("new*"))


def test_an_edited_binary_model_can_be_imported(run, binary):
    with h5py.File("rbm.h5", "r+") as file:
        file["weights"][0, 0] = 7
    run("rbm import rbm.h5 -o edited.h5")
    assert stored("edited.h5")[0][0, 0] == 7


def test_an_archive_of_other_units_is_refused(run):
    write_archive({1: parameters(5)}, "BGRBM")
    assert "BGRBM" in run("rbm import archive.h5", status=1).stderr


def test_spins_are_not_exported_as_bits(run):
    run("rbm train --units spin --hidden 2 --updates 1", input="1,-1\n-1,1\n")
    assert "spin units" in run("rbm export -o out.h5", status=1).stderr


def test_training_takes_the_samples_labels_and_weights_of_a_data_file(run):
    with h5py.File("data.h5", "w") as file:
        file.update(samples=np.eye(4), labels=[0.0, 1, 0, 1], weights=[1, 2, 0.5, 1])
    line = "rbm train data.h5 --labels data.h5:labels --weights data.h5:weights --updates 1"
    assert "4 columns of 0/1, and a label of 2 classes" in run(line).stderr
